"""Writes a snapshot folder, which is complete or absent."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.models import Max
from django.utils import timezone

from ledger.barriers import read_log
from ledger.errors import Refused
from ledger.keys import make_key
from ledger.models import Barrier, Event, Store
from ledger.snapshots.manifest import BARRIERS, DATABASE, MANIFEST, File, Manifest
from ledger.snapshots.progress import step
from ledger.snapshots.tables import clone_tables, count_rows, open_file

DRAFT_PREFIX = ".solopup-draft-"


def write_snapshot(folder: Path, *, reason: str, check: Callable[[Path, Manifest], object] | None = None) -> Manifest:
    """Hold the shelf. `check` sees the finished draft, and can keep it from becoming a snapshot by raising."""
    _refuse_existing(folder)
    for abandoned in folder.parent.glob(f"{_name_drafts()}*"):  # by a run that was killed
        shutil.rmtree(abandoned)
    with draft_folder(folder.parent) as draft:
        manifest = _fill(draft, reason)
        if check:
            check(draft, manifest)
        with step("Writing the snapshot to disk"):
            for path in draft.iterdir():
                path.chmod(0o600)
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
        _sync_folder(draft)
        _refuse_existing(folder)
        draft.rename(folder)
    _sync_folder(folder.parent)
    return manifest


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """Open to its owner only."""
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=_name_drafts(), dir=parent))
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _name_drafts() -> str:
    """Another data folder may be writing its snapshot beside ours."""
    return f"{DRAFT_PREFIX}{make_key(str(settings.SOLOPUP_HOME))[:8]}-"


@step("Copying the store")
def _fill(draft: Path, reason: str) -> Manifest:
    created = timezone.now()
    with open_file(draft / DATABASE) as copy:
        clone_tables(connection, copy)
        counts = count_rows(copy)
        sequence = Event.objects.using(copy.alias).aggregate(last=Max("id"))["last"] or 0
        applied = Store.objects.using(copy.alias).values_list("barriers_applied", flat=True).get()
    log = read_log()  # after the rows, so that it holds every barrier that they follow
    (draft / BARRIERS).write_text(json.dumps(log, default=datetime.isoformat), encoding="utf-8")
    manifest = Manifest(
        created=created,
        reason=reason,
        sequence=sequence,
        erasures=sum(entry["action"] == Barrier.Action.ERASE for entry in log[:applied]),
        counts=counts,
        files={name: File.of(draft / name) for name in (DATABASE, BARRIERS)},
    )
    (draft / MANIFEST).write_bytes(manifest.render())
    return manifest


def _refuse_existing(folder: Path) -> None:
    if os.path.lexists(folder):
        raise Refused(f"{folder} already exists. Name a new folder for the snapshot.")


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
