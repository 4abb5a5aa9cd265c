"""What a conversation has been shown, and which of that is no longer true."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from memory.briefing.choosing import keep_current
from memory.models import Briefing, Memory, Showing
from memory.queries import current_memories


@dataclass
class Seen:
    opened: bool = False
    # Only empty openings so far: whatever comes now arrives in mid-conversation, on the smaller budget.
    began_empty: bool = False
    revisions: set[int] = field(default_factory=set)  # shown, and still right
    changed: list[int] = field(default_factory=list)  # the new values of shown memories
    withdrawn: list[str] = field(default_factory=list)  # uids of shown memories that no longer hold
    blank: list[str] = field(default_factory=list)  # uids of briefings that the host must blank
    lost: list[int] = field(default_factory=list)  # what else those briefings held


def find_seen(session: str, project_id: int, visible: Sequence[str] | None) -> Seen:
    """`visible` lists the briefings that the model can still see, a forked parent's too. None means all of them."""
    own = Briefing.objects.filter(conversation__session=session)
    briefings = own if visible is None else Briefing.objects.filter(uid__in=visible)
    rows = {row.pk: row for row in briefings.values_list("pk", "uid", "opening", "project", "size", named=True)}
    lines = list(
        Showing.objects.filter(briefing__in=list(rows))
        .order_by("id")
        .values_list("briefing", "memory_uid", "revision", "withdrawn")
        if rows
        else ()
    )
    latest = {uid: None if withdrawn else revision for _, uid, revision, withdrawn in lines}
    current = _current_values(project_id, latest)
    stale = [uid for _, uid, _, withdrawn in lines if not withdrawn and uid not in current]
    # A host that reports what is visible can also blank it.
    hidden = _hidden(stale) if stale and visible is not None else set()
    blanked = {briefing for briefing, uid, _, withdrawn in lines if uid in hidden and not withdrawn}
    kept = {uid: None if gone else revision for briefing, uid, revision, gone in lines if briefing not in blanked}
    told = {uid for briefing, uid, _, withdrawn in lines if withdrawn and briefing not in blanked}
    seen = Seen(
        opened=any(r.opening and r.size and r.project == project_id and r.pk not in blanked for r in rows.values()),
        revisions={revision for uid, revision in current.items() if kept.get(uid) == revision},
        changed=[revision for uid, revision in current.items() if kept.get(uid, revision) != revision],
        withdrawn=[uid for uid in dict.fromkeys(stale) if uid not in told or kept.get(uid)],
        blank=[rows[pk].uid for pk in blanked],
        lost=[revision for uid, revision in current.items() if uid not in kept],
    )
    if not seen.opened:
        seen.began_empty = set(own.filter(project=project_id).values_list("size", flat=True)) == {0}
    return seen


def _current_values(project_id: int, shown: dict[str, int | None]) -> dict[str, int]:
    """The database is asked only about what has changed, as that query grows with the store."""
    unchanged = keep_current(project_id, list(filter(None, shown.values())))
    values = {uid: revision for uid, revision in shown.items() if revision and revision in unchanged}
    if rest := shown.keys() - values.keys():
        values |= dict(current_memories(project_id).filter(uid__in=rest).values_list("uid", "current"))
    return values


def _hidden(uids: list[str]) -> set[str]:
    """Those that were forgotten, erased or made private, as against merely outdated."""
    outdated = Memory.objects.filter(uid__in=uids, private=False).exclude(state=Memory.State.FORGOTTEN)
    return set(uids) - set(outdated.values_list("uid", flat=True))
