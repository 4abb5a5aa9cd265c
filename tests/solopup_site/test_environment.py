import json
import re
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from solopup_site import environment
from solopup_site.environment import PLAIN, SECRET, read_settings
from tests.service import Service, needs_postgres


def capture_mode(service):
    return json.loads(service.run("status", "--json").stdout)["capture"]["mode"]


def test_a_file_as_people_save_it(tmp_path):
    lines = [
        "# 我的设置",
        "",
        "export SOLOPUP_CAPTURE = manual  # nothing behind my back",
        "SOLOPUP_LLM_KEY='a #b$c'",
        r'SOLOPUP_EMBEDDING="C:\new models"',
        "SOLOPUP_REDIS_URL=redis://:a#b@queue/0?x=1 ",
        "SOLOPUP_LLM_URL=",
    ]
    (tmp_path / "settings.env").write_text("\n".join(lines), encoding="utf-8-sig", newline="\r\n")
    assert list(read_settings(tmp_path).values()) == [
        "manual",
        "a #b$c",
        r"C:\new models",
        "redis://:a#b@queue/0?x=1",
        "",
    ]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"\nSOLOPUP_CAPTURE manual", "line 2 .* NAME=value"),
        (b'SOLOPUP_LLM_KEY="hunter2', "line 1 .* NAME=value"),
        (b"SOLOPUP_CAPTRUE=manual", "SOLOPUP_CAPTRUE is not a setting"),
        (b"PYTHONPATH=.", "PYTHONPATH is not a setting"),
        ("SOLOPUP_CAPTURE=manual".encode("utf-16"), "UTF-8"),
    ],
)
def test_no_line_is_skipped_in_silence(tmp_path, content, problem):
    (tmp_path / "settings.env").write_bytes(content)
    with pytest.raises(ImproperlyConfigured, match=problem) as raised:
        read_settings(tmp_path)
    assert "hunter2" not in str(raised.value)


def test_every_setting_is_known_and_documented():
    package = Path(environment.__file__).parent
    source = "".join((package / name).read_text("utf-8") for name in ("settings.py", "databases.py", "queue.py"))
    names = set(re.findall(r'"(SOLOPUP_\w+)"', source))
    assert names | {"HF_ENDPOINT"} == {*PLAIN, *SECRET}
    assert names <= set(re.findall(r"\w+", (package.parent / "docs" / "settings.md").read_text("utf-8")))


def test_a_service_that_starts_by_itself_keeps_what_the_last_one_was_given(tmp_path):
    endpoint = {"SOLOPUP_LLM_URL": "http://ann:hunter2@127.0.0.1:1/v1", "SOLOPUP_LLM_MODEL": "m"}
    with Service(tmp_path / "home", SOLOPUP_CAPTURE="manual", SOLOPUP_LLM_KEY="hunter2", **endpoint):
        assert "hunter2" not in (tmp_path / "home" / "last-serve.json").read_text()
    service = Service(tmp_path / "home")
    try:
        assert capture_mode(service.start("--idle-exit", "600")) == "manual"
    finally:
        service.stop()
    (service.home / "settings.env").write_text("SOLOPUP_CAPTURE=ask")
    assert capture_mode(service) == "ask"
    assert capture_mode(Service(service.home, SOLOPUP_CAPTURE="auto")) == "auto"
    (service.home / "settings.env").unlink()
    with service:  # by hand again, and with nothing
        assert capture_mode(service) == "auto"


@needs_postgres
def test_a_folder_served_on_postgres_never_falls_back_to_an_empty_store(tmp_path):
    with Service(tmp_path / "home") as service:
        service.agent(tmp_path / "shop").remember("Always use pnpm in this project.")
    url = service.env.pop("SOLOPUP_DATABASE_URL")
    assert "settings.env" in service.run("status", check=False).stderr
    assert not (service.home / "memory.sqlite3").exists()
    (service.home / "settings.env").write_text(f"SOLOPUP_DATABASE_URL={url}")
    assert json.loads(service.run("status", "--json").stdout)["memories"] == 1
