"""Where rows live: the store, and the control database that a restore never replaces."""

import sqlite3
from pathlib import Path
from typing import Any

CONTROL_MODELS = {"barrier", "installation"}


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
            "timeout": 20,
            "init_command": f"PRAGMA journal_mode={journal_mode()};PRAGMA synchronous=FULL;PRAGMA secure_delete=ON",
        },
    }


def configure_databases(home: Path) -> dict[str, dict[str, Any]]:
    return {"default": sqlite_database(home / "memory.sqlite3"), "control": sqlite_database(home / "control.sqlite3")}


class ControlRouter:
    def db_for_read(self, model: Any, **hints: Any) -> str | None:
        return "control" if model._meta.model_name in CONTROL_MODELS else None

    db_for_write = db_for_read

    def allow_migrate(self, db: str, app_label: str, model_name: str | None = None, **hints: Any) -> bool:
        return (db == "control") == (model_name in CONTROL_MODELS)
