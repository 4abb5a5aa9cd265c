from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from ledger.errors import Refused
from ledger.models import Project, Source
from memory.queries import in_force
from review.queries import pending
from solopup_site.locking import running_address
from solopup_site.management import base
from solopup_site.management.asking import ask_service
from solopup_site.management.showing import show_time
from solopup_site.operations.health import describe_health


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--check", action="store_true", help="also verify the whole store; exit 1 on a fault")
        base.add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        # The service knows its own settings, which may differ from this shell's.
        live = ask_service("memory_status", str(settings.SOLOPUP_HOME), scope="global") or {}
        status: dict[str, Any] = {
            "service": running_address(),
            "home": str(settings.SOLOPUP_HOME),
            "projects": Project.objects.count(),
            "memories": in_force().count(),
            "sources": Source.objects.count(),
            "pendingReview": pending().count(),
            "search": live.get("search"),
        }
        status |= describe_health() | {name: live[name] for name in ("capture", "problems") if name in live}
        if options["check"]:
            from solopup_site.operations.verifying import check_store

            status["faults"] = check_store()
        if options["json"]:
            self.print_json(status)
        else:
            self.show(status)
        if status.get("faults"):
            raise Refused("The store failed its check.")

    def show(self, status: dict[str, Any]) -> None:
        capture = status["capture"]
        rows = {
            "Service": status["service"] or "not running (`solopup serve` starts it)",
            "Data folder": status["home"],
            "Stored": "memories {memories:,}, sources {sources:,}, projects {projects:,}".format(**status),
            "To review": f"{status['pendingReview']:,}" + " (`solopup open`)" * bool(status["pendingReview"]),
            "Search": status["search"] and status["search"]["detail"],
            "Capture": "{mode}; {queuedMessages:,} queued; {tokensToday:,} of {dailyTokenCap:,} tokens today".format(
                **capture
            ),
            "Agent last seen": show_time(status["hostLastSeen"]),
            "Backup verified": show_time(status["lastVerifiedBackup"]),
            "Check": "passed" if status.get("faults") == [] else None,
        }
        for label, value in rows.items():
            if value:
                self.print(f"{label:<17}{value}")
        for problem in (*status["problems"], *status.get("faults", ())):
            self.print(f"{'PROBLEM':<17}{problem}")
