"""Huey's tasks. They take ids only, and each is safe to lose or to repeat: the tick finds whatever is due."""

from datetime import timedelta

from django.conf import settings
from huey import crontab
from huey.contrib.djhuey import db_periodic_task, db_task

from ledger.changes import latest_change
from ledger.jobs import run_if_due
from memory.curating import retire_expired
from review.capture import consolidating
from review.tidying import raise_rivals
from solopup_site.operations import backing_up, capturing, erasing


@db_task()
def consolidate(conversation_id: int) -> None:
    consolidating.consolidate(conversation_id)
    if settings.SOLOPUP_LLM_URL:
        run_endpoint_calls()


@db_task()
def run_endpoint_calls() -> None:
    capturing.run_endpoint_calls()


@db_task()
def keep_safe() -> None:
    erasing.resume_barriers()
    if latest_change():  # an empty store is not worth its day's backup
        run_if_due("backup", timedelta(days=1), lambda _: backing_up.back_up_if_changed())
        run_if_due("reverify", timedelta(weeks=1), lambda _: backing_up.reverify_copies())


@db_periodic_task(crontab())
def tick() -> None:
    catch_up()


@db_task()
def catch_up() -> None:
    keep_safe()
    retire_expired()
    capturing.consolidate_due()
    if settings.SOLOPUP_LLM_URL:
        run_endpoint_calls()
    if settings.SOLOPUP_CAPTURE != "manual":
        run_if_due("tidy", timedelta(hours=1), lambda since: raise_rivals(since=since))
