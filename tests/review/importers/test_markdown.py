import pytest

from ledger.errors import Refused
from ledger.folders import identify
from ledger.models import Event
from review.importers.markdown import import_markdown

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
    ],
    ids=["plain", "crlf", "bom", "stars", "dots"],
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
