"""What a project may see. Every route reads through these."""

from collections.abc import Sequence

from django.db.models import Prefetch, Q, QuerySet
from django.utils import timezone

from ledger.errors import Refused
from memory.models import Citation, Memory, Revision


def in_reach(project_id: int | None) -> Q:
    """Rows of this project and of the global store. Holds for memories and for revisions."""
    return Q(project=project_id) | Q(project=None)


def in_scope(scope: str) -> Q:
    return Q(project__isnull=scope == "global")


def in_force() -> QuerySet[Memory]:
    return Memory.objects.filter(state=Memory.State.ACTIVE).exclude(current__expires_at__lte=timezone.now())


def overridden(project_id: int | None) -> QuerySet[Memory, int | None]:
    """Ids of the global memories that this project has a rule of its own for."""
    return in_force().filter(project=project_id, overrides__isnull=False).values_list("overrides", flat=True)


def current_memories(project_id: int | None, *, include_private: bool = False) -> QuerySet[Memory]:
    memories = in_force().filter(in_reach(project_id)).exclude(pk__in=overridden(project_id))
    return (memories if include_private else memories.filter(private=False)).select_related("current")


def visible_revisions(project_id: int | None, *, include_private: bool = False) -> QuerySet[Revision]:
    """Current and past values. Nothing of a forgotten memory."""
    memories = Memory.objects.filter(in_reach(project_id)).exclude(state=Memory.State.FORGOTTEN)
    return Revision.objects.filter(
        in_reach(project_id), memory__in=memories if include_private else memories.filter(private=False)
    )


def with_evidence(revisions: QuerySet[Revision]) -> QuerySet[Revision]:
    """Loads what `describe_revision` reads, without the messages around the quotes."""
    citations = Citation.objects.select_related("source").defer("source__text", "source__assistant_before")
    return revisions.select_related("memory").prefetch_related(Prefetch("citations", citations))


def load_revisions(ids: list[int], *, only: Sequence[str] = ()) -> list[Revision]:
    """In the order given, each with its memory."""
    revisions = Revision.objects.select_related("memory")
    found = (revisions.only(*only) if only else revisions).in_bulk(ids) if ids else {}
    return [found[pk] for pk in ids if pk in found]


def pick_memory(memories: QuerySet[Memory], wanted: str) -> Memory | None:
    """The memory with this id, or the only one whose text holds these words."""
    if by_id := memories.filter(uid=wanted).first():
        return by_id
    matches = list(memories.filter(current__text__icontains=wanted).select_related("current")[:6])
    if len(matches) > 1:
        listed = "; ".join(f"{m.uid} ({'private' if m.private else m.value.text[:60]})" for m in matches)
        raise Refused(f"Several memories match, so give the id of one: {listed}")
    return matches[0] if matches else None
