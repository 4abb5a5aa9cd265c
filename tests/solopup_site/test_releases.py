"""What a release stored opens whole in every later one, and an older release refuses what it cannot read."""

import json
import re
import shutil

import pytest

from ledger.errors import Refused
from ledger.snapshots.manifest import read_manifest
from tests.keeping import read_history, review
from tests.releases import RELEASED, make_sample
from tests.residue import search_files
from tests.rigged import kill_at_steps, run_rigged
from tests.service import POSTGRES, Service, sqlite_only

FIRST_FORMAT = """{
  "format": "solopup-snapshot-1",
  "created": "2026-03-10T16:30:00.250000Z",
  "reason": "manual",
  "sequence": 7,
  "erasures": 0,
  "counts": {
    "ledger_source": 2
  },
  "files": {
    "memory.sqlite3": {
      "bytes": 4096,
      "sha256": "aa"
    },
    "barriers.json": {
      "bytes": 2,
      "sha256": "bb"
    }
  },
  "checksum": "5eb92d8e1585907e4214dfa8e51b31971e485cd31b99372b3306d0feadfd5791"
}
"""


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    make_sample(root := tmp_path_factory.mktemp("sample"))
    return root


@pytest.fixture
def copy(sample, tmp_path):
    return Service(shutil.copytree(sample / "home", tmp_path / "home"), SOLOPUP_DATABASE_URL="")


def restoring(snapshot):
    return "backup", "restore", "--snapshot", snapshot


def test_the_first_format_stays_readable_and_others_are_named(tmp_path):
    path = tmp_path / "manifest.json"
    path.write_bytes(FIRST_FORMAT.encode())
    assert read_manifest(tmp_path).counts == {"ledger_source": 2}
    for content, cause in (
        (FIRST_FORMAT.replace("snapshot-1", "snapshot-2"), "newer version"),
        ('{"kind": "dsh-memory-offline-snapshot"}', "import solopup"),
    ):
        path.write_bytes(content.encode())
        with pytest.raises(Refused, match=cause):
            read_manifest(tmp_path)


@pytest.mark.parametrize("release", [None, *sorted(RELEASED.glob("*.zip"))], ids=lambda p: p.stem if p else "this")
def test_a_store_and_a_snapshot_open_whole_after_an_upgrade(request, tmp_path, release):
    """With no archive, the sample is this checkout's, and the upgrade is to a made-up next version."""
    old = tmp_path / "old"
    shutil.unpack_archive(release, old) if release else shutil.copytree(request.getfixturevalue("sample"), old)
    opened, restored = Service(old / "home", SOLOPUP_DATABASE_URL=""), Service(tmp_path / "new")
    history, files = read_history(opened), {path: path.read_bytes() for path in old.glob("snapshot/*")}

    def run(service, *command):
        done = run_rigged(service, *command, next_version=not release)
        assert done.returncode == 0, done.stderr
        return done.stdout

    reviewed = json.loads(run(restored, *restoring(old / "snapshot"), "--json"))["review"]
    run(restored, *restoring(old / "snapshot"), "--apply", "--reviewed", reviewed)
    for service in opened, restored:
        run(service, "status", "--check")
        assert read_history(service) == history and len(history) >= 5
    assert release or search_files(restored.home / "mirror", "# SHOP")  # the migration's change to the data
    assert {path: path.read_bytes() for path in old.glob("snapshot/*")} == files


def test_an_upgrade_waits_for_the_service_and_follows_a_backup_that_leads_back(sample, tmp_path):
    service = Service(tmp_path / "home")
    service.run(*review(service, *restoring(sample / "snapshot")))
    history = read_history(service)
    with service:
        assert "Stop it first" in run_rigged(service, "status", next_version=True).stderr
    assert run_rigged(service, "status", next_version=True).returncode == 0

    [snapshot] = re.findall('newer version.*--snapshot "(.*)"', service.run("status", check=False).stderr)

    older = Service(tmp_path / "empty") if POSTGRES else service
    older.run(*review(older, *restoring(snapshot)))
    older.run("status", "--check")
    assert read_history(older) == history


@sqlite_only
def test_an_upgrade_of_500_memories_that_was_killed_loses_nothing(copy, tmp_path):
    (tmp_path / "many.md").write_text("".join(f"- Service {n} listens on port {8000 + n}\n" for n in range(500)))
    copy.run("import", "markdown", tmp_path / "many.md", "--global", "--apply")
    history = read_history(copy)
    assert len(history) > 500
    for service in kill_at_steps(copy, lambda _: ["status"], next_version=True):
        assert run_rigged(service, "status", "--check", next_version=True).returncode == 0
        assert read_history(service) == history
        [backup] = service.home.glob("backups/*-migration")
        service.run("backup", "verify", "--snapshot", backup)  # by the older version
