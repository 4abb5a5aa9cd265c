"""Ends a model call: applies what is usable, tries again a bounded number of times, then asks the local judge."""

import json
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils import timezone

from ledger.changes import record, writing
from ledger.errors import Refused
from ledger.sources import safe_text
from review.capture.local import capture_locally
from review.deciding import Status
from review.llm.calls import MOST_ATTEMPTS, OPEN, Route, State, create_call, estimate_tokens, is_paused
from review.llm.material import as_prompt
from review.llm.proposing import read_proposals
from review.llm.reviewing import read_votes, review_locally
from review.models import ModelCall


@dataclass(frozen=True)
class Answer:
    text: str = ""
    error: str = ""
    truncated: bool = False
    input_tokens: int = 0
    output_tokens: int = 0


def take_answer(call: ModelCall, answer: Answer) -> None:
    """An answer that comes late or twice changes nothing."""
    if call.state not in OPEN:
        return
    text = safe_text(answer.text)
    apply, problems = (read_proposals if call.purpose == ModelCall.Purpose.PROPOSE else read_votes)(call, text)
    if problems and (answer.error or answer.truncated):
        problems.insert(0, safe_text(answer.error)[:500] or "The model ran out of output tokens.")
    with writing():
        ended = _still_open(call).update(
            state=State.FAILED if problems else State.ANSWERED,
            answer=text,
            error=" ".join(problems)[:2000],
            input_tokens=answer.input_tokens or (call.input_tokens if text or not answer.error else 0),
            output_tokens=answer.output_tokens or estimate_tokens(text),
        )
        if not ended:
            return
        apply()
        if problems and _has_work_left(call):
            if call.attempt < MOST_ATTEMPTS and not (call.background and is_paused()):
                _ask_again(call, problems)
            else:
                _hand_over(call)


def expire_calls() -> None:
    """Nobody answered in time, perhaps because the host has exited."""
    for call in ModelCall.objects.filter(state__in=OPEN, deadline__lte=timezone.now()):
        spent = call.input_tokens if call.state == State.LEASED else 0
        with writing():
            if _still_open(call).update(state=State.EXPIRED, error="Nobody answered in time.", input_tokens=spent):
                _hand_over(call)


def retry_call(call: ModelCall) -> None:
    """The owner gives a failed call's messages to the model again. Words that were cited since are skipped."""
    with writing():
        call.refresh_from_db()
        if call.state not in (State.FAILED, State.EXPIRED):
            raise Refused("Only a call that failed can be tried again.")
        call.sources.filter(origin="message").exclude(text="").update(awaits_capture=True)
        call.conversation.due_at = timezone.now()
        call.conversation.save(update_fields=["due_at"])
        record("retry", call, actor="owner")


def _still_open(call: ModelCall) -> QuerySet[ModelCall]:
    return ModelCall.objects.filter(pk=call.pk, state__in=OPEN)


def _has_work_left(call: ModelCall) -> bool:
    return call.purpose == ModelCall.Purpose.PROPOSE or call.candidates.filter(status=Status.REVIEWING).exists()


def _ask_again(call: ModelCall, problems: list[str]) -> None:
    create_call(
        purpose=call.purpose,
        route=Route(call.provider, call.model),
        prompt=as_prompt(**json.loads(call.prompt) | {"problemsWithYourLastAnswer": problems[:10]}),
        sources=call.sources.all(),
        candidates=call.candidates.all(),
        conversation=call.conversation,
        background=call.background,
        labels=call.labels,
        attempt=call.attempt + 1,
    )


def _hand_over(call: ModelCall) -> None:
    if call.purpose == ModelCall.Purpose.REVIEW:
        review_locally(call)
        return
    for source in call.sources.filter(awaits_capture=True).order_by("said_at", "id"):
        capture_locally(source)
