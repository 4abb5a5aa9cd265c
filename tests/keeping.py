"""Shorthand for the owner's two-step operations."""

import json
import sqlite3
from contextlib import closing

from memory.models import Memory
from solopup_site.operations import erasing, restoring
from solopup_site.operations.backing_up import back_up
from solopup_site.operations.verifying import check_store
from tests.service import run_sql

HISTORY = """
SELECT m.uid, m.state, m.private, m.current_id = r.id, r.text, r.scope, c.quote, s.text, s.assistant_before
FROM {0}memory_memory m JOIN {0}memory_revision r ON r.memory_id = m.id
JOIN {0}memory_citation c ON c.revision_id = r.id JOIN {0}ledger_source s ON s.id = c.source_id ORDER BY c.id
"""


def erase(target):
    """A row, or a memory's id."""
    target = Memory.objects.get(uid=target) if isinstance(target, str) else target
    plan = erasing.erase(target, reviewed=erasing.preview_erasure(target).review)
    assert check_store() == []
    return plan


def snapshot(folder):
    back_up(to=folder)
    return folder


def restore(folder):
    plan = restoring.restore(folder, reviewed=restoring.preview_restore(folder).review)
    assert check_store() == []
    return plan


def review(service, *command):
    """The command line that applies what this one previews."""
    return [*command, "--apply", "--reviewed", json.loads(service.run(*command, "--json").stdout)["review"]]


def read_history(service):
    """Every value with its words, straight from the database of a service that is not running."""
    if url := service.env.get("SOLOPUP_DATABASE_URL"):
        return run_sql(url, HISTORY.format("solopup."))
    with closing(sqlite3.connect(service.home / "memory.sqlite3")) as database:
        return database.execute(HISTORY.format("")).fetchall()
