"""A conversation's life: messages come in, briefings go out, turns end."""

from collections.abc import Sequence

from django.conf import settings
from django.db import transaction

from ledger.changes import writing
from ledger.conversations import touch_conversation
from ledger.models import Conversation, Project, Source
from ledger.sources import Message, draft_message, store_messages
from memory.briefing.composing import Composed, compose, record_briefing
from memory.briefing.seen import find_seen
from review.capture import schedule
from review.capture.consolidating import consolidate
from review.llm.calls import Route
from solopup_site import tasks
from solopup_site.operations.capturing import wait_for_endpoint
from solopup_site.operations.erasing import agree_with_log
from solopup_site.operations.seat import Seat


def take_turn(
    seat: Seat, message: Message | None, *, visible: Sequence[str] | None = None, reports_end: bool = False
) -> Composed:
    drafts, project = _draft(seat, [message] if message else []), seat.open_project()
    composed = compose(project.pk, message.text if message else "", find_seen(seat.session, project.pk, visible))
    with writing():  # one commit for both, as waiting for the disk is much of a turn's time
        conversation, _ = _receive(seat, project, drafts, reports_end=reports_end)
        if conversation.memory_off:
            return Composed()
        record_briefing(composed, conversation=conversation, project=project, message_id=message.id if message else "")
    return composed


def add_messages(seat: Seat, messages: Sequence[Message]) -> int:
    return _receive(seat, seat.open_project(), _draft(seat, messages), reports_end=False)[1]


def end_turn(session: str, route: Route | None = None) -> float | None:
    """Returns the seconds until the host may have a model call to run."""
    if (conversation := _find(session, route)) and schedule.end_turn(conversation):
        tasks.consolidate(conversation.pk)
    return schedule.seconds_until_work(conversation.provider) if conversation else None


def flush(session: str, route: Route | None = None) -> float | None:
    if not (conversation := _find(session, route)):
        return None
    schedule.end_conversation(conversation)
    consolidate(conversation.pk)
    if settings.SOLOPUP_LLM_URL:
        tasks.run_endpoint_calls()
        wait_for_endpoint(conversation)
    return schedule.seconds_until_work(conversation.provider)


def _draft(seat: Seat, messages: Sequence[Message]) -> list[Source]:
    """A subagent's prompt was written by a model, and is no source."""
    return [] if seat.subagent else [draft_message(message) for message in messages]


def _receive(seat: Seat, project: Project, drafts: list[Source], *, reports_end: bool) -> tuple[Conversation, int]:
    capture = settings.SOLOPUP_CAPTURE != "manual"
    with writing():
        conversation = seat.open_conversation()
        stored = store_messages(drafts, conversation=conversation, project=project, capture=capture) if drafts else []
        if any(source.withheld for source in stored):  # it may have taken back the message before
            agree_with_log()
        if capture and stored and schedule.note_messages(conversation, stored[-1], reports_end=reports_end):
            transaction.on_commit(lambda: tasks.consolidate(conversation.pk))
    return conversation, len(stored)


def _find(session: str, route: Route | None) -> Conversation | None:
    conversation = Conversation.objects.filter(session=session).first()
    if conversation and route and route != (conversation.provider, conversation.model):
        return touch_conversation(session, *route)
    return conversation
