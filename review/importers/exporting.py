"""Reads the store as archive records. It holds no lock, so the service goes on writing meanwhile."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import chain
from typing import Any, BinaryIO

from django.db.models import Model, QuerySet
from django.utils import timezone

from ledger.changes import latest_change
from ledger.errors import Refused
from ledger.models import Barrier, Conversation, Event, Location, Project, Source, Store
from memory.models import Citation, Memory, Relation, Revision
from review.importers import records
from review.importers.records import RECORD, BarrierRecord, CandidateRecord, CitationRecord, MemoryRecord, Record
from review.importers.report import batches
from review.models import Candidate, Quote, Verdict

Row = dict[str, Any]
# Foreign keys, and the column by which a record names each.
NAMED_BY = {"conversation": "session", "source": "message_id"}
NESTED = {"record", "locations", "revisions", "citations", "verdicts", "forgotten"}


def write_archive(file: BinaryIO) -> int:
    """Returns the number of records. Whatever stops it leaves the closing record out, so no import takes the rest."""
    start, installation = latest_change(), Store.objects.get().installation
    header = records.Header(
        record="header",
        format=records.FORMAT,
        version=records.VERSION,
        installation=installation,
        created_at=timezone.now(),
    )
    _write(header, file)
    count = 0
    # A row is read before those that it names, and the barriers last, so nothing that it needs can be too new.
    for record in chain(_read_candidates(), read_memories(), _read_ledger()):
        _write(record, file)
        count += 1
    if Event.objects.filter(pk__gt=start, action__in=["erase", "fold", "merge"]).exists():
        raise Refused("Something was erased or merged during the export. Run it again.")
    _write(records.End(record="end", count=count), file)
    return count


def read_memories() -> Iterator[MemoryRecord]:
    for ids in _batch_ids(Memory, "Reading memories"):
        # In this order, each memory's current revision is among those read, and each revision has its citations.
        memories = _read(Memory.objects.filter(pk__in=ids), MemoryRecord, "id", "current", "state")
        rows = Revision.objects.filter(memory__in=ids).order_by("said_at", "id")
        revisions = _read(rows, records.RevisionRecord, "id", "memory", skip="relations")
        citations = _read_parts(Citation, CitationRecord, "revision", revision__memory__in=ids)
        relations = defaultdict(list)
        reports = Relation.objects.filter(revision__memory__in=ids).order_by("id")
        for revision, target, stance in reports.values_list("revision", "target__uid", "stance"):
            relations[revision].append(records.Stance(target=target, stance=stance))  # type: ignore[typeddict-item]
        current = {row.pop("current") for row in memories}
        history = defaultdict(list)
        for row in sorted(revisions, key=lambda row: row["id"] in current):
            pk, memory = row.pop("id"), row.pop("memory")
            history[memory].append(records.RevisionRecord(citations=citations[pk], relations=relations[pk], **row))
        for row in memories:
            forgotten = row.pop("state") == Memory.State.FORGOTTEN
            if values := history[row.pop("id")]:  # else it was erased this moment
                yield MemoryRecord(record="memory", revisions=values, forgotten=forgotten, **row)


def _read_candidates() -> Iterator[CandidateRecord]:
    for ids in _batch_ids(Candidate, "Reading candidates"):
        rows = _read(Candidate.objects.filter(pk__in=ids), CandidateRecord, "id")
        quotes = _read_parts(Quote, CitationRecord, "candidate", candidate__in=ids)
        verdicts = _read_parts(Verdict, records.VerdictRecord, "candidate", candidate__in=ids)
        for row in rows:
            pk = row.pop("id")
            yield CandidateRecord(record="candidate", citations=quotes[pk], verdicts=verdicts[pk], **row)


def _read_ledger() -> Iterator[Record]:
    for ids in _batch_ids(Source, "Reading sources"):
        for row in _read(Source.objects.filter(pk__in=ids), records.SourceRecord):
            yield records.SourceRecord(record="source", **row)
    for row in _read(Conversation.objects.all(), records.ConversationRecord):
        yield records.ConversationRecord(record="conversation", **row)
    projects = _read(Project.objects.all(), records.ProjectRecord, "id")
    locations = _read_parts(Location, records.LocationRecord, "project")
    for row in projects:
        yield records.ProjectRecord(record="project", locations=locations[row.pop("id")], **row)
    for row in _read(Barrier.objects.all(), BarrierRecord):
        yield BarrierRecord(record="barrier", **row)


def _write(record: Record, file: BinaryIO) -> None:
    # The database hands back plain strings and lists where the records declare choices and tuples.
    file.write(RECORD.dump_json(record, exclude_defaults=True, warnings=False) + b"\n")


def _batch_ids(model: type[Model], doing: str) -> Iterator[Sequence[int]]:
    return batches(list(model._default_manager.order_by("pk").values_list("pk", flat=True)), doing)


def _read(rows: QuerySet[Any], record: type, *extra: str, skip: str = "") -> list[Row]:
    """Each row's values for the fields of a record."""
    names = [field.name for field in fields(record) if field.name not in NESTED and field.name != skip]
    linked = {field.name for field in rows.model._meta.fields if field.is_relation}
    columns = [f"{name}__{NAMED_BY.get(name, 'uid')}" if name in linked else name for name in names]
    ordered = rows if rows.query.order_by else rows.order_by("pk")
    return [dict(zip([*names, *extra], row, strict=True)) for row in ordered.values_list(*columns, *extra)]


def _read_parts(model: type[Model], record: type, owner: str, **where: Any) -> dict[int, list[Any]]:
    parts = defaultdict(list)
    for row in _read(model._default_manager.filter(**where), record, owner):
        pk = row.pop(owner)
        parts[pk].append(record(**row))
    return parts
