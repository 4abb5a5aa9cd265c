"""Makes backups, on request and by the clock, and tries them out."""

from pathlib import Path

from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from ledger.changes import latest_change, writing
from ledger.errors import Refused
from ledger.installation import find_damage
from ledger.models import Backup
from ledger.snapshots import shelf
from ledger.snapshots.manifest import DATABASE, Manifest, check_files
from ledger.snapshots.tables import list_latest, open_file, replace_rows
from ledger.snapshots.writing import draft_folder, write_snapshot
from solopup_site.operations.verifying import check_rows, open_snapshot, verify_snapshot

Reason = Backup.Reason


def back_up(*, to: Path | None = None, reason: str = Reason.MANUAL) -> Backup:
    """A verified snapshot in a new folder. With no folder named, it joins our own copies in the data folder."""
    if to:
        return note_backup(to, write_snapshot(to, reason=reason, check=verify_snapshot), verified=True)
    with shelf.hold_shelf():
        folder = shelf.name_copy(reason)
        backup = note_backup(folder, write_snapshot(folder, reason=reason, check=verify_snapshot), verified=True)
        shelf.thin_out(keep=folder)
    return backup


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


def back_up_if_changed() -> None:
    """Also when the last copy is no longer whole, or dates from before a restore or an upgrade."""
    with shelf.hold_shelf():
        for folder in shelf.list_copies(*shelf.KEPT)[:1]:
            try:
                manifest = check_files(folder)
            except Refused:
                break
            if manifest.sequence == latest_change() and manifest.reason not in (Reason.RESTORE, Reason.MIGRATION):
                return
        back_up(reason=Reason.DAILY)


def reverify(backup: Backup) -> Backup:
    """Restore it into a temporary folder and check the result. A failure is recorded in `error`, not raised."""
    try:
        _restore_on_trial(Path(backup.path))
    except (Refused, OSError, DatabaseError) as error:
        backup.error = str(error)
    else:
        backup.error, backup.verified_at = "", timezone.now()
    Backup.objects.filter(pk=backup.pk).update(error=backup.error, verified_at=backup.verified_at)
    return backup


def reverify_copies() -> None:
    """One that fails is reported, and a good one is made. It is not tried again, and goes in its turn."""
    with shelf.hold_shelf():
        paths = [str(folder) for folder in shelf.list_copies(*shelf.KEPT)]
        errors = [reverify(backup).error for backup in Backup.objects.filter(path__in=paths, error="")]
        if any(errors):
            back_up(reason=Reason.DAILY)
            raise Refused(f"{next(filter(None, errors))} A new backup has been made.")
    if damage := find_damage(connection):
        raise Refused(f"The store is damaged: {damage}. See `solopup backup restore --help`.")


def _restore_on_trial(folder: Path) -> None:
    with (
        shelf.hold_shelf() as copies,
        open_snapshot(folder) as (_, snapshot),
        draft_folder(copies) as draft,
        open_file(draft / DATABASE) as trial,
    ):
        executor = MigrationExecutor(trial)
        executor.migrate(list_latest(executor))
        with transaction.atomic(trial.alias):
            replace_rows(snapshot, trial)
        if problems := check_rows(trial):
            raise Refused(f"A trial restore of {folder} failed. {' '.join(problems)}")
