"""What a new value carries over from the old one, when its own words are as short as "make that 30 seconds"."""

import re

from ledger.words import HAN, Span, overlaps
from memory.meaning import IN_WORDS, Term
from memory.models import Statement
from review.local.relating.comparing import get_family
from review.local.relating.reading import read

GAP, JOIN = "…", " › "
LONGEST = 300
_PIECE = re.compile(rf"[{HAN}]|[^\s{HAN}，。；：、,;()（）]*[^\s{HAN}，。；：、,;()（）.:!?！？]")
_LONGEST_VALUE = 6  # pieces


def carry_context(old: Statement, text: str) -> str:
    """The old context. If the new words do not say what they are about, also the old words with a gap for the value."""
    *above, last = old.context.split(JOIN)
    heading, subject = (above, last) if GAP in last else ([*above, last], _leave_gaps(old, text))
    bare = subject
    for term in (*old.conditions, *old.exceptions):  # these are shown anyway
        bare = bare.replace(term["value"], " ")
    unsaid = read(bare).names - read(" ".join([*heading, text])).names
    return JOIN.join(filter(None, [*heading, subject if unsaid else ""]))


def carry_conditions(old: Statement, text: str) -> list[Term]:
    """Without those that held the value itself, as "on Tuesdays" does in "Deploys go out on Tuesdays"."""
    rest = _leave_gaps(old, text)
    return [
        term
        for term in old.conditions
        if term["dimension"] != IN_WORDS or not rest or term["value"] not in old.text or term["value"] in rest
    ]


def _leave_gaps(old: Statement, text: str) -> str:
    """The old text without the values that the new one displaces. Empty if they cannot be told."""
    if len(old.text) > LONGEST:
        return ""
    new = read(text).select("value")
    chosen = [term for term in new if not term.rejected]
    families, rejected = {get_family(term) for term in chosen}, {term.name for term in new if term.rejected}
    displaced = {
        term.name
        for term in read(old.text).select("value")
        if (term.name in rejected or get_family(term) in families) and all(term.name != kept.name for kept in chosen)
    }
    gaps = _locate(displaced, old.text)
    # In "If it takes over 5 seconds, retry after 10", the value is the one outside the condition.
    exceptions, conditions = (_locate_limits(terms, old.text) for terms in (old.exceptions, old.conditions))
    gaps = _outside(gaps, exceptions + conditions) or _outside(gaps, exceptions)
    rest = old.text
    for start, end in reversed(gaps):
        rest = rest[:start] + GAP + rest[end:]
    return rest if gaps else ""


def _locate(names: set[str], text: str) -> list[Span]:
    """The shortest runs of words that read as one of the names."""
    pieces = [piece.span() for piece in _PIECE.finditer(text)] if names else []
    found: list[Span] = []
    for size in range(1, _LONGEST_VALUE + 1):
        for (start, _), (_, end) in zip(pieces, pieces[size - 1 :], strict=False):
            if not overlaps((start, end), found) and read(text[start:end]).names & names:
                found.append((start, end))
    return sorted(found)


def _locate_limits(terms: list[Term], text: str) -> list[Span]:
    return [found.span() for term in terms if (found := re.search(re.escape(term["value"]), text))]


def _outside(spans: list[Span], others: list[Span]) -> list[Span]:
    return [span for span in spans if not overlaps(span, others)]
