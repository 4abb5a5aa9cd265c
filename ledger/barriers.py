"""The log of forget, bring back and erase, and what it keeps out."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from django.db import connections

from ledger.models import Barrier

BLANK = "█"


class Barriers:
    """The barriers in force, arranged for look-up."""

    def __init__(self, log: Iterable[Barrier]) -> None:
        by_subject: dict[tuple[str, str], list[Barrier]] = defaultdict(list)
        for barrier in sorted(log, key=lambda barrier: barrier.at):
            entries = by_subject[barrier.subject, barrier.target]
            if barrier.action == Barrier.Action.BRING_BACK:
                entries[:] = [entry for entry in entries if entry.action == Barrier.Action.ERASE]
            else:
                entries.append(barrier)
        self.in_force = sorted((entry for entries in by_subject.values() for entry in entries), key=lambda b: b.at)
        self.forgotten = {b.target for b in self.in_force if b.action == Barrier.Action.FORGET}
        self.erased = {b.target for b in self.in_force if b.action == Barrier.Action.ERASE}
        self.erased_sources = {key for barrier in self.in_force for key in barrier.sources}
        self.digests = {digest: barrier.at for barrier in self.in_force for digest in barrier.digests}
        self.hidden_spans: dict[str, list[tuple[int, int]]] = {}
        self.erased_spans: dict[str, list[tuple[int, int]]] = {}
        for barrier in self.in_force:
            for key, start, end in barrier.spans:
                self.hidden_spans.setdefault(key, []).append((start, end))
                if barrier.action == Barrier.Action.ERASE:
                    self.erased_spans.setdefault(key, []).append((start, end))

    def blocks_words(self, source_key: str, start: int, end: int) -> bool:
        spans = self.hidden_spans.get(source_key, ())
        return source_key in self.erased_sources or any(start < last and first < end for first, last in spans)

    def blocks_statement(self, digest: str, said_at: datetime | None) -> bool:
        """Only saying it anew gets past. Pass no time for words that nobody has just said, such as a file's."""
        return digest in self.digests and (said_at is None or said_at <= self.digests[digest])

    def hide(self, source_key: str, text: str) -> str:
        """A source's text without the words of forgotten memories."""
        return blank_spans(text, self.hidden_spans.get(source_key, ()))


def blank_spans(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Keeps the length, so that other citations of the same text stay right."""
    for start, end in spans:
        text = text[:start] + BLANK * len(text[start:end]) + text[end:]
    return text


_cache: dict[int, Barriers] = {}


def load_barriers() -> Barriers:
    """The same object until the log grows."""
    with connections["control"].cursor() as cursor:
        cursor.execute("SELECT COUNT(*) FROM ledger_barrier")
        length = cursor.fetchone()[0]
    if (barriers := _cache.get(length)) is None:
        barriers = Barriers(Barrier.objects.all())
        _cache.clear()
        _cache[length] = barriers
    return barriers


def add_barriers(barriers: Iterable[Barrier]) -> None:
    """Take in another log's entries, from a snapshot or an archive. Known ones are skipped."""
    known = set(Barrier.objects.values_list("uid", flat=True))
    fresh = [barrier for barrier in barriers if barrier.uid not in known]
    for barrier in fresh:
        barrier.pk = None
    Barrier.objects.bulk_create(fresh)
