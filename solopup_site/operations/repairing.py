"""Makes a lost or damaged database usable again. Each step keeps the store refused until the last is done."""

from pathlib import Path

from django.db import connections

from ledger.barriers import add_barriers, read_barriers
from ledger.changes import record, writing
from ledger.errors import Refused
from ledger.installation import CONTROL, STORE, Condition, examine
from ledger.models import Installation, Store
from ledger.snapshots import shelf
from ledger.snapshots.manifest import BARRIERS, File
from memory.forgetting import rebuild_barriers
from solopup_site.locking import hold_folder, hold_startup
from solopup_site.operations.erasing import apply_barriers
from solopup_site.startup import explain, migrate, upgrade


def preview_repair() -> list[str]:
    """What is wrong and what a repair would do, a sentence each. Nothing for a sound store."""
    return _describe(examine(check="integrity_check"))


def repair() -> list[str]:
    """The way out for someone with no snapshot. Nothing is deleted."""
    with hold_folder(), hold_startup(), shelf.hold_shelf():
        condition = examine(check="integrity_check")
        if steps := _describe(condition):
            make_usable(condition)
            with writing():
                record("repair", claim_store(), actor="owner")
            apply_barriers()
    return steps


def make_usable(condition: Condition) -> None:
    """Afterwards both databases have today's schema, and the log has every barrier that could be found."""
    if CONTROL in condition.unusable:
        set_aside(CONTROL)
    if not condition.in_use:
        migrate(CONTROL)
        Installation.objects.get_or_create(id=1)  # so that the store, once moved, is missed
        if STORE in condition.unusable:
            set_aside(STORE)
    elif CONTROL in condition.problems:
        migrate(CONTROL)
    upgrade(back_up=condition.in_use)
    Installation.objects.get_or_create(id=1)
    if CONTROL in condition.problems or not condition.in_use:
        for folder, manifest in shelf.list_snapshots().items():
            if (folder / BARRIERS).exists() and File.of(folder / BARRIERS) == manifest.files[BARRIERS]:
                add_barriers(read_barriers(folder / BARRIERS))
    if CONTROL in condition.problems:
        rebuild_barriers()


def claim_store() -> Store:
    """Pair the store with this control database, and leave the whole log to be applied."""
    fields = {"installation": Installation.objects.get().uid, "barriers_applied": 0}
    return Store.objects.update_or_create(id=1, defaults=fields)[0]


def set_aside(alias: str) -> None:
    database = connections[alias]
    if database.vendor != "sqlite":
        raise Refused("This PostgreSQL database cannot be reused. Set SOLOPUP_DATABASE_URL to an empty one.")
    database.close()
    path, folder = Path(database.settings_dict["NAME"]), shelf.name_copy(shelf.DAMAGED)
    folder.mkdir(parents=True)
    for file in sorted(path.parent.glob(f"{path.name}*"), reverse=True):  # its journals, and then itself
        if file.name.removeprefix(path.name) in ("", "-journal", "-wal", "-shm"):
            file.rename(folder / file.name)


def _describe(condition: Condition) -> list[str]:
    if condition.newer:
        raise Refused(explain(condition))
    steps = [f"{problem}." for problem in condition.problems.values()]
    if condition.unusable:
        steps.append(f"Each damaged file is kept, in {shelf.find_shelf()}.")
    if STORE in condition.problems:
        steps.append("An empty store takes its place. `solopup backup restore` can fill it from a snapshot.")
    if CONTROL in condition.problems:
        steps.append(
            "The log is rebuilt from the store and its automatic backups. Text that was erased could come back "
            "through an import or an older snapshot, if no backup has recorded its erasure."
        )
    return steps
