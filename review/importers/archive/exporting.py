"""Writes the store as an archive."""

from itertools import chain
from typing import BinaryIO

from django.utils import timezone

from ledger.changes import latest_change
from ledger.errors import Refused
from ledger.models import Event, Store
from review.importers.merging import records
from review.importers.merging.reading import read_candidates, read_ledger, read_memories
from review.importers.merging.records import RECORD, Record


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
    for record in chain(read_candidates(), read_memories(), read_ledger()):
        _write(record, file)
        count += 1
    if Event.objects.filter(pk__gt=start, action__in=["erase", "fold", "merge"]).exists():
        raise Refused("Something was erased or merged during the export. Run it again.")
    _write(records.End(record="end", count=count), file)
    return count


def _write(record: Record, file: BinaryIO) -> None:
    # The database hands back plain strings and lists where the records declare choices and tuples.
    file.write(RECORD.dump_json(record, exclude_defaults=True, warnings=False) + b"\n")
