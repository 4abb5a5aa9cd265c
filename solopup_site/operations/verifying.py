"""The same checks for the live store and for a snapshot."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from django.db import DatabaseError, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.migrations.executor import MigrationExecutor
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Substr

from ledger.barriers import read_barriers
from ledger.errors import Refused
from ledger.installation import CONTROL, find_damage, is_newer
from ledger.snapshots.manifest import BARRIERS, DATABASE, NEWER, Manifest, check_files
from ledger.snapshots.progress import step
from ledger.snapshots.shelf import hold_shelf
from ledger.snapshots.tables import count_rows, list_latest, open_file
from ledger.snapshots.writing import draft_folder
from memory.models import Citation, Memory, Revision
from review.models import Quote


def check_store() -> list[str]:
    """What is wrong with the live store, a sentence each."""
    damaged = [
        f"The {name} is damaged: {damage}."
        for name, database in (("store", connection), ("control database", connections[CONTROL]))
        if (damage := find_damage(database))
    ]
    return damaged or check_rows(connection)


@step("Checking citations and current values")
def check_rows(database: Database) -> list[str]:
    """Each check is one statement, so that it sees one moment of a store that is being written to."""
    misquoted = ~Q(quote=Substr("source__text", F("start") + 1, F("end") - F("start")))
    same_store = Q(project=F("current__project")) | Q(project=None, current__project=None)
    sound = Memory.objects.filter(same_store, current__memory=F("pk"))
    faults: list[tuple[str, QuerySet[Any], str]] = [
        ("A citation does not match its source", Citation.objects.filter(misquoted), "revision__memory__uid"),
        ("A candidate's quote does not match its source", Quote.objects.filter(misquoted), "candidate__uid"),
        ("A value cites no source", Revision.objects.filter(citations=None), "memory__uid"),
        ("A memory has no current value of its own", Memory.objects.exclude(pk__in=sound), "uid"),
    ]
    found = {fault: set(rows.using(database.alias).values_list(uid, flat=True)) for fault, rows, uid in faults}
    return [f"{fault}: {_list_some(sorted(uids))}." for fault, uids in found.items() if uids]


def verify_snapshot(folder: Path, manifest: Manifest | None = None) -> Manifest:
    with open_snapshot(folder, manifest) as (manifest, _):
        return manifest


@contextmanager
def open_snapshot(folder: Path, manifest: Manifest | None = None) -> Iterator[tuple[Manifest, Database]]:
    """A snapshot that has passed every check, with today's schema. Its files are only read.

    Pass the manifest of one that has just been written, whose files need no second hashing.
    """
    manifest = manifest or check_files(folder)
    with ExitStack() as opened:
        try:
            database = opened.enter_context(open_file(folder / DATABASE, read_only=True))
            _check_database(folder / DATABASE, database, manifest)
            read_barriers(folder / BARRIERS)
            database = opened.enter_context(_upgrade(folder / DATABASE, database))
            problems = check_rows(database)
        except DatabaseError as error:
            raise Refused(f"{folder / DATABASE} cannot be read: {error}.") from error
        if problems:
            raise Refused(f"The snapshot fails its checks. {' '.join(problems)}")
        yield manifest, database


def _check_database(path: Path, database: Database, manifest: Manifest) -> None:
    if damage := find_damage(database):
        raise Refused(f"{path} is damaged: {damage}.")
    if is_newer(database):
        raise Refused(f"{path} {NEWER}")
    counts = count_rows(database)
    for table in sorted({*counts, *manifest.counts}):
        if (found := counts.get(table)) != (listed := manifest.counts.get(table)):
            raise Refused(f"{path} has {found or 'no'} rows in {table}, and the manifest lists {listed or 'none'}.")


@contextmanager
def _upgrade(path: Path, database: Database) -> Iterator[Database]:
    executor = MigrationExecutor(database)
    latest = list_latest(executor)
    if not executor.migration_plan(latest):
        yield database
        return
    with (
        hold_shelf() as shelf,
        draft_folder(shelf) as draft,
        open_file(shutil.copyfile(path, draft / DATABASE)) as copy,
    ):
        with step("Upgrading a copy of the snapshot"):
            MigrationExecutor(copy).migrate(latest)
        yield copy


def _list_some(uids: list[str], most: int = 5) -> str:
    return ", ".join(uids[:most]) + (f" and {len(uids) - most} more" if len(uids) > most else "")
