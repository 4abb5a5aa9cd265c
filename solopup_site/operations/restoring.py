"""Restores a snapshot. The rows are replaced in one transaction, so a crash leaves the old store or the new."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.models import QuerySet

from ledger.barriers import Barriers, add_barriers, read_barriers, read_log
from ledger.changes import clear_caches, record, writing
from ledger.errors import Refused
from ledger.installation import CONTROL, Condition, examine, has_table
from ledger.keys import make_key
from ledger.models import Backup, Barrier, Event, Source
from ledger.snapshots import shelf
from ledger.snapshots.manifest import BARRIERS, Manifest
from ledger.snapshots.progress import step
from ledger.snapshots.tables import replace_rows
from ledger.snapshots.writing import write_snapshot
from memory.marks import Marks
from memory.mirror import refresh_mirror
from memory.models import Memory, Revision
from solopup_site.locking import hold_folder, hold_startup
from solopup_site.operations.erasing import agree_with_log, finish_clean_up
from solopup_site.operations.repairing import claim_store, make_usable
from solopup_site.operations.verifying import open_snapshot


@dataclass
class RestorePlan:
    created: datetime  # when the snapshot was taken
    problems: list[str]  # with what is there now
    gained: list[dict[str, str]]  # memories, each with its id and text
    lost: list[dict[str, str]]
    changed: list[dict[str, str]]  # `text` is the snapshot's value, `now` the one that it replaces
    counts: dict[str, int]
    review: str
    replaced: str | None = None  # once applied: the snapshot of what was there


class Value(NamedTuple):
    revision: str
    text: str


def preview_restore(folder: Path) -> RestorePlan:
    with open_snapshot(folder) as (manifest, snapshot):
        return _plan(examine(check="integrity_check"), manifest, snapshot, read_barriers(folder / BARRIERS))


def restore(folder: Path, *, reviewed: str) -> RestorePlan:
    with hold_folder(), hold_startup(), shelf.hold_shelf():
        with open_snapshot(folder) as (manifest, snapshot):
            condition, barriers = examine(check="integrity_check"), read_barriers(folder / BARRIERS)
            plan = _plan(condition, manifest, snapshot, barriers)
            if reviewed != plan.review:
                raise Refused("The store or the snapshot has changed since that preview, or the hash is another's.")
            make_usable(condition)
            add_barriers(barriers)
            if condition.in_use:
                plan.replaced = str(_keep_replaced())
            with step("Replacing the store's rows"), writing():
                replace_rows(snapshot, connection)
                record("restore", claim_store(), actor="owner")
                agree_with_log()  # before the commit, so that erased text is never back for a moment
        clear_caches()
        refresh_mirror(everything=True)
        finish_clean_up()
    return plan


def _keep_replaced() -> Path:
    """Unverified, as it must be kept even if it has faults. The snapshot's barriers hold for it too."""
    with writing():
        claim_store()
        agree_with_log()
    folder = shelf.name_copy(Backup.Reason.RESTORE)
    shelf.note_backup(folder, write_snapshot(folder, reason=Backup.Reason.RESTORE))
    return folder


@step("Comparing the snapshot with the store")
def _plan(condition: Condition, manifest: Manifest, snapshot: Database, carried: list[Barrier]) -> RestorePlan:
    readable = CONTROL not in condition.unusable and has_table(Barrier)
    own = {entry["uid"]: Barrier(**entry) for entry in (read_log() if readable else ())}
    log = own | {barrier.uid: barrier for barrier in carried if barrier.uid not in own}
    barriers = Barriers(log.values())
    barred = _find_barred(snapshot, barriers)
    then = {uid: v for uid, v in _read_values(Memory.objects.using(snapshot.alias)).items() if uid not in barred}
    now = _read_values(Memory.objects.exclude(state=Memory.State.FORGOTTEN)) if condition.in_use else {}
    said_then, said_now = _read_ids(snapshot), _read_ids(connection) if condition.in_use else set()
    latest = Event.objects.values_list("id", "at").last() if condition.in_use else None
    return RestorePlan(
        created=manifest.created,
        problems=[f"{problem}." for problem in condition.problems.values()],
        gained=[{"id": uid, "text": value.text} for uid, value in then.items() if uid not in now],
        lost=[{"id": uid, "text": value.text} for uid, value in now.items() if uid not in then],
        changed=[
            {"id": uid, "text": value.text, "now": now[uid].text}
            for uid, value in then.items()
            if now.get(uid, value).revision != value.revision
        ],
        counts={
            "sourcesGained": len(set(map(make_key, said_then - said_now)) - barriers.erased_sources),
            "sourcesLost": len(said_now - said_then),
            "keptForgottenOrErased": len(barred),
            "barriersAdded": len(log) - len(own),
        },
        review=make_key(manifest.checksum, str(latest), *sorted(log))[:16],
    )


def _find_barred(snapshot: Database, barriers: Barriers) -> set[str]:
    """The snapshot's memories that stay forgotten or erased. The preview must not show their words either."""
    marks = Marks(Revision.objects.using(snapshot.alias).filter(current_of__isnull=False))
    covered = {pk for barrier in barriers.in_force for pk in marks.find_covered(barrier)}
    named = barriers.forgotten | barriers.erased
    memories = Memory.objects.using(snapshot.alias).values_list("uid", "current")
    return {uid for uid, current in memories if uid in named or current in covered}


def _read_values(memories: QuerySet[Memory]) -> dict[str, Value]:
    rows = memories.order_by("id").values_list("uid", "private", "current__uid", "current__text")
    return {uid: Value(revision, "(private)" if private else text) for uid, private, revision, text in rows}


def _read_ids(database: Database) -> set[str]:
    return set(Source.objects.using(database.alias).values_list("message_id", flat=True))
