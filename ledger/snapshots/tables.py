"""Copies the store's tables, row by row, between SQLite and PostgreSQL in either direction."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from django.apps import apps
from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, models, router, transaction
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.utils import ConnectionHandler

from ledger.keys import new_uid

Table = type[models.Model]

# Accounts, sessions and tokens belong to other apps, and so never reach a snapshot.
APPS = {"ledger", "memory", "review"}
# Vectors can be made again from the text. The others describe this installation, not its memory.
DERIVED, LOCAL = {"vector"}, {"job", "backup"}
ROWS_AT_ONCE = 5000
WAIT_SECONDS = 60  # for a writer to finish, before a copy of the store can begin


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
    # Messages with their context would leave pages of the usual size half empty.
    writable = "PRAGMA page_size=16384;PRAGMA journal_mode=MEMORY;PRAGMA synchronous=OFF;"
    pragmas = writable * (not read_only) + "PRAGMA cache_size=-30000"
    options = {"init_command": pragmas, "timeout": WAIT_SECONDS}
    described = {"ENGINE": "django.db.backends.sqlite3", "NAME": name, "OPTIONS": options}
    database = ConnectionHandler({DEFAULT_DB_ALIAS: described})[DEFAULT_DB_ALIAS]
    database.alias = f"file-{new_uid()}"
    connections[database.alias] = database
    try:
        yield database
    finally:
        database.close()
        del connections[database.alias]


def clone_tables(source: Database, target: Database) -> None:
    """Fill an empty file with the store as it is at one moment, while others go on using it.

    The file gets the schema that the store has, which before an upgrade is an older one.
    """
    if source.in_atomic_block:
        raise RuntimeError("A snapshot cannot be taken inside a transaction.")
    loader = MigrationExecutor(source).loader
    applied = sorted(key for key in loader.applied_migrations if key[0] in APPS and key in loader.graph.nodes)
    registry = loader.project_state(applied).apps
    with target.schema_editor(atomic=False) as editor:  # builds the indexes as it ends, once the rows are in
        for table in list_tables(registry, without=set()):
            if not table._meta.auto_created:
                editor.create_model(table)
        (_clone_file if source.vendor == "sqlite" else _clone_server)(list_tables(registry), source, target)
    for key in applied:
        MigrationRecorder(target).record_applied(*key)


def replace_rows(source: Database, target: Database) -> None:
    """Both have today's schema. Call it in a transaction, and the target has all the old rows or all the new."""
    with target.cursor() as cursor:
        for table in list_tables(without=LOCAL):
            cursor.execute(f"DELETE FROM {target.ops.quote_name(table._meta.db_table)}")
        _copy_rows(list_tables(), source, target)
        for statement in target.ops.sequence_reset_sql(no_style(), list_tables()):
            cursor.execute(statement)


def _clone_file(tables: Sequence[Table], source: Database, target: Database) -> None:
    """Without WAL a reader holds writers up, so the rows go straight from file to file."""
    with target.cursor() as cursor:
        cursor.execute("ATTACH %s AS live", [Path(source.settings_dict["NAME"]).absolute().as_uri() + "?mode=ro"])
        with transaction.atomic(target.alias):
            for table in tables:
                name, columns = _spell(table, target)
                cursor.execute(f"INSERT INTO main.{name} ({columns}) SELECT {columns} FROM live.{name}")
        cursor.execute("DETACH live")


def _clone_server(tables: Sequence[Table], source: Database, target: Database) -> None:
    with transaction.atomic(source.alias), transaction.atomic(target.alias):
        with source.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        _copy_rows(tables, source, target)


def _copy_rows(tables: Sequence[Table], source: Database, target: Database) -> None:
    for table in tables:
        (name, columns), fields = _spell(table, target), table._meta.local_concrete_fields
        insert = f"INSERT INTO {name} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
        times = [place for place, field in enumerate(fields) if isinstance(field, models.DateTimeField)]
        with closing(source.chunked_cursor()) as reading, target.cursor() as writing:
            reading.execute(f"SELECT {columns} FROM {name} ORDER BY id")
            while rows := [list(row) for row in reading.fetchmany(ROWS_AT_ONCE)]:
                for row in rows:
                    for place in times:  # the one type that the two databases hand over differently
                        if isinstance(row[place], datetime):
                            row[place] = target.ops.adapt_datetimefield_value(row[place])
                writing.executemany(insert, rows)


def _spell(table: Table, database: Database) -> tuple[str, str]:
    """Its name and its columns, for SQL."""
    quote = database.ops.quote_name
    return quote(table._meta.db_table), ", ".join(quote(str(f.column)) for f in table._meta.local_concrete_fields)
