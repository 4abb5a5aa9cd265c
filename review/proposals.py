"""Turns a statement and the words behind it into a candidate that is ready for review."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from django.utils import timezone

from ledger.privacy import is_private
from memory.meaning import IN_WORDS, Term
from memory.models import Kind, Memory, Mode, Origin, Revision, Scope, Span, wording_key
from memory.queries import in_force, load_revisions
from memory.recall.search import rank
from review.expiry import find_expiry
from review.limits import find_conditions, find_exceptions, is_for_good
from review.models import Candidate
from review.subjects import GAP, carry_conditions, carry_context

NEIGHBOURS = 12
INHERITED_QUOTES = 3


@dataclass(frozen=True)
class Proposal:
    candidate: Candidate
    spans: Sequence[Span]

    @property
    def own_spans(self) -> list[Span]:
        return [span for span in self.spans if not span.inherited]

    @property
    def cited(self) -> str:
        """The new words that the statement must rest on, with the proposal that they assent to."""
        return "\n".join([*(span.quote for span in self.own_spans), self.candidate.proposal]).strip()


def propose(text: str, spans: Sequence[Span], **fields: Any) -> Proposal:
    """`fields` are a Candidate's. Limits that are not given are read from the text."""
    candidate = Candidate(text=text, **fields)
    said = max((span.source.local_time for span in spans), default=timezone.localtime())
    candidate.said_at = said
    candidate.wording = wording_key(text, candidate.context)
    candidate.conditions = candidate.conditions or in_words(find_conditions(text))
    candidate.exceptions = candidate.exceptions or in_words(find_exceptions(text))
    candidate.expires = candidate.expires or find_expiry(text, said)
    if candidate.expires:
        candidate.expires_at = end_of_day(candidate.expires, said)
    limits = (term["value"] for term in (*candidate.conditions, *candidate.exceptions))
    shown = [text, candidate.detail, candidate.proposal, *limits, *candidate.alternatives, *candidate.falsified_by]
    shown += (span.quote for span in spans)
    candidate.private = candidate.private or any(map(is_private, shown))
    if not candidate.replaces and spans and (memory := _find_past_holder(candidate)):
        candidate.replaces, candidate.mode = memory.value, Mode.REPLACE
    if (old := candidate.replaces) and _has_another_clock(old, candidate):
        candidate.said_at = max(said, old.said_at)
    if old is None:
        candidate.mode = Mode.NEW
    elif candidate.mode == Mode.VALUE and candidate.scope in (old.scope, Scope.PROJECT):  # none leaves its project
        spans = [*spans, *_inherit(candidate, old)]
    else:
        candidate.mode = Mode.REPLACE
    return Proposal(candidate, spans)


def end_of_day(day: date, said: datetime) -> datetime:
    """In the speaker's zone."""
    return datetime.combine(day + timedelta(days=1), time(), said.tzinfo)


def in_words(values: Iterable[str]) -> list[Term]:
    return [{"dimension": IN_WORDS, "value": value} for value in values]


def find_neighbours(text: str, project_id: int | None, *, include_private: bool = False) -> list[Revision]:
    """The current memories that a statement might repeat or change."""
    return load_revisions(rank(project_id=project_id, query=text, limit=NEIGHBOURS, include_private=include_private))


def _find_past_holder(candidate: Candidate) -> Memory | None:
    """Saying a memory's earlier value again is a change back."""
    if candidate.origin not in (Origin.TOOL, Origin.CAPTURE) or candidate.kind == Kind.EPISODE:
        return None
    holders = in_force().filter(project=candidate.store, revisions__wording=candidate.wording)
    return None if holders.filter(current__wording=candidate.wording).exists() else holders.first()


def _has_another_clock(old: Revision, candidate: Candidate) -> bool:
    """A host's clock that runs behind ours, or ran ahead, must not undo the change."""
    dated_by_us = old.origin in (Origin.IMPORT, Origin.OWNER) or old.mode in (Mode.REVERT, Mode.MOVE)
    return (dated_by_us and candidate.origin == Origin.TOOL) or candidate.said_at <= timezone.now() < old.said_at


def _inherit(candidate: Candidate, old: Revision) -> list[Span]:
    """A new value keeps the old subject and limits, and cites the words that stated them."""
    candidate.kind = old.kind
    candidate.type = candidate.type or old.type
    candidate.context = carry_context(old, candidate.text)
    candidate.wording = wording_key(candidate.text, candidate.context)
    candidate.private |= old.memory.private
    conditions = carry_conditions(old, candidate.text)
    candidate.conditions = _join(conditions, candidate.conditions)
    candidate.exceptions = _join(old.exceptions, candidate.exceptions)
    if not candidate.expires and not is_for_good(candidate.text):
        candidate.expires, candidate.expires_at = old.expires, old.expires_at
    if not (conditions or old.exceptions or old.expires or GAP in candidate.context):
        return []
    earliest = old.citations.select_related("source").order_by("source__said_at")[:INHERITED_QUOTES]
    return [Span(citation.source, citation.start, citation.end, inherited=True) for citation in earliest]


def _join(old: list[Term], new: list[Term]) -> list[Term]:
    return [*old, *(term for term in new if not any(term["value"] in kept["value"] for kept in old))]
