"""Forget and bring back. The barrier is committed first, and the rest follows from it."""

from collections.abc import Iterable
from typing import Any

from ledger.barriers import load_barriers
from ledger.changes import record, writing
from ledger.models import Barrier
from memory.models import Citation, Memory, Revision
from memory.publishing import statement_digests


def barrier_marks(memories: Iterable[Memory]) -> dict[str, Any]:
    """The `spans` and `digests` of a barrier that covers these memories, past values included."""
    revisions = Revision.objects.filter(memory__in=memories).select_related("project")
    citations = Citation.objects.filter(revision__in=revisions).select_related("source")
    return {
        "spans": sorted({(citation.source.key, citation.start, citation.end) for citation in citations}),
        "digests": sorted({statement_digests(revision.wording, revision.project)[0] for revision in revisions}),
    }


def forget_memory(memory: Memory, *, actor: str, call: str = "") -> None:
    # The lock keeps a revision from slipping in between the barrier's marks and its effect.
    with writing():
        if memory.uid not in load_barriers().forgotten:
            marks = barrier_marks([memory])
            Barrier.objects.create(action=Barrier.Action.FORGET, subject="memory", target=memory.uid, **marks)
        follow_barriers(actor=actor, call=call)


def bring_back_memory(memory: Memory, *, actor: str) -> None:
    with writing():
        if memory.uid in load_barriers().forgotten:
            Barrier.objects.create(action=Barrier.Action.BRING_BACK, subject="memory", target=memory.uid)
        follow_barriers(actor=actor)


def follow_barriers(*, actor: str, call: str = "") -> None:
    """Make each memory's state agree with the log. Safe to repeat: after a crash, a restore or an import."""
    with writing():
        forgotten = load_barriers().forgotten
        marked = set(Memory.objects.filter(state=Memory.State.FORGOTTEN).values_list("uid", flat=True))
        for action, uids, state in (
            ("forget", forgotten - marked, Memory.State.FORGOTTEN),
            ("bring-back", marked - forgotten, Memory.State.ACTIVE),
        ):
            memories = list(Memory.objects.in_bulk(uids, field_name="uid").values())
            for memory in memories:
                memory.state = state
            Memory.objects.bulk_update(memories, ["state"])
            record(action, *memories, actor=actor, call=call)
