"""Ties a store to the control database that holds its barriers, and tells when either is lost or damaged."""

import sqlite3
from dataclasses import dataclass, field
from pathlib import Path

from django.db import DatabaseError, IntegrityError, connection, connections, router
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from ledger.models import Barrier, Event, Installation, Store
from ledger.snapshots.progress import step

STORE, CONTROL = "default", "control"
NAMES = {STORE: "The store", CONTROL: "The control database"}


@dataclass
class Condition:
    """Each problem is the start of a sentence, by database alias."""

    in_use: bool = False  # there is a store, and it can be read
    newer: bool = False
    problems: dict[str, str] = field(default_factory=dict)
    unusable: list[str] = field(default_factory=list)  # aliases whose files can only be set aside

    def note(self, alias: str, problem: str, *, unusable: bool = False) -> None:
        database = connections[alias]
        where = f" ({database.settings_dict['NAME']})" if database.vendor == "sqlite" else ""
        self.problems[alias] = f"{NAMES[alias]}{where} {problem}"
        self.unusable += [alias] * unusable


def examine(*, check: str = "") -> Condition:
    """Changes nothing, and reads only columns that every schema has. `check` is for `find_damage`."""
    condition = Condition()
    store = _read_first(condition, Store, "installation", "barriers_applied", check=check)
    installation = _read_first(condition, Installation, "uid", check=check)
    if store and is_newer(connection):
        condition.newer = True
        condition.note(STORE, "was written by a newer version of SoloPup Memory", unusable=True)
    condition.in_use = bool(store) and not condition.newer
    if not store:
        if installation and STORE not in condition.problems:
            condition.note(STORE, "is missing or empty, though it has been in use")
    elif not installation:
        # A store without events is a first run that was cut short.
        if CONTROL not in condition.problems and Event.objects.exists():
            condition.note(CONTROL, "is missing or empty")
    elif installation[0] != store[0]:
        condition.note(CONTROL, "belongs to another installation")
    elif Barrier.objects.count() < store[1]:
        condition.note(CONTROL, "is older than the store")
    return condition


def pair_databases() -> None:
    """The store's row comes first: a control database without a store means that the store was lost."""
    store = Store.objects.get_or_create(id=1, defaults={"installation": Installation().uid})[0]
    Installation.objects.get_or_create(id=1, defaults={"uid": store.installation})


@step("Checking the database's pages and indexes")
def find_damage(database: Database, check: str = "integrity_check") -> str:
    """What SQLite finds wrong with its file. PostgreSQL looks after its own."""
    if database.vendor != "sqlite":
        return ""
    try:
        with database.cursor() as cursor:
            cursor.execute(f"PRAGMA {check}(1)")
            if (verdict := cursor.fetchone()[0]) != "ok":
                return " ".join(verdict.split())
        if check == "integrity_check":
            database.check_constraints()
    except IntegrityError:
        return "a row refers to one that is not there"
    except DatabaseError as error:
        return _describe_damage(error)
    return ""


def is_newer(database: Database) -> bool:
    loader = MigrationExecutor(database).loader
    return not loader.applied_migrations.keys() <= loader.disk_migrations.keys()


def has_table(model: type[Model]) -> bool:
    database = connections[router.db_for_read(model)]
    if database.vendor == "sqlite":
        path = Path(database.settings_dict["NAME"])
        if not path.exists() or not path.stat().st_size:
            return False  # connecting would put a new file in its place, and drop the journal beside it
    return model._meta.db_table in database.introspection.table_names()


def _read_first(condition: Condition, model: type[Model], *fields: str, check: str) -> tuple[str, int] | None:
    alias = router.db_for_read(model)
    try:
        if not has_table(model):
            return None
        if not (damage := check and find_damage(connections[alias], check)):
            return model._default_manager.values_list(*fields).first()
    except DatabaseError as error:
        damage = _describe_damage(error)
    condition.note(alias, f"is damaged: {damage}", unusable=True)
    return None


def _describe_damage(error: DatabaseError) -> str:
    """Any other error, such as a lock or a full disk, says nothing about the file, and is raised again."""
    code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
    if code not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        raise error
    return str(error)
