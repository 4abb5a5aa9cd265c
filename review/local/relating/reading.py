"""Read a short text as terms: what it is about, which values it picks or turns down, and which cues it carries."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

import Stemmer

from ledger.words import HAN
from memory.recall.tokens import fold
from review.quantities import Quantity, find_quantities

Role = Literal["value", "scope", "topic", "word", "cue", "break"]

# Paths, addresses, versions and clock times stay whole.
_LITERAL = r"(?<![a-z0-9_.-])(?:[#@.][a-z0-9][a-z0-9_-]*+|[a-z0-9][a-z0-9_-]*+(?:(?:[./:@]{1,3}[a-z0-9_-]++)++/?|/))"
_NUMBERED = r"(?<![a-z])[a-z]++[-_#]\d++(?![a-z.])"
_TOKEN = re.compile(
    rf"{_LITERAL}|{_NUMBERED}|\d++(?:,\d\d\d)*+|[^\W\d_{HAN}][^\W_{HAN}]*+(?:\+\+|#)?|[{HAN},;:.!?。—\n]"
)
# A capital inside a sentence or a word, or one that opens a sentence about a person.
_CAPITALISED = re.compile(
    r"(?<=[^.!?:\s] )[A-Z][A-Za-z]+|\b[A-Z][a-z]*[A-Z][A-Za-z]*"
    r"|\b[A-Z][a-z]+(?= (?:has|will|owns|reviews|left|handles|approves|manages|takes|took|is on call)\b)"
)
_HAN = re.compile(f"[{HAN}]")
# Their stems mean something else.
_UNSTEMMED = frozenset({"production", "development", "windows", "staging", "daily", "weekly", "monthly", "yearly"})
_LONGEST_ENTRY = 6  # tokens

CHANGES = frozenset({"changed", "change", "swap", "drop", "dropped"})
ANNOUNCES = CHANGES | {"now", "standing", "correction"}
UNSETTLED = frozenset({"passing", "unsettled", "trouble"})
# The subject of a clause ends at the first of these.
_PREDICATES = CHANGES | {"verb", "not", "now", "from", "to", "allow", "always"}
# The cues that open a rejection, each with those that end it: "swapped X for Y", "from X to Y".
_TURNS = frozenset({"changed", "change", "and", "except"})
_ENDS_REJECTION = {
    "not": _TURNS,
    "drop": _TURNS | {"to"},
    "swap": _TURNS | {"to", "for"},
    "from": _TURNS | {"to", "for"},
}


@dataclass(frozen=True)
class Term:
    role: Role
    name: str
    kind: str = ""
    weight: float = 1.0
    alias: str = ""  # the bare number of a quantity
    subject: bool = False
    rejected: bool = False


@dataclass(frozen=True)
class Reading:
    clauses: tuple[tuple[Term, ...], ...]

    @cached_property
    def terms(self) -> list[Term]:
        """The terms with content, which leaves out cues."""
        return [term for clause in self.clauses for term in clause if term.role != "cue"]

    @cached_property
    def cues(self) -> frozenset[str]:
        return frozenset(term.kind for clause in self.clauses for term in clause if term.role == "cue")

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(term.name for term in self.terms)

    @cached_property
    def areas(self) -> frozenset[str]:
        """The broad subjects that the terms point at."""
        known = _load_areas()
        return frozenset(
            area for term in self.terms for key in (term.name, f"@{term.kind}") for area in known.get(key, ())
        )

    def split(self) -> list["Reading"]:
        return [Reading((clause,)) for clause in self.clauses]

    def select(self, *roles: Role) -> list[Term]:
        return [term for term in self.terms if term.role in roles]


@lru_cache(maxsize=512)
def read(text: str) -> Reading:
    proper = {word.casefold() for word in _CAPITALISED.findall(text)}
    clauses: list[tuple[Term, ...]] = []
    clause: list[Term] = []
    for term in [*_scan(fold(text), proper), Term("break", "")]:
        if clause and (term.role == "break" or term.kind == "reason"):
            clauses.append(tuple(_mark_rejected(_mark_subject(clause))))
            clause = []
        if term.role != "break" and term.kind != "filler":
            clause.append(term)
    return Reading(tuple(clauses))


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return word if word in _UNSTEMMED else str(Stemmer.Stemmer("english", 0).stemWord(word))


@cache
def _load_lexicon() -> tuple[dict[tuple[str, ...], Term], dict[tuple[str, ...], Term]]:
    """The cues by their exact tokens, and everything else by stems."""
    tables = _load_toml("lexicon.toml")
    pointers = [entry for entries in _load_toml("areas.toml").values() for entry in entries.split(", ")]
    tables["topics"] = {"words": ",".join([*(each for each in pointers if each[0] != "@"), tables["topics"]["words"]])}
    roles: tuple[Role, ...] = ("topic", "scope", "value", "cue")
    exact, stemmed = {}, {}
    for role in roles:
        for kind, entries in tables[f"{role}s"].items():
            for entry in entries.split(","):
                spellings = entry.strip().split("=")
                for tokens in map(_TOKEN.findall, spellings):
                    term = Term(role, _stem(spellings[0]), kind)
                    if role == "cue":
                        exact[tuple(tokens)] = term
                    else:
                        stemmed[tuple(map(_stem, tokens))] = term
    return exact, stemmed


@cache
def _load_areas() -> dict[str, set[str]]:
    areas: dict[str, set[str]] = {}
    for area, entries in _load_toml("areas.toml").items():
        for entry in entries.split(", "):
            for key in [entry] if entry[0] == "@" else read(entry).names:
                areas.setdefault(key, set()).add(area)
    return areas


def _load_toml(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def _scan(folded: str, proper: set[str]) -> Iterator[Term]:
    """At each token take the longest of a lexicon entry and a quantity, or else the token alone."""
    exact, stemmed = _load_lexicon()
    found = list(_TOKEN.finditer(folded))
    tokens, starts = [token[0] for token in found], [token.start() for token in found]
    stems = [_stem(token) for token in tokens]
    quantities = {
        bisect_left(starts, quantity.span[0]): quantity
        for quantity in find_quantities(folded)
        if _is_number(quantity, folded)
    }
    chinese = bool(_HAN.search(folded))
    at = 0
    while at < len(tokens):
        for end in range(min(at + _LONGEST_ENTRY, len(tokens)), at, -1):
            if term := exact.get(tuple(tokens[at:end])) or stemmed.get(tuple(stems[at:end])):
                break
        if (quantity := quantities.get(at)) and starts[at] < quantity.span[1]:
            last = bisect_left(starts, quantity.span[1])
            if found[last - 1].end() <= quantity.span[1] and (last > end or not term):
                term, end = _read_quantity(quantity), last
        # A Latin word in a Chinese text is nearly always a name.
        term = term or stemmed.get(tuple(map(_stem, tokens[at].split("."))))
        yield term or _read_unknown(tokens[at], chinese or tokens[at] in proper)
        at = end


def _is_number(quantity: Quantity, folded: str) -> bool:
    """ "One" and "an hour" count here; "a", "no" and "first" do not."""
    has_unit = any(reading.dimension for reading in quantity.readings)
    return quantity.is_firm or has_unit or folded[slice(*quantity.span)] in ("one", "一")


def _read_quantity(quantity: Quantity) -> Term:
    value, dimension = min(quantity.readings, key=lambda reading: (reading.dimension, reading.value))
    name, *figures = (each if isinstance(each, str) else f"{each.normalize():f}" for each in (value, *quantity.figures))
    return Term("value", f"{name} {dimension}".strip(), f"number {dimension}".strip(), alias=min(figures, default=""))


def _read_unknown(token: str, proper: bool) -> Term:
    if token[0].isdigit():
        return Term("value", token, "number")
    if _HAN.match(token):
        return Term("word", token, weight=0.5)
    if len(token) == 1 and not token.isalpha():
        return Term("break", token)
    if not token.isalpha():
        return Term("value", token.rstrip("/"), "literal")
    return Term("value", _stem(token), "name") if proper else Term("word", _stem(token))


def _mark_subject(clause: list[Term]) -> Iterator[Term]:
    """The subject is what precedes the predicate, and what a closing "for ..." or "in ..." names."""
    subject, valued = True, False
    for term in clause:
        if term.role == "cue" and term.kind in _PREDICATES:
            subject = False
        elif term.role == "cue" and term.kind in ("for", "when"):
            subject = subject or valued or term.name == "for" or term.kind == "when"
        elif term.role == "value" and not subject:
            valued = True
        yield replace(term, subject=subject)


def _mark_rejected(terms: Iterator[Term]) -> list[Term]:
    """Mark what the clause turns down: "not X", "from X to Y", "X is gone", "X 换成 Y"."""
    clause = list(terms)
    kinds = [term.kind if term.role == "cue" else "" for term in clause]
    rejected = [False] * len(clause)
    opener = ""
    for at, kind in enumerate(kinds):
        if kind in ("dropped", "banned"):
            rejected[:at] = [True] * at
        leaves = kind == "from" and ("to" in kinds[at:] or not CHANGES.isdisjoint(kinds))
        if kind in ("not", "drop", "swap") or leaves:
            opener = kind
        elif kind in _ENDS_REJECTION.get(opener, ()):
            opener = ""
        rejected[at] = bool(opener)
    turn = next((at for at, kind in enumerate(kinds) if kind in ("changed", "change")), 0)
    chosen = {term.kind for at, term in enumerate(clause) if at > turn and term.role == "value" and not rejected[at]}
    return [
        replace(term, rejected=rejected[at] or (at < turn and term.kind in chosen - {"name"}))
        for at, term in enumerate(clause)
    ]
