import os
from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connections

from memory import mirror
from memory.recall import indexer
from solopup_site import serving
from solopup_site.admin.access import sign_in_link
from solopup_site.environment import record_settings
from solopup_site.locking import hold_node
from solopup_site.management import base
from solopup_site.queue import check_queue
from solopup_site.startup import OWNER, open_store


class Command(base.Command):
    needs_store = False  # opened with a closer look than other commands take

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--port", type=int, help=f"default: {serving.USUAL_PORT}, or any free port if that is taken"
        )
        parser.add_argument("--host", default="127.0.0.1", help="beyond loopback, SOLOPUP_ALLOWED_HOSTS must be set")
        parser.add_argument("--no-worker", action="store_true", help="leave background jobs to `solopup worker`")
        parser.add_argument("--idle-exit", type=float, metavar="SECONDS", help="stop after this long without a request")

    def handle(self, *args: Any, **options: Any) -> None:
        serving.stop_on_signals()
        open_store(thorough=True)
        with ExitStack() as running:
            first = running.enter_context(hold_node("service"))
            listener = running.enter_context(serving.listen(options["host"], options["port"]))
            check_queue()
            if not options["idle_exit"]:  # started by hand
                record_settings(settings.SOLOPUP_HOME)
            self.greet(serving.address_of(listener))
            indexer.start()
            running.callback(indexer.stop)
            running.enter_context(mirror.follow_changes(after=serving.HEAD_START_SECONDS))
            if not options["no_worker"]:
                running.enter_context(serving.run_worker())
            serving.serve(listener, idle_exit=options["idle_exit"], announce=first)
        if indexer.is_loading():  # ONNX Runtime aborts the process if Python winds down around it
            connections.close_all()
            os._exit(0)

    def greet(self, address: str) -> None:
        solopup = "uv run solopup" if "UV_RUN_RECURSION_DEPTH" in os.environ else "solopup"
        self.print(f"SoloPup Memory is running at {address} (Ctrl+C stops it)")
        self.print(f"  Data folder: {settings.SOLOPUP_HOME}")
        self.print("  Next, in another terminal:")
        self.print(f"    {solopup} install-dsh   adds memory to DeepSeek Harness")
        self.print(f"    {solopup} open          shows what is remembered")
        if self.stdout.isatty() and User.objects.filter(username=OWNER, last_login=None).exists():  # never into a log
            self.print(f"  Or sign in within five minutes: {sign_in_link(address)}")
        self.stdout.flush()
