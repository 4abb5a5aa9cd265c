"""The periodic pass that puts likely duplicates and contradictions before the owner. It makes no model calls."""

from datetime import datetime

from django.db.models import Q

from ledger.changes import writing
from memory.models import Kind, Mode, Origin, Revision
from memory.queries import in_force
from review.checks import doubt
from review.deciding import decide, store_candidate
from review.local.relating import relate
from review.models import Candidate, Check, Voter
from review.proposals import Proposal, find_neighbours

# An inbox that needs clearing every day drives people away.
MOST_QUESTIONS = 5
MOST_LOOKED_AT = 500
QUESTIONS = {
    "same": "These two memories seem to say the same.",
    "replaces": "These two memories seem to contradict each other.",
}


def raise_rivals(*, since: datetime | None) -> None:
    """Compare each value recorded since the last pass with its older neighbours."""
    room = MOST_QUESTIONS - Candidate.objects.filter(status=Candidate.Status.PENDING, rival__isnull=False).count()
    # What the owner approved, wrote or moved was looked at by the owner.
    fresh = in_force().exclude(current__kind=Kind.EPISODE).exclude(current__candidates__decided_by=Voter.OWNER)
    if since:
        fresh = fresh.filter(current__created_at__gte=since)
    for memory in fresh.select_related("current").order_by("-current_id")[:MOST_LOOKED_AT]:
        if room <= 0:
            return
        newer = memory.value
        older = [r for r in find_neighbours(newer.text, memory.project_id, include_private=True) if _rivals(newer, r)]
        relation = relate(newer.text, [revision.text for revision in older])
        if relation.index is not None and relation.verdict in QUESTIONS:
            room -= ask_owner(newer, older[relation.index], QUESTIONS[relation.verdict])


def _rivals(newer: Revision, other: Revision) -> bool:
    one_file = newer.origin == other.origin == Origin.IMPORT and newer.said_at == other.said_at
    return (other.said_at, other.pk) < (newer.said_at, newer.pk) and not one_file and newer.expires == other.expires


def ask_owner(newer: Revision, older: Revision, why: str) -> bool:
    with writing():
        asked = Q(rival=newer, replaces=older) | Q(rival=older, replaces=newer)
        if Candidate.objects.filter(asked).exists() or in_force().filter(current__in=[newer, older]).count() < 2:
            return False
        private = newer.memory.private or older.memory.private
        candidate = Candidate.like(
            newer, project=newer.project, private=private, rival=newer, replaces=older, mode=Mode.REPLACE
        )
        store_candidate(Proposal(candidate, [citation.span for citation in newer.citations.all()]))
        decide(candidate, {Check.TRANSITION: doubt(why, Voter.LOCAL)}, voter=Voter.LOCAL)
    return True
