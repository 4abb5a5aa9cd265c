"""Where rows live: the store, and the control database that a restore never replaces."""

import os
import sqlite3
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

# Devices are here so that a restore cannot bring a revoked token back.
CONTROL_MODELS = {"barrier", "installation", "device", "firstmachine"}
SCHEMAS = {"default": "solopup", "control": "solopup_control"}
WAIT_SECONDS = 20


def require_extra(module: str, setting: str) -> None:
    if not find_spec(module):
        raise ImproperlyConfigured(
            f"{setting} needs the `postgres` extra. In the checkout, run: uv tool install --reinstall '.[postgres]'"
        )


def journal_mode(version: tuple[int, ...] = sqlite3.sqlite_version_info) -> str:
    """WAL only where SQLite has fixed the race between a write and a checkpoint, which can lose commits."""
    fixed = version >= (3, 51, 3) or (3, 50, 7) <= version < (3, 51) or (3, 44, 6) <= version < (3, 45)
    return "WAL" if fixed else "DELETE"


def sqlite_database(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A deferred transaction that reads and then writes fails at once when another writer is active.
            "transaction_mode": "IMMEDIATE",
            "timeout": WAIT_SECONDS,
            "init_command": f"PRAGMA journal_mode={journal_mode()};PRAGMA synchronous=FULL;PRAGMA secure_delete=ON",
        },
    }


def postgres_database(setting: str, schema: str) -> dict[str, Any]:
    """The database whose URL is in this environment variable."""
    url = os.environ[setting]
    # Never the parser's own message, which can quote the password.
    malformed = ImproperlyConfigured(f"{setting} must look like postgresql://USER:PASSWORD@HOST:5432/DATABASE.")
    if not url.startswith(("postgresql://", "postgres://")):
        raise malformed
    require_extra("psycopg", setting)
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    try:
        given = conninfo_to_dict(url)
    except ProgrammingError:
        raise malformed from None
    # An unescaped @ or / in the password leaves part of it in the host or the name.
    if not given.get("dbname") or any("@" in str(given.get(part)) for part in ("host", "dbname")):
        raise malformed
    # The keepalives free the locks of a node that has dropped off the network.
    session = (
        f"{given.pop('options', '')} -c search_path={schema} -c lock_timeout={WAIT_SECONDS}s"
        " -c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3"
    )
    return {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": given.pop("dbname"),
        **{part.upper(): given.pop(part, "") for part in ("user", "password", "host", "port")},
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,  # a connection lost to a restart is replaced before its next use
        "OPTIONS": {
            "application_name": "solopup",
            "connect_timeout": 5,
            "tcp_user_timeout": WAIT_SECONDS * 1000,
            **given,
            "options": session,
        },
    }


def configure_databases(home: Path) -> dict[str, dict[str, Any]]:
    store, control = "SOLOPUP_DATABASE_URL", "SOLOPUP_CONTROL_DATABASE_URL"
    if os.environ.get(store):
        return {
            "default": postgres_database(store, SCHEMAS["default"]),
            "control": postgres_database(control if os.environ.get(control) else store, SCHEMAS["control"]),
        }
    if os.environ.get(control):
        raise ImproperlyConfigured(f"{control} needs {store} too.")
    return {"default": sqlite_database(home / "memory.sqlite3"), "control": sqlite_database(home / "control.sqlite3")}


class ControlRouter:
    def db_for_read(self, model: Any, **hints: Any) -> str | None:
        return "control" if model._meta.model_name in CONTROL_MODELS else None

    db_for_write = db_for_read

    def allow_migrate(self, db: str, app_label: str, model_name: str | None = None, **hints: Any) -> bool:
        return (db == "control") == (model_name in CONTROL_MODELS)
