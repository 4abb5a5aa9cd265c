"""Finds the words in the latest messages that a summary rests on."""

import re
from collections.abc import Sequence

from ledger.models import Source
from ledger.privacy import is_private
from ledger.words import flatten, overlaps
from memory.models import Span
from memory.recall.tokens import tokenize
from review.limits import find_conditions, find_exceptions
from review.local.explicit import match_request
from review.local.splitting import clauses, foreign_spans, sentences

MOST_PASSAGES = 3
LONGEST_PASSAGE = 2000


def find_quote(quote: str, messages: Sequence[Source]) -> Span | None:
    """These exact words, in the newest message that has them, and outside any paste where there is a choice."""
    for source in messages:
        found = [Span(source, *match.span()) for match in re.finditer(re.escape(quote), source.text)][-20:]
        if found:
            pasted = foreign_spans(source.text)
            return with_limits(
                next((span for span in reversed(found) if not overlaps((span.start, span.end), pasted)), found[-1])
            )
    return None


def find_passages(statement: str, messages: Sequence[Source], *, also: str = "") -> list[Span]:
    """The fewest sentences that cover the statement's terms, cut to the clauses that share any with it or `also`."""
    wanted = set(tokenize(statement))
    kept = wanted | set(tokenize(also))
    options = [
        (Span(source, start, end), wanted & set(tokenize(source.text[start:end])))
        for source in messages
        for start, end in reversed(sentences(source.text))
        if end - start <= LONGEST_PASSAGE
    ]
    passages: list[Span] = []
    while options and len(passages) < MOST_PASSAGES:
        span, terms = max(options, key=lambda option: len(option[1] & wanted))
        # A further sentence must bring more than a stray Han character.
        if not any(len(term) > 1 or term.isdigit() or not passages for term in terms & wanted):
            break
        start, end = trim(span.quote, kept)
        passages.append(with_limits(Span(span.source, span.start + start, span.start + end)))
        wanted -= terms
    return sorted(passages, key=lambda span: (span.source.pk, span.start))


def with_limits(span: Span) -> Span:
    """Widen to whole clauses, and to a condition or exception beside them: a rule must not be cut from its limits."""
    text = span.source.text
    near = max(0, span.start - LONGEST_PASSAGE)
    parts = [(near + start, near + end) for start, end in clauses(text[near : span.end + LONGEST_PASSAGE])]
    inside = [index for index, part in enumerate(parts) if overlaps((span.start, span.end), [part])]
    if not inside:
        return span
    first, last = inside[0], inside[-1]
    if first and _binds_what_follows(text[slice(*parts[first - 1])], text[parts[first - 1][0] : parts[first][0]]):
        first -= 1
    while last + 1 < len(parts) and _is_limit(text[slice(*parts[last + 1])], opens_sentence=_ends(text, parts[last])):
        last += 1
    wide = Span(span.source, min(span.start, parts[first][0]), max(span.end, parts[last][1]))
    return span if is_private(wide.quote) and not is_private(span.quote) else wide


def sentence_around(span: Span) -> str:
    near = max(0, span.start - LONGEST_PASSAGE)
    text = span.source.text[near : span.end + LONGEST_PASSAGE]
    return " ".join(
        text[start:end]
        for start, end in sentences(text)
        if overlaps((span.start, span.end), [(near + start, near + end)])
    )


def narrow(span: Span, statement: str) -> Span:
    """Just the statement's own words, where the span has them and no limit beside them."""
    start = flatten(span.quote).find(flatten(statement))
    if start < 0 or span.inherited:
        return span
    rest = span.quote[:start], span.quote[start + len(statement) :]
    if any(find_conditions(f"x {part}") or find_exceptions(part) for part in rest):
        return span
    return Span(span.source, span.start + start, span.start + start + len(statement))


def trim(text: str, terms: set[str]) -> tuple[int, int]:
    """From the first to the last clause that has any of the terms."""
    parts = [part for part in clauses(text) if terms & set(tokenize(text[slice(*part)]))]
    return (parts[0][0], parts[-1][1]) if parts else (0, len(text))


def _ends(text: str, clause: tuple[int, int]) -> bool:
    return len(sentences(text[clause[0] : clause[1] + 3] + "x")) > 1


def _binds_what_follows(clause: str, with_gap: str) -> bool:
    if len(sentences(with_gap + "x")) > 1 or match_request(with_gap + "x", 0) is not None:
        return False
    return with_gap.rstrip().endswith((":", "：")) or _is_limit(clause, opens_sentence=False)


def _is_limit(clause: str, *, opens_sentence: bool) -> bool:
    """Whether the clause is little more than a limit. A condition that opens a sentence belongs to that sentence."""
    limits = find_exceptions(clause) + ([] if opens_sentence else find_conditions(clause + ", x"))
    return any(len(clause) - len(limit) <= 16 for limit in limits)
