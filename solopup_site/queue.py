"""Huey's settings. The queue is only a wake-up call: rows record what is due."""

from pathlib import Path
from typing import Any

from solopup_site.databases import journal_mode


def configure_queue(home: Path) -> dict[str, Any]:
    return {
        "name": "solopup",
        "immediate": False,
        "results": False,
        "huey_class": "huey.SqliteHuey",
        "filename": str(home / "queue.sqlite3"),
        "journal_mode": journal_mode(),
        "timeout": 20,
    }
