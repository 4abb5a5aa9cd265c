"""Copies the store's tables, row by row, between SQLite and PostgreSQL in either direction."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from django.apps import apps
from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, models, router, transaction
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.utils import ConnectionHandler
from tqdm import tqdm

from ledger.keys import new_uid

Table = type[models.Model]
Reader = Callable[[], Any]  # opens a cursor

# Accounts, sessions and tokens belong to other apps, and so never reach a snapshot.
APPS = {"ledger", "memory", "review"}
# Vectors can be made again from the text. The others describe this installation, not its memory.
DERIVED, LOCAL = {"vector"}, {"job", "backup"}
ROWS_AT_ONCE = 5000


def list_tables(registry: Apps = apps, *, without: set[str] = DERIVED | LOCAL) -> list[Table]:
    ours = (model for model in registry.get_models(include_auto_created=True) if model._meta.app_label in APPS)
    return [m for m in ours if router.allow_migrate_model(DEFAULT_DB_ALIAS, m) and m._meta.model_name not in without]


def list_latest(executor: MigrationExecutor) -> list[tuple[str, str]]:
    """The migrations that give those tables today's schema."""
    return [key for key in executor.loader.graph.leaf_nodes() if key[0] in APPS]


def count_rows(database: Database) -> dict[str, int]:
    counts = {}
    with database.cursor() as cursor:
        for name in sorted(database.introspection.table_names(cursor)):
            cursor.execute(f"SELECT COUNT(*) FROM {database.ops.quote_name(name)}")
            counts[name] = cursor.fetchone()[0]
    return counts


@contextmanager
def open_file(path: Path, *, read_only: bool = False) -> Iterator[Database]:
    """A SQLite file as one more database of this thread's, so that queries and migrations work on it."""
    name = path.absolute().as_uri() + "?mode=ro&immutable=1" * read_only
    # A file that is written here is a draft until it is whole, so it needs no journal on disk.
    pragmas = "PRAGMA journal_mode=MEMORY;PRAGMA synchronous=OFF;" * (not read_only) + "PRAGMA cache_size=-30000"
    options = {"ENGINE": "django.db.backends.sqlite3", "NAME": name, "OPTIONS": {"init_command": pragmas}}
    database = ConnectionHandler({DEFAULT_DB_ALIAS: options})[DEFAULT_DB_ALIAS]
    database.alias = f"file-{new_uid()}"
    connections[database.alias] = database
    try:
        yield database
    finally:
        database.close()
        del connections[database.alias]


@contextmanager
def freeze_store() -> Iterator[Reader]:
    """The live store as it is at one moment, while others go on writing."""
    if connection.in_atomic_block:
        raise RuntimeError("A snapshot cannot be taken inside a transaction.")
    connection.ensure_connection()
    if connection.vendor == "sqlite":
        # Without WAL a reader holds writers up, so the slow part reads a nameless temporary copy.
        with closing(sqlite3.connect("")) as copy, connection.wrap_database_errors:
            connection.connection.backup(copy)
            yield copy.cursor
    else:
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield connection.chunked_cursor


def clone_tables(source: Database, read: Reader, target: Database) -> None:
    """Fill an empty database. It gets the schema that the source has, which before an upgrade is an older one."""
    loader = MigrationExecutor(source).loader
    applied = sorted(key for key in loader.applied_migrations if key[0] in APPS and key in loader.graph.nodes)
    registry = loader.project_state(applied).apps
    with target.schema_editor() as editor:  # builds the indexes as it ends, once the rows are in
        for table in list_tables(registry, without=set()):
            if not table._meta.auto_created:
                editor.create_model(table)
        _copy_rows(list_tables(registry), read, target)
    for key in applied:
        MigrationRecorder(target).record_applied(*key)


def replace_rows(source: Database, target: Database) -> None:
    """Both have today's schema. Call it in a transaction, and the target has all the old rows or all the new."""
    with target.cursor() as cursor:
        for table in list_tables(without=LOCAL):
            cursor.execute(f"DELETE FROM {target.ops.quote_name(table._meta.db_table)}")
        _copy_rows(list_tables(), source.cursor, target)
        for statement in target.ops.sequence_reset_sql(no_style(), list_tables()):
            cursor.execute(statement)


def _copy_rows(tables: Sequence[Table], read: Reader, target: Database) -> None:
    quote, adapt_time = target.ops.quote_name, target.ops.adapt_datetimefield_value
    with tqdm(desc="Copying", unit=" rows", delay=1, disable=None, leave=False) as progress:
        for table in tables:
            name, fields = quote(table._meta.db_table), table._meta.local_concrete_fields
            columns = ", ".join(quote(str(field.column)) for field in fields)
            insert = f"INSERT INTO {name} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
            times = [place for place, field in enumerate(fields) if isinstance(field, models.DateTimeField)]
            with closing(read()) as reading, target.cursor() as writing:
                reading.execute(f"SELECT {columns} FROM {name} ORDER BY id")
                while rows := [list(row) for row in reading.fetchmany(ROWS_AT_ONCE)]:
                    for row in rows:
                        for place in times:  # the one type that the two databases hand over differently
                            if isinstance(row[place], datetime):
                                row[place] = adapt_time(row[place])
                    writing.executemany(insert, rows)
                    progress.update(len(rows))
