"""Builds what a turn adds to the prompt. It only appends, so the provider's prefix cache holds."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from django.conf import settings

from ledger.changes import writing
from ledger.models import Conversation, Project
from memory.briefing import wording
from memory.briefing.choosing import relevant
from memory.briefing.seen import Seen
from memory.briefing.standing import find_standing
from memory.models import Briefing, Revision, Showing
from memory.queries import load_revisions

MOST_RELEVANT = 12


@dataclass
class Composed:
    text: str | None = None
    opening: bool = False
    is_first: bool = False  # an opening that no empty one came before
    showings: list[Showing] = field(default_factory=list)
    uid: str | None = None
    blank: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len((self.text or "").encode())


def record_briefing(composed: Composed, *, conversation: Conversation, project: Project, message_id: str) -> None:
    """Note what it shows. An empty opening is noted too, as what follows it gets the smaller budget."""
    if not (composed.text or composed.is_first):
        return
    with writing():
        briefing = Briefing.objects.create(
            conversation=conversation,
            project=project,
            message_id=message_id,
            opening=composed.opening,
            size=composed.size,
        )
        # An erasure may have come between composing and recording.
        alive = Revision.objects.filter(pk__in=[showing.revision_id for showing in composed.showings])
        ids = set(alive.values_list("pk", flat=True))
        for showing in composed.showings:
            showing.briefing = briefing
            showing.revision_id = showing.revision_id if showing.revision_id in ids else None
        Showing.objects.bulk_create(composed.showings)
    composed.uid = briefing.uid if composed.text else None


def compose(project_id: int | None, message: str, seen: Seen | None = None) -> Composed:
    """Without `seen`, the opening that a new conversation would get. Changes nothing."""
    seen = seen or Seen()
    opening = not seen.opened
    composed = Composed(opening=opening, is_first=opening and not seen.began_empty, blank=seen.blank)
    budget = settings.SOLOPUP_OPENING_BYTES if composed.is_first else settings.SOLOPUP_TURN_BYTES
    bearing = relevant(project_id=project_id, message=message, limit=MOST_RELEVANT) if message.strip() else []
    unseen = [pk for pk in (*seen.changed, *bearing, *seen.lost) if pk not in seen.revisions]
    wanted = load_revisions(unseen, only=wording.FIELDS)
    changed, wanted = wanted[: len(seen.changed)], wanted[len(seen.changed) :]
    total = 0
    if opening:
        standing, total = find_standing(project_id, budget)
        wanted = [*(revision for revision in standing if revision.memory.pinned), *wanted, *standing]
    wanted = [r for r in dict.fromkeys(wanted) if r.pk not in seen.revisions and r not in changed]
    room = budget - len(wording.wrap([], opening=opening, left_out=10**6).encode())
    lines, showings = [], []
    for line, showing in _offer(seen, changed, wanted, room):
        if (size := len(line.encode()) + 1) <= room:  # a rule is shown whole or not at all
            room -= size
            lines.append(line)
            showings.append(showing)
    if not lines and not wanted:
        return composed
    shown = sum(not showing.withdrawn for showing in showings)
    left_out = total - len(seen.revisions) - shown if opening else len(changed) + len(wanted) - shown
    composed.text, composed.showings = wording.wrap(lines, opening=opening, left_out=max(0, left_out)), showings
    return composed


def _offer(seen: Seen, changed: list[Revision], wanted: list[Revision], room: int) -> Iterator[tuple[str, Showing]]:
    """Corrections come first. Any that do not fit are not recorded, and so come again next turn."""
    for uid in seen.withdrawn:
        yield wording.withdrawn_line(uid), Showing(memory_uid=uid, withdrawn=True)
    for revision in (*changed, *wanted):
        line = wording.memory_line(revision, changed=revision in changed)
        if revision in changed and len(line.encode()) >= room:
            line = wording.changed_line(revision.memory.uid)
        yield line, Showing(memory_uid=revision.memory.uid, revision_id=revision.pk)
