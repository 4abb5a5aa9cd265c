"""The product as users get it: installed outside the checkout, with empty caches, doing its main job in real DSH."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.dsh.host import Host, wait_for
from tests.dsh.model import Model
from tests.service import Service

ROOT = Path(__file__).parent.parent
RULE = "这个项目用 pnpm，legacy 目录除外"
pytestmark = [pytest.mark.timeout(900), pytest.mark.skipif(not shutil.which("uv"), reason="uv is not on PATH")]


def uv(*arguments, **env):
    done = subprocess.run(["uv", *map(str, arguments)], env=os.environ | env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr


def install(how, folder):
    if how == "wheel":
        uv("build", "--out-dir", folder / "dist", ROOT)  # by way of the source archive
        package = next((folder / "dist").glob("*.whl"))
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    uv("tool", "install", "--no-cache", "--python", sys.executable, package, **places)
    return str(folder / "bin" / "solopup")


@pytest.fixture
def dead_address():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))  # bound and not listening, so connections are refused
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize(("how", "online"), [("wheel", True), ("git", False)])
def test_an_installed_copy_remembers_in_dsh(tmp_path, monkeypatch, dead_address, how, online):
    monkeypatch.setattr("tests.service.SOLOPUP", install(how, tmp_path))
    monkeypatch.chdir(tmp_path)
    env = {"SOLOPUP_EMBEDDING": "auto", "SOLOPUP_MODEL_CACHE": str(tmp_path / "models"), "SOLOPUP_DATABASE_URL": ""}
    proxies = {} if online else dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"], dead_address)
    env |= proxies | ({} if online else {"HF_ENDPOINT": dead_address})
    with Model() as model, Service(tmp_path / "data", DSH_HOME=str(tmp_path / "dsh"), **env) as service:
        web = httpx.Client(base_url=service.url, trust_env=False, follow_redirects=True)
        wait_for(lambda: web.get("/api/v1/health").json()["semantic"] != "loading", seconds=600)
        semantic = web.get("/api/v1/health").json()["semantic"]
        assert semantic == ("ready" if online else "off") or (online and not os.environ.get("CI"))
        service.run("install-dsh")
        host = Host(tmp_path, model)
        host.env |= proxies
        with host.sdk() as dsh:
            dsh.chat().remember(f"记住：{RULE}", RULE)
            assert dsh.chat().search("pnpm")[0]["evidence"][0]["quote"] == RULE
        model.shutdown()
        assert "Search" in service.run("status").stdout

        home = web.get(service.run("open", "--print").stdout.split()[-1], headers={"accept-language": "zh-TW"})
        assert RULE in home.text and "記憶" in home.text
        sheets = [part.split('"')[0] for part in home.text.split('href="') if ".css" in part.split('"')[0]]
        assert sheets and all(web.get(sheet).status_code == 200 for sheet in sheets)
