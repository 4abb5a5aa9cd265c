"""Runs `import` and `export` in the test's own process."""

import io
import json
from importlib import import_module

from django.apps import apps
from django.core.management import call_command
from django.db import router, transaction

from ledger.installation import pair_databases
from solopup_site.operations.verifying import check_store
from tests.conftest import forget_caches


def run(name, *arguments):
    command, output = import_module(f"solopup_site.management.commands.{name}").Command(), io.StringIO()
    command.needs_store = False  # the fixture has opened it
    call_command(command, *map(str, arguments), stdout=output)
    return output.getvalue()


def preview(*arguments):
    return json.loads(run("import", *arguments, "--json"))


def apply(*arguments):
    """Also holds every import to its promises: the preview wrote nothing and was right, and a repeat adds nothing."""
    before = dump_rows()
    foreseen = preview(*arguments)
    assert dump_rows() == before
    report = preview(*arguments, "--apply")
    assert check_store() == []
    assert [len(foreseen[part]) for part in ("added", "changed")] == [len(report["added"]), len(report["changed"])]
    after, again = dump_rows(), preview(*arguments, "--apply")
    assert (again["added"], again["changed"]) == ([], [])
    assert dump_rows() == after
    return report


def reasons(report):
    return {skipped["reason"] for skipped in report["skipped"]}


def dump_rows():
    models = (model for model in apps.get_models() if model._meta.app_label in ("ledger", "memory", "review"))
    return {model: list(model.objects.order_by("pk").values()) for model in models}


def swap_store(rows=None):
    """Put another store in this one's place, a new one by default. Returns this one's rows."""
    left = dump_rows()
    for alias in "default", "control":
        call_command("flush", database=alias, interactive=False, reset_sequences=False, inhibit_post_migrate=True)
        with transaction.atomic(using=alias):
            for model, values in (rows or {}).items():
                if router.db_for_write(model) == alias:
                    model.objects.bulk_create(model(**row) for row in values)
    forget_caches()
    pair_databases()
    return left
