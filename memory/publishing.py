"""Puts reviewed statements in force."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import OuterRef, Subquery

from ledger.barriers import Barriers, load_barriers
from ledger.changes import record, writing
from ledger.errors import Refused
from ledger.keys import make_key
from ledger.models import Project, Source
from memory.models import Citation, Memory, Revision, Span


@dataclass(frozen=True)
class Entry:
    """A new memory's first revision, unsaved, with the words that it cites."""

    revision: Revision
    spans: Sequence[Span]
    private: bool = False
    overrides: Memory | None = None


def statement_digests(wording: str, project: Project | None) -> list[str]:
    """How barriers name a statement: by its wording and its store."""
    stores = [project.uid, *project.merged_uids] if project else ["global"]
    return [make_key(store, wording) for store in stores]


def is_barred(
    barriers: Barriers, *, wording: str, project: Project | None, spans: Sequence[Span], said_at: datetime | None
) -> bool:
    return any(barriers.blocks_statement(digest, said_at) for digest in statement_digests(wording, project)) or any(
        barriers.blocks_words(span.source.key, span.start, span.end) for span in spans if not span.inherited
    )


def create_memories(entries: Sequence[Entry], *, actor: str) -> list[Memory]:
    with writing():
        _check(entries)
        memories = Memory.objects.bulk_create(
            Memory(
                project=e.revision.project, private=e.private, overrides=e.overrides, confirmed_at=e.revision.said_at
            )
            for e in entries
        )
        for memory, entry in zip(memories, entries, strict=True):
            entry.revision.memory = memory
        _store(entries, actor=actor)
        for memory, entry in zip(memories, entries, strict=True):
            memory.current = entry.revision
        first = Revision.objects.filter(memory=OuterRef("pk")).values("pk")[:1]
        Memory.objects.filter(current=None).update(current=Subquery(first))
        record("publish", *memories, actor=actor)
    return memories


def revise_memory(memory: Memory, entry: Entry, *, actor: str) -> Revision:
    """Add a value. It becomes current unless the current one was said later."""
    revision = entry.revision
    with writing():
        _check([entry])
        memory.refresh_from_db()
        if memory.state == Memory.State.FORGOTTEN:
            raise Refused("That memory has been forgotten.")
        revision.memory = memory
        _store([replace(entry, private=entry.private or memory.private)], actor=actor)
        if revision.said_at >= memory.value.said_at:
            memory.current, memory.project, memory.state = revision, revision.project, Memory.State.ACTIVE
            memory.confirmed_at = max(memory.confirmed_at, revision.said_at)
            memory.overrides = memory.overrides if revision.project else None
        memory.private |= entry.private
        memory.save()
        record("revise", memory, actor=actor)
    return revision


def confirm_memory(memory: Memory, spans: Sequence[Span], *, actor: str) -> None:
    """The user said it again: cite the new words too."""
    with writing():
        cited = set(memory.value.citations.values_list("source", flat=True))
        fresh = [span for span in spans if span.source.pk not in cited and not span.inherited]
        if fresh:
            Citation.objects.bulk_create(Citation.of(span, revision=memory.value) for span in fresh)
            memory.confirmed_at = max(memory.confirmed_at, *(span.source.said_at for span in fresh))
            memory.save(update_fields=["confirmed_at"])
            if memory.private:
                hide_sources([span.source for span in fresh], actor=actor)
            record("confirm", memory, actor=actor)


def hide_sources(sources: Sequence[Source], *, actor: str) -> None:
    """A private memory's words must not be found through the message that holds them."""
    if public := [source for source in sources if not source.private]:
        Source.objects.filter(pk__in=[source.pk for source in public]).update(private=True)
        record("mark-private", *public, actor=actor)


def _check(entries: Sequence[Entry]) -> None:
    barriers = load_barriers()
    for entry in entries:
        revision = entry.revision
        if not entry.spans or not all(span.quote for span in entry.spans):
            raise Refused("A memory must cite the words that it came from.")
        if is_barred(
            barriers, wording=revision.wording, project=revision.project, spans=entry.spans, said_at=revision.said_at
        ):
            raise Refused("These words were forgotten or erased.")


def _store(entries: Sequence[Entry], *, actor: str) -> None:
    Revision.objects.bulk_create(entry.revision for entry in entries)
    Citation.objects.bulk_create(
        (Citation.of(span, revision=entry.revision) for entry in entries for span in entry.spans), ignore_conflicts=True
    )
    hide_sources([span.source for entry in entries if entry.private for span in entry.spans], actor=actor)
