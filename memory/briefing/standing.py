"""The memories that open a conversation whatever it is about."""

from typing import NamedTuple

from django.db.models import Case, Q, When
from django.utils import timezone

from ledger.changes import until_changed
from memory.curating import retire_expired
from memory.models import Kind, Origin, Revision, Scope
from memory.queries import current_memories, load_revisions

RULES = Q(current__kind__in=[Kind.PREFERENCE, Kind.DECISION, Kind.VALUE]) | Q(current__scope=Scope.GLOBAL)
# Guesses and past events come up only when they bear on the message.
STANDING = Q(pinned=True) | ~Q(current__kind__in=[Kind.BELIEF, Kind.EPISODE])
SHORTEST_LINE = 40


class Standing(NamedTuple):
    revisions: list[Revision]  # the most important first; more than can fit
    total: int  # of all current memories


def find_standing(project_id: int | None, budget: int) -> Standing:
    standing = _load(project_id, budget)
    if any(revision.expires_at and revision.expires_at <= timezone.now() for revision in standing.revisions):
        retire_expired()
        return _load(project_id, budget)
    return standing


@until_changed("memory")
def _load(project_id: int | None, budget: int) -> Standing:
    """Pinned first; then what was said before what was imported, rules before facts, and the latest first."""
    memories = current_memories(project_id)
    ordered = memories.filter(STANDING).order_by(
        "-pinned",
        Case(When(current__origin=Origin.IMPORT, then=1), default=0),
        Case(When(RULES, then=0), default=1),
        "-confirmed_at",
        "id",
    )
    ids = list(ordered.values_list("current", flat=True)[: budget // SHORTEST_LINE])
    return Standing(load_revisions(ids), memories.count())
