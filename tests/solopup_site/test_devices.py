import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from ledger.models import Project
from solopup_site.models import Device
from tests.agent import Agent

RULE = "Always use pnpm in this project."
SHOP = "git@example.com:acme/shop.git"


def device(*arguments):
    output = StringIO()
    call_command("device", *arguments, stdout=output, stderr=StringIO())
    return output.getvalue().strip()


class Laptop(Agent):
    def __init__(self, folder, token, *, root, remote=""):
        super().__init__(folder, client=Client(headers={"host": "127.0.0.1", "authorization": f"Bearer {token}"}))
        self.cwd, self.repository = f"{root}/src", {"root": root, "remote": remote}

    def request(self, path, **body):
        return super().request(path, repository=self.repository, **body)


def test_a_token_is_stored_hashed_and_ends_when_revoked(store, tmp_path):
    token = device("add", "laptop")
    laptop = Laptop(tmp_path, token, root="/code/shop")
    laptop.remember(RULE)
    assert token[-20:] not in str(list(Device.objects.values())) + device("list")
    assert json.loads(device("list", "--json"))[0]["seenAt"]
    device("revoke", "laptop")
    assert laptop.request("/turns").status_code == 401
    assert "revoked" in device("list")

    again = Laptop(tmp_path, device("add", "laptop"), root="/code/shop")
    assert RULE in again.hear("Hello")
    assert laptop.request("/turns").status_code == 401


def test_the_stored_hash_is_no_token(store, tmp_path):
    device("add", "laptop")
    assert Laptop(tmp_path, Device.objects.get().token_hash, root="/x").request("/turns").status_code == 401


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [(["add", "laptop"], "already has"), (["add", ""], "name"), (["add", "a\nb"], "name"), (["revoke", "x"], "No dev")],
)
def test_mistakes_are_named(store, arguments, problem):
    device("add", "laptop")
    with pytest.raises(CommandError, match=problem):
        device(*arguments)
    assert Device.objects.get().revoked_at is None


def test_one_repository_on_two_laptops_is_one_project(store, tmp_path):
    mac = Laptop(tmp_path, device("add", "mac"), root="/Users/ann/shop", remote=SHOP)
    windows = Laptop(tmp_path, device("add", "笔记本"), root=r"C:\code\shop", remote="https://example.com/acme/shop")
    mac.remember(RULE)
    assert windows.texts(cwd=r"C:\code\shop", remote=SHOP) == [RULE]
    assert RULE in windows.hear("Hello")
    assert windows.texts(cwd=r"C:\code\shop", remote="git@example.com:acme/other.git") == []
    assert Project.objects.count() == 1


def test_a_device_never_looks_at_the_servers_disk(agent, tmp_path, monkeypatch):
    agent.remember(RULE)
    laptop = Laptop(tmp_path / "laptop", device("add", "laptop"), root=agent.cwd)
    looked_at, stat = [], Path.stat
    monkeypatch.setattr(Path, "stat", lambda path, **options: looked_at.append(path) or stat(path, **options))
    assert laptop.hear("Which package manager, pnpm?") == ""
    assert laptop.texts(cwd=agent.cwd) == []
    assert not any(path.is_relative_to(agent.folder) for path in looked_at)
