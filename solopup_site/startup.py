"""Makes the store ready. Every step is safe to repeat."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connections
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from ledger.installation import pair_databases
from memory.forgetting import follow_barriers

OWNER = "owner"


def open_store() -> None:
    with FileLock(settings.SOLOPUP_HOME / "startup.lock"):
        for alias in connections:
            executor = MigrationExecutor(connections[alias])
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", database=alias, verbosity=0, skip_checks=True)
        pair_databases()
        if not User.objects.filter(username=OWNER).exists():
            User.objects.create_superuser(OWNER)  # no password until the owner sets one
        follow_barriers(actor="owner")
