"""Read one message and find the words in it that were meant to last."""

import re
from dataclasses import dataclass

from review.local.assent import find_assent
from review.local.explicit import match_request, skip_lead_in
from review.local.splitting import foreign_spans, sentences

_STANDING = re.compile(r"from now on|going forward|以后|一律|\balways use|\bnever\b", re.IGNORECASE)


@dataclass(frozen=True)
class Finding:
    """`text[start:end]` is the memory. Sure findings are published; the others wait for the owner."""

    start: int
    end: int
    durability: float
    sure: bool
    kind: str
    scope: str
    private: bool
    proposal: str = ""


def find(text: str, *, assistant_before: str = "") -> list[Finding]:
    if assent := find_assent(text, assistant_before):
        return [Finding(*assent[0], 1.0, True, "decision", "project", False, assent[1])]
    foreign = foreign_spans(text)
    own = [(start, end) for start, end in sentences(text) if not any(a <= start < b for a, b in foreign)]
    return [f for start, end in own if (f := judge_span(text, start, end)).sure and "[REDACTED:" not in text[start:end]]


def judge_span(text: str, start: int, end: int) -> Finding:
    sure = bool(match_request(text, start) or _STANDING.search(text, start, end)) and text[end - 1] not in "?？"
    return Finding(min(skip_lead_in(text, start), end), end, float(sure), sure, "preference", "project", False)


def may_matter(text: str, *, assistant_before: str = "") -> bool:
    return len(text) > 4 or bool(find(text, assistant_before=assistant_before))
