import re

import httpx
import pytest

from ledger.errors import Refused
from solopup_site import serving
from tests.service import Service, sqlite_only

PUBLIC = "memory.example.com"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", PUBLIC])
def test_listening_beyond_loopback_needs_allowed_hosts(host):
    with pytest.raises(Refused, match="SOLOPUP_ALLOWED_HOSTS"):
        serving.listen(host, 0)


def test_a_service_that_other_machines_use_never_moves_to_another_port(settings, monkeypatch):
    with serving.listen("127.0.0.1", 0) as taken:
        monkeypatch.setattr(serving, "USUAL_PORT", taken.getsockname()[1])
        serving.listen("127.0.0.1", None).close()
        settings.SOLOPUP_ALLOWED_HOSTS = [PUBLIC]
        with pytest.raises(Refused, match="Cannot listen"):
            serving.listen("127.0.0.1", None)


def test_signing_in_behind_a_tls_proxy(tmp_path):
    proxied = {"host": PUBLIC, "x-forwarded-proto": "https"}
    with Service(tmp_path / "home", SOLOPUP_ALLOWED_HOSTS=PUBLIC) as service:

        def send(method, path, headers, **options):
            return httpx.request(method, service.url + path, headers=headers, trust_env=False, **options)

        entered = send("GET", service.run("open", "--print").stdout.strip().removeprefix(service.url), proxied)
        cookies = entered.headers.get_list("set-cookie")
        assert entered.status_code == 302 and cookies and all(cookie.endswith("; Secure") for cookie in cookies)
        signed_in = proxied | {"cookie": "; ".join(cookie.split(";")[0] for cookie in cookies)}
        form = {"csrfmiddlewaretoken": re.search(r'token" value="(\w+)"', send("GET", "/admin/", signed_in).text)[1]}
        for origin, allowed in ("https://evil.example.com", False), (f"https://{PUBLIC}", True):
            assert send("POST", "/admin/logout/", signed_in | {"origin": origin}, data=form).is_error != allowed
        assert "Secure" not in send("GET", "/admin/login/", {}).headers.get("set-cookie", "")
        assert send("GET", "/api/v1/health", {"host": "other.example.com"}).status_code == 403


@sqlite_only
def test_the_worker_can_run_apart_on_sqlite_too(tmp_path):
    web, worker = Service(tmp_path / "home"), Service(tmp_path / "home")
    try:
        agent = web.start("--no-worker").agent(tmp_path / "shop")
        agent.hear("Remember: always use pnpm in this project.")
        agent.post("/turns/end")
        assert agent.texts() == []
        assert "pnpm" in worker.launch("worker").wait_for(agent.texts)[0]
        assert "worker is already running" in worker.run("worker", check=False).stderr
    finally:
        web.stop()
        worker.stop()
