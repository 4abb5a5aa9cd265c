"""Keeps capture moving between the schedule, the judges and whoever runs model calls."""

import time

from ledger.models import Conversation
from review.capture import schedule
from review.capture.consolidating import consolidate
from review.llm.answering import Answer, expire_calls, take_answer
from review.llm.calls import OPEN, lease_call
from review.llm.endpoint import ask_endpoint
from review.models import ModelCall

FLUSH_SECONDS = 100


def consolidate_due(provider: str | None = None) -> None:
    expire_calls()
    due = schedule.due_conversations()
    for pk in (due.filter(provider=provider) if provider else due).values_list("pk", flat=True):
        consolidate(pk)


def lease_for_host(provider: str) -> ModelCall | None:
    if call := lease_call(provider):
        return call
    consolidate_due(provider)
    return lease_call(provider)


def finish_call(call: ModelCall, answer: Answer) -> None:
    take_answer(call, answer)
    if call.background:
        consolidate(call.conversation_id)  # the next batch was waiting for this one


def run_endpoint_calls() -> None:
    while call := lease_call(""):
        finish_call(call, ask_endpoint(call))


def wait_for_endpoint(conversation: Conversation) -> None:
    """Watch the rows while a worker runs this conversation's calls."""
    deadline = time.monotonic() + FLUSH_SECONDS
    calls = conversation.calls.filter(provider="", state__in=OPEN)
    while calls.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
        if not calls.exists():
            consolidate(conversation.pk)
