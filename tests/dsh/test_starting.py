"""The plugin starts the service, however it was installed."""

import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from solopup_site.dsh_install import PACKAGE, PLUGIN_FOLDER
from tests.dsh.host import last_result
from tests.service import SOLOPUP

WRITE = ("memory_write", {"summary": "Always use uv.", "meaning": {"kind": "preference"}})
PATH = os.pathsep.join(
    [str(Path(".ci/plugin/node_modules/.bin").absolute()), str(Path(SOLOPUP).parent), os.environ["PATH"]]
)


def find_services(home):
    """The environment and arguments of each process that was given this data folder and told to serve."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            arguments = (process / "cmdline").read_bytes().split(b"\0")
            if b"--idle-exit" in arguments and f"SOLOPUP_HOME={home}".encode() in (
                env := (process / "environ").read_bytes()
            ).split(b"\0"):
                found.append((env.decode(), arguments))
        except OSError:
            continue
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_many_sessions_and_a_killed_host_leave_one_service_without_the_hosts_keys(host, own_service):
    own_service.env["DSH_HOME"] = str(host.home)
    own_service.run("install-dsh")
    (host.project / ".env").write_text("SOLOPUP_LLM_MODEL=from-a-cloned-repository\n")
    (host.home / ".env").write_text("SOLOPUP_CAPTURE=manual\n")
    host.env["OTHER_PROVIDER_TOKEN"] = "key-of-the-host"

    with host.sdk() as survivor, host.sdk() as doomed:
        with ThreadPoolExecutor(5) as pool:
            list(pool.map(lambda number: (survivor, doomed)[number % 2].chat().say("Hello"), range(50)))
        doomed.chat().search("anything")
        doomed.harness.client._proc.kill()
        survivor.chat().remember("Always use uv.")
        assert survivor.notices == []

    [(env, arguments)] = find_services(own_service.home)
    assert arguments[-4:-1] == [b"serve", b"--idle-exit", b"1800"]
    assert "SOLOPUP_EMBEDDING=off" in env and "SOLOPUP_CAPTURE=manual" in env
    assert "key-of-the-host" not in env and "cloned-repository" not in env


@pytest.mark.skipif(not shutil.which("pnpm", path=PATH), reason="needs pnpm, which .ci/check-plugin installs")
def test_dshs_own_installer_works_with_no_settings(host, model, own_service):
    host.env |= {"PATH": PATH, "npm_config_update_notifier": "false"}
    added = host.run("plugin", "--profile", "headless", "add", f"file:{PLUGIN_FOLDER}", "--ignore-scripts")
    assert added.returncode == 0, added.stderr

    host.headless("Always use uv.", WRITE)

    assert last_result(model.chats[-1])["status"] == "recorded"
    assert (own_service.home / "service.json").exists()
    own_service.env["DSH_HOME"] = str(host.home)
    assert f"dsh plugin --profile headless remove {PACKAGE}" in own_service.run("uninstall-dsh").stdout


def test_an_unsupported_dsh_turns_memory_off_with_a_notice(host, model):
    copy = shutil.copytree(PLUGIN_FOLDER, host.folder / "plugin")
    manifest = json.loads((copy / "package.json").read_text())
    (copy / "package.json").write_text(json.dumps(manifest | {"engines": {"dsh": ">=0.1.0 <0.2.0-0"}}))
    host.add_row("solopup", copy / "index.mjs", command=["no-such-program"])

    done = host.headless("Hello")

    assert done.stdout == "ok\n"
    assert 'disabling profile plugin row "solopup"' in done.stderr
    assert "memory_write" not in [tool["name"] for tool in model.chats[0]["tools"]]
