"""When a conversation is consolidated. What is due lives in rows, so a crash or a sleep loses nothing."""

from datetime import datetime, timedelta

from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from ledger.changes import writing
from ledger.models import Conversation, Source
from review.capture.local import sees_something
from review.llm.calls import waiting_calls

EVERY_TURNS = 4
IDLE = timedelta(minutes=2)
# For a host that reports the end of each turn and has not: the turn is long, or the host has died.
LONGEST_TURN = timedelta(hours=1)


def awaiting(conversation: Conversation) -> QuerySet[Source]:
    return Source.objects.filter(conversation=conversation, awaits_capture=True)


def note_messages(conversation: Conversation, latest: Source, *, reports_end: bool) -> bool:
    """A new message ends the turns before it. Returns whether enough of those have gathered."""
    _update(conversation, ended_through=latest.pk - 1, due_at=timezone.now() + (LONGEST_TURN if reports_end else IDLE))
    return awaiting(conversation).filter(pk__lt=latest.pk).count() >= EVERY_TURNS


def end_turn(conversation: Conversation) -> bool:
    """Returns whether consolidation should run now."""
    latest = list(awaiting(conversation).order_by("-id")[:EVERY_TURNS])
    if not latest:
        return False
    now = len(latest) == EVERY_TURNS or sees_something(latest[0])
    with writing():
        if not awaiting(conversation).filter(pk__gt=latest[0].pk).exists():  # else the next turn has begun
            _update(conversation, ended_through=latest[0].pk, due_at=timezone.now() + (timedelta() if now else IDLE))
    return now


def end_conversation(conversation: Conversation) -> None:
    with writing():
        if last := awaiting(conversation).aggregate(last=Max("id"))["last"]:
            _update(conversation, ended_through=last, due_at=timezone.now())


def due_conversations() -> QuerySet[Conversation]:
    return Conversation.objects.filter(due_at__lte=timezone.now()).order_by("due_at")


def postpone(conversation: Conversation, until: datetime) -> None:
    _update(conversation, due_at=until)


def settle(conversation: Conversation) -> None:
    with writing():
        if not awaiting(conversation).exists():
            _update(conversation, due_at=None)


def seconds_until_work(provider: str) -> float | None:
    """When a host on this provider should next ask for calls. None while nothing is on its way."""
    if not provider:
        return None
    if waiting_calls(provider).exists():
        return 0
    due = Conversation.objects.filter(provider=provider).aggregate(first=Min("due_at"))["first"]
    return max(1.0, (due - timezone.now()).total_seconds()) if due else None


def _update(conversation: Conversation, **fields: object) -> None:
    Conversation.objects.filter(pk=conversation.pk).update(**fields)
    vars(conversation).update(fields)
