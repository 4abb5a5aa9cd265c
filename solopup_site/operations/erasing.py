"""Erasure: a preview, a barrier, and then work that can be resumed from the barrier alone."""

import logging
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.db import DatabaseError, connection
from django.utils import timezone
from django.utils.translation import gettext as _

from ledger.barriers import append_barrier, is_followed
from ledger.changes import writing
from ledger.erasing import CLEAN_UP, draft_barrier, index_sources, mark_replies, mark_sources, pick, pluck
from ledger.errors import Refused
from ledger.keys import make_key
from ledger.models import Backup, Barrier, Conversation, Job, Project, Source, Store
from ledger.snapshots import shelf
from ledger.snapshots.progress import step
from memory.erasing import find_bystanders
from memory.forgetting import follow_barriers
from memory.marks import Marks, list_digests
from memory.mirror import refresh_mirror
from memory.models import Memory, Revision, Showing
from solopup_site.operations.backing_up import back_up
from solopup_site.operations.tracing import Traces, remove, trace

logger = logging.getLogger(__name__)
Target = Memory | Source | Conversation | Project
RETRY = timedelta(minutes=10)
STILL_OPEN = timedelta(days=1)


@dataclass
class ErasurePlan:
    subject: str  # memory, source, conversation or project
    memories: list[dict[str, str]]  # id and text of those that go, with all their history
    altered: list[dict[str, str]]  # of those that stay, but lose words, a citation or a past value
    counts: dict[str, int]
    copies: list[str]  # our own files and folders that will be removed
    unreached: list[str]  # a sentence each
    review: str = ""


def preview_erasure(target: Target) -> ErasurePlan:
    return _plan(target)[0]


def erase(target: Target, *, reviewed: str) -> ErasurePlan:
    """Do not call it inside a transaction: it commits, and then takes a backup."""
    plan, barrier = _plan(target)
    if reviewed != plan.review:
        raise Refused(_("What this would erase has changed since that preview. Look at it again."))
    barrier.at = timezone.now()
    append_barrier(barrier)
    try:
        agree_with_log()
    except (OSError, DatabaseError) as error:
        raise Refused(f"The erasure is on record and will be tried again, but is not yet done: {error}") from error
    finish_clean_up()
    return plan


def apply_barriers() -> None:
    """Make the store agree with the whole log, after rows or barriers came in from elsewhere. Safe to repeat."""
    agree_with_log(whole=True)
    finish_clean_up()


def resume_barriers() -> None:
    """Finish whatever a crash or a full disk cut short. Quick when there is nothing."""
    agree_with_log()
    if problem := _clean_up_files():
        logger.error("%s", problem)


def agree_with_log(*, whole: bool = False) -> None:
    """The rows' part, in one transaction."""
    if not whole and is_followed():
        return
    with step("Applying what was forgotten and erased"), writing():
        log, applied = list(Barrier.objects.order_by("id")), Store.objects.get().barriers_applied
        erasures = [barrier for barrier in log[0 if whole else applied :] if barrier.action == Barrier.Action.ERASE]
        if erasures:
            ids, marks = index_sources(), Marks(Revision.objects.all())
            removed = [remove(trace(barrier, ids, marks), actor="owner") for barrier in erasures]
            if any(removed):
                LogEntry.objects.all().delete()  # the admin's own log names rows by their text
                Job.objects.update_or_create(name=CLEAN_UP, defaults={"due_at": timezone.now()})
        follow_barriers(actor="owner")
        Store.objects.update(barriers_applied=Barrier.objects.count())


def finish_clean_up() -> None:
    if problem := _clean_up_files(now=True):
        raise Refused(problem)


def _clean_up_files(*, now: bool = False) -> str:
    """The files' part. Returns what went wrong, which `status` shows until a later try succeeds."""
    job = Job.objects.filter(name=CLEAN_UP).first()
    if (job and job.due_at > timezone.now() and not now) or not (job or shelf.list_unerased()):
        return ""
    try:
        with shelf.hold_shelf():
            if job := Job.objects.filter(name=CLEAN_UP).first():
                refresh_mirror(everything=True)
                _purge_free_space()
                for log in _list_logs():
                    log.write_bytes(b"")  # not removed, as a running service keeps it open
            if job or shelf.list_unerased():
                back_up(reason=Backup.Reason.ERASURE)
                for folder in shelf.list_unerased():
                    shelf.remove_copy(folder)
                # Unless another erasure has asked again in the meantime.
                Job.objects.filter(name=CLEAN_UP, due_at=job.due_at if job else timezone.now()).delete()
    except (Refused, OSError, DatabaseError) as error:
        problem = f"The text is gone from the store, but files in the data folder may still hold it: {error}"
        Job.objects.update_or_create(name=CLEAN_UP, defaults={"due_at": timezone.now() + RETRY, "error": problem})
        return problem
    return ""


def _list_logs() -> list[Path]:
    """We log no text, but the traceback of an unforeseen error can quote some."""
    return [*Path(settings.SOLOPUP_HOME).glob("service.log")]


@step("Rebuilding the database's file")
def _purge_free_space() -> None:
    """Rebuild SQLite's file and empty its log. PostgreSQL's files are its own to manage."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            if cursor.fetchone()[0]:
                raise Refused("Another program is reading the database.")


@step("Finding every place that holds the words")
def _plan(target: Target) -> tuple[ErasurePlan, Barrier]:
    if not type(target).objects.filter(pk=target.pk).exists():
        raise Refused(_("That is no longer there."))
    if isinstance(target, Memory):
        barrier = Barrier(action=Barrier.Action.ERASE, subject="memory", target=target.uid)
    else:
        barrier = draft_barrier(target)
    ids, marks = index_sources(), Marks(Revision.objects.all())
    traces = trace(barrier, ids, marks)
    sources, memories, reviews = traces.sources, traces.memories, traces.reviews
    mark_sources(barrier, sources, ids)
    mark_replies(barrier, sources, _find_listeners(traces))
    barrier.digests = list_digests(memories.revisions)
    marks.spare_others(barrier, memories.revisions)
    altered = pluck(Revision.objects.all(), "memory", find_bystanders(memories, sources) | memories.revisions)
    plan = ErasurePlan(
        subject=barrier.subject,
        memories=_describe(memories.memories),
        altered=_describe(altered - memories.memories),
        counts={
            "values": len(memories.revisions),
            "sourcesRemoved": len(sources.whole),
            "sourcesBlanked": len(sources.spans.keys() - sources.whole),
            "assistantReplies": len(pluck(Source.objects.exclude(assistant_before=""), "id", sources.echoes)),
            "candidates": len(reviews.candidates),
            "modelCalls": len(reviews.calls),
        },
        copies=[str(path) for path in (*shelf.list_copies(), *traces.files, *_list_logs())],
        unreached=_list_unreached(traces),
    )
    # The daily job may run between the preview and the erasure, and that is no reason to look again.
    unique = [*shelf.list_copies(*{*shelf.KEPT, shelf.DAMAGED} - {Backup.Reason.DAILY}), *traces.files]
    marked = [barrier.target, barrier.sources, barrier.spans, barrier.digests, plan.altered, unique]
    plan.review = make_key(str(marked))[:16]
    return plan, barrier


def _find_listeners(traces: Traces) -> set[int]:
    """Conversations in which the assistant has the words before it, and may have just repeated them."""
    told = pluck(Showing.objects.all(), "briefing__conversation", traces.memories.revisions, by="revision")
    told |= pluck(Source.objects.all(), "conversation", {*traces.sources.whole, *traces.sources.spans}) - {None}
    return (
        pluck(Conversation.objects.filter(seen_at__gt=timezone.now() - STILL_OPEN), "id", told)
        | traces.sources.conversations
    )


def _describe(ids: set[int]) -> list[dict[str, str]]:
    memories = pick(Memory.objects.select_related("current").order_by("id"), ids)
    return [{"id": m.uid, "text": "(private)" if m.private else m.value.text} for m in memories]


def _list_unreached(traces: Traces) -> list[str]:
    ours = {str(folder) for folder in shelf.list_copies()}
    theirs = Backup.objects.filter(reason=Backup.Reason.MANUAL).order_by("id").values_list("path", flat=True)
    unreached = [
        _("DSH's own conversation logs, and those of any other host."),
        _("Whatever the model provider has kept."),
        _("Exports, imported files and backups that you made. A restore erases the text again."),
        *(_("Your backup at %(path)s") % {"path": path} for path in theirs if path not in ours),
    ]
    if connection.vendor == "postgresql":
        unreached.append(_("PostgreSQL's own files: dead rows, the write-ahead log, replicas and dumps."))
    staying = Revision.objects.values_list("id", "memory__uid", "text") if traces.memories.phrases else []
    going = traces.memories.revisions | traces.memories.altered
    if alike := sorted(
        {uid for pk, uid, text in staying if pk not in going and traces.memories.phrases.occur_in(text)}
    ):
        unreached.append(_("Other memories with the same words, which stay: %(ids)s") % {"ids": ", ".join(alike)})
    return unreached
