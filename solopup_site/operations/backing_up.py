"""Makes backups, on request and by the clock, and tries them out."""

from pathlib import Path

from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from ledger.changes import latest_change
from ledger.errors import Refused
from ledger.installation import find_damage
from ledger.models import Backup, Job
from ledger.snapshots import shelf
from ledger.snapshots.manifest import DATABASE, check_files, read_manifest
from ledger.snapshots.progress import step
from ledger.snapshots.tables import list_latest, open_file, replace_rows
from ledger.snapshots.writing import draft_folder, write_snapshot
from solopup_site.operations.verifying import check_rows, open_snapshot, verify_snapshot

Reason = Backup.Reason
FINDINGS = "backup check"  # a job, which exists only while the last check has something to report


def back_up(*, to: Path | None = None, reason: str = Reason.MANUAL) -> Backup:
    """A verified snapshot in a new folder. With no folder named, it joins our own copies in the data folder."""
    with shelf.hold_shelf():
        folder = to or shelf.name_copy(reason)
        backup = shelf.note_backup(folder, write_snapshot(folder, reason=reason, check=verify_snapshot), verified=True)
        if not to:
            shelf.thin_out(keep=folder)
    return backup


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


def reverify(backup: Backup, *, trial: bool = True) -> Backup:
    """Check its files, and with `trial` restore it into a temporary folder. A failure goes in `error`."""
    try:
        (_restore_on_trial if trial else check_files)(Path(backup.path))
    except (Refused, OSError, DatabaseError) as error:
        backup.error = str(error)
    else:
        backup.error, backup.verified_at = "", timezone.now()
    Backup.objects.filter(pk=backup.pk).update(error=backup.error, verified_at=backup.verified_at)
    return backup


def reverify_copies() -> None:
    """The newest is restored on trial, as is any never verified. For the others, unchanged files are proof enough.

    One that fails is reported until the next check, and a good one is made. It goes in its turn.
    """
    with shelf.hold_shelf():
        backups = [backup for backup in map(_find_record, shelf.list_copies(*shelf.KEPT)) if not backup.error]
        errors = [reverify(b, trial=b is backups[0] or not b.verified_at).error for b in backups]
        if error := next(filter(None, errors), ""):
            Job.objects.update_or_create(name=FINDINGS, defaults={"due_at": timezone.now(), "error": error})
            back_up(reason=Reason.DAILY)
        else:
            Job.objects.filter(name=FINDINGS).delete()
    if damage := find_damage(connection):
        raise Refused(f"The store is damaged: {damage}. See `solopup backup restore --help`.")


def _find_record(folder: Path) -> Backup:
    """A copy has none after the data folder has moved, or a damaged store has been replaced."""
    if backup := Backup.objects.filter(path=str(folder)).first():
        return backup
    try:
        return shelf.note_backup(folder, read_manifest(folder))
    except Refused:  # which its check will report
        return Backup.objects.create(path=str(folder), reason=folder.name.partition("-")[2])


def _restore_on_trial(folder: Path) -> None:
    with (
        shelf.hold_shelf() as copies,
        open_snapshot(folder) as (_, snapshot),
        draft_folder(copies) as draft,
        open_file(draft / DATABASE) as trial,
    ):
        executor = MigrationExecutor(trial)
        executor.migrate(list_latest(executor))
        with step("Restoring a backup on trial"), transaction.atomic(trial.alias):
            replace_rows(snapshot, trial)
        if problems := check_rows(trial):
            raise Refused(f"A trial restore of {folder} failed. {' '.join(problems)}")
