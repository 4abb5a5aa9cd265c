"""Whatever a file holds, an import stores it soundly or refuses it in a sentence."""

import json
import re
from contextlib import suppress
from uuid import uuid4

import pytest
from django.core.management import CommandError
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from ledger.models import Source
from solopup_site.operations.verifying import check_store
from tests.review.importers.old_store import OldHome
from tests.review.importers.running import preview, run, swap_store

AWKWARD = ["🐶", "👩‍👩‍👧", "\ud83d", "\udc00", "\0", "\u2028", "\r", "█", " — ", "密码是 ", "word " * 4000]
MARKUP = ["\n", "\n\n", "- ", "  ", "# ", "> ", "```", "|a|\n|-|\n", "<a>", "<!--", "---\n", "globs: ", ":", "1. "]
texts = st.lists(st.text(max_size=8) | st.sampled_from(AWKWARD + MARKUP), max_size=12).map("".join)
values = texts | st.sampled_from([None, True, -1, 10**30, 1e300, [], [None], {}, "0001-01-01T00:00:00+23:00"])
EXAMPLES = settings(max_examples=25, deadline=None, database=None, derandomize=True, suppress_health_check=HealthCheck)
SCALAR = re.compile(r'(?<=": )(?:"(?:[^"\\]|\\.)*"|-?\d+|true|false)')


def bring_in(*arguments):
    with suppress(CommandError):
        preview(*arguments, "--apply")
    assert check_store() == []


def spoil(text, place, value):
    """JSON with one of its values replaced."""
    found = list(SCALAR.finditer(text))
    start, end = found[place % len(found)].span()
    return text[:start] + json.dumps(value) + text[end:]


def write_log(folder, text):
    said = {"id": uuid4().hex, "source": {"kind": "user", "clientTimeZone": "Asia/Taipei"}}
    content = [{"type": "text", "text": text}]
    events = [
        {"type": "session", "version": 4, "id": uuid4().hex, "createdAt": 1, "cwd": str(folder)},
        {"type": "assistant/message", "data": {"message": {"content": content}}},
        {"type": "user/message", "seq": 1, "time": 1_760_000_000_000, "data": said | {"content": content}},
    ]
    (folder / "session.v4.jsonl").write_text("\n".join(map(json.dumps, events)))
    return folder / "session.v4.jsonl"


@EXAMPLES
@given(text=texts)
@example(text="- " + "x" * 300_000)
@example(text="> " * 5000 + "deep\n\n" + "- " * 5000 + "deep")
@example(text="<a>\n" * 3000 + "rule")
def test_markdown(store, tmp_path, text):
    (tmp_path / "rules.md").write_bytes(text.encode(errors="surrogatepass"))
    bring_in("markdown", tmp_path / "rules.md", "--global")


@EXAMPLES
@given(text=texts, place=st.integers(0, 999), value=values)
def test_dsh_logs(store, tmp_path, text, place, value):
    log = write_log(tmp_path, f"Say {text}")
    assert len(preview("dsh", log, "--apply")["added"]) == 1
    log.write_text(spoil(write_log(tmp_path, "Hello").read_text(), place, value))
    bring_in("dsh", log)


def test_a_message_past_the_limit_is_reported(store, tmp_path):
    [skipped] = preview("dsh", write_log(tmp_path, "x" * 300_000), "--apply")["skipped"]
    assert "256 KiB" in skipped["reason"] and not Source.objects.exists()


@EXAMPLES
@given(text=texts, place=st.integers(0, 999), value=values)
def test_old_stores(store, tmp_path, text, place, value):
    old, name = OldHome(tmp_path / uuid4().hex), uuid4().hex
    old.store().write(f"{name} {' '.join(text.split())}", f"Say {text}", detail=text, message=(name, 1))
    old.store().lines.append(f"- [user] {text}")
    assert "memory" in [added["kind"] for added in preview("solopup", old.save(), "--apply")["added"]]
    old.store().write(f"Until spring {name}", expires="2099-03-31", message=(name, 2))
    ledger = old.save() / "memory/.candidates.json"
    ledger.write_text(spoil(ledger.read_text(), place, value))
    bring_in("solopup", old.folder)


@pytest.fixture
def archive(agent, tmp_path):
    agent.remember("Indent with tabs until 2099-01-01.")
    agent.tool("memory_forget", match=agent.remember("Squash before merging."))
    run("export", "--to", tmp_path / "whole.jsonl")
    return "\n".join(json.dumps(json.loads(line)) for line in (tmp_path / "whole.jsonl").read_bytes().splitlines())


@EXAMPLES
@given(place=st.integers(0, 999), value=values)
def test_archives(archive, tmp_path, place, value):
    swap_store()
    (tmp_path / "store.jsonl").write_text(spoil(archive, place, value))
    bring_in("archive", tmp_path / "store.jsonl")
