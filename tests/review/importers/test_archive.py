import json
import subprocess
from datetime import date

import pytest
from django.core.management import CommandError

from ledger.models import Event, Project, Source
from memory.curating import mark_private, move_memory, pin_memory, revert_memory
from memory.forgetting import bring_back_memory
from memory.models import Memory
from review.owner import add_memory, revise
from tests.agent import Agent
from tests.keeping import erase
from tests.residue import find_residue
from tests.review.importers.running import apply, preview, reasons, run, swap_store
from tests.service import Service, needs_postgres

TEN, THIRTY, SIXTY = (f"The gateway timeout is {seconds} seconds." for seconds in (10, 30, 60))
ZEBRA, TABS = "The codename is zebrafish.", "Indent with tabs."


class Machines:
    """Two stores that take turns in the test's database."""

    def __init__(self, folder):
        self.file, self.other = folder / "store.jsonl", None

    def switch(self):
        self.other = swap_store(self.other)

    def carry_over(self):
        """Export this store, go to the other and import it there."""
        export(self.file)
        self.switch()
        return apply("archive", self.file)


@pytest.fixture
def machines(store, tmp_path):
    return Machines(tmp_path)


def export(file):
    run("export", "--to", file)
    return file


def read(file):
    """What must survive a move."""
    return [json.loads(line) for line in file.read_bytes().splitlines()][1:]


def history(uid):
    return [value.text for value in Memory.objects.get(uid=uid).revisions.order_by("said_at", "id")]


def clone(folder, remote):
    for command in ["init", "-q", folder], ["-C", folder, "remote", "add", "origin", remote]:
        subprocess.run(["git", *command], check=True)
    return Agent(folder)


def fill(agent):
    agent.remember(TEN, at="2026-03-01T09:00:00.123456+05:45")
    agent.remember(THIRTY, supersedes=TEN)
    add_memory("回答用中文 🐶", project=None, expires=date(9999, 12, 30))
    agent.tool("memory_forget", match=agent.remember(TABS))
    agent.hear("Don't remember this: I am job hunting.")
    agent.hear("Line one\u2028two\r\nthree", before="Go on.")
    agent.hear("That commit message was rather long.")
    assert agent.write("Prefers brief commit messages")["status"] == "pending-review"
    agent.post("/flush")


def test_a_new_store_gets_everything_as_it_was(agent, outsider, machines, tmp_path):
    fill(agent)
    erase(agent.remember(ZEBRA))
    revert_memory(Memory.objects.get(current__text=THIRTY).revisions.earliest("said_at"))
    mark_private(add_memory("Keep Fridays free.", project=None), private=True)
    pin_memory(moved := Memory.objects.get(uid=outsider.remember("Squash before merging.")), pinned=True)
    move_memory(moved, project=None)
    for glob in "ts", "py":
        (tmp_path / f"{glob}.mdc").write_text(f"---\nglobs: *.{glob}\n---\n- Sort the imports.\n")
    apply("markdown", tmp_path, "--project", agent.folder)
    seen = agent.listed(includePrivate=True), agent.listed("candidates"), outsider.listed()

    assert machines.carry_over()["skipped"] == []

    assert read(export(tmp_path / "again.jsonl")) == read(machines.file)
    assert (agent.listed(includePrivate=True), agent.listed("candidates"), outsider.listed()) == seen
    assert not any(word in machines.file.read_text("utf-8") for word in ("zebrafish", "job hunting"))
    assert agent.search("tabs", view="sources") == []
    bring_back_memory(Memory.objects.get(state="forgotten"), actor="owner")
    assert TABS in agent.texts()


def test_two_stores_merge_both_ways_and_the_latest_value_wins(agent, machines):
    uid = agent.remember(TEN)
    machines.carry_over()
    agent.tomorrow().remember(THIRTY, supersedes=uid)
    agent.tomorrow().remember(TABS)
    machines.switch()
    agent.remember(SIXTY, supersedes=uid)
    agent.remember(TABS)
    for _ in range(2):
        machines.carry_over()
        assert (agent.texts(), history(uid)) == ([TABS, SIXTY], [TEN, THIRTY, SIXTY])
        assert Memory.objects.get(current__text=TABS).value.citations.count() == 2
    assert machines.carry_over()["added"] == []


def test_a_change_that_keeps_the_wording_is_carried_over(agent, machines):
    uid = agent.remember(TABS)
    machines.carry_over()
    revise(Memory.objects.get().value, TABS, kind="decision")
    machines.carry_over()
    assert [(item["id"], item["kind"]) for item in agent.listed()] == [(uid, "decision")]


def test_what_is_private_on_one_side_becomes_so_on_the_other(agent, machines):
    agent.remember(TABS)
    machines.carry_over()
    mark_private(Memory.objects.get(), private=True)
    machines.carry_over()
    assert (agent.texts(), agent.search("tabs", view="sources"), agent.texts(includePrivate=True)) == ([], [], [TABS])


def test_forgetting_and_bringing_back_travel_and_an_old_archive_undoes_neither(agent, machines, tmp_path):
    agent.remember(TABS)
    before = export(tmp_path / "before.jsonl")
    machines.carry_over()
    agent.tool("memory_forget", match=TABS)
    assert [change["action"] for change in machines.carry_over()["changed"]] == ["forget"]
    assert "it was forgotten" in reasons(apply("archive", before))
    assert agent.texts() == []
    forgotten = export(tmp_path / "forgotten.jsonl")
    bring_back_memory(Memory.objects.get(), actor="owner")
    machines.carry_over()
    apply("archive", forgotten)
    assert agent.texts() == [TABS]


@pytest.mark.parametrize("target", [Memory, Source, Project])
def test_an_erasure_travels_and_keeps_the_words_out(agent, outsider, machines, target):
    agent.remember(ZEBRA)
    machines.carry_over()
    agent.hear("Thanks.", before=f"Noted: {ZEBRA}")
    machines.switch()
    erase(target.objects.get())
    outsider.remember(TABS)
    machines.switch()
    for _ in range(2):
        machines.carry_over()
        assert find_residue("zebrafish") == []
        assert outsider.texts() == [TABS]


def test_forgetting_reaches_the_same_statement_under_another_id(agent, machines):
    agent.remember(TABS)
    machines.switch()
    agent.tool("memory_forget", match=agent.remember(TABS))
    for _ in range(2):
        machines.carry_over()
        assert agent.texts() == []


@pytest.mark.parametrize("used_before", [True, False])
def test_projects_are_matched_by_git_identity_and_not_by_name(machines, tmp_path, used_before):
    clone(tmp_path / "laptop/shop", "git@git.example:ana/shop.git").remember(TEN)
    export(machines.file)
    machines.switch()
    same = clone(tmp_path / "desk/webshop", "https://git.example/ana/shop")
    namesake = clone(tmp_path / "desk/shop", "https://git.example/bo/shop")
    if used_before:
        same.remember(TABS)
        namesake.hear("Hello.")
    apply("archive", machines.file)
    assert (same.texts(), namesake.texts()) == ([TABS] * used_before + [TEN], [])


def test_secrets_that_an_archive_holds_are_masked(agent, machines):
    agent.remember("Connect to DATABASE for reports.")
    text = export(machines.file).read_text("utf-8")
    machines.file.write_text(text.replace("DATABASE", "postgres://app:s3cretpw9@db/shop"), "utf-8")
    machines.switch()
    apply("archive", machines.file)
    assert "REDACTED" in agent.texts()[0] and find_residue("s3cretpw9") == []


def test_a_memory_whose_quote_is_not_in_its_source_is_skipped(agent, machines):
    agent.remember(TABS)
    machines.file.write_bytes(export(machines.file).read_bytes().replace(b'"quote":"Indent', b'"quote":"Invent'))
    machines.switch()
    assert "the words that it cites are not in its source" in reasons(apply("archive", machines.file))
    assert agent.texts() == []


def test_an_archive_that_an_editor_saved_reads_the_same(agent, machines):
    agent.remember(TABS)
    machines.file.write_bytes(b"\xef\xbb\xbf" + export(machines.file).read_bytes().replace(b"\n", b"\r\n\r\n"))
    machines.switch()
    apply("archive", machines.file)
    assert agent.texts() == [TABS]


def test_a_cut_off_damaged_or_newer_file_is_refused_and_nothing_is_written(agent, machines):
    agent.remember("Indent with tabs until 2099-01-01.")
    whole = export(machines.file).read_bytes()
    lines = whole.splitlines(keepends=True)
    machines.switch()
    for content, message in [
        (b"".join(lines[:-1]), "is cut off"),
        (whole[: len(whole) // 2], "cut off at line"),
        (b"".join(lines[:2] + lines[3:]), "should hold"),
        (whole + whole, "should hold"),
        (whole.replace(b'"version":1', b'"version":2'), "format 2.*Upgrade"),
        (whole.replace(b'"2099-01-01"', b'"2099-13-01"'), "line 2 .*expires"),
        (whole.replace(b"tabs", b"t\xe4bs"), "line 2"),
        (whole.decode().encode("utf-16"), "not an archive.*UTF-8"),
        (b"", "not an archive"),
    ]:
        machines.file.write_bytes(content)
        with pytest.raises(CommandError, match=message):
            preview("archive", machines.file, "--apply")
    assert not Event.objects.exists()


def test_an_import_that_was_cut_short_is_finished_by_a_repeat(agent, machines, monkeypatch, tmp_path):
    fill(agent)
    export(machines.file)
    machines.switch()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("review.importers.merging.storing._Storing._create_candidates", lambda *_: 1 / 0)
        preview("archive", machines.file, "--apply")
    apply("archive", machines.file)
    assert read(export(tmp_path / "again.jsonl")) == read(machines.file)


def test_export_overwrites_only_an_archive(store, tmp_path):
    export(export(tmp_path / "store.jsonl"))
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(CommandError, match="not an archive"):
        export(tmp_path / "notes.txt")
    assert {path.name for path in tmp_path.iterdir()} == {"notes.txt", "store.jsonl"}
    assert (tmp_path / "notes.txt").read_text() == "mine"


@needs_postgres
def test_a_store_goes_from_postgresql_to_sqlite_and_back(agent, machines, tmp_path):
    fill(agent)
    first = read(export(machines.file))
    sqlite = Service(tmp_path / "sqlite", SOLOPUP_DATABASE_URL="")
    sqlite.run("import", "archive", machines.file, "--apply")
    sqlite.run("status", "--check")
    machines.file.write_text(sqlite.run("export").stdout, "utf-8")
    assert read(machines.file) == first
    machines.switch()
    apply("archive", machines.file)
    assert read(export(machines.file)) == first
