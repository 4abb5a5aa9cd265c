"""Web server, worker and indexer in one process."""

import _thread
import json
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from importlib.metadata import version
from types import FrameType
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from huey.contrib.djhuey import HUEY
from waitress.server import create_server

from ledger.errors import Refused
from solopup_site import tasks
from solopup_site.clients.network import is_loopback
from solopup_site.home import ADDRESS_FILE, write_private

USUAL_PORT = 7437
# A turn may be waiting for the service to start, and chores would share the interpreter with it.
HEAD_START_SECONDS = 3


def listen(host: str, port: int | None) -> socket.socket:
    """With no port given, the usual one, or any free one: clients read the address from the data folder."""
    local = is_loopback(host)
    if not local and not settings.SOLOPUP_ALLOWED_HOSTS:
        raise Refused(f"To listen on {host}, set SOLOPUP_ALLOWED_HOSTS to the names that other machines will use.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # Other machines and proxies cannot follow the service to another port.
    may_move = port is None and not settings.SOLOPUP_ALLOWED_HOSTS
    port = USUAL_PORT if port is None else port
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        if may_move:
            return listen(host, 0)
        raise Refused(f"Cannot listen on {host} port {port}: {error}") from error


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def run_worker() -> Iterator[None]:
    consumer = HUEY.create_consumer(workers=2, worker_type="thread", max_delay=1, shutdown_timeout=10)
    consumer.start()
    stop_on_signals()  # the consumer has just taken them over
    first_sweep = threading.Timer(HEAD_START_SECONDS, tasks.catch_up)
    first_sweep.start()
    try:
        yield
    finally:
        first_sweep.cancel()
        consumer.stop(graceful=True)


def stop_on_signals() -> None:
    def stop(number: int, frame: FrameType | None) -> None:
        for name in names:  # a second one must not cut the clean-up short
            signal.signal(getattr(signal, name), signal.SIG_IGN)
        raise SystemExit(0)

    names = [name for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    for name in names:
        signal.signal(getattr(signal, name), stop)


def secure_cookies(start_response: StartResponse) -> StartResponse:
    """Django's settings would mark all cookies or none, and one service answers both a TLS proxy and loopback."""

    def start(status: str, headers: list[tuple[str, str]], exc_info: Any = None, /) -> Any:
        marked = [(name, f"{value}; Secure" if name == "Set-Cookie" else value) for name, value in headers]
        return start_response(status, marked, exc_info)

    return start


def serve(listener: socket.socket, *, idle_exit: float | None = None, announce: bool = True) -> None:
    """Answer requests until a signal comes, or none has for `idle_exit` seconds."""
    django_application = get_wsgi_application()
    get_resolver().check()  # loads the routes now, so that the first turn does not wait for imports
    last_request = time.monotonic()

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        nonlocal last_request
        last_request = time.monotonic()
        by_https = environ["wsgi.url_scheme"] == "https"
        return django_application(environ, secure_cookies(start_response) if by_https else start_response)

    def watch(limit: float) -> None:
        while (left := last_request + limit - time.monotonic()) > 0:
            time.sleep(left)
        _thread.interrupt_main()

    # Without this, a busy background thread holds each request up for several milliseconds at a time.
    sys.setswitchinterval(0.0005)
    server = create_server(
        application,
        sockets=[listener],
        threads=6,
        max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
        # Anyone may say that a request came by HTTPS: that only makes their own cookies stricter.
        trusted_proxy="*",
        trusted_proxy_headers={"x-forwarded-proto"},
    )
    if idle_exit:
        threading.Thread(target=watch, args=[idle_exit], daemon=True).start()
    with announce_address(address_of(listener)) if announce else nullcontext():
        server.run()


@contextmanager
def announce_address(url: str) -> Iterator[None]:
    address_file = settings.SOLOPUP_HOME / ADDRESS_FILE
    write_private(address_file, json.dumps({"url": url, "pid": os.getpid(), "version": version("solopup-memory")}))
    try:
        yield
    finally:
        address_file.unlink(missing_ok=True)
