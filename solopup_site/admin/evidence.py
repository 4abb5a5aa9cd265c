"""Loads citations with the messages around them, in a fixed number of queries."""

from typing import Any

from django.db.models import Prefetch, QuerySet

from ledger.models import Source
from review.models import Candidate
from solopup_site.admin.privacy import flag_candidates, flag_sources


def in_context(citations: str) -> "Prefetch[Any]":
    return Prefetch(f"{citations}__source", flag_sources(Source.objects.select_related("project")))


def with_review(candidates: QuerySet[Candidate]) -> QuerySet[Any]:
    related = "project", "replaces__memory__current", "rival__memory", "result"
    return flag_candidates(candidates).select_related(*related).prefetch_related("verdicts", in_context("quotes"))
