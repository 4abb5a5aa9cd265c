import json

import pytest

from ledger.errors import Refused
from ledger.folders import identify
from ledger.models import Event
from memory.forgetting import forget_memory
from memory.mirror import find_mirror, refresh_mirror
from memory.models import Memory, Revision
from review.importers.markdown import import_markdown
from review.owner import revise
from tests.keeping import erase
from tests.review.importers.running import apply, preview, reasons

RULES = """\
---
description: Shop rules
globs: **/*.ts
---
# Shop

## Testing

- Run the tests
  before each commit.
- Never:
  - mock the database
- 金额都用分存

<!-- a note to editors -->

Start the server with:

```sh
make serve
```
"""
EXPECTED = [
    ("Shop › Testing", "Run the tests before each commit.", 9),
    ("Shop › Testing › Never", "mock the database", 12),
    ("Shop › Testing", "金额都用分存", 13),
    ("Shop › Testing", "Start the server with:", 17),
]


def run(agent, data, *, apply=True, **options):
    file = agent.folder / "AGENTS.md"
    file.write_bytes(data if isinstance(data, bytes) else data.encode())
    return import_markdown(file, folder=identify(agent.cwd), apply=apply, **options)


@pytest.mark.parametrize(
    "saved",
    [
        RULES,
        RULES.replace("\n", "\r\n"),
        "\ufeff" + RULES,
        RULES.replace("\n- ", "\n* ").replace("  - ", "  + "),
        RULES.replace("\n- ", "\n• ").replace("  - ", "  ◦ "),
        RULES.replace("# ", "#\xa0").replace("- ", "-\u3000"),
    ],
    ids=["plain", "crlf", "bom", "stars", "dots", "other spaces"],
)
def test_each_item_becomes_a_memory_with_its_context_and_line(agent, outsider, saved):
    run(agent, saved)
    items = agent.listed()
    assert [(m["context"], m["text"], int(m["evidence"][0]["where"].rsplit(":")[-1])) for m in items] == EXPECTED
    assert (items[-1]["detail"], items[0]["conditions"][0]["value"]) == ("make serve", "files match **/*.ts")
    assert "imported] Shop › Testing › Never › mock the database" in agent.hear("mock the database")
    assert outsider.listed() == []


def test_a_preview_writes_nothing_and_a_repeat_adds_nothing(agent):
    assert len(run(agent, RULES, apply=False).added) == 4
    assert not Event.objects.exists()
    run(agent, RULES)
    assert [added["text"] for added in run(agent, "Use tabs.\n\n" + RULES.split("---\n")[2]).added] == ["Use tabs."]


def test_a_forgotten_rule_is_not_imported_again(agent):
    agent.tool("memory_forget", match=agent.remember("金额都用分存"))
    assert "it was forgotten or erased" in [skipped["reason"] for skipped in run(agent, RULES).skipped]
    assert "金额都用分存" not in agent.texts()


def test_secrets_are_masked(agent):
    run(agent, "- Connect to postgres://app:s3cretpw9@db/shop\n")
    assert "s3cretpw9" not in str(agent.listed())


def test_tables_and_rules_wrapped_in_tags_are_read(agent):
    run(agent, "<rules>\n- Use tabs.\n</rules>\n\n| Task | Command |\n|---|---|\n| lint | ruff check |\n")
    assert agent.texts() == ["Task: lint; Command: ruff check", "Use tabs."]


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_can_be_given(agent, encoding):
    with pytest.raises(Refused, match=r"not UTF-8.*--encoding"):
        run(agent, RULES.encode(encoding))
    assert len(run(agent, RULES.encode(encoding), encoding=encoding).added) == 4


def values(uid):
    return [value.text for value in Memory.objects.get(uid=uid).revisions.order_by("said_at", "id")]


def test_an_edited_line_is_a_new_value_of_its_memory(agent):
    ports = [f"- The API listens on port {port}.\n- 金额都用分存\n" for port in (8080, 9090, 8080)]
    for text in ports:
        run(agent, text)
    uid = agent.search("API port")[0]["id"]
    assert [text[-5:] for text in values(uid)] == ["8080.", "9090.", "8080."]
    assert len(agent.texts()) == 2


@pytest.mark.parametrize(
    "edit",
    [("## Testing", "## Checks"), ("make serve", "make run"), ("**/*.ts", "**/*.tsx"), ("金额都用", "金额一律用")],
)
def test_an_edit_leaves_the_same_memories_with_what_the_file_now_says(agent, edit):
    run(agent, RULES)
    ids = {item["id"] for item in agent.listed()}
    (agent.folder / "AGENTS.md").write_text(RULES.replace(*edit), encoding="utf-8")
    apply("markdown", agent.folder, "--project", agent.folder)
    shown = json.dumps(agent.listed(), ensure_ascii=False)
    assert {item["id"] for item in agent.listed()} == ids
    assert edit[1].strip("# ") in shown and f'{edit[0].strip("# ")}"' not in shown


def test_a_removed_line_is_reported_and_forgotten_only_on_request(agent):
    run(agent, "- Use tabs.\n- Deploy on Mondays.\n- Write the changelog in English.\n")
    revise(Revision.objects.get(text="Deploy on Mondays."), "Deploy on Tuesdays.")
    (agent.folder / "STYLE.md").write_text("- Write the changelog in English.\n")
    skipped = run(agent, "- Squash before merging.\n").skipped[0]
    assert "--prune" in skipped["reason"] and "Use tabs." in agent.texts()
    apply("markdown", agent.folder, "--project", agent.folder, "--prune")
    assert agent.texts() == ["Deploy on Tuesdays.", "Squash before merging.", "Write the changelog in English."]


def test_pruning_a_folder_covers_its_deleted_files_and_not_those_that_it_does_not_read(agent):
    for name, rule in {"a.md": "Use tabs.", "b.md": "Squash commits.", "c.txt": "Write in English."}.items():
        (agent.folder / name).write_text(rule)
        preview("markdown", agent.folder / name, "--project", agent.folder, "--apply")
    (agent.folder / "a.md").unlink()
    apply("markdown", agent.folder, "--project", agent.folder, "--prune")
    assert agent.texts() == ["Squash commits.", "Write in English."]


def test_an_unchanged_file_does_not_undo_what_was_said_since(agent):
    run(agent, "- Deploy on Mondays.\n")
    revise(Revision.objects.get(text="Deploy on Mondays."), "Deploy on Tuesdays.")
    assert run(agent, "- Deploy on Mondays.\n").skipped[0]["reason"] == "its memory has a newer value"
    assert agent.texts() == ["Deploy on Tuesdays."]


@pytest.mark.parametrize("remove", [erase, lambda memory: forget_memory(memory, actor="owner")])
def test_a_new_heading_does_not_bring_a_rule_back(agent, remove):
    run(agent, "# Style\n- Indent with tabs.\n")
    remove(Memory.objects.get())
    assert run(agent, "# Formatting\n- Indent with tabs.\n").added == []


def test_the_same_words_with_other_code_or_under_another_heading_are_kept_apart(agent):
    run(agent, "# Web\nRun:\n```\nnpm test\n```\nRun:\n```\nnpm start\n```\n# App\nRun:\n```\nnpm test\n```\n")
    assert sorted(item["evidence"][0]["where"] for item in agent.listed()) == [f"AGENTS.md:{n}" for n in (11, 2, 6)]


def test_labels_includes_and_code_under_a_heading(agent):
    report = run(agent, "@RULES.md\n\n## Commands\n```\nmake test\n```\nStack:\n\nDjango 5\n\n## Later\n")
    found = [(item.get("context"), item["text"], item.get("detail")) for item in agent.listed()]
    assert found == [(None, "Commands", "make test"), ("Commands › Stack", "Django 5", None)]
    assert [skipped["item"] for skipped in report.skipped] == ["AGENTS.md:1", "AGENTS.md:7", "AGENTS.md:11"]


def test_a_secret_is_masked_where_a_long_parent_item_is_cut(agent):
    run(agent, f"- {'word ' * 19}postgres://app:s3cretpw9xyz@db/shop\n  - Keep it safe.\n")
    assert "s3cret" not in str(agent.listed(includePrivate=True))


def test_our_own_mirror_is_not_imported_back(agent, outsider):
    agent.remember("Indent with tabs.")
    refresh_mirror(everything=True)
    report = apply("markdown", find_mirror(), "--project", outsider.folder)
    assert report["added"] == [] and all("own mirror" in reason for reason in reasons(report))
