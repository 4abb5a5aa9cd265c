import json
import os
import sqlite3
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from unittest import mock

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from ledger.errors import Refused
from ledger.models import Backup, Source
from ledger.snapshots import progress, shelf
from ledger.snapshots.manifest import File, read_manifest
from ledger.snapshots.tables import list_tables
from memory.forgetting import forget_memory
from memory.models import Citation, Memory
from solopup_site import tasks
from solopup_site.operations import restoring
from solopup_site.operations.backing_up import back_up, reverify
from solopup_site.operations.health import describe_health
from solopup_site.operations.verifying import check_store, verify_snapshot
from tests.keeping import restore, snapshot
from tests.residue import search_files

RULE, OTHER = "以后提交信息一律用英文", "Always deploy on Tuesdays"


@pytest.fixture
def saved(agent, tmp_path):
    agent.remember(RULE)
    agent.remember(OTHER)
    return snapshot(tmp_path / "备份 #1 100%?")


def read_rows():
    kept = [table for table in list_tables() if table._meta.model_name not in ("event", "store")]
    return {table.__name__: list(table.objects.order_by("id").values()) for table in kept}


def tick(**later):
    with mock.patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(**later)):
        tasks.keep_safe.call_local()


def test_a_snapshot_is_private_and_holds_no_credentials(agent, tmp_path):
    owner = User.objects.create_superuser("owner", password="correct horse")
    agent.client.force_login(owner)
    agent.remember(RULE)
    folder = snapshot(tmp_path / "new" / "snapshot")
    assert search_files(folder, RULE) == ["memory.sqlite3"]
    for secret in settings.SOLOPUP_TOKEN, settings.SECRET_KEY, owner.password, agent.client.session.session_key:
        assert search_files(folder, secret) == []
    assert os.name != "posix" or not any(path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir()))


def test_a_snapshot_is_complete_or_absent(saved, tmp_path):
    with pytest.raises(Refused, match="already exists"):
        back_up(to=saved)
    Citation.objects.update(quote="something else")
    assert "citation does not match" in check_store()[0]
    with pytest.raises(Refused, match="citation does not match"):
        back_up(to=tmp_path / "empty" / "second")
    assert list((tmp_path / "empty").iterdir()) == []


def flip(path):
    content = bytearray(path.read_bytes())
    content[-1] ^= 1
    path.write_bytes(content)


def move_behind_link(path, link):
    link(path, path.rename(path.parent.with_name("elsewhere")))


@pytest.mark.parametrize("name", ["manifest.json", "memory.sqlite3", "barriers.json"])
@pytest.mark.parametrize(
    ("tamper", "cause"),
    [
        (Path.unlink, "is missing"),
        (flip, "altered|damaged"),
        (lambda path: path.write_bytes(path.read_bytes() + b" "), "altered"),
        (lambda path: path.with_name(f"{path.name}.bak").touch(), "extra file"),
        (lambda path: move_behind_link(path, Path.symlink_to), "is a link"),
        (lambda path: move_behind_link(path, Path.hardlink_to), "is a link"),
    ],
)
def test_verify_names_the_file_and_the_cause(store, tmp_path, name, tamper, cause):
    folder = snapshot(tmp_path / "snapshot")
    tamper(folder / name)
    with pytest.raises(Refused, match=f"{name}.*({cause})"):
        verify_snapshot(folder)


def test_verify_notices_an_edited_manifest(saved):
    path = saved / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"sequence": 1}, indent=2) + "\n")
    with pytest.raises(Refused, match="altered"):
        verify_snapshot(saved)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("DELETE FROM review_verdict", "no rows in review_verdict"),
        ("UPDATE ledger_source SET text = 'x' || text", "citation does not match"),
        ("UPDATE memory_memory SET current_id = NULL", "no current value"),
        ("UPDATE memory_revision SET memory_id = (SELECT MIN(id) FROM memory_memory)", "no current value"),
        ("UPDATE memory_citation SET source_id = source_id + 100", "refers to one that is not there"),
        ("UPDATE memory_citation SET revision_id = (SELECT MIN(id) FROM memory_revision)", "cites no source"),
        ("UPDATE django_migrations SET name = '9999_future'", "newer version"),
    ],
)
def test_verify_reads_the_contents_too(saved, statement, cause):
    with closing(sqlite3.connect(saved / "memory.sqlite3")) as database, database:
        database.execute(statement)
    manifest = read_manifest(saved)
    manifest.files["memory.sqlite3"] = File.of(saved / "memory.sqlite3")
    (saved / "manifest.json").write_bytes(manifest.render())
    with pytest.raises(Refused, match=cause):
        verify_snapshot(saved)


def test_restore_previews_brings_back_every_row_and_can_be_undone(agent, saved):
    rows = read_rows()
    uid = Memory.objects.latest("id").uid
    agent.hear("Always deploy on Thursdays instead")
    agent.write("Always deploy on Thursdays", supersedes=uid)
    added = agent.remember("Always squash before merging")
    afterwards = read_rows()

    plan = restore(saved)

    assert (plan.gained, plan.lost) == ([], [{"id": added, "text": "Always squash before merging"}])
    assert plan.changed == [{"id": uid, "text": OTHER, "now": "Always deploy on Thursdays"}]
    assert (plan.counts["sourcesLost"], read_rows()) == (2, rows)
    assert agent.search("deploy")[0]["text"] == OTHER
    agent.remember("Always rebase before pushing")
    assert [memory["id"] for memory in restore(Path(plan.replaced)).gained] == [added]
    assert read_rows() == afterwards
    verify_snapshot(saved)


@pytest.mark.parametrize("change", ["store", "log", "snapshot"])
def test_restore_refuses_when_either_side_has_changed(agent, saved, tmp_path, change):
    reviewed = restoring.preview_restore(saved).review
    if change == "store":
        agent.hear("One more thing.")
    elif change == "log":
        forget_memory(Memory.objects.first(), actor="owner")
    else:
        saved = snapshot(tmp_path / "another")
    rows = read_rows()
    with pytest.raises(Refused, match="has changed"):
        restoring.restore(saved, reviewed=reviewed)
    assert read_rows() == rows


def test_the_daily_backup_runs_when_something_changed_and_keeps_a_week(agent):
    tick()
    assert shelf.list_copies() == []
    agent.remember(RULE)
    tick()
    agent.hear("A change.")
    tick(hours=23)
    assert len(shelf.list_copies()) == 1
    tick(days=3)  # after a long sleep
    tick(days=5)  # with nothing new
    assert len(shelf.list_copies()) == 2
    theirs = shelf.find_shelf() / "mine-daily"
    theirs.mkdir()
    for day in range(7, 14):
        agent.hear(f"Day {day}.")
        tick(days=day)
    assert len(shelf.list_copies()) == Backup.objects.count() == 7
    assert theirs.exists() and read_manifest(shelf.list_copies()[0]).counts["ledger_source"] == Source.objects.count()


def test_a_failed_backup_is_reported_and_drops_no_good_one(agent):
    agent.remember(RULE)
    tick()
    good = shelf.list_copies()
    Citation.objects.update(quote="something else")
    agent.hear("A change.")
    for day in 2, 3:
        tick(days=day)
    assert shelf.list_copies() == good
    assert "citation does not match" in str(agent.tool("memory_status"))


def test_the_weekly_trial_finds_a_rotten_copy_and_a_new_one_is_made(agent):
    agent.remember(RULE)
    tick()
    rotten = Backup.objects.get()
    assert reverify(rotten).error == ""
    flip(Path(rotten.path, "memory.sqlite3"))
    for hours in 0, 2:  # the report outlasts the job's next turn
        tick(days=8, hours=hours)
        assert "altered" in describe_health()["problems"][0] and "altered" in Backup.objects.get(pk=rotten.pk).error
    verify_snapshot(shelf.list_copies()[0])
    tick(days=16)
    assert describe_health()["problems"] == []


def test_copies_that_the_store_has_no_record_of_are_tried_too(agent):
    agent.remember(RULE)
    back_up(reason="daily")
    Backup.objects.all().delete()
    tick()
    assert Backup.objects.get().verified_at


def test_only_a_long_step_says_what_it_is_doing(caplog, monkeypatch):
    with progress.step("Quick"):
        pass
    monkeypatch.setattr(progress, "FIRST_SECONDS", 0)
    with progress.step("Slow"):
        while not caplog.messages:
            time.sleep(0.01)
    assert caplog.messages[0].startswith("Slow (")
