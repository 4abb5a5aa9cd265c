"""Find a change of mind in a message that did not read as a lasting rule by itself."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from review.limits import is_hedged, is_task_limited
from review.local.explicit import skip_lead_in
from review.local.relating.comparing import find_rival_kinds, find_withdrawn, focus, weigh, weigh_shared
from review.local.relating.meaning import measure_likeness
from review.local.relating.network import Network
from review.local.relating.reading import CHANGES, UNSETTLED, Reading, read
from review.local.relating.verdicts import LONGEST, Match, Relation, decide, find_surroundings, match, may_concern
from review.local.splitting import Span, clauses, foreign_spans, sentences

_QUESTION = re.compile(r"[?？]|[吗嗎呢][。\s]*$")
# People speak for themselves at the two ends of a long message.
_MOST_SENTENCES = 40
_MOST_SPANS = 8
_WORTH_ASKING = 0.4


def find_change(
    message: str, memories: Sequence[str], *, network: Network | None = None
) -> tuple[int, int, Relation] | None:
    """The span that changes or restates one of the memories, and how."""
    own = find_own_sentences(message) if memories else []
    found: list[tuple[Span, Match]] = []
    for index, memory in enumerate(memories):
        for start, end in islice(propose_spans(message, own, memory), _MOST_SPANS):
            if not focus(read(memory[:LONGEST]), read(message[start:end])).cues & UNSETTLED:
                matched = match(message[start:end], find_surroundings(message, start, end), index, memory, network)
                if matched.relation.verdict == "same" or matched.odds.conflict >= _WORTH_ASKING:
                    found.append(((start, end), matched))
    if not found:
        return None
    (start, end), _ = max(found, key=lambda pair: (pair[1].relation.verdict != "same", pair[1].odds.conflict))
    rivals = [(span, matched) for span, matched in found if span[0] < end and start < span[1]]
    relation = decide([matched for _, matched in rivals])
    start, end = next(span for span, matched in rivals if matched.relation.index == relation.index)
    return start, end, relation


def find_own_sentences(message: str) -> list[Span]:
    """The user's own statements: nothing pasted, quoted, asked, hedged or meant for one task."""
    own: list[Span] = []
    foreign = iter(foreign_spans(message))
    paste = next(foreign, None)
    for start, end in sentences(message):
        while paste and paste[1] <= start:
            paste = next(foreign, None)
        if end - start <= LONGEST and not (paste and paste[0] < end):
            own.append((start, end))
    if len(own) > _MOST_SENTENCES:
        own = own[: _MOST_SENTENCES // 2] + own[-_MOST_SENTENCES // 2 :]
    statements = (_drop_closing_request(message, *span) for span in own)
    return [span for span in statements if _is_settled(message[slice(*span)])]


def propose_spans(message: str, own: list[Span], memory: str) -> Iterator[Span]:
    """Runs of up to three sentences that bear on the memory, without the task or small talk around them."""
    memory = memory[:LONGEST]
    old = read(memory)
    run: list[Span] = []
    for start, end in own:
        # After "Heroku is gone" comes what takes its place.
        follows = len(run) == 1 and find_withdrawn(old, read(message[slice(*run[0])]))
        bears = bool(follows) or _bears_on(old, read(message[start:end]))
        if run and not (bears and len(run) < 3 and not message[run[-1][1] : start].strip(" ")):
            yield from _trim(message, run[0][0], run[-1][1], memory)
            run = []
        if bears:
            run.append((start, end))
    if run:
        yield from _trim(message, run[0][0], run[-1][1], memory)


def _drop_closing_request(message: str, start: int, end: int) -> Span:
    """In "We use Biome now, can you delete the old config?" only the request is a question."""
    if _QUESTION.search(message, start, end):
        for (_, stop), (first, last) in pairwise(clauses(message[start:end])):
            if "task" in read(message[start + first : start + last]).cues:
                return start, start + stop
    return start, end


def _is_settled(sentence: str) -> bool:
    return not (_QUESTION.search(sentence) or is_hedged(sentence) or is_task_limited(sentence))


def _bears_on(old: Reading, new: Reading) -> bool:
    announces = bool(new.terms) and bool(new.cues & (CHANGES | {"now", "standing"}))
    return may_concern(old, new) or announces


def _trim(message: str, start: int, end: int, memory: str) -> Iterator[Span]:
    old = read(memory)
    if not may_concern(old, read(message[start:end]), measure_likeness(memory, message[start:end])):
        return
    parts = [(start + a, start + b) for a, b in clauses(message[start:end])]
    while len(parts) > 1 and _is_aside(old, read(message[slice(*parts[-1])])):
        parts.pop()
    while len(parts) > 1 and _is_aside(old, read(message[slice(*parts[0])])):
        parts.pop(0)
    first, last = parts[0][0], parts[-1][1]
    first = min(skip_lead_in(message, first), last)
    if span := message[first:last].rstrip(",，;；:：—- "):
        yield first, first + len(span)


def _is_aside(old: Reading, clause: Reading) -> bool:
    """A request, or words with no content, beside the change."""
    if not clause.terms:
        return not clause.cues - {"correction", "repeat", "done", "verb", "addition", "allow"}
    shared = weigh_shared(clause, old)
    asks = "task" in clause.cues or any(term.name == "把" for term in clause.clauses[0])
    return asks and shared < 0.5 * weigh(old.terms) and not find_rival_kinds(old, clause)
