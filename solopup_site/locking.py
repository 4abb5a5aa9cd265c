"""Who may use the store at the same time. Every lock is freed when its holder dies.

On SQLite, files in the data folder allow one service and one worker. On PostgreSQL, any number of nodes share an
advisory lock, and a restore needs it alone.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any, Literal

from django.conf import settings
from django.db import Error, OperationalError, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from filelock import FileLock, Timeout

from ledger.changes import clear_caches
from ledger.errors import Refused
from solopup_site.databases import SCHEMAS
from solopup_site.environment import POSTGRES_MARK
from solopup_site.home import read_address

logger = logging.getLogger(__name__)
Role = Literal["service", "worker"]
NODES_LOCK, STARTUP_LOCK = int.from_bytes(b"solopupN"), int.from_bytes(b"solopupS")


@contextmanager
def hold_folder() -> Iterator[None]:
    """The store alone: refused while any service or worker runs, on any machine, and none starts meanwhile."""
    with _hold_file("service"), _hold_file("worker"), ExitStack() as held:
        if connection.vendor == "postgresql":
            line = held.enter_context(closing(_connect()))
            if not _ask(line, "SELECT pg_try_advisory_lock(%s)", NODES_LOCK):
                raise Refused("A service, worker or restore is running on this database. Stop every node first.")
        yield


@contextmanager
def hold_node(role: Role) -> Iterator[bool]:
    """Run as a service or a worker. Yields whether this is the first of its role on the data folder."""
    if connection.vendor != "postgresql":
        with _hold_file(role):
            yield True
        return
    with _stay_joined(), ExitStack() as held:
        (settings.SOLOPUP_HOME / POSTGRES_MARK).touch()
        first = False
        with suppress(Refused):
            held.enter_context(_hold_file(role))
            first = True
        yield first


@contextmanager
def hold_startup() -> Iterator[None]:
    """One process at a time makes the store ready. On PostgreSQL, its schemas exist on entry."""
    if connection.vendor != "postgresql":
        with FileLock(settings.SOLOPUP_HOME / "startup.lock"):
            yield
        return
    with closing(_connect()) as line:
        _ask(line, "SET lock_timeout = 0")  # another node's migration may take long
        _ask(line, "SELECT pg_advisory_lock(%s)", STARTUP_LOCK)
        for alias, schema in SCHEMAS.items():
            if (encoding := _ask(connections[alias], "SHOW server_encoding")) != "UTF8":
                raise Refused(f"The PostgreSQL database must be created with the encoding UTF8, not {encoding}.")
            if not _ask(connections[alias], "SELECT current_schema()"):
                _ask(connections[alias], f"CREATE SCHEMA {schema}")
        yield


def running_address() -> str | None:
    try:
        with FileLock(settings.SOLOPUP_HOME / "service.lock", timeout=0):
            return None
    except Timeout:
        return read_address(settings.SOLOPUP_HOME)


@contextmanager
def _hold_file(role: Role) -> Iterator[None]:
    lock = FileLock(settings.SOLOPUP_HOME / f"{role}.lock")
    try:
        lock.acquire(timeout=0.3)  # outlasts a `status` that is only looking
    except Timeout:
        address = role == "service" and read_address(settings.SOLOPUP_HOME)
        where = f" at {address}" if address else ""
        raise Refused(f"The {role} is already running{where} on {settings.SOLOPUP_HOME}. Stop it first.") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _stay_joined() -> Iterator[None]:
    """Hold the nodes' lock, and take it again after the database has been away."""
    from memory.recall import indexer  # slow to import, and commands do without it

    line, leaving = _connect(), threading.Event()
    line.inc_thread_sharing()

    def join() -> None:
        if not _ask(line, "SELECT pg_try_advisory_lock_shared(%s)", NODES_LOCK):
            raise Refused("A restore is running on this database. Start again when it has finished.")

    def watch() -> None:
        joined = True
        while not leaving.wait(1):
            try:
                if joined:
                    _ask(line, "SELECT 1")
                    continue
                join()
            except (Error, Refused) as error:
                if joined:
                    logger.warning("Lost PostgreSQL, and will keep trying: %s", error)
                joined = False
                line.close()
            else:
                # The store may have been restored or have failed over, and its change sequence with it.
                clear_caches()
                indexer.reset()
                joined = True
                logger.info("PostgreSQL is back.")

    with closing(line):
        join()
        watcher = threading.Thread(target=watch, name="node-lock", daemon=True)
        watcher.start()
        try:
            yield
        finally:
            leaving.set()
            watcher.join()


def _connect() -> BaseDatabaseWrapper:
    """A connection of its own, as an advisory lock ends with its connection."""
    line = connections.create_connection("default")
    try:
        line.ensure_connection()
    except OperationalError as error:
        raise Refused(f"Cannot use PostgreSQL (SOLOPUP_DATABASE_URL): {str(error).splitlines()[0]}") from error
    return line


def _ask(line: BaseDatabaseWrapper, statement: str, *values: int) -> Any:
    with line.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchone()[0] if cursor.description else None
