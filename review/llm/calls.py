"""The queue of model calls: who runs them, for how long, and within what daily cap."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from ledger.changes import writing
from ledger.models import Conversation, Source
from review.models import Candidate, ModelCall

State = ModelCall.State
OPEN = [State.WAITING, State.LEASED]
MOST_ATTEMPTS = 3
MOST_OUTPUT_TOKENS = 4000
LEASE = timedelta(seconds=120)
HOST_PATIENCE = timedelta(minutes=2)
ENDPOINT_PATIENCE = timedelta(minutes=15)
FAILURES_BEFORE_HANDOVER = 6
HANDOVER = timedelta(hours=1)
# About what one batch costs, proposed and reviewed. Work pauses before it would pass the cap.
BATCH_TOKENS = 5000


class Route(NamedTuple):
    provider: str  # empty for the configured endpoint
    model: str


def choose_route(conversation: Conversation, *, background: bool) -> Route | None:
    """The model to ask, or None for the local judge."""
    host = [Route(conversation.provider, conversation.model)] if conversation.provider else []
    endpoint = [Route("", settings.SOLOPUP_LLM_MODEL)] if settings.SOLOPUP_LLM_URL else []
    if not background:
        return next(iter(host + endpoint), None)
    return next((route for route in endpoint or host if not keeps_failing(route)), None)


def keeps_failing(route: Route) -> bool:
    recent = ModelCall.objects.filter(**route._asdict(), created_at__gt=timezone.now() - HANDOVER)
    states = list(
        recent.exclude(state__in=OPEN).order_by("-id").values_list("state", flat=True)[:FAILURES_BEFORE_HANDOVER]
    )
    return len(states) == FAILURES_BEFORE_HANDOVER and State.ANSWERED not in states


def create_call(
    *,
    purpose: str,
    route: Route,
    prompt: str,
    sources: Iterable[Source],
    candidates: Iterable[Candidate] = (),
    background: bool = True,
    **fields: Any,
) -> ModelCall:
    """A host that waits in a tool call gets the call in the reply, so that one starts out leased."""
    with writing():
        call = ModelCall.objects.create(
            purpose=purpose,
            prompt=prompt,
            background=background,
            state=State.LEASED if route.provider and not background else State.WAITING,
            deadline=timezone.now() + (HOST_PATIENCE if route.provider else ENDPOINT_PATIENCE),
            # An estimate holds its place under the cap until the true count arrives.
            input_tokens=estimate_tokens(instructions(purpose) + prompt),
            **route._asdict(),
            **fields,
        )
        call.sources.set(sources)
        call.candidates.set(candidates)
    return call


def waiting_calls(provider: str) -> QuerySet[ModelCall]:
    return ModelCall.objects.filter(state=State.WAITING, provider=provider, deadline__gt=timezone.now())


def lease_call(provider: str) -> ModelCall | None:
    if not waiting_calls(provider).exists():
        return None
    with writing():
        if call := waiting_calls(provider).order_by("background", "id").first():
            call.state, call.deadline = State.LEASED, timezone.now() + LEASE
            call.save(update_fields=["state", "deadline"])
    return call


def describe_call(call: ModelCall) -> dict[str, Any]:
    return {
        "id": call.uid,
        "provider": call.provider,
        "model": call.model,
        "system": instructions(call.purpose),
        "prompt": call.prompt,
        "maxTokens": MOST_OUTPUT_TOKENS,
    }


@cache
def instructions(purpose: str) -> str:
    return (files("review") / "prompts" / f"{purpose}.md").read_text(encoding="utf-8")


def estimate_tokens(text: str) -> int:
    return len(text.encode()) // 3


def start_of_day() -> datetime:
    return timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)


def tokens_today() -> int:
    today = ModelCall.objects.filter(created_at__gte=start_of_day())
    return today.aggregate(spent=Sum(F("input_tokens") + F("output_tokens")))["spent"] or 0


def is_paused() -> bool:
    cap: int = settings.SOLOPUP_DAILY_TOKENS
    return tokens_today() + min(BATCH_TOKENS, cap // 4) >= cap
