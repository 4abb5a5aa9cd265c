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


def test_open_hands_the_link_to_the_browser_and_prints_none(tmp_path):
    received = tmp_path / "link"
    script = "import pathlib, sys; pathlib.Path(sys.argv[1]).write_text(sys.argv[2])"
    browser = shlex.join([sys.executable, "-c", script, str(received)]) + " %s"
    with Service(tmp_path / "home", BROWSER=browser) as service:
        assert "sesame" not in service.run("open").stdout
        assert "What your agent remembers" in follow(received.read_text())
    assert "sesame" not in service.log.read_text()


def test_open_starts_a_stopped_service(tmp_path):
    service = Service(tmp_path / "home")
    address = service.home / "service.json"
    service.home.mkdir()
    address.write_text('{"url": "left by a killed service"}')
    done = service.run("open", "--print")
    process = json.loads(address.read_text())["pid"]
    try:
        assert "Started the service" in done.stderr
        assert "What your agent remembers" in follow(done.stdout.strip())
        assert "sesame" not in (service.home / "service.log").read_text()
    finally:
        os.kill(process, signal.SIGTERM)
        while os.name != "nt" and address.exists():
            time.sleep(0.05)
