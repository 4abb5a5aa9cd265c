import os
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from ledger.errors import Refused
from solopup_site import dsh_install
from solopup_site.clients.network import is_loopback
from solopup_site.clients.service import Service, Unavailable, add_service_options
from solopup_site.environment import PLAIN, SECRET, SETTINGS_FILE, read_settings
from solopup_site.management import base


class Command(base.Command):
    needs_store = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_service_options(parser)
        parser.add_argument(
            "--wait-ms", type=int, metavar="N", help="how long a turn waits for memories (default: 300)"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        url, token_file, wait_ms = options["url"], options["token_file"], options["wait_ms"]
        config = _describe_remote(url, token_file) if url or token_file else _describe_local()
        if wait_ms is not None:
            if not 0 <= wait_ms <= 10_000:
                raise Refused("--wait-ms must be from 0 to 10000.")
            config["waitMs"] = wait_ms
        dsh_home = dsh_install.find_dsh_home()
        patch = dsh_install.install_plugin(dsh_home=dsh_home, config=config)
        self.print(f"The plugin is installed for every DSH profile, in {patch}. Restart DSH to load it.")
        self.print(f"Memories are kept at {url}." if url else f"Memories are kept in {settings.SOLOPUP_HOME}.")
        if url and urlsplit(url).scheme == "http" and not is_loopback(urlsplit(url).hostname):
            self.stderr.write("Warning: with http://, your messages and the token cross the network unencrypted.")
        filed = read_settings(settings.SOLOPUP_HOME)
        names = [name for name in PLAIN + SECRET if os.environ.get(name) != filed.get(name)]
        if names and not url:
            file = settings.SOLOPUP_HOME / SETTINGS_FILE
            self.print(f"To be sure that a service started by DSH has {', '.join(names)}, put them in {file}.")
        for profile, package in dsh_install.find_originals(dsh_home):
            self.stderr.write(
                f"Warning: the JavaScript original is also enabled, and its tools have the same names. "
                f"Remove it with: dsh plugin --profile {profile} remove {package}"
            )


def _describe_local() -> dict[str, Any]:
    # -P keeps the current folder off the import path, where a `memory` or `review` of the user's would shadow ours.
    return {"home": str(settings.SOLOPUP_HOME), "command": [sys.executable, "-P", "-m", "solopup_site"]}


def _describe_remote(url: str | None, token_file: Path | None) -> dict[str, Any]:
    service = Service(url, token_file)
    try:
        service.read_token()
    except Unavailable as error:
        raise Refused(str(error)) from error
    return {"url": url, "tokenFile": str(service.token_file)}
