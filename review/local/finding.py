"""Read one message and find the words in it that were meant to last."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ledger.opt_out import asks_not_to_remember
from ledger.privacy import is_private
from review.limits import is_hedged, is_task_limited, stated_scope
from review.local.assent import find_assent
from review.local.classifier import KINDS, Classifier, Scores, load_classifier
from review.local.encoder import Floats
from review.local.explicit import is_bare_stance, is_hearsay
from review.local.passages import Message, Passage, read_message
from review.local.spans import Run, choose_runs

# Bounds on durability: to publish, to ask the owner, to publish beside a like memory, and to ask a language model.
SURE, DOUBTFUL, PLAUSIBLE, POSSIBLE = 0.80, 0.36, 0.20, 0.10
# Log odds. A memory that is wrongly global or wrongly public does more harm than the reverse.
_GLOBAL, _PRIVATE = 1.0, -1.0
_STRONG = 3.0  # log odds at which a clause no longer suffers from a stronger one beside it
_REQUESTED = 2.0  # log odds added by a loose request to remember
_LONGEST_QUOTATION = 400
_BRACKETED = re.compile(r"\(\w[^()]*\)")


@dataclass(frozen=True)
class Finding:
    """`text[start:end]` is the memory. Sure findings are published; the others wait for the owner."""

    start: int
    end: int
    durability: float
    sure: bool
    kind: str
    scope: str
    private: bool
    proposal: str = ""  # the assistant's sentence, when the user's words only assent to it
    suspect: bool = False  # amid a paste, for the task at hand or hearsay, so only the owner may publish it


def find(text: str, *, assistant_before: str = "", least: float = DOUBTFUL) -> list[Finding]:
    """What the message says that should outlast the conversation, in order and without overlap."""
    findings = weigh_message(text, load_classifier(), assistant_before=assistant_before)
    return [finding for finding in findings if finding.durability >= least]


def may_matter(text: str, *, assistant_before: str = "") -> bool:
    """False only when the message is so plainly passing that asking a language model would be a waste."""
    return bool(find(text, assistant_before=assistant_before, least=POSSIBLE))


def judge_span(text: str, start: int, end: int) -> Finding:
    """Score the given words in the light of those around them. Pasted or quoted words are never sure."""
    message = read_message(text)
    if judged := _judge_overlap(message, start, end):
        return replace(judged, start=start, end=end)
    return Finding(start, end, 0.0, False, guess_kind(text[start:end]), "project", is_private(text[start:end]))


def guess_kind(statement: str) -> str:
    """The kind of a statement that is already known to last. Quick enough for every line of a large import."""
    passages = read_message(statement).passages
    return _choose_kind(statement, load_classifier().words(passages[0]).kind) if passages else "claim"


def weigh_message(text: str, classifier: Classifier, *, assistant_before: str = "") -> list[Finding]:
    """Every span that could be a memory, however unlikely."""
    message = read_message(text)
    if any(asks_not_to_remember(clause.words) for passage in message.passages for clause in passage):
        return []
    findings = [finding for passage in message.passages for finding in _weigh_passage(message, passage, classifier)]
    if assent := find_assent(text, assistant_before):
        (start, end), proposal = assent
        adopted = Finding(start, end, 1.0, True, "decision", "project", is_private(proposal), proposal)
        findings = [adopted, *(finding for finding in findings if finding.start >= end)]
    return [finding for finding in findings if "[REDACTED:" not in text[finding.start : finding.end] + finding.proposal]


def _weigh_passage(message: Message, passage: Passage, classifier: Classifier) -> Iterator[Finding]:
    scores = classifier(passage)
    for run in choose_runs(message, passage, scores):
        if run.request == "firm" or not is_bare_stance(message.text[run.start : passage[run.places[-1]].end]):
            yield _judge_run(message, passage, scores, run)


def _judge_overlap(message: Message, start: int, end: int) -> Finding | None:
    for passage in message.passages:
        if places := [at for at, clause in enumerate(passage) if clause.start < end and start < clause.end]:
            scores = load_classifier()(passage)
            runs = choose_runs(message, passage, scores)
            request = next((run.request for run in runs if set(run.places) & set(places)), "")
            run = Run(range(places[0], places[-1] + 1), max(start, passage[places[0]].start), request)
            finding = _judge_run(message, passage, scores, run)
            quoted = any(a <= start and end <= b for a, b in message.foreign)
            return None if quoted else replace(finding, private=finding.private or is_private(message.text[start:end]))
    return None


def _judge_run(message: Message, passage: Passage, scores: Scores, run: Run) -> Finding:
    places = list(run.places)
    end = _find_end(message, passage[places[-1]].end)
    is_aside = len(places) == 1 and bool(_BRACKETED.fullmatch(message.flat, run.start, end))
    start, end = run.start + is_aside, end - is_aside
    words = message.text[start:end]
    opening = message.text[passage[places[0]].sentence[0] : run.start]
    amid_paste = message.skimmed and "\n" in message.text[:start] and "\n" in message.text[end:].strip()
    suspect = amid_paste or (run.request != "firm" and (is_task_limited(words) or is_hearsay(opening + words)))
    durability = _measure_durability(scores, run)
    kind = _choose_kind(words, scores.kind[places])
    # The lead-in may name the scope: "Remember for this project: ...".
    stated = stated_scope(words) or stated_scope(opening)
    scope = stated or ("global" if scores.is_global[places].mean() > _GLOBAL else "project")
    if kind == "decision" and scope == "global":
        kind, scope = ("preference", scope) if stated else (kind, "project")
    private = is_private(words) or bool(scores.private[places].max() > _PRIVATE)
    return Finding(start, end, durability, durability >= SURE and not suspect, kind, scope, private, suspect=suspect)


def _choose_kind(words: str, logits: Floats) -> str:
    return "belief" if is_hedged(words) else KINDS[int(logits.mean(axis=0).argmax())]


def _measure_durability(scores: Scores, run: Run) -> float:
    if run.request == "firm":
        return 1.0
    own = float(scores.lasting[list(run.places)].max())
    # What the passage as a whole earns belongs to its best clause; a weaker one has only a share in it.
    shortfall = max(0.0, min(float(scores.lasting.max()), _STRONG) - own)
    odds = (own + scores.passage - shortfall) / 2
    durability = 1 / (1 + math.exp(-odds - (_REQUESTED if run.request else 0)))
    # What the user asked to have remembered is never dropped unseen.
    return max(durability, DOUBTFUL) if run.request else durability


def _find_end(message: Message, end: int) -> int:
    """Take in what a closing colon points at, or else leave off the mark that joined the clause to the next."""
    for start, stop in message.foreign if message.flat[end - 1] == ":" else ():
        if start >= end and stop - end <= _LONGEST_QUOTATION and not message.text[end:start].strip():
            return stop
    return len(message.flat[:end].rstrip(",;:—–- "))
