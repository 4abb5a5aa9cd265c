import os
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from ledger.errors import Refused
from solopup_site import dsh_install
from solopup_site.management import base

LOOPBACK = ("127.0.0.1", "::1", "localhost")


class Command(base.Command):
    needs_store = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--url", help="use the service at this address, on another machine")
        parser.add_argument("--token-file", type=Path, metavar="FILE", help="this machine's token for --url")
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
        if url and urlsplit(url).scheme == "http" and urlsplit(url).hostname not in LOOPBACK:
            self.stderr.write("Warning: with http://, your messages and the token cross the network unencrypted.")
        names = sorted(name for name in os.environ if name.startswith("SOLOPUP_") and name != "SOLOPUP_HOME")
        if names and not url:
            self.print(
                f"A service that DSH starts has DSH's environment: set {', '.join(names)} in {dsh_home / '.env'}."
            )
        for profile, package in dsh_install.find_originals(dsh_home):
            self.stderr.write(
                f"Warning: the JavaScript original is also enabled, and its tools have the same names. "
                f"Remove it with: dsh plugin --profile {profile} remove {package}"
            )


def _describe_local() -> dict[str, Any]:
    # -P keeps the current folder off the import path, where a `memory` or `review` of the user's would shadow ours.
    return {"home": str(settings.SOLOPUP_HOME), "command": [sys.executable, "-P", "-m", "solopup_site"]}


def _describe_remote(url: str | None, token_file: Path | None) -> dict[str, Any]:
    if not (url and token_file):
        raise Refused("--url and --token-file go together.")
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise Refused(f"--url: {error}.") from error
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.query or parts.fragment:
        raise Refused("--url must look like https://memory.example.com, with no password or query.")
    token_file = token_file.expanduser().absolute()
    if len(token_file.read_bytes().split()) != 1:
        raise Refused(f"{token_file} must hold the token and nothing else.")
    return {"url": url, "tokenFile": str(token_file)}
