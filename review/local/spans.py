"""Choose which clauses of a passage belong together as one thing to remember."""

from dataclasses import dataclass
from itertools import groupby

from ledger.words import compile_phrases
from review.limits import is_task_limited
from review.local.classifier import Scores
from review.local.explicit import (
    is_closing_request,
    is_firm_request,
    is_reminder_or_secret,
    match_request,
    skip_lead_in,
)
from review.local.passages import Clause, Message, Passage, count_bytes

# Log odds. Within a sentence a lost condition costs more than a clause too many.
_INSIDE, _INSIDE_SENTENCE = 0.0, -2.0
_STANDS_ALONE = 28  # bytes; a shorter sentence is kept with its neighbour
_COMPLETES = compile_phrases(
    "^(?:not|no|never|even|just|instead|rather|or|like)", "^(?:而不?是|不是|不用|哪怕|就算|即使|比如)"
)
_LEANS_BACK = compile_phrases(
    "^(?:so|it|it's|its|that|that's|they|they're|those|these|he|she|there|not|no|if|because|instead|same|just|use)",
    "^(?:所以|因为|它|他|她|这|那|否则|不然|其[他它余]|别的)",
)
_SETS_UP = compile_phrases(
    r"^(?:if|when|whenever|unless|until|before|after|for|in|on|from now|going forward|except|any ?time|every time)",
    "^(?:如果|要是|凡是|只要|除了|除非|每次|以后|今后|从今|从现在)|(?:的时候|的话|时|之前|[项目仓库]里),$",
)
_CHANGES_SUBJECT = compile_phrases(
    "^(?:also|and also|and from now|and going forward|oh and|btw|by the way|anyway|separately|unrelated)",
    "^(?:另外|对了|顺便|还有)",
)
_TURNS_TO_TASK = compile_phrases(
    r"^(?:(?:and|so|ok),? )?(?:now|then|anyway|go ahead|can you|could you|let's|for now)",
    "^(?:然后|现在|帮我|顺便|接下来|你先|先帮)",
)
_HEADING = compile_phrases(
    r"(?:rules|conventions|preferences|things|notes)[^:]{0,40}:$", "(?:规[矩则范]|约定|几[点条件]).{0,8}:$"
)


@dataclass(frozen=True)
class Run:
    """Neighbouring clauses, by their places in the passage."""

    places: range
    start: int
    request: str = ""  # "firm" or "loose" when the user asked for it to be remembered


def choose_runs(message: Message, passage: Passage, scores: Scores) -> list[Run]:
    requests = _find_requests(message, passage, scores)
    starts = [_skip_lead_in(message, passage, at) for at in range(len(passage))]
    best = int(scores.lasting.argmax())
    chosen = [at == best or at in requests or scores.inside[at] > _INSIDE for at in range(len(passage))]
    for at in reversed(range(len(passage) - 1)):
        if chosen[at + 1] and starts[at + 1] == passage[at + 1].start and _is_same_sentence(passage, at + 1):
            sets_up = _SETS_UP.search(message.flat[starts[at] : passage[at].end])
            chosen[at] |= bool(sets_up or scores.inside[at] > _INSIDE_SENTENCE)
    runs: list[Run] = []
    for at, clause in enumerate(passage):
        if starts[at] >= clause.end or is_closing_request(clause.words) or _is_heading(message, clause):
            continue
        last = runs[-1] if runs and runs[-1].places.stop == at else None
        near = _is_same_sentence(passage, at) and scores.inside[at] > _INSIDE_SENTENCE
        if _turns_to_task(passage, scores, at) and at != best:
            continue
        if last and _continues(message, passage, at, last, chosen=chosen[at] or near):
            runs[-1] = Run(range(last.places.start, at + 1), last.start, last.request or requests.get(at, ""))
        elif chosen[at]:
            runs.append(Run(range(at, at + 1), starts[at], requests.get(at, "")))
    return runs


def _is_question(message: Message, clause: Clause) -> bool:
    return message.flat[slice(*clause.sentence)].rstrip("。.!").endswith(("?", "吗"))


def _skip_lead_in(message: Message, passage: Passage, at: int) -> int:
    """A lead-in may cover more than one clause, as "记住，这个项目里：" does."""
    return max(skip_lead_in(message.flat, clause.start) for clause in passage[max(0, at - 2) : at + 1])


def _is_same_sentence(passage: Passage, at: int) -> bool:
    return passage[at].sentence == passage[at - 1].sentence


def _is_heading(message: Message, clause: Clause) -> bool:
    return message.text[clause.end : clause.end + 1].isspace() and bool(_HEADING.search(clause.words))


def _continues(message: Message, passage: Passage, at: int, run: Run, *, chosen: bool) -> bool:
    clause, previous = passage[at], passage[at - 1]
    if _CHANGES_SUBJECT.match(clause.words) or previous.before_paste:
        return False
    if clause.is_list_item and not _is_same_sentence(passage, at):
        # The items under "When you write SQL:" mean nothing without it.
        return any(passage[i].words.endswith(":") and not _is_same_sentence(passage, i + 1) for i in run.places)
    if previous.words.endswith(":") or clause.is_limit:
        return True
    if _is_same_sentence(passage, at):
        if any(later.is_limit for later in passage[at : at + 2] if later.sentence == clause.sentence):
            return True
        unfinished = all(_SETS_UP.search(passage[i].words) for i in run.places) and len(previous.words) < 40
        return chosen or bool(unfinished or _COMPLETES.match(clause.words))
    shortest = min(count_bytes(message.text[slice(*each.sentence)]) for each in (previous, clause))
    return chosen and (shortest < _STANDS_ALONE or bool(_LEANS_BACK.match(clause.words)))


def _find_requests(message: Message, passage: Passage, scores: Scores) -> dict[int, str]:
    """The clauses that the user asked to have remembered, and how firmly."""
    sentences = [list(places) for _, places in groupby(range(len(passage)), lambda at: passage[at].sentence)]
    requests: dict[int, str] = {}
    for at, clause in enumerate(passage):
        if is_closing_request(clause.words) and at:
            before = next(places for places in sentences if at - 1 in places)
            bodies, strength = [[i for i in before if i < at and scores.inside[i] > _INSIDE]], "loose"
        elif message.is_requested(clause.start):
            bodies, strength = [places for places in sentences if places[0] == at], "firm"
        elif opening := match_request(message.flat, clause.start):
            rest = [body for places in sentences if (body := [i for i in places if passage[i].end > opening])]
            items = next((n for n, body in enumerate(rest) if not passage[body[0]].is_list_item), len(rest))
            bodies = [_drop_task(passage, scores, body) for body in rest[: max(items, 1)]]
            strength = "firm" if is_firm_request(message.flat, clause.start) else "loose"
        else:
            continue
        for body in filter(None, bodies):
            words = message.flat[_skip_lead_in(message, passage, body[0]) : passage[body[-1]].end]
            if not (_is_question(message, passage[body[0]]) or is_reminder_or_secret(words) or is_task_limited(words)):
                requests |= dict.fromkeys(body, strength) | requests
    return requests


def _turns_to_task(passage: Passage, scores: Scores, at: int) -> bool:
    return bool(scores.lasting[at] < 0 and _TURNS_TO_TASK.match(passage[at].words))


def _drop_task(passage: Passage, scores: Scores, body: list[int]) -> list[int]:
    for n, at in enumerate(body[1:], start=1):
        if _turns_to_task(passage, scores, at):
            return body[:n]
    return body
