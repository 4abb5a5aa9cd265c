import os
import re
import subprocess

import httpx
import pytest

from tests.service import SOLOPUP, Service


def greet_at_a_terminal(service):
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    (service.home / "service.json").unlink(missing_ok=True)
    service.log.touch()
    service.process = subprocess.Popen([SOLOPUP, "serve", "--port", "0"], env=service.env, stdout=terminal)
    service.wait_for_address()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "wb"):
        return shown.read(65536).decode()


def test_a_sign_in_link_is_shown_at_a_terminal_until_the_owner_has_been_in(tmp_path):
    service = Service(tmp_path / "data")
    with service:
        assert "install-dsh" in service.log.read_text()
        assert "/admin/enter/" not in service.log.read_text()
    try:
        link = re.search(r"http\S+/admin/enter/\S+", greet_at_a_terminal(service))[0]
        assert httpx.get(link, trust_env=False, follow_redirects=True).url.path == "/admin/"
        service.stop()
        assert "/admin/enter/" not in greet_at_a_terminal(service)
    finally:
        service.stop()
