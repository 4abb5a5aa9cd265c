"""A request not to remember can be about the message before it, or the one after."""

from collections.abc import Iterable

from ledger.barriers import append_barrier
from ledger.changes import record, writing
from ledger.models import Barrier, Event, Source
from ledger.words import Span

COVERS_NEXT = "withhold-next"


def take_back(source: Source, spans: Iterable[Span]) -> None:
    """Bar words that are already stored. A memory that rests on them is forgotten once the log is followed."""
    marks = [(source.key, start, end) for start, end in spans]
    append_barrier(Barrier(action=Barrier.Action.FORGET, subject="memory", target=source.key, spans=marks))


def cover_next(source: Source) -> None:
    with writing():
        record(COVERS_NEXT, source, actor="user")


def covers_next(source: Source) -> bool:
    return source.withheld and Event.objects.filter(subject="source", row=source.pk, action=COVERS_NEXT).exists()
