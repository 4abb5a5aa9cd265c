import json
import sqlite3
from contextlib import closing

import pytest
from django.core.management import CommandError

from ledger.models import Event
from memory.models import Memory
from review.models import Candidate
from review.owner import approve
from tests.keeping import erase
from tests.residue import find_residue
from tests.review.importers.old_store import read_tree
from tests.review.importers.running import apply, preview, reasons

CSV, XLSX = "Invoices are exported as CSV", "Invoices are exported as XLSX"
ZEBRA = "The codename is zebrafish"
REVIEWS = {"conditions": [{"dimension": "task", "value": "review"}]}


@pytest.fixture
def shop(old, agent):
    return old.store(agent.folder)


@pytest.fixture
def move_in(old, agent):
    return lambda: apply("solopup", old.save(), "--project", agent.folder)


def history(text):
    return [value.text for value in Memory.objects.get(current__text=text).revisions.order_by("said_at")]


def test_quotes_history_limits_and_pending_items_come_along(old, shop, agent, outsider):
    first = shop.write(CSV, kind="decision")
    shop.write(XLSX, "Change of plan: XLSX.", kind="decision", detail="One sheet per customer.", replaces=first)
    shop.write("In reviews, list blockers first", meaning=REVIEWS, expires="2099-03-31")
    shop.propose("May prefer short commit messages", "That commit message was rather long.", kind="belief")
    shop.propose("Likes long meetings", status="rejected")
    old.store().write("回答用中文")
    files = read_tree(old.save())

    apply("solopup", old.folder, "--project", agent.folder)

    assert read_tree(old.folder) == files
    found = {item["text"]: item for item in agent.listed()}
    invoices, reviews = found[XLSX], found["In reviews, list blockers first"]
    assert (len(found), invoices["kind"], invoices["detail"]) == (3, "decision", "One sheet per customer.")
    assert [(e["messageId"], e["quote"]) for e in invoices["evidence"]] == [("sess-01:2", "Change of plan: XLSX.")]
    assert (reviews["conditions"], reviews["expires"]) == (REVIEWS["conditions"], "2099-03-31")
    assert history(XLSX) == [CSV, XLSX]
    assert outsider.texts() == ["回答用中文"]
    assert agent.texts("candidates") == ["May prefer short commit messages"]
    approve(Candidate.objects.get(status="pending-review"))
    assert "May prefer short commit messages" in agent.texts()


def test_a_value_revision_cites_the_words_behind_its_limits(shop, move_in):
    shop.write("List 5 findings", replaces=shop.write("List 3 findings", meaning=REVIEWS), inherit=True)
    move_in()
    cited = Memory.objects.get().value.citations.values_list("quote", "inherited")
    assert list(cited) == [("Remember: List 5 findings", False), ("Remember: List 3 findings", True)]


def test_adopted_retired_expired_and_related_records(shop, agent, move_in):
    shop.adopt(shop.propose("Prefers short commits"))
    shop.write(XLSX, replaces=(first := shop.write(CSV)))
    shop.retire(first)
    shop.close(shop.write("Freeze deploys", expires="2025-12-01"), "expired")
    belief = shop.write("The cache may be the cause", kind="belief")
    against = {"relations": [{"target": belief["id"], "stance": "contradicts"}]}
    seen = {"sessionId": "sess-01", "resultSeq": 90, "quote": "FAILED in 3s"}
    shop.write("It failed with no cache", kind="episode", meaning=against, observation=seen, detail=None)
    move_in()
    assert agent.texts() == [XLSX, "It failed with no cache", "Prefers short commits", "The cache may be the cause"]
    assert (history(XLSX), history("Freeze deploys")) == ([CSV, XLSX], ["Freeze deploys"])
    assert agent.search("may be the cause")[0]["beliefState"] == "challenged"
    assert agent.search("It failed with no cache")[0]["evidence"][1]["quote"] == "FAILED in 3s"


def test_lines_without_a_record_cite_the_index(shop, agent, move_in):
    shop.lines += ["- [user] Tea — not coffee — user.md#drinks (exp:2099-01-01)", "- [ ] ", "A stray note"]
    shop.save()
    (shop.folder / "user.md").write_text("# user\n\n- 2025-01-01｜Green, if there is any.\n", encoding="utf-8")
    report = move_in()
    [item] = agent.listed()
    assert (item["text"], item["expires"]) == ("Tea — not coffee", "2099-01-01")
    assert item["evidence"][0]["where"].endswith("MEMORY.md:4")
    assert [s["item"].rsplit("/")[-1] for s in report["skipped"]] == ["MEMORY.md:5", "MEMORY.md:6", "user.md:3"]


@pytest.mark.parametrize("has_history", [True, False])
def test_a_forgotten_record_stays_out_by_every_route(shop, agent, move_in, tmp_path, has_history):
    shop.close(shop.write(ZEBRA, replaces=shop.write("The codename is zebra finch")))
    shop.entries *= has_history
    assert "it was forgotten in the old store" in reasons(move_in())
    (tmp_path / "rules.md").write_text(f"- {ZEBRA}\n")
    apply("markdown", tmp_path / "rules.md", "--project", agent.folder)
    assert find_residue("zebra") == []


def test_what_was_forgotten_and_then_said_again_is_current(shop, agent, move_in):
    shop.close(shop.write(CSV))
    shop.write(CSV)
    move_in()
    assert agent.texts() == [CSV]


@pytest.mark.parametrize("cleaned", [True, False], ids=["cleaned", "text still on disk"])
@pytest.mark.parametrize("imported_before", [True, False])
def test_a_withdrawal_erases_and_does_not_revive_the_value_before(shop, agent, move_in, cleaned, imported_before):
    record = shop.write(ZEBRA, replaces=shop.write("The codename is otter"))
    if imported_before:
        move_in()
    shop.withdraw(record, cleaned=cleaned)
    assert "it was withdrawn in the old store" in reasons(move_in())
    assert (agent.texts(), find_residue("zebrafish")) == ([], [])


def test_a_withdrawal_that_is_only_in_the_write_ahead_log_holds(old, shop, agent):
    record = shop.write(ZEBRA)
    old.save()
    shop.withdraw(record, cleaned=False)
    with closing(sqlite3.connect(old.folder / "memory.control/state.sqlite")) as running:
        running.execute("SELECT * FROM control_state").fetchall()  # an open host keeps the log from being merged
        files = read_tree(old.save())
        assert files[old.folder / "memory.control/state.sqlite-wal"][1]
        apply("solopup", old.folder, "--project", agent.folder)
        assert read_tree(old.folder) == files
    assert find_residue("zebrafish") == []


def test_an_older_copy_cannot_undo_a_withdrawal(old, shop, agent, move_in, tmp_path):
    record = shop.write(ZEBRA)
    copy = old.save().rename(tmp_path / "copy")
    shop.withdraw(record)
    move_in()
    apply("solopup", copy, "--project", agent.folder)
    assert find_residue("zebrafish") == []


def test_withdrawn_wording_that_was_adopted_anew_is_current(shop, agent, move_in):
    shop.withdraw(shop.write(CSV))
    shop.adopt(shop.propose(CSV))
    move_in()
    assert agent.texts() == [CSV]


def test_a_later_state_continues_the_first_import(shop, agent, move_in):
    first, dropped, capped = shop.write(CSV), shop.write("Use tabs"), shop.write("Deploy on Mondays")
    waiting = shop.propose("Prefers short commits")
    move_in()
    shop.write(XLSX, replaces=first)
    shop.close(dropped)
    shop.close(capped, "over-cap")
    shop.adopt(waiting)
    move_in()
    assert agent.texts() == ["Deploy on Mondays", XLSX, "Prefers short commits"]
    assert (history(XLSX), agent.texts("candidates")) == ([CSV, XLSX], [])


def test_what_was_changed_forgotten_or_erased_here_stays_so(shop, agent, move_in):
    for text in CSV, ZEBRA, "Use tabs":
        shop.write(text)
    shop.lines.append("- [user] Owns a zebrafish tank — 索引摘要")
    move_in()
    agent.remember(XLSX, supersedes=CSV)
    agent.tool("memory_forget", match="Use tabs")
    for memory in Memory.objects.filter(current__text__contains="zebrafish"):
        erase(memory)
    assert move_in()["added"] == []
    assert (agent.texts(), find_residue("zebrafish")) == ([XLSX], [])


def test_secrets_are_masked_and_private_records_are_private(shop, agent, move_in):
    shop.write("Connect to postgres://app:s3cretpw9@db/shop", detail="password=s3cretpw9")
    shop.write("Keep Fridays free", "Keep Fridays free, I have chemotherapy for my cancer.")
    assert "Fridays" not in json.dumps(move_in())
    assert find_residue("s3cretpw9") == []
    assert (len(agent.texts()), len(agent.texts(includePrivate=True))) == (1, 2)


def test_stores_that_cannot_be_placed_or_trusted_are_reported(old, shop, agent, outsider):
    shop.write(CSV)
    old.store(name="projects/" + agent.cwd.replace("/", "-")).write("From before the migration")
    old.store("/home/ana/unknown").write("Of an unknown project")
    old.store().quarantined = True
    (old.save() / "memory/.candidates.json").write_text("{")
    report = apply("solopup", old.root, "--project", agent.folder)
    assert agent.texts() == [CSV]
    assert all(word in " ".join(reasons(report)) for word in ("quarantined", "migrated", "--project DIR"))
    apply("solopup", old.root, "--project", "/home/ana/unknown")
    assert Memory.objects.get(project__name="unknown").value.text == "Of an unknown project"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("memory/.candidates.json", b'{"schema": 4, "records": [', "not whole JSON"),
        ("memory/.candidates.json", b'{"schema": 5}', "version that is not known"),
        ("memory/.candidates.json", b'{"schema": 4, "records": [{"id": "a"}]}', r"at records\.0\.type"),
        ("memory/.episodes.json", b"[]", "damaged"),
        ("memory/MEMORY.md", "- [user] 喝茶".encode("gb18030"), "not UTF-8"),
        ("memory/MEMORY.md", None, "is missing"),
        ("memory/.publication.json", b"{}", "unfinished"),
        ("memory.restore-state.json", b"{}", "unfinished"),
        ("memory.control/state.sqlite", b"junk" * 100, "what was withdrawn cannot be told"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_store_is_refused_and_nothing_is_written(store, old, name, content, message):
    old.store().write(CSV)
    file = old.save() / name
    file.write_bytes(content) if content else file.unlink()
    with pytest.raises(CommandError, match=message):
        preview("solopup", old.folder, "--apply")
    assert not Event.objects.exists()


def test_its_files_are_not_taken_for_plain_markdown(store, old):
    old.store().write(CSV)
    report = apply("markdown", old.save(), "--global")
    assert report["added"] == [] and "import solopup" in report["skipped"][0]["reason"]
