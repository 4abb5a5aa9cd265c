"""The data in a prompt. It is JSON, so that no text of the user's can pose as part of the instructions."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ledger.barriers import blank_spans, load_barriers
from ledger.models import Source
from ledger.privacy import is_private
from ledger.words import overlaps
from memory.forgetting import hide_forgotten
from memory.models import Revision, Statement
from review.local.finding import find
from review.local.splitting import clauses, foreign_spans

MESSAGE_CHARACTERS = 4000
CONTEXT_CHARACTERS = 600
GAP = "\n[…]\n"


def as_prompt(**parts: Any) -> str:
    return json.dumps(parts, ensure_ascii=False, default=str)


def show_message(source: Source, cited: Sequence[tuple[int, int]] = ()) -> dict[str, str]:
    """A review of the `cited` words has no need of a private clause beside them."""
    text = load_barriers().hide(source.key, source.text)
    if cited and source.private:
        beside = [part for part in clauses(text) if not overlaps(part, cited)]
        text = blank_spans(text, [part for part in beside if is_private(text[slice(*part)])])
    before = hide_forgotten(source.assistant_before)[-CONTEXT_CHARACTERS:]
    return {
        "from": "user" if source.origin == Source.Origin.MESSAGE else f"tool {source.locator}",
        "at": source.local_time.strftime("%Y-%m-%d %A %H:%M"),
        "assistantBefore": "" if is_private(before) else before,
        "text": text if len(text) <= MESSAGE_CHARACTERS else _excerpt(text, cited),
    }


def show_statement(statement: Statement) -> dict[str, Any]:
    fields = {
        "text": statement.text,
        "detail": statement.detail,
        "kind": statement.kind,
        "scope": statement.scope,
        "conditions": statement.conditions,
        "except": statement.exceptions,
        "expires": statement.expires,
        "assistantProposal": statement.proposal,
        "alternatives": statement.alternatives,
        "falsifiedBy": statement.falsified_by,
    }
    return {name: value for name, value in fields.items() if value}


def show_memories(labelled: Mapping[str, Revision]) -> list[dict[str, Any]]:
    return [{"label": label} | show_statement(revision) for label, revision in labelled.items()]


def _excerpt(text: str, cited: Sequence[tuple[int, int]]) -> str:
    """Both ends of a long message, without its pastes, and whatever is cited or looks lasting in between."""
    edge = MESSAGE_CHARACTERS // 4
    keep = bytearray(len(text))
    keep[:edge] = keep[-edge:] = b"\1" * edge
    for start, end in foreign_spans(text):
        keep[start:end] = bytes(end - start)
    for start, end in cited or [(finding.start, finding.end) for finding in find(text)[:20]]:
        keep[start:end] = b"\1" * (end - start)
    return GAP.join(text[slice(*run.span())] for run in re.finditer(b"\1+", keep))
