import subprocess
import sys
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from ledger.errors import Refused
from solopup_site.admin.access import open_in_browser, sign_in_link
from solopup_site.home import ADDRESS_FILE, read_address
from solopup_site.locking import running_address
from solopup_site.management import base

IDLE_MINUTES = 30
START_SECONDS = 60


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--print", action="store_true", help="print the sign-in link, and open no browser")

    def handle(self, *args: Any, **options: Any) -> None:
        address = running_address() or self.start_service()
        link = sign_in_link(address)
        if not options["print"] and open_in_browser(link):
            self.print(f"Opened {address}/admin/ in your browser. If nothing appears, run `solopup open --print`.")
        else:
            self.tell(f"This link signs you in once, within {settings.SESAME_MAX_AGE // 60} minutes:")
            self.print(link)

    def tell(self, text: str) -> None:
        """Beside standard output, which holds only the link."""
        self.stderr.write(text, style_func=str)

    def start_service(self) -> str:
        home = settings.SOLOPUP_HOME
        (home / ADDRESS_FILE).unlink(missing_ok=True)  # left by a service that was killed
        with (home / "service.log").open("ab") as log:
            service = subprocess.Popen(
                [sys.executable, "-P", "-m", "solopup_site", "serve", "--idle-exit", str(60 * IDLE_MINUTES)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=home,  # not the user's project, which Windows would lock
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        deadline = time.monotonic() + START_SECONDS
        while not (address := read_address(home)):
            if service.poll() is not None or time.monotonic() > deadline:
                if address := running_address():  # the plugin started one at the same moment
                    return address
                raise Refused(f"The service did not start. {log.name} says why.")
            time.sleep(0.05)
        self.tell(f"Started the service (process {service.pid}). It stops after {IDLE_MINUTES} minutes without use.")
        return address
