"""Periodic jobs, judged due by their last run, so that one missed during sleep is caught up."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from django.db import DatabaseError, OperationalError
from django.utils import timezone

from ledger.changes import writing
from ledger.errors import Refused
from ledger.models import Job

logger = logging.getLogger(__name__)
AFTER_FAILURE = timedelta(hours=1)


def run_if_due(name: str, every: timedelta, job: Callable[[datetime | None], object]) -> None:
    """`job` gets the start of its last good run. Of several workers, one runs it."""
    now = timezone.now()
    with writing():
        last = Job.objects.filter(name=name).first()
        if last and now < last.due_at <= now + every:  # one due later still was set by a wrong clock
            return
        # Until it ends, it counts as a run that failed, so one that is killed comes round again soon.
        Job.objects.update_or_create(name=name, defaults={"due_at": now + min(every, AFTER_FAILURE)})
    try:
        job(last.succeeded_at if last else None)
    except Exception as error:
        expected = isinstance(error, Refused | OSError | OperationalError) or type(error) is DatabaseError  # damage
        # An unexpected message could hold the user's text, which no log may keep.
        problem = str(error) if expected else type(error).__name__
        logger.error("The job %s failed: %s", name, problem)
        Job.objects.filter(name=name).update(error=problem)
    else:
        Job.objects.filter(name=name).update(error="", succeeded_at=now, due_at=now + every)
