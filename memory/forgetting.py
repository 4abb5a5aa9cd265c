"""Forget and bring back. The barrier is committed first, and the rest follows from it."""

from django.db.models import Q

from ledger.barriers import append_barrier, load_barriers
from ledger.changes import record, until_changed, writing
from ledger.erasing import in_batches, pick, pluck
from ledger.errors import Refused
from ledger.models import Barrier
from ledger.phrases import Phrases
from memory.marks import Marks, list_digests
from memory.models import Citation, Memory, Revision
from memory.queries import in_force

Action, State = Barrier.Action, Memory.State


def forget_memory(memory: Memory, *, actor: str, call: str = "") -> None:
    # The lock keeps a revision from slipping in between the barrier's marks and its effect.
    with writing():
        if not Memory.objects.filter(pk=memory.pk).exists():
            raise Refused("That memory is no longer there.")
        latest = Barrier.objects.filter(subject="memory", target=memory.uid).order_by("at", "id").last()
        if not latest or latest.action != Action.FORGET:  # asking the whole log would slow a run of these
            append_barrier(_draft_barrier(memory), followed=True)
        _set_state({memory.pk}, State.FORGOTTEN, actor=actor, call=call)


def bring_back_memory(memory: Memory, *, actor: str) -> None:
    with writing():
        said_again = in_force().filter(project=memory.project, current__wording=memory.value.wording)
        if twin := said_again.exclude(pk=memory.pk).first():
            raise Refused(f"It has been said again since, and is in force as {twin.uid}.")
        for target in sorted(target for target, covered in _find_covered().items() if memory.pk in covered):
            append_barrier(Barrier(action=Action.BRING_BACK, subject="memory", target=target), followed=True)
        follow_barriers(actor=actor)


def hide_forgotten(text: str) -> str:
    """For text that nothing cites, such as the assistant's reply, and so may repeat a forgotten memory."""
    return str(_load_forgotten().blank(text))


def follow_barriers(*, actor: str) -> None:
    """Make each memory's state agree with the log. Safe to repeat: after a crash, a restore or an import."""
    with writing():
        by_target = _find_covered()
        _cover_further_words(by_target)
        covered = {pk for memories in by_target.values() for pk in memories}
        marked = set(Memory.objects.filter(state=State.FORGOTTEN).values_list("id", flat=True))
        _set_state(covered - marked, State.FORGOTTEN, actor=actor)
        _set_state(marked - covered, State.ACTIVE, actor=actor)


def rebuild_barriers() -> None:
    """For a store whose log was lost: what it shows as forgotten stays so."""
    with writing():
        covered = {pk for memories in _find_covered().values() for pk in memories}
        for memory in Memory.objects.filter(state=State.FORGOTTEN):
            if memory.pk not in covered:
                append_barrier(_draft_barrier(memory))


@until_changed("memory")
def _load_forgotten() -> Phrases:
    return Phrases(Revision.objects.filter(memory__state=State.FORGOTTEN).values_list("text", flat=True))


def _draft_barrier(memory: Memory) -> Barrier:
    """It covers the past values too. Other memories with the same wording or overlapping words are spared."""
    revisions = Revision.objects.filter(memory=memory)
    # An inherited citation may be another memory's: a project's rule takes its limits from the global one.
    citations = Citation.objects.filter(revision__memory=memory, inherited=False).select_related("source")
    shared = Citation.objects.filter(source__in=citations.values("source")).values("revision")
    others = Revision.objects.filter(Q(wording__in=revisions.values("wording")) | Q(pk__in=shared))
    barrier = Barrier(action=Action.FORGET, subject="memory", target=memory.uid)
    barrier.spans = sorted({(citation.source.key, citation.start, citation.end) for citation in citations})
    barrier.digests = list_digests(revisions.values_list("id", flat=True))
    Marks(others).spare_others(barrier, set(revisions.values_list("id", flat=True)))
    return barrier


def _cover_further_words(covered: dict[str, set[int]]) -> None:
    """A restore or an import can bring a forgotten memory with values and citations that its barrier never saw."""
    barriers, ids = load_barriers(), {pk for memories in covered.values() for pk in memories}
    citations = Citation.objects.filter(inherited=False).select_related("source", "revision")
    exposed = {
        citation.revision.memory_id
        for citation in pick(citations, ids, by="revision__memory")
        if not barriers.blocks_words(citation.source.key, citation.start, citation.end)
    }
    times = {barrier.target: barrier.at for barrier in barriers.in_force if barrier.action == Action.FORGET}
    for target, memories in covered.items():
        for memory in pick(Memory.objects.all(), memories & exposed):
            more = _draft_barrier(memory)
            more.target, more.at = target, times[target]  # part of the same forgetting, and undone with it
            append_barrier(more, followed=True)


def _find_covered() -> dict[str, set[int]]:
    """For each forgetting in force, its memory: under the same id, or under another after a fold or an import."""
    covered: dict[str, set[int]] = {}
    if barriers := [barrier for barrier in load_barriers().in_force if barrier.action == Action.FORGET]:
        marks = Marks(Revision.objects.filter(current_of__isnull=False))
        memories = Memory.objects.values_list("id", "uid", "current")
        by_uid, by_value = {uid: pk for pk, uid, _ in memories}, {current: pk for pk, _, current in memories}
        for barrier in barriers:
            found = {by_uid.get(barrier.target), *map(by_value.get, marks.find_covered(barrier))}
            covered.setdefault(barrier.target, set()).update(filter(None, found))
    return covered


def _set_state(ids: set[int], state: str, *, actor: str, call: str = "") -> None:
    changed = pluck(Memory.objects.exclude(state=state), "id", ids)
    for memories in in_batches(Memory.objects.only("id"), changed):
        record("forget" if state == State.FORGOTTEN else "bring-back", *memories, actor=actor, call=call)
        memories.update(state=state)
