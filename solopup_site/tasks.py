"""Huey's tasks. They take ids only, and each is safe to lose or to repeat: the tick finds whatever is due."""

from datetime import timedelta

from django.conf import settings
from huey import crontab
from huey.contrib.djhuey import db_periodic_task, db_task

from ledger.jobs import run_if_due
from memory.curating import retire_expired
from review.capture import consolidating
from review.tidying import raise_rivals
from solopup_site.operations import capturing


@db_task()
def consolidate(conversation_id: int) -> None:
    consolidating.consolidate(conversation_id)
    if settings.SOLOPUP_LLM_URL:
        run_endpoint_calls()


@db_task()
def run_endpoint_calls() -> None:
    capturing.run_endpoint_calls()


@db_periodic_task(crontab())
def tick() -> None:
    catch_up()


@db_task()
def catch_up() -> None:
    retire_expired()
    capturing.consolidate_due()
    if settings.SOLOPUP_LLM_URL:
        run_endpoint_calls()
    if settings.SOLOPUP_CAPTURE != "manual":
        run_if_due("tidy", timedelta(hours=1), lambda since: raise_rivals(since=since))
