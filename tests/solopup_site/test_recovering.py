"""Real commands on lost and damaged data folders. Each way out that a message names is followed."""

import json
import re
import shutil
import sys

import pytest

from tests.keeping import read_history, review
from tests.releases import FORGOTTEN, KEPT
from tests.residue import search_files
from tests.rigged import kill_at_steps, run_rigged
from tests.service import POSTGRES, Service, run_sql, sqlite_only


def on_sqlite(home):
    return Service(home, SOLOPUP_DATABASE_URL="")


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """A data folder with two memories, one forgotten since the snapshot beside it was taken."""
    root = tmp_path_factory.mktemp("origin")
    with on_sqlite(root / "home") as service:
        agent = service.agent(root / "shop")
        agent.remember(KEPT)
        uid = agent.remember(FORGOTTEN)
        service.run("backup", "create", "--to", root / "snapshot")
        agent.tool("memory_forget", match=uid)
    shutil.rmtree(root / "home" / "backups", ignore_errors=True)
    service.snapshot, service.uid = root / "snapshot", uid
    return service


@pytest.fixture
def copy(origin, tmp_path):
    return on_sqlite(shutil.copytree(origin.home, tmp_path / "home"))


def restoring(snapshot):
    return "backup", "restore", "--snapshot", snapshot


def in_force(service):
    service.run("status", "--check")
    return sorted(text for _, state, _, current, text, *_ in read_history(service) if current and state == "active")


def refusal(service, command="status"):
    done = service.run(command, check=False, timeout=100)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def spoil(path, how):
    content = path.read_bytes()
    middle = content.index(KEPT.encode()) // 4096 * 4096 if how == "page" else 0
    if how == "gone":
        path.unlink()
    else:
        cut = {"empty": b"", "half": content[: len(content) // 2]}
        path.write_bytes(cut.get(how, content[:middle] + b"\xff" * 100 + content[middle + 100 :]))
    return path.exists() and path.read_bytes()


def test_a_snapshot_moves_to_an_empty_folder_and_back_while_only_a_stopped_service_is_replaced(origin, tmp_path):
    new = Service(tmp_path / "new")
    elsewhere = Service(tmp_path / "unused")
    elsewhere.env = new.env | {"SOLOPUP_HOME": str(elsewhere.home)}
    elsewhere.run(*review(elsewhere, *restoring(origin.snapshot), "--root", new.home))
    assert not elsewhere.home.exists()
    with new:
        agent = new.agent(origin.home.with_name("shop"))
        assert agent.texts() == [KEPT, FORGOTTEN]
        agent.remember("以后提交信息一律用英文")
        new.run("backup", "create", "--to", tmp_path / "second")
        refused = new.run(*review(new, *restoring(origin.snapshot)), check=False)
        assert refused.returncode == 1 and "already running" in refused.stderr
    back = on_sqlite(tmp_path / "back")
    assert len(json.loads(back.run(*review(back, *restoring(tmp_path / "second")), "--json").stdout)["gained"]) == 3


@sqlite_only
@pytest.mark.parametrize("how", ["gone", "empty", "header", "half", "page"])
def test_a_damaged_store_is_reported_kept_and_restored_over(origin, copy, how):
    left = spoil(copy.home / "memory.sqlite3", how)
    assert "backup restore" in refusal(copy, "serve")
    assert ((copy.home / "memory.sqlite3").exists() and (copy.home / "memory.sqlite3").read_bytes()) == left

    copy.run(*review(copy, *restoring(origin.snapshot)))

    assert in_force(copy) == [KEPT]
    assert [path.read_bytes() for path in copy.home.glob("backups/*-damaged/*.sqlite3")] == [left] * bool(left)


@sqlite_only
def test_with_no_snapshot_a_repair_starts_again(copy):
    spoil(copy.home / "memory.sqlite3", "header")
    assert "backup repair" in refusal(copy)
    assert "Nothing was changed" in copy.run("backup", "repair").stdout and refusal(copy)
    copy.run("backup", "repair", "--apply")
    assert in_force(copy) == [] and search_files(copy.home / "backups", KEPT)


@sqlite_only
@pytest.mark.parametrize(
    ("how", "cause", "way_out"),
    [("gone", "missing", "restore"), ("header", "damaged", "repair"), ("foreign", "another", "repair")],
)
def test_without_its_log_a_store_does_not_start_and_forgets_nothing(origin, copy, tmp_path, how, cause, way_out):
    if how == "foreign":
        on_sqlite(tmp_path / "other").run("status")
        shutil.copy(tmp_path / "other" / "control.sqlite3", copy.home)
    else:
        spoil(copy.home / "control.sqlite3", how)
    assert re.search(f"{cause}.*backup repair", refusal(copy))
    copy.run(*("backup", "repair", "--apply") if way_out == "repair" else review(copy, *restoring(origin.snapshot)))
    assert in_force(copy) == [KEPT]


@sqlite_only
def test_an_older_copy_of_the_log_is_refused(copy):
    older = (copy.home / "control.sqlite3").read_bytes()
    copy.run("forget", KEPT)
    (copy.home / "control.sqlite3").write_bytes(older)
    assert "older than the store" in refusal(copy)
    copy.run("backup", "repair", "--apply")
    assert in_force(copy) == []


@pytest.mark.skipif(not POSTGRES, reason="needs PostgreSQL")
@pytest.mark.parametrize(("schema", "left"), [("solopup", []), ("solopup_control", [KEPT])])
def test_a_dropped_schema_is_reported_and_repaired(origin, tmp_path, schema, left):
    service = Service(tmp_path / "home")
    service.run(*review(service, *restoring(origin.snapshot)))
    service.run("forget", origin.uid)
    run_sql(service.env["SOLOPUP_DATABASE_URL"], f"DROP SCHEMA {schema} CASCADE")
    assert "backup repair" in refusal(service)
    service.run("backup", "repair", "--apply")
    assert in_force(service) == left
    service.run(*review(service, *restoring(origin.snapshot)))
    assert in_force(service) == [KEPT]


def test_a_folder_with_no_store_is_not_backed_up(tmp_path):
    done = Service(tmp_path / "mistyped").run("backup", "create", "--to", tmp_path / "snapshot", check=False)
    assert "no store" in done.stderr and not (tmp_path / "snapshot").exists()


@sqlite_only
def test_a_backup_that_was_killed_is_absent_and_its_draft_goes_with_the_next(copy, tmp_path):
    command = "backup", "create", "--to", tmp_path / "out" / "snapshot"
    run_rigged(copy, *command, die_at=1)
    assert [path.name[:14] for path in tmp_path.glob("out/*")] == [".solopup-draft"]
    copy.run(*command)
    assert [path.name for path in tmp_path.glob("out/*")] == ["snapshot"]


@sqlite_only
@pytest.mark.parametrize("damaged", [False, True])
def test_a_restore_survives_being_killed(origin, copy, tmp_path, damaged):
    (tmp_path / "new.md").write_text("- Always squash before merging\n")
    copy.run("import", "markdown", tmp_path / "new.md", "--global", "--apply")
    if damaged:
        spoil(copy.home / "memory.sqlite3", "header")
    command = review(copy, *restoring(origin.snapshot))
    for service in kill_at_steps(copy, lambda _: command):
        if service.run("status", check=False).returncode == 0:
            assert in_force(service) in ([KEPT], *[[KEPT, "Always squash before merging"]] * (not damaged))
        else:
            assert damaged
        service.run(*review(service, *restoring(origin.snapshot)))
        assert in_force(service) == [KEPT] and search_files(service.home / "backups", "Always squash")


@sqlite_only
def test_an_erasure_that_was_killed_is_finished_by_the_next_command(origin, copy, tmp_path):
    copy.run(*review(copy, *restoring(origin.snapshot)))  # leaves a copy on the shelf
    for service in kill_at_steps(copy, lambda service: review(service, "erase", origin.uid)):
        if b"erase" not in (service.home / "control.sqlite3").read_bytes():  # killed before it began
            service.run(*review(service, "erase", origin.uid))
        assert in_force(service) == [KEPT]
        assert search_files(service.home, "zorblax") == []
        assert list(service.home.glob("backups/*-erasure"))


@sqlite_only
@pytest.mark.skipif(sys.platform == "win32", reason="limits file sizes with setrlimit")
def test_a_full_disk_gives_a_clear_error_and_no_damage(origin, copy, tmp_path):
    (tmp_path / "many.md").write_text("".join(f"- Service {n} listens on port {8000 + n}\n" for n in range(150)))
    room = (copy.home / "memory.sqlite3").stat().st_size
    for command, limit in (
        (("import", "markdown", tmp_path / "many.md", "--global", "--apply"), room),
        (("backup", "create", "--to", tmp_path / "out" / "snapshot"), room // 2),
        (review(copy, *restoring(origin.snapshot)), room // 2),
    ):
        done = run_rigged(copy, *command, room=limit)
        assert done.returncode == 1 and "disk" in done.stderr and "Traceback" not in done.stderr, done.stderr
        assert in_force(copy) == [KEPT]
    assert list((tmp_path / "out").iterdir()) == []


def test_erase_takes_an_id_of_any_kind_a_folder_or_words(origin, tmp_path):
    with Service(tmp_path / "home") as service:
        agent = service.agent(tmp_path / "shop")
        uid = agent.remember(FORGOTTEN)
        agent.hear("A message.", id=uid)
        assert "--kind" in service.run("erase", uid, check=False).stderr
        assert "go together" in service.run("erase", agent.session, "--apply", check=False).stderr
        for subject, *target in (
            ("conversation", agent.session),
            ("source", uid, "--kind", "source"),
            ("project", agent.cwd),
            ("memory", "zorblax key"),
        ):
            assert json.loads(service.run("erase", *target, "--json").stdout)["subject"] == subject
        assert agent.search("zorblax")

        done = service.run(*review(service, "erase", uid, "--kind", "memory"), "--json")

        assert "zorblax" not in done.stdout + service.log.read_text()
        assert agent.search("zorblax") == agent.search("zorblax", view="sources") == []
        assert search_files(service.home, "zorblax") == []
