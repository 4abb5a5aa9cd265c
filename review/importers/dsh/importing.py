"""Imports what the user typed in past DSH conversations, as sources. Nothing becomes a memory unless they ask."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from django.conf import settings

from ledger.barriers import Barriers, load_barriers
from ledger.changes import record, writing
from ledger.erasing import in_batches, pick
from ledger.errors import Refused
from ledger.folders import Folder
from ledger.keys import make_key
from ledger.models import Conversation, Project, Source
from ledger.projects import ensure_project, find_project
from ledger.sources import Message, draft_message, store_messages
from review.capture.schedule import end_conversation
from review.importers.dsh.logs import LoggedConversation, LoggedMessage, find_logs, read_conversations
from review.importers.merging.screening import date_project_erasures
from review.importers.report import BATCH, ERASED, KNOWN, Report, progress
from review.importers.solopup.files import hash_message, name_in_barriers

Draft = tuple[Folder, Source]


def import_dsh(
    path: Path, *, locate: Callable[[str], Folder], only: Sequence[str] = (), capture: bool = False, apply: bool
) -> Report:
    """With `only`, just what was said in those folders' projects."""
    if capture and settings.SOLOPUP_CAPTURE == "manual":
        raise Refused("--capture would do nothing while SOLOPUP_CAPTURE is manual.")
    if not (logs := find_logs(path)):
        raise Refused(f"{path} holds no DSH session logs. They are under `sessions` in the DSH home, often ~/.dsh.")
    importer = _Importer(Report(applied=apply), locate, only, capture=capture)
    for logged in progress(read_conversations(logs), "Conversations", total=len(logs)):
        importer.add(logged)
    return importer.report


class _Importer:
    def __init__(self, report: Report, locate: Callable[[str], Folder], only: Sequence[str], *, capture: bool) -> None:
        self.report, self.capture = report, capture
        self._locate, self._place = cache(locate), cache(_place)
        self._wanted = {self._place(locate(path)) for path in only}

    def add(self, logged: LoggedConversation) -> None:
        for skipped in logged.skipped:
            self.report.skip(skipped.item, skipped.reason)
        if not logged.messages:
            return
        first, last = logged.messages[0].at, logged.messages[-1].at
        conversation = Conversation.objects.filter(session=logged.session).first()
        conversation = conversation or Conversation(session=logged.session, started_at=first, seen_at=last)
        drafts, known = self._draft_all(logged.messages, conversation)
        # Imported before without --capture, and neither cited nor put to a model since.
        unread = (
            Source.objects.exclude(text="").exclude(locator="").filter(awaits_capture=False, quotes=None, calls=None)
        )
        waiting = [source.pk for source in pick(unread.only("id"), known)] if self.capture else []
        self.report.queued += len(waiting) + sum(self.capture and not source.withheld for _, source in drafts)
        if self.report.applied:
            for start in range(0, len(drafts), BATCH):
                self._store(drafts[start : start + BATCH], conversation)
            if waiting:
                _queue(waiting)

    def _draft_all(self, messages: list[LoggedMessage], conversation: Conversation) -> tuple[list[Draft], list[int]]:
        """The new messages, and the ids of the rows of those that are known."""
        ids, barriers = [message.id for message in messages], load_barriers()
        stored = Source.objects.only("message_id", "withheld").in_bulk(ids, field_name="message_id")
        drafts, known, unheard = [], [], False
        for message in messages:
            try:
                folder = self._locate(message.cwd)
                if self._wanted and self._place(folder) not in self._wanted:
                    raise Refused("it was said in another project")
                if source := stored.get(message.id):
                    known.append(source.pk)
                    self.report.skip(message.id, KNOWN)
                else:
                    source = _draft(message, folder, conversation, barriers, with_reply=not unheard)
                    drafts.append((folder, source))
                    if source.withheld:
                        self.report.skip(message.id, "it asks not to be remembered, so only its id is kept")
                    else:
                        self.report.add(message.id, folder.path, kind="message")
                unheard = source.withheld or barriers.blocks_reply(source.key)
            except Refused as refusal:
                self.report.skip(message.id, str(refusal).rstrip("."))
                unheard = True  # the reply to a message that is left out may repeat it
        return drafts, known

    def _store(self, drafts: list[Draft], logged: Conversation) -> None:
        with writing():
            times = {"started_at": logged.started_at, "seen_at": logged.seen_at}
            conversation, created = Conversation.objects.get_or_create(session=logged.session, defaults=times)
            if created:
                record("add", conversation, actor="import")
            for folder, said_there in groupby(drafts, key=lambda draft: draft[0]):
                project, sources = ensure_project(folder), [source for _, source in said_there]
                store_messages(
                    sources, conversation=conversation, project=project, capture=self.capture, actor="import"
                )
            if self.capture:
                end_conversation(conversation)


def _queue(ids: list[int]) -> None:
    with writing():
        for sources in in_batches(Source.objects.all(), ids):
            sources.update(awaits_capture=True)
            for conversation in Conversation.objects.filter(sources__in=sources).distinct():
                end_conversation(conversation)


def _place(folder: Folder) -> Project | Folder:
    return find_project(folder) or folder


def _draft(
    message: LoggedMessage, folder: Folder, conversation: Conversation, barriers: Barriers, *, with_reply: bool
) -> Source:
    if conversation.memory_off:
        raise Refused("memory is off in this conversation")
    source = draft_message(Message(message.id, message.text, message.at, message.assistant_before * with_reply))
    # The JavaScript version named a message by this, and so do the barriers that come from its stores.
    source.conversation, source.locator = conversation, f"{conversation.session}:{message.seq}"
    old_name = name_in_barriers(hash_message(conversation.session, source.locator))
    erased_at = date_project_erasures(barriers).get(make_key(folder.device, folder.path))
    if barriers.blocks_source(source) or (erased_at and message.at <= erased_at):
        raise Refused(ERASED)
    if old_name in barriers.erased_sources or old_name in barriers.hidden_spans:
        raise Refused("it was withdrawn in the JavaScript version, or the memory made from it was forgotten there")
    return source
