"""A week's use in real DSH, with default settings and the embedding model."""

import json
import subprocess

from tests.dsh.model import seen
from tests.residue import search_files
from tests.service import Service

DISCOUNT = "给青禾的报价一律打八折，加急单除外"
ENGLISH = "write commit messages in English"
TEMPLATE = "邮件模板里金额都用 `{{ order.total|floatformat:2 }}`"
LOG = "ERROR smtp connect failed host=mail.internal retry=3\n" * 900
PASTE = f"The mail job crashes:\n```\n{LOG}EMAIL_HOST_PASSWORD='Tr0ub4dor&3xx'\n```\n数据库密码是 hunter2Xk9。"


def git(folder, *arguments):
    folder.mkdir(parents=True, exist_ok=True)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *author, *arguments], cwd=folder, check=True, capture_output=True)


def apply(service, *command):
    review = json.loads(service.run(*command, "--json").stdout)["review"]
    service.run(*command, "--apply", "--reviewed", review)


def test_a_week(host, tmp_path):
    first, second, worktree = tmp_path / "青禾" / "site", tmp_path / "远帆" / "site", tmp_path / "hotfix"
    for folder in first, second:
        git(folder, "init")
        git(folder, "commit", "--allow-empty", "-m", "Start")
    git(first, "worktree", "add", str(worktree))

    with Service(tmp_path / "data", SOLOPUP_EMBEDDING="auto") as service:
        client = service.agent(tmp_path / "unused").client
        service.wait_for(lambda: client.get("/api/v1/health").json()["semantic"] != "loading", seconds=240)
        host.add_plugin(home=str(service.home))
        with host.sdk() as dsh:
            monday = dsh.chat(first)
            discount = monday.remember(f"记住：{DISCOUNT}", DISCOUNT)
            monday.remember(f"In all my projects, {ENGLISH}. Now fix the header.", ENGLISH)
            monday.remember(f"{PASTE}记住：{TEMPLATE}", TEMPLATE)
            deploys = monday.remember("Remember: deploys go out on Tuesdays.", "Deploys go out on Tuesdays")

            other_client = dsh.chat(second)
            shown = seen(other_client.say("报价怎么算？"))
            assert ENGLISH in shown and "八折" not in shown
            assert discount not in str(other_client.search("青禾的报价"))
            assert other_client.use("Why?", "memory_source", id=discount)["status"] == "unavailable"

            hotfix = dsh.chat(worktree)
            shown = seen(hotfix.say("What do we quote?"))
            assert DISCOUNT in shown and TEMPLATE in shown

            monday.remember("Actually, move deploys to Thursdays.", "Deploys go out on Thursdays", supersedes=deploys)
            assert "CHANGED, now: Deploys go out on Thursdays\n" in seen(hotfix.say("Go on."))
            monday.remember("Move deploys back to Tuesdays.", "Deploys go out on Tuesdays", supersedes=deploys)
            why = hotfix.use("Why do you think that?", "memory_source", id=deploys)
            assert [cited["quote"] for cited in why["sources"]] == ["Move deploys back to Tuesdays."]
            assert [revision["state"] for revision in why["revisions"]] == ["superseded", "superseded", "current"]

            assert monday.use("Forget the discount.", "memory_forget", match=discount)["removed"] == 1
            assert "八折" not in seen(hotfix.say("Next."))

        apply(service, "erase", discount)
        service.run("backup", "create", "--to", tmp_path / "snapshot")
    assert not [words for words in ("八折", "hunter2Xk9", "Tr0ub4dor") if search_files(service.home, words)]

    moved = Service(tmp_path / "moved")
    apply(moved, "backup", "restore", "--snapshot", tmp_path / "snapshot")
    with moved:
        assert set(moved.agent(first).texts()) == {ENGLISH, TEMPLATE, "Deploys go out on Tuesdays"}
