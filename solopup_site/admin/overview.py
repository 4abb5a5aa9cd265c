"""What the home page shows."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from django.db.models import F
from django.utils import timezone

from ledger.models import Project, Source
from memory.models import Memory, Mode, Revision
from memory.queries import in_force
from memory.recall.indexer import progress
from review.models import ModelCall
from review.queries import pending
from solopup_site.admin.privacy import flag_candidates
from solopup_site.operations.health import describe_health

DAYS = 30
MOST_WAITING = 4
MOST_LEARNED = 8


@dataclass(frozen=True)
class Chart:
    counts: dict[date, int]  # oldest first

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def bars(self) -> list[tuple[date, int, int]]:
        """Each day with its count and its height in percent. Whatever is not zero can be seen."""
        peak = max(self.counts.values())
        return [(day, count, count and max(4, 100 * count // peak)) for day, count in self.counts.items()]


def describe_home(zone: tzinfo) -> dict[str, Any]:
    today = timezone.localdate(timezone=zone)
    days = [today - timedelta(days=back) for back in reversed(range(DAYS))]
    since = datetime.combine(days[0], time(), zone)
    said = Revision.objects.filter(said_at__gte=since, mode__in=[Mode.NEW, Mode.VALUE, Mode.REPLACE])
    learned = Counter(at.astimezone(zone).date() for at in said.values_list("said_at", flat=True))
    tokens: Counter[date] = Counter()
    calls = ModelCall.objects.filter(created_at__gte=since)
    for at, spent in calls.values_list("created_at", F("input_tokens") + F("output_tokens")):
        tokens[at.astimezone(zone).date()] += spent
    return {
        "is_empty": not Memory.objects.exists() and not pending().exists(),
        "memory_count": in_force().count(),
        "project_count": Project.objects.count(),
        "source_count": Source.objects.count(),
        "candidates": flag_candidates(pending()).select_related("project").order_by("-id")[:MOST_WAITING],
        "learned": in_force().select_related("current", "project").order_by("-current_id")[:MOST_LEARNED],
        "memory_chart": Chart({day: learned[day] for day in days}),
        "token_chart": Chart({day: tokens[day] for day in days}),
        "health": describe_health(),
        "search": progress(),
    }
