"""Memories and sources as JSON, the same for tools, routes and commands."""

from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from ledger.barriers import Barriers
from ledger.models import Source
from memory.meaning import EPISTEMIC
from memory.models import Citation, Memory, Revision

LATEST_CITATIONS = 9


def describe_revision(revision: Revision) -> dict[str, Any]:
    """Load it through `queries.with_evidence`. Only cited words are shown, never the message around them."""
    memory = revision.memory
    state = revision_state(revision)
    optional = {
        "type": revision.type,
        "detail": revision.detail,
        "context": revision.context,
        "assistantProposal": revision.proposal,
        "conditions": revision.conditions,
        "except": revision.exceptions,
        "alternatives": revision.alternatives,
        "falsifiedBy": revision.falsified_by,
        "expires": revision.expires and revision.expires.isoformat(),
        "pinned": memory.pinned,
    }
    return {
        "id": memory.uid,
        "text": revision.text,
        "kind": revision.kind,
        "epistemic": EPISTEMIC[revision.kind],
        "scope": revision.scope,
        "private": memory.private,
        "state": state,
        "past": state != "current",
        "origin": revision.origin,
        "saidAt": timezone.localtime(revision.said_at).isoformat(timespec="seconds"),
        "evidence": describe_evidence(revision.citations.all()),
    } | {name: value for name, value in optional.items() if value}


def revision_state(revision: Revision) -> str:
    if revision.memory.state == Memory.State.FORGOTTEN:
        return "forgotten"
    if revision.memory.current_id != revision.pk:
        return "superseded"
    return "expired" if revision.expires_at and revision.expires_at <= timezone.now() else "current"


def describe_evidence(citations: Iterable[Citation]) -> list[dict[str, Any]]:
    """The first and the latest, for a rule that a script repeats every day."""
    shown = list(citations)
    del shown[1:-LATEST_CITATIONS]
    return [
        {"messageId": citation.source.message_id, "quote": citation.quote}
        | ({"where": citation.source.locator} if citation.source.locator else {})
        | ({"inherited": True} if citation.inherited else {})
        for citation in shown
    ]


def describe_source(source: Source, barriers: Barriers, *, start: int = 0, end: int | None = None) -> dict[str, Any]:
    """A message, or the passage of a long one that matched."""
    text = barriers.hide(source.key, source.text)[start:end]
    return {
        "id": source.message_id,
        "text": text,
        "scope": "project",
        "private": source.private,
        "saidAt": source.local_time.isoformat(timespec="seconds"),
        "evidence": [{"messageId": source.message_id, "quote": text}],
    }
