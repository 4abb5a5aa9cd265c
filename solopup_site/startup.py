"""Makes the store ready, or says why it must not be used. Every step is safe to repeat."""

from contextlib import nullcontext, suppress
from pathlib import Path

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connections
from django.db.migrations.executor import MigrationExecutor

from ledger.barriers import is_followed
from ledger.changes import latest_change
from ledger.erasing import CLEAN_UP
from ledger.errors import Refused
from ledger.installation import CONTROL, STORE, Condition, examine, pair_databases
from ledger.models import Backup, Job
from ledger.snapshots import shelf
from ledger.snapshots.manifest import Manifest, check_files
from ledger.snapshots.progress import step
from ledger.snapshots.writing import write_snapshot
from solopup_site.devices import name_this_machine
from solopup_site.locking import hold_folder, hold_startup

OWNER = "owner"


def open_store(*, thorough: bool = False) -> None:
    """Call it before holding the folder, which an upgrade needs alone. `thorough` reads every page of the store."""
    with hold_startup():
        condition = examine(check="quick_check" if thorough else "")
        if condition.problems:
            raise Refused(explain(condition))
        if any(map(is_outdated, connections)):
            with hold_folder() if condition.in_use else nullcontext():  # a running service has the older code
                upgrade(back_up=condition.in_use)
        pair_databases()
        name_this_machine()
        if not User.objects.filter(username=OWNER).exists():
            User.objects.create_superuser(OWNER)  # no password until the owner sets one
    if not is_followed() or Job.objects.filter(name=CLEAN_UP).exists() or shelf.list_unerased():
        from solopup_site.operations.erasing import resume_barriers  # slow to import, and seldom needed

        resume_barriers()


def is_outdated(alias: str) -> bool:
    executor = MigrationExecutor(connections[alias])
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate(alias: str) -> None:
    if is_outdated(alias):
        with step("Upgrading the database"):
            call_command("migrate", database=alias, verbosity=0, skip_checks=True)


def upgrade(*, back_up: bool) -> None:
    kept = _back_up_old_schema() if back_up and is_outdated(STORE) else None
    migrate(CONTROL)
    migrate(STORE)
    if kept:
        shelf.note_backup(*kept)


def explain(condition: Condition) -> str:
    """The problem, and the ways out."""
    found = " ".join(f"{problem}." for problem in condition.problems.values())
    snapshots = [path for path, manifest in shelf.list_snapshots().items() if _suits(manifest, condition)]
    restore = f'solopup backup restore --snapshot "{snapshots[0] if snapshots else "DIR"}"'
    if condition.newer:
        where = " into an empty database" * (connections[STORE].vendor != "sqlite")
        return f"{found} Install that version again, or go back to an older snapshot{where}: {restore}"
    if STORE in condition.problems:
        return (
            f"{found} Nothing was changed. Put a sound copy back, or restore a snapshot: {restore}\n"
            "With neither, `solopup backup repair` keeps what is left and starts an empty store."
        )
    return (
        f"{found} Without its log, forgotten words could return. Put this store's own control database back, "
        "or run `solopup backup repair`, which keeps the store and rebuilds the log."
    )


def _suits(manifest: Manifest, condition: Condition) -> bool:
    return manifest.reason == Backup.Reason.MIGRATION or not condition.newer


def _back_up_old_schema() -> tuple[Path, Manifest]:
    """An upgrade that was cut short keeps its first backup, which has the schema that the older version reads."""
    with shelf.hold_shelf():
        for folder, manifest in list(shelf.list_snapshots().items())[:1]:
            if manifest.reason == Backup.Reason.MIGRATION and manifest.sequence == latest_change():
                with suppress(Refused):
                    return folder, check_files(folder)
        folder = shelf.name_copy(Backup.Reason.MIGRATION)
        return folder, write_snapshot(folder, reason=Backup.Reason.MIGRATION)
