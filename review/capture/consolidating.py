"""Hands a conversation's finished turns to one of the two judges. Safe to run twice, or twice at once."""

from datetime import timedelta
from itertools import takewhile

from django.conf import settings

from ledger.changes import writing
from ledger.models import Conversation, Source
from review.capture import schedule
from review.capture.local import capture_locally, sees_something
from review.llm.calls import OPEN, choose_route, is_paused, start_of_day
from review.llm.proposing import request_proposals
from review.local.finding import may_matter
from review.models import ModelCall

BATCH_MESSAGES = 8


def consolidate(conversation_id: int) -> None:
    if not (conversation := Conversation.objects.filter(pk=conversation_id).first()):
        return
    with writing():
        if schedule.due_conversations().filter(pk=conversation_id).exists():
            schedule.end_conversation(conversation)
        if settings.SOLOPUP_CAPTURE == "manual":
            schedule.awaiting(conversation).update(awaits_capture=False)
    while batch := _next_batch(conversation):
        route = choose_route(conversation, background=True)
        if route is None:
            for source in batch:
                capture_locally(source)
        elif not any(map(_deserves_a_call, batch)):
            Source.objects.filter(pk__in=[source.pk for source in batch]).update(awaits_capture=False)
        else:
            with writing():
                if is_paused():
                    schedule.postpone(conversation, start_of_day() + timedelta(days=1))
                elif _next_batch(conversation) == batch:
                    request_proposals(batch, conversation=conversation, route=route)
            return
    schedule.settle(conversation)


def _next_batch(conversation: Conversation) -> list[Source]:
    """The oldest finished messages of one project. None while a call is open: its outcome bears on the next batch."""
    if ModelCall.objects.filter(conversation=conversation, state__in=OPEN, background=True).exists():
        return []
    ended = schedule.awaiting(conversation).filter(pk__lte=conversation.ended_through)
    sources = list(ended.order_by("said_at", "id")[:BATCH_MESSAGES])
    return list(takewhile(lambda source: source.project_id == sources[0].project_id, sources))


def _deserves_a_call(source: Source) -> bool:
    if source.quotes.exists():  # `memory_write` was here, so only a further find is worth a call
        return sees_something(source)
    return may_matter(source.text, assistant_before=source.assistant_before) or sees_something(source)
