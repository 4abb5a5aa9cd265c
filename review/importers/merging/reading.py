"""Reads the store as records. It holds no lock, so the service goes on writing meanwhile."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from django.db.models import Model, QuerySet

from ledger.models import Barrier, Conversation, Location, Project, Source
from memory.models import Citation, Memory, Relation, Revision
from review.importers.merging import records
from review.importers.merging.records import (
    BarrierRecord,
    CandidateRecord,
    CitationRecord,
    MemoryRecord,
    Record,
)
from review.importers.report import batches
from review.models import Candidate, Quote, Verdict

Row = dict[str, Any]
# Foreign keys, and the column by which a record names each.
NAMED_BY = {"conversation": "session", "source": "message_id"}
NESTED = {"record", "locations", "revisions", "citations", "verdicts", "forgotten"}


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


def read_candidates() -> Iterator[CandidateRecord]:
    for ids in _batch_ids(Candidate, "Reading candidates"):
        rows = _read(Candidate.objects.filter(pk__in=ids), CandidateRecord, "id")
        quotes = _read_parts(Quote, CitationRecord, "candidate", candidate__in=ids)
        verdicts = _read_parts(Verdict, records.VerdictRecord, "candidate", candidate__in=ids)
        for row in rows:
            pk = row.pop("id")
            yield CandidateRecord(record="candidate", citations=quotes[pk], verdicts=verdicts[pk], **row)


def read_ledger() -> Iterator[Record]:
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
