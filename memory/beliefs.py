"""How the reports on a claim or belief stand. Worked out on each read; nothing is ever marked true or false."""

from collections import defaultdict
from collections.abc import Collection

from ledger.changes import until_changed
from memory.models import Citation, Relation
from memory.queries import current_memories

STATES = {
    frozenset({"supports"}): "reported-support",
    frozenset({"contradicts"}): "challenged",
    frozenset({"supports", "contradicts"}): "conflicted",
}


def belief_states(uids: Collection[str], project_id: int | None) -> dict[str, str]:
    """For those of these memories that have reports. A report from the target's own source does not count."""
    if not uids or not _any_relations():
        return {}
    stances: dict[str, set[str]] = defaultdict(set)
    for relation in Relation.objects.filter(target__uid__in=uids).select_related("target"):
        own = Citation.objects.filter(revision=relation.target.current_id).values("source")
        report = current_memories(project_id).filter(current=relation.revision_id)
        if report.exclude(current__citations__source__in=own).exists():
            stances[relation.target.uid].add(relation.stance)
    return {uid: STATES[frozenset(found)] for uid, found in stances.items()}


@until_changed("memory")
def _any_relations() -> bool:
    return Relation.objects.exists()
