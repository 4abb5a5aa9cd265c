"""Reads Claude Code's own record of a session, so that the hook need keep no copy of what was said.

The format is not documented. What cannot be understood is skipped, and costs only context or a missed prompt.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

REPLY_BYTES, PROMPT_BYTES = 1 << 20, 32 << 20  # how far from the end each is looked for
REPLY_CHARACTERS = 8000


class Said(NamedTuple):
    text: str
    assistant_before: str


def read_last_reply(path: str) -> str:
    """What the assistant last said, unless the user has spoken since."""
    for row, text in _read_backwards(path, REPLY_BYTES):
        return text[-REPLY_CHARACTERS:] if row["type"] == "assistant" else ""
    return ""


def read_prompts(path: str, lengths: dict[str, int]) -> dict[str, Said]:
    """The prompts with these ids. Other rows share a prompt's id, and its length tells them apart."""
    found: dict[str, Said] = {}
    later = ""
    for row, text in _read_backwards(path, PROMPT_BYTES):
        if later and row["type"] == "assistant":
            found[later] = Said(found[later].text, text[-REPLY_CHARACTERS:])
        if len(found) == len(lengths):
            break
        prompt_id = str(row.get("promptId"))
        later = prompt_id if row["type"] == "user" and lengths.get(prompt_id) == len(text) else ""
        if later:
            found[later] = Said(text, "")
    return found


def _read_backwards(path: str, limit: int) -> Iterator[tuple[dict[str, Any], str]]:
    """The main conversation's rows that hold text, newest first."""
    try:
        with Path(path).open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - limit))
            lines = file.read().split(b"\n")
    except (OSError, ValueError):
        return
    for line in reversed(lines):
        if b'"message"' not in line:
            continue
        try:
            row = json.loads(line)
            content = row["message"]["content"]
            text = content if isinstance(content, str) else "\n".join(b["text"] for b in content if b["type"] == "text")
            spoken = row["type"] in ("user", "assistant") and not (row.get("isSidechain") or row.get("isMeta"))
        except (ValueError, LookupError, TypeError):
            continue
        if spoken and text:
            yield row, text
