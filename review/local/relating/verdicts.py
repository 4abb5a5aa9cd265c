"""Decide between keeping both, citing again, replacing and asking. The network proposes and plain checks can veto."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from review.limits import find_conditions, find_exceptions, is_hedged, is_task_limited
from review.local.relating.comparing import (
    differ_in_scope,
    find_narrowed,
    find_rival_kinds,
    find_unmatched,
    find_withdrawn,
    focus,
    is_ban,
    weigh_shared,
)
from review.local.relating.features import describe_pair
from review.local.relating.network import Network, Odds, load_network
from review.local.relating.reading import CHANGES, UNSETTLED, Reading, read
from review.local.relating.rules import split_rules
from review.local.splitting import sentences

LONGEST = 600  # characters that are compared; a longer text is never merged with or put in place of another
_NEARBY = 200
_REPLACE, _SAME, _ASK, _RIVAL = 0.65, 0.5, 0.35, 0.5


@dataclass(frozen=True)
class Relation:
    """`index` is the memory concerned. In mode "value" a replacement keeps the old conditions, exceptions and expiry."""

    verdict: Literal["separate", "same", "replaces", "unsure"]
    index: int | None = None
    mode: Literal["value", "replace"] = "value"


@dataclass(frozen=True)
class Match:
    """A statement set against the one rule of a memory that it bears on most."""

    index: int
    memory: str
    rule: str
    statement: str
    around: str
    odds: Odds


def relate(statement: str, memories: Sequence[str], *, message: str = "", network: Network | None = None) -> Relation:
    """Say whether a lasting statement repeats, replaces or stands beside the memories. `message` is the text around it."""
    start = message.find(statement)
    around = statement if start < 0 else find_surroundings(message, start, start + len(statement))
    matches = (match(statement, around, index, memory, network) for index, memory in enumerate(memories))
    return decide([found for found in matches if found])


def find_surroundings(message: str, start: int, end: int) -> str:
    """The span with the rest of its sentences and one more on each side."""
    offset = max(0, start - _NEARBY)
    window = message[offset : min(end, start + LONGEST) + _NEARBY]
    spans = sentences(window)
    first = max((a for a, b in spans if b <= start - offset), default=0)
    last = min((b for a, b in spans if a >= end - offset), default=len(window))
    return window[first:last]


def may_concern(old: Reading, new: Reading) -> bool:
    """Whether the two have enough in common to be worth comparing."""
    return weigh_shared(old, new) >= 1 or bool(find_rival_kinds(old, new) - {"name"})


def match(statement: str, around: str, index: int, memory: str, network: Network | None = None) -> Match | None:
    new, nearby = read(statement[:LONGEST]), read(around[: LONGEST + 2 * _NEARBY])
    if memory == statement or (max(len(memory), len(statement)) <= LONGEST and _is_verbatim(read(memory), new)):
        return Match(index, memory, memory, statement, around, Odds(0, 1, 0, 0))
    network = network or load_network()
    found = [
        Match(index, memory, rule, statement, around, network.predict(describe_pair(read(rule), new, nearby)))
        for rule in split_rules(memory[:LONGEST])
        if may_concern(read(rule), nearby)
    ]
    return max(found, key=lambda each: (each.odds.conflict >= _RIVAL, -each.odds.separate), default=None)


def decide(matches: list[Match]) -> Relation:
    for found in matches:
        if found.odds.same == 1 or (found.odds.same >= _SAME and _adds_nothing(found)):
            return Relation("same", found.index)
    ranked = sorted(matches, key=lambda found: -found.odds.conflict)
    if ranked and ranked[0].odds.conflict >= _REPLACE:
        best = ranked[0]
        has_rival = any(found.odds.conflict >= max(_RIVAL, best.odds.conflict - 0.15) for found in ranked[1:])
        if has_rival or not _may_replace(best):
            return Relation("unsure", best.index, _choose_mode(best))
        return Relation("replaces", best.index, _choose_mode(best))
    closest = max(matches, key=_measure_doubt, default=None)
    if closest and _measure_doubt(closest) >= _ASK:
        return Relation("unsure", closest.index, _choose_mode(closest))
    return Relation("separate")


def _measure_doubt(found: Match) -> float:
    """The odds that storing the statement beside the memory would double or contradict it."""
    old, new = read(found.rule), read(found.statement[:LONGEST])
    clashes = bool(find_rival_kinds(old, new) or find_withdrawn(old, new)) or is_ban(old) != is_ban(new)
    return found.odds.same + found.odds.conflict + found.odds.passing * clashes * 0.5


def _is_verbatim(old: Reading, new: Reading) -> bool:
    before, after = ([term.name for clause in text.clauses for term in clause] for text in (old, new))
    return bool(new.terms) and before == after


def _adds_nothing(found: Match) -> bool:
    """Every term, stance and limit of the statement is already in the memory, and none of the rule's is missing."""
    old, new = read(found.rule), read(found.statement[:LONGEST])
    # "pytest, not unittest" adds nothing to "pytest".
    contrasted = {term.kind for term in old.select("value") if not term.rejected} if not is_ban(new) else set()
    added = [t for t in new.terms if t.name not in old.names and not (t.rejected and t.kind in contrasted)]
    lost = [t for t in old.terms if t.name not in new.names and not t.rejected and t.role in ("value", "scope")]
    before, after = (
        [(t.name, t.rejected and not is_ban(old)) for t in a.select("value") if t.name in b.names]
        for a, b in ((old, new), (new, old))
    )
    limits = {"when", "except", "only", "passing", "unsettled", "allow", "pointing", "past", "others", *CHANGES}
    return (
        len(found.statement) <= LONGEST
        and not (added or lost)
        and is_ban(old) == is_ban(new)
        and before == after
        and old.cues & limits == new.cues & limits
    )


def _may_replace(found: Match) -> bool:
    old = read(found.rule)
    new = focus(old, read(found.statement[:LONGEST]))
    names_subject = any(term.name in old.names for term in read(found.around).terms)
    narrows = "when" in new.cues - old.cues and bool(find_conditions(found.statement))
    return (
        max(len(found.memory), len(found.statement)) <= LONGEST
        and all(rule == found.rule or _is_covered(read(rule), new) for rule in split_rules(found.memory))
        and (names_subject or bool(find_rival_kinds(old, new) - {"number", "name", "literal"}))
        and (not differ_in_scope(old, new) or any(term.role == "scope" for term in find_withdrawn(old, new)))
        and not (narrows or (new.cues - old.cues) & UNSETTLED)
        and not find_narrowed(old, new) & find_narrowed(new, old) & {t.name for t in old.terms if t.subject}
        and ("addition" not in new.cues or bool(new.cues & CHANGES))
        and bool(
            find_unmatched(old, new)
            or find_withdrawn(old, new)
            or find_withdrawn(new, old)
            or (find_unmatched(new, old) and new.cues & {"now", "standing"})
        )
        and not (is_hedged(found.statement) or is_task_limited(found.statement))
    )


def _is_covered(rule: Reading, new: Reading) -> bool:
    """Whether the statement speaks to this rule of the memory as well."""
    return all(term.name in new.names for term in rule.select("topic", "word", "scope")) and bool(
        rule.names & new.names
    )


def _choose_mode(found: Match) -> Literal["value", "replace"]:
    old, new = read(found.rule), read(found.statement[:LONGEST])
    before, after = (
        {*find_conditions(text), *find_exceptions(text)} for text in (found.rule, found.statement[:LONGEST])
    )
    lifts_limits = before and ("except" in new.cues or "everywhere" in new.cues)
    reverses = is_ban(old) != is_ban(new) and not find_rival_kinds(old, new)
    return "replace" if after - before or lifts_limits or reverses else "value"
