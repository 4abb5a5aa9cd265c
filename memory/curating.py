"""Changes to a memory that need no new words."""

from django.utils import timezone

from ledger.changes import record, writing
from ledger.errors import Refused
from ledger.models import Project, Source
from memory.forgetting import forget_memory
from memory.models import Briefing, Kind, Memory, Mode, Revision, Scope, Showing
from memory.publishing import Entry, hide_sources, revise_memory
from memory.queries import in_force


def pin_memory(memory: Memory, *, pinned: bool) -> None:
    with writing():
        if Memory.objects.filter(pk=memory.pk).exclude(pinned=pinned).update(pinned=pinned):
            record("pin" if pinned else "unpin", memory, actor="owner")


def mark_private(memory: Memory, *, private: bool) -> None:
    """Its messages become private with it, and stay so: they may hold other private words."""
    with writing():
        if Memory.objects.filter(pk=memory.pk).exclude(private=private).update(private=private):
            record("mark-private" if private else "mark-public", memory, actor="owner")
        if private:
            _hide_cited(memory)


def require_current(revision_id: int) -> None:
    """Refuse a change that was chosen while looking at an older value. Ask inside `writing`."""
    if not Memory.objects.filter(current=revision_id).exists():
        raise Refused("This memory has changed in the meantime. Look at it again.")


def revert_memory(revision: Revision, *, actor: str = "owner", seen: int | None = None) -> None:
    """Put an earlier value back in force, as a new step in the history. `seen` is the revision to be displaced."""
    with writing():
        if seen is not None:
            require_current(seen)
        _restate(revision, mode=Mode.REVERT, project=revision.project, actor=actor)


def move_memory(memory: Memory, *, project: Project | None) -> None:
    """Move it to a project, or with None to the global store."""
    with writing():
        memory.refresh_from_db()
        if memory.project != project:
            _restate(memory.value, mode=Mode.MOVE, project=project, actor="owner")


def undo_revision(revision: Revision, *, actor: str = "owner") -> bool:
    """Take back one step: the value before it returns, or a new memory is forgotten. A repeat returns False."""
    with writing():
        memory = Memory.objects.get(pk=revision.memory_id)
        if memory.current_id != revision.pk or memory.state == Memory.State.FORGOTTEN:
            return False
        if before := memory.revisions.exclude(pk=revision.pk).order_by("said_at", "id").last():
            revert_memory(before, actor=actor)
        else:
            forget_memory(memory, actor=actor)
    return True


def fold_memory(newer: Memory, *, into: Memory, actor: str = "owner") -> None:
    """Two memories were one all along: the newer one's values continue the older one's history."""
    with writing():
        newer.refresh_from_db()
        into.refresh_from_db()
        if Memory.State.FORGOTTEN in (newer.state, into.state):
            raise Refused("One of the two has been forgotten.")
        if into.project_id is None and newer.project_id is not None:
            newer.overrides = into
            newer.save(update_fields=["overrides"])
            record("override", newer, actor=actor)
            return
        record("fold", newer, into, actor=actor)
        newer.revisions.update(memory=into)
        newer.reports.update(target=into)
        newer.overridden_by.exclude(pk=into.pk).update(overrides=into)
        if newer.value.wording == into.value.wording:  # an open conversation must not hear that it no longer holds
            Showing.objects.filter(memory_uid=newer.uid).update(memory_uid=into.uid)
        into.current, into.project, into.state = newer.current, newer.project, newer.state
        into.confirmed_at = max(into.confirmed_at, newer.confirmed_at)
        into.pinned, into.private = into.pinned or newer.pinned, into.private or newer.private
        into.overrides = (into.overrides or newer.overrides) if into.project_id else None
        newer.delete()
        into.save()
        if into.private:
            _hide_cited(into)


def retire_expired() -> None:
    due = Memory.objects.filter(state=Memory.State.ACTIVE, current__expires_at__lte=timezone.now())
    if due.exists():
        with writing():
            record("expire", *due, actor="schedule")
            due.update(state=Memory.State.EXPIRED)


def move_project_memories(*, project: Project, into: Project) -> None:
    with writing():
        record("move", *Memory.objects.filter(revisions__project=project).distinct(), actor="owner")
        for model in Memory, Revision, Briefing:
            model.objects.filter(project=project).update(project=into)
        _fold_twins(into)


def _fold_twins(project: Project) -> None:
    """What both sides of a merge knew becomes one memory."""
    first: dict[str, Memory] = {}
    for memory in in_force().filter(project=project).select_related("current").order_by("current__said_at", "id"):
        value = memory.value
        says = repr((value.wording, value.detail, value.conditions, value.exceptions, value.expires))
        if (twin := first.setdefault(says, memory)) != memory:
            fold_memory(memory, into=twin)


def _hide_cited(memory: Memory) -> None:
    hide_sources(list(Source.objects.filter(citations__revision__memory=memory).distinct()), actor="owner")


def _restate(revision: Revision, *, mode: Mode, project: Project | None, actor: str) -> None:
    with writing():
        memory = Memory.objects.get(pk=revision.memory_id)
        if mode == Mode.REVERT and memory.current_id == revision.pk:
            raise Refused("That is already the current value.")
        again = Revision.like(
            revision,
            mode=mode,
            project=project,
            scope=Scope.PROJECT if project else Scope.GLOBAL,
            # A decision belongs to one project; held everywhere, it is a preference.
            kind=Kind.PREFERENCE if revision.kind == Kind.DECISION and not project else revision.kind,
            said_at=max(timezone.now(), memory.value.said_at),
        )
        revise_memory(memory, Entry(again, [citation.span for citation in revision.citations.all()]), actor=actor)
        if project:  # only a global memory can be stood in for
            record("override", *memory.overridden_by.all(), actor=actor)
            memory.overridden_by.update(overrides=None)
