"""The log of forget, bring back and erase, and what it keeps out."""

import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from django.db import connections
from django.db.models import F

from ledger.changes import writing
from ledger.errors import Refused
from ledger.keys import make_key
from ledger.models import Barrier, Source, Store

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
        self.echoes = {key for barrier in self.in_force for key in barrier.echoes}
        self.replies = {key for barrier in self.in_force for key in barrier.replies}
        self.erased_conversations = {b.target: b.at for b in self.in_force if b.subject == "conversation"}

    def blocks_source(self, source: Source) -> bool:
        """An erased conversation may go on, but nothing said in it before the erasure comes in."""
        if self.erased_conversations and source.conversation:
            erased_at = self.erased_conversations.get(make_key(source.conversation.session))
            if erased_at and source.said_at <= erased_at:
                return True
        return source.key in self.erased_sources

    def blocks_reply(self, source_key: str) -> bool:
        """Whether the assistant's answer to this message may repeat erased words."""
        return source_key in self.erased_sources or source_key in self.erased_spans or source_key in self.replies

    def list_erased_projects(self, device: str, path: str) -> list[str]:
        """The uids under which barriers name the statements of the erased projects that were in this folder."""
        key = make_key(device, path)
        return [barrier.target for barrier in self.in_force if key in barrier.aliases]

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
        barriers = Barriers(Barrier.objects.order_by("id"))
        _cache.clear()
        _cache[length] = barriers
    return barriers


def add_barriers(barriers: Iterable[Barrier]) -> None:
    """Take in another log's entries, from a snapshot or an archive. Known ones are skipped."""
    known = set(Barrier.objects.values_list("uid", flat=True))
    fresh = list({barrier.uid: barrier for barrier in barriers if barrier.uid not in known}.values())
    for barrier in fresh:
        barrier.pk = None
    Barrier.objects.bulk_create(fresh)


def append_barrier(barrier: Barrier, *, followed: bool = False) -> None:
    """`followed`: the caller's own transaction does all that the barrier asks. Otherwise it is left pending."""
    with writing():
        earlier = Barrier.objects.filter(subject=barrier.subject, target=barrier.target).order_by("at").last()
        if earlier:  # the latest wins, even when the clock has gone back
            barrier.at = max(barrier.at, earlier.at)
        length = Barrier.objects.count()
        barrier.save()
        if followed:
            Store.objects.filter(barriers_applied=length).update(barriers_applied=F("barriers_applied") + 1)


def is_followed() -> bool:
    """Whether the rows agree with every entry of the log."""
    return Store.objects.filter(barriers_applied=Barrier.objects.count()).exists()


def read_log() -> list[dict[str, Any]]:
    """Only the columns that the table has: before an upgrade it has an older schema."""
    control = connections["control"]
    with control.cursor() as cursor:
        columns = control.introspection.get_table_description(cursor, Barrier._meta.db_table)
    return list(Barrier.objects.order_by("id").values(*(column.name for column in columns if column.name != "id")))


def read_barriers(path: Path) -> list[Barrier]:
    try:
        entries = json.loads(path.read_bytes())
        return [Barrier(**entry | {"at": datetime.fromisoformat(entry["at"])}) for entry in entries]
    except (ValueError, TypeError, KeyError) as error:
        raise Refused(f"{path} is not a list of barriers that this version can read.") from error
