"""Private text is left out of every page until the owner asks for it, and then shown for a few minutes."""

import time
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from ledger.models import Source
from review.models import Candidate, ModelCall, Quote
from solopup_site.admin.section import go_back

REVEAL_SECONDS = 600


def is_revealed(request: HttpRequest) -> bool:
    return bool(request.session.get("revealed_until", 0) > time.time())


@require_POST
def switch(request: HttpRequest) -> HttpResponse:
    request.session["revealed_until"] = time.time() + REVEAL_SECONDS if "show" in request.POST else 0
    return go_back(request, "admin:index")


def flag_sources(sources: QuerySet[Source]) -> QuerySet[Any]:
    """Adds `sensitive`, and `after_sensitive`: the assistant's reply to a private message may repeat it."""
    flagged = Source.objects.annotate(
        sensitive=Q(private=True) | Exists(Quote.objects.filter(source=OuterRef("pk"), candidate__private=True))
    )
    earlier = flagged.filter(conversation=OuterRef("conversation"), pk__lt=OuterRef("pk"), origin=Source.Origin.MESSAGE)
    return sources.annotate(
        sensitive=Exists(flagged.filter(pk=OuterRef("pk"), sensitive=True)),
        after_sensitive=Subquery(earlier.order_by("-id").values("sensitive")[:1]),
    )


def flag_candidates(candidates: QuerySet[Candidate]) -> QuerySet[Any]:
    """Adds `sensitive`. The reasons for a vote can repeat the message, or a memory that the candidate bears on."""
    private = Q(private=True) | Q(quotes__source__private=True)
    private |= Q(replaces__memory__private=True) | Q(rival__memory__private=True) | Q(result__memory__private=True)
    return candidates.annotate(sensitive=Exists(Candidate.objects.filter(private, pk=OuterRef("pk"))))


def flag_calls(calls: QuerySet[ModelCall]) -> QuerySet[Any]:
    """Adds `sensitive`, for the error. A prompt holds other memories too, so it is never shown unasked."""
    private = Q(sources__private=True) | Q(sources__quotes__candidate__private=True)
    return calls.annotate(sensitive=Exists(ModelCall.objects.filter(private, pk=OuterRef("pk"))))
