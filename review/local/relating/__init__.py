"""How new words relate to the memories in force, judged without a language model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

_WORD = re.compile(r"[a-z]+|[0-9]+|[\u3400-\u9fff]")
_CHANGE = re.compile(r"instead|no longer|switch|changed?|from now on|改|换|換|不再|不用")


@dataclass(frozen=True)
class Relation:
    verdict: Literal["separate", "same", "replaces", "unsure"]
    index: int | None = None
    mode: Literal["value", "replace"] = "value"


def relate(statement: str, memories: Sequence[str], *, message: str = "") -> Relation:
    """Say whether a lasting statement repeats, replaces or stands beside the given memories."""
    new = _WORD.findall(statement.casefold())
    found = Relation("separate")
    for index, memory in enumerate(memories):
        old = _WORD.findall(memory.casefold())
        if old == new:
            return Relation("same", index)
        if found.index is None and 2 * len(set(old) & set(new)) > len(set(old) | set(new)):
            found = Relation("unsure", index)
    return found


def find_change(message: str, memories: Sequence[str]) -> tuple[int, int, Relation] | None:
    """Find the span of a message that changes or restates one of the memories."""
    if len(message) > 200 or "?" in message or "？" in message or not _CHANGE.search(message.casefold()):
        return None
    relation = relate(message, memories)
    return None if relation.index is None else (0, len(message), relation)
