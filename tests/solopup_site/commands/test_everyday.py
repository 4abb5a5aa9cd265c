"""The commands as a user runs them, beside a real service and without one."""

import json
import stat

from tests.service import Service

RULE = "这个项目用 pnpm，legacy 目录除外"


def test_search_why_forget_and_status_work_with_and_without_the_service(tmp_path):
    with Service(tmp_path / "home") as service:
        agent = service.agent(tmp_path / "shop")
        agent.hear(f"记住：{RULE}", before="Which package manager?")
        uid = agent.write(RULE)["id"]
        agent.tomorrow().hear("hi")
        assert RULE in service.run("search", "pnpm", cwd=agent.cwd).stdout
        assert json.loads(service.run("status", "--json").stdout)["service"] == service.url
        service.run("forget", "pnpm")
        assert agent.search("pnpm") == []
        service.run("forget", "--undo", uid)

    assert json.loads(service.run("search", "pnpm", "--all", "--json").stdout)["hits"][0]["id"] == uid
    why = service.run("why", uid).stdout
    assert all(part in why for part in (f"记住：⟦{RULE}⟧", "Which package manager?", "transition", "to the agent: 1"))
    assert "not running" in service.run("status").stdout
    missing = service.run("why", "nothing like it", check=False)
    assert (missing.returncode, missing.stderr.count("\n")) == (1, 1)


def test_serve_locks_its_folder_and_stops_cleanly(tmp_path):
    with Service(tmp_path / "home", SOLOPUP_DATABASE_URL="") as service:  # on PostgreSQL, nodes may share a folder
        second = service.run("serve", "--port", "0", check=False)
        assert second.returncode == 1 and service.url in second.stderr
    assert service.process.returncode == 0
    assert not (service.home / "service.json").exists()
    assert stat.S_IMODE(service.home.stat().st_mode) == 0o700
    assert str(service.home) in service.log.read_text() and service.token not in service.log.read_text()


def test_an_idle_service_exits_when_asked_to(tmp_path):
    assert Service(tmp_path / "home").start("--idle-exit", "0.5").process.wait(30) == 0


def test_the_users_own_django_settings_and_env_file_are_ignored(tmp_path):
    (tmp_path / ".env").write_text("SOLOPUP_CAPTURE=manual\n")
    (tmp_path / "memory.py").write_text("raise SystemExit('shadowed')\n")
    service = Service(tmp_path / "home", DJANGO_SETTINGS_MODULE="shop.settings", DATABASE_URL="mysql://")
    assert json.loads(service.run("status", "--json", cwd=tmp_path).stdout)["capture"]["mode"] == "auto"
