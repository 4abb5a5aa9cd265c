"""`/memory` in the host: see what was just saved, undo it, or switch memory off for this conversation."""

from django.db.models import F

from ledger.conversations import switch_memory
from ledger.models import Conversation
from memory.curating import undo_revision
from memory.models import Memory, Revision
from memory.queries import in_reach
from review.models import Candidate
from review.queries import pending_in
from solopup_site.operations.seat import Seat

USAGE = "/memory undo [id] takes one back. /memory off and /memory on switch memory for this conversation."
SHOWN = 10


def run(seat: Seat, line: str) -> str:
    match line.lower().split():
        case []:
            return _list_saved(seat)
        case ["off" | "on" as switch]:
            switch_memory(seat.open_conversation(), on=switch == "on")
            return "Memory is on." if switch == "on" else "Memory is off here: nothing is kept or recalled."
        case ["undo", *uids] if len(uids) < 2:
            return _undo([r for r in _saved(seat) if not uids or r.memory.uid == uids[0]])
        case _:
            return USAGE


def _saved(seat: Seat) -> list[Revision]:
    """What this conversation put in force and still stands, newest first."""
    revisions = Revision.objects.filter(
        in_reach(seat.project_id),
        candidates__conversation__session=seat.session,
        candidates__status=Candidate.Status.RECORDED,
        memory__current=F("pk"),
        memory__state=Memory.State.ACTIVE,
    )
    return list(revisions.select_related("memory").order_by("-id"))


def _list_saved(seat: Seat) -> str:
    lines = [f"{r.memory.uid}  {r.scope} {r.kind}: {r.public_text}" for r in _saved(seat)[:SHOWN]]
    lines.insert(0, "Saved in this conversation:" if lines else "Nothing has been saved in this conversation.")
    if waiting := pending_in(seat.project_id, include_private=True).count():
        lines.append(f"{waiting} waiting for your review: run `solopup open`.")
    if Conversation.objects.filter(session=seat.session, memory_off=True).exists():
        lines.append("Memory is off here.")
    return "\n".join([*lines, USAGE])


def _undo(revisions: list[Revision]) -> str:
    if not revisions:
        return "Nothing saved in this conversation matches."
    undo_revision(revisions[0], actor="user")
    memory = Memory.objects.get(pk=revisions[0].memory_id)
    back = "" if memory.state == Memory.State.FORGOTTEN else f"\nBack in force: {memory.value.public_text}"
    return f"Undone: {revisions[0].public_text}{back}"
