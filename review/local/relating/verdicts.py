"""Decide between keeping both, citing again, replacing and asking the owner."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from review.local.relating.checks import (
    adds_nothing,
    choose_mode,
    is_parallel,
    is_terse_change,
    is_too_near,
    is_verbatim,
    may_replace,
    states_change,
)
from review.local.relating.comparing import are_siblings, find_rival_kinds, find_withdrawn, is_ban, weigh_shared
from review.local.relating.features import describe_pair
from review.local.relating.meaning import ALIKE, measure_likeness
from review.local.relating.network import Network, Odds, load_network
from review.local.relating.reading import Reading, read
from review.local.relating.rules import split_rules
from review.local.splitting import sentences

LONGEST = 600  # characters that are compared; a longer text is merged only if verbatim, and never replaced
_NEARBY = 200
_REPLACE, _SAME, _ASK = 0.65, 0.5, 0.35
_CLOSE_SECOND, _UNLIKELY = 0.15, 0.15


@dataclass(frozen=True)
class Relation:
    """`index` names the memory. In mode "value" a replacement keeps the old conditions, exceptions and expiry.

    `stated` is true when the words say outright that something changes ("instead", "no longer", "改成").
    `parallel` is true when a separate statement plainly settles for another subject what a memory settles for its own,
    which is a sign that it too is meant to last.
    """

    verdict: Literal["separate", "same", "replaces", "unsure"]
    index: int | None = None
    mode: Literal["value", "replace"] = "value"
    stated: bool = field(default=False, compare=False)
    parallel: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Match:
    """What one memory, taken alone, calls for."""

    relation: Relation
    odds: Odds


def relate(statement: str, memories: Sequence[str], *, message: str = "", network: Network | None = None) -> Relation:
    """Say whether a lasting statement, found in `message`, repeats, replaces or stands beside the memories."""
    start = message.find(statement)
    around = statement[:LONGEST] if start < 0 else find_surroundings(message, start, start + len(statement))
    relation = decide([match(statement, around, index, memory, network) for index, memory in enumerate(memories)])
    # "Actually, use Koin" shares nothing with its memory, but with only one at hand it may well mean that one.
    if relation.index is None and len(memories) == 1 and is_terse_change(memories[0][:LONGEST], statement[:LONGEST]):
        return Relation("unsure", 0, stated=True)
    return relation


def find_surroundings(message: str, start: int, end: int) -> str:
    """The span with the rest of its sentences and one more on each side."""
    offset = max(0, start - _NEARBY)
    window = message[offset : min(end, start + LONGEST) + _NEARBY]
    spans = sentences(window)
    first = max((a for a, b in spans if b <= start - offset), default=0)
    last = min((b for a, b in spans if a >= end - offset), default=len(window))
    return window[first:last]


def may_concern(old: Reading, new: Reading, likeness: float | None = None) -> bool:
    """Whether the two have enough in common to be worth comparing."""
    is_related = old.areas & new.areas or find_rival_kinds(old, new) - {"name"}
    return bool(is_related) or weigh_shared(old, new) >= 1 or (likeness or 0) >= ALIKE - 0.05


def match(statement: str, around: str, index: int, memory: str, network: Network | None = None) -> Match:
    """Set the statement against the rule of the memory that it bears on most."""
    if is_verbatim(memory, statement):
        return Match(Relation("same", index), Odds(0, 1, 0, 0))
    is_whole = max(len(memory), len(statement)) <= LONGEST
    statement = statement[:LONGEST]
    new, nearby = read(statement), read(around)
    candidates: dict[str, Odds] = {}
    for rule in split_rules(memory[:LONGEST]):
        old, likeness = read(rule), measure_likeness(rule, statement)
        if may_concern(old, nearby, likeness) and not are_siblings(old, new):
            candidates[rule] = (network or load_network()).predict(describe_pair(old, new, nearby, likeness))
    if not candidates:
        return Match(Relation("separate"), Odds(1, 0, 0, 0))
    rule, odds = max(candidates.items(), key=lambda item: (item[1].conflict >= _ASK, -item[1].separate))
    if is_whole and odds.same >= _SAME and adds_nothing(rule, statement):
        return Match(Relation("same", index), odds)
    stated = states_change(read(rule), nearby)
    relation = Relation("unsure", index, choose_mode(rule, statement), stated)
    if is_whole and odds.conflict >= _REPLACE and may_replace(memory, rule, statement, around):
        return Match(replace(relation, verdict="replaces"), odds)
    doubt = odds.same + odds.conflict + (odds.passing / 2 if _clashes(read(rule), new) else 0)
    if doubt >= _ASK or is_too_near(rule, statement, around):
        return Match(relation, odds)
    is_plain = max(odds.passing, odds.conflict) < _UNLIKELY
    return Match(Relation("separate", parallel=is_plain and is_parallel(rule, statement)), odds)


def decide(matches: Sequence[Match]) -> Relation:
    """A memory is replaced only if no other is nearly as likely to be the one meant."""
    concerned = [found for found in matches if found.relation.verdict != "separate"]
    if not concerned:
        return Relation("separate", parallel=any(found.relation.parallel for found in matches))
    for found in concerned:
        if found.relation.verdict == "same":
            return found.relation
    best, *others = sorted(concerned, key=lambda found: -found.odds.conflict - found.odds.same / 2)
    if any(found.odds.conflict >= best.odds.conflict - _CLOSE_SECOND for found in others):
        return replace(best.relation, verdict="unsure")
    return best.relation


def _clashes(old: Reading, new: Reading) -> bool:
    return bool(find_rival_kinds(old, new) or find_withdrawn(old, new)) or is_ban(old) != is_ban(new)
