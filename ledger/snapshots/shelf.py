"""The copies that we keep in the data folder. The folders are the record, as they outlive a lost database."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from django.conf import settings
from django.utils import timezone
from filelock import FileLock

from ledger.changes import writing
from ledger.errors import Refused
from ledger.keys import new_uid
from ledger.models import Backup, Barrier
from ledger.snapshots.manifest import Manifest, read_manifest
from ledger.snapshots.writing import DRAFT_PREFIX

Reason = Backup.Reason
KEPT = {Reason.DAILY: 7, Reason.MANUAL: 7, Reason.MIGRATION: 3, Reason.RESTORE: 3, Reason.ERASURE: 1}
DAMAGED = "damaged"
STAMP = "%Y%m%dT%H%M%S.%fZ"


def find_shelf() -> Path:
    return Path(settings.SOLOPUP_HOME, "backups")


@contextmanager
def hold_shelf() -> Iterator[Path]:
    """One user at a time, so that no copy begun before an erasure is finished after its clean-up."""
    lock = FileLock(settings.SOLOPUP_HOME / "backups.lock", is_singleton=True)
    with lock:
        if lock.lock_counter == 1:
            for abandoned in find_shelf().glob(f"{DRAFT_PREFIX}*"):
                shutil.rmtree(abandoned)
        yield find_shelf()


def name_copy(reason: str) -> Path:
    now = timezone.now().astimezone(UTC)  # which on Windows stands still for milliseconds at a time
    names = (find_shelf() / f"{now + timedelta(microseconds=step):{STAMP}}-{reason}" for step in count())
    return next(folder for folder in names if not folder.exists())


def list_copies(*reasons: str) -> list[Path]:
    """Newest first. Whatever else the user has put on the shelf is not ours."""
    patterns = (f"????????T??????.??????Z-{reason}" for reason in reasons or (*KEPT, DAMAGED))
    return sorted((folder for pattern in patterns for folder in find_shelf().glob(pattern)), reverse=True)


def list_snapshots() -> dict[Path, Manifest]:
    """Newest first, and only those whose manifest is sound."""
    found = {}
    for folder in list_copies(*KEPT):
        try:
            found[folder] = read_manifest(folder)
        except Refused:
            continue
    return found


def list_unerased() -> list[Path]:
    """The copies that may hold text which has since been erased."""
    times = list(Barrier.objects.filter(action=Barrier.Action.ERASE).values_list("at", flat=True))
    if not times:
        return []
    clean = {folder for folder, manifest in list_snapshots().items() if manifest.erasures >= len(times)}
    clean |= {folder for folder in list_copies(DAMAGED) if _made_at(folder) > max(times)}
    return [folder for folder in list_copies() if folder not in clean]


def note_backup(folder: Path, manifest: Manifest, *, verified: bool = False) -> Backup:
    with writing():
        Backup.objects.filter(path=str(folder)).delete()  # an earlier one that was moved away
        return Backup.objects.create(
            path=str(folder),
            reason=manifest.reason,
            sequence=manifest.sequence,
            size=manifest.size,
            created_at=manifest.created,
            verified_at=timezone.now() if verified else None,
        )


def thin_out(*, keep: Path) -> None:
    """`keep` has just been verified. It stays even if the clock has gone back, and it looks the oldest."""
    seen: Counter[str] = Counter()
    for folder in sorted(list_copies(*KEPT), key=lambda folder: folder != keep):
        reason = Reason(folder.name.partition("-")[2])
        seen[reason] += 1
        if seen[reason] > KEPT[reason]:
            remove_copy(folder)


def remove_copy(folder: Path) -> None:
    # Renamed first, so that a crash cannot leave half a snapshot under a snapshot's name.
    shutil.rmtree(folder.rename(folder.with_name(DRAFT_PREFIX + new_uid())))
    Backup.objects.filter(path=str(folder)).delete()


def _made_at(folder: Path) -> datetime:
    return datetime.strptime(folder.name.partition("-")[0], STAMP).replace(tzinfo=UTC)
