"""Posts to the API, on this machine or another. Standard library only: a hook pays for every import."""

import json
import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ledger.errors import Refused
from solopup_site.clients.network import is_loopback
from solopup_site.home import ADDRESS_FILE, TOKEN_FILE, expand, find_home

REFUSALS = (400, 409, 413, 422)
NOT_RUNNING = "SoloPup Memory is not running. Start it with `solopup serve`."


class Unavailable(Exception):
    """Unlike a refusal, this may pass."""


def add_service_options(parser: ArgumentParser) -> None:
    parser.add_argument("--url", help="use the service at this address, on another machine")
    parser.add_argument("--token-file", type=Path, metavar="FILE", help="this machine's token for --url")


class Service:
    def __init__(self, url: str | None = None, token_file: Path | None = None) -> None:
        if bool(url) != bool(token_file):
            raise Refused("--url and --token-file go together.")
        if url and not _is_address(url):
            raise Refused("--url must look like https://memory.example.com, with no password or query.")
        self.url = url
        self.token_file = expand(token_file) if token_file else find_home() / TOKEN_FILE

    def describe_place(self, cwd: str) -> dict[str, Any]:
        """A service on another machine cannot look at the folder itself."""
        if not self.url:
            return {"cwd": cwd}
        from ledger.folders import identify

        folder = identify(cwd)
        return {"cwd": cwd, "repository": {"root": folder.path, "remote": folder.remote}}

    def post(self, path: str, body: dict[str, Any], *, timeout: float = 30) -> dict[str, Any]:
        url = self.url or _find_local_url()
        status, content = _send(f"{url.rstrip('/')}/api/v1{path}", body, self.read_token(), timeout)
        try:
            reply = dict(json.loads(content))
        except (ValueError, TypeError):
            raise Unavailable(f"{url} did not answer as SoloPup Memory does (HTTP {status}).") from None
        if status == 200:
            return reply
        if status == 401:
            raise Unavailable(f"{url} does not accept the token in {self.token_file}. It may have been revoked.")
        raise (Refused if status in REFUSALS else Unavailable)(reply.get("detail", f"HTTP {status}"))

    def read_token(self) -> str:
        try:
            token = self.token_file.read_text(encoding="utf-8-sig", errors="replace").strip()
        except OSError as error:
            raise Unavailable(f"Cannot read the token in {self.token_file}: {error.strerror}.") from error
        if not (token and token.isascii() and token.isprintable() and " " not in token):
            raise Unavailable(f"{self.token_file} must hold the token and nothing else, saved as UTF-8.")
        return token


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        complete = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(complete) and not (parts.username or parts.password or parts.query or parts.fragment)


def _find_local_url() -> str:
    try:
        address = json.loads((find_home() / ADDRESS_FILE).read_bytes())
        # A killed service leaves its address behind, and another program may have the port by now.
        if os.name == "posix":  # on Windows, signal 0 is Ctrl+C
            os.kill(address["pid"], 0)
        return str(address["url"])
    except (OSError, ValueError, LookupError, TypeError):
        raise Unavailable(NOT_RUNNING) from None


def _send(url: str, body: dict[str, Any], token: str, timeout: float) -> tuple[int, bytes]:
    from http.client import HTTPException
    from urllib import request

    parts = urlsplit(url)
    # Built by hand, so that no redirect is followed with the token, and certificates load only when needed.
    opener = request.OpenerDirector()
    opener.add_handler(request.HTTPHandler())
    if not is_loopback(parts.hostname or ""):
        opener.add_handler(request.ProxyHandler())
    if parts.scheme == "https":
        opener.add_handler(request.HTTPSHandler())
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", "User-Agent": "solopup"}
    try:
        with opener.open(request.Request(url, json.dumps(body).encode(), headers), timeout=timeout) as response:
            return response.status, response.read()
    except (OSError, HTTPException) as error:
        raise Unavailable(
            f"No answer from SoloPup Memory at {parts.netloc}: {getattr(error, 'reason', error)}"
        ) from error
