import json
import os
import shlex
import signal
import sys
import time

import httpx

from tests.service import Service


def follow(link):
    return httpx.get(link, follow_redirects=True, trust_env=False).text


def test_open_starts_a_stopped_service_and_then_hands_a_link_to_the_browser(tmp_path):
    received = tmp_path / "link"
    script = "import pathlib, sys; pathlib.Path(sys.argv[1]).write_text(sys.argv[2])"
    service = Service(tmp_path / "home", BROWSER=shlex.join([sys.executable, "-c", script, str(received)]) + " %s")
    address = service.home / "service.json"
    service.home.mkdir()
    address.write_text('{"url": "left by a killed service"}')
    printed = service.run("open", "--print")
    process = json.loads(address.read_text())["pid"]
    try:
        assert "Started the service" in printed.stderr and not received.exists()
        assert "What your agent remembers" in follow(printed.stdout.strip())
        opened = service.run("open")
        assert "What your agent remembers" in follow(received.read_text())
        assert "sesame" not in opened.stdout + opened.stderr + (service.home / "service.log").read_text()
    finally:
        os.kill(process, signal.SIGTERM)
        while os.name != "nt" and address.exists():
            time.sleep(0.05)
