"""Read a short text as terms: what it is about, which values it picks or turns down, and which cues it carries."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Literal

import Stemmer

from ledger.words import HAN
from memory.recall.tokens import fold

Role = Literal["value", "scope", "topic", "word", "cue", "measure", "break"]

# Paths, addresses, versions and clock times stay whole.
_LITERAL = r"(?<![a-z0-9_.-])(?:[#@.][a-z0-9][a-z0-9_-]*+|[a-z0-9][a-z0-9_-]*+(?:(?:[./:@]{1,3}[a-z0-9_-]++)++/?|/))"
_TOKEN = re.compile(rf"{_LITERAL}|\d++(?:,\d\d\d)*+|[^\W\d_{HAN}][^\W_{HAN}]*+(?:\+\+|#)?|[{HAN}%,;:.!?。—\n]")
_CAPITALISED = re.compile(
    r"(?<=[^.!?:\s] )[A-Z][A-Za-z]+|[A-Z][a-z]*[A-Z][A-Za-z]*|\b[A-Z][a-z]+(?= (?:has|will|owns|reviews|left|handles|approves|takes|took|is on call)\b)"
)
_DECIMAL = re.compile(r"[0-9]{1,15}(?:\.[0-9]{1,9})?")
_HAN = re.compile(f"[{HAN}]")
_DIGITS = {char: at for at, char in enumerate("零一二三四五六七八九")} | {"两": 2}
_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10_000}
_NUMBER_WORDS = {
    word: str(at)
    for at, word in enumerate("zero one two three four five six seven eight nine ten eleven twelve".split())  # noqa: SIM905
} | {
    "fifteen": "15",
    "twenty": "20",
    "thirty": "30",
    "forty": "40",
    "fifty": "50",
    "sixty": "60",
    "ninety": "90",
    "twice": "2",
}
# Their stems mean something else.
_UNSTEMMED = frozenset({"production", "development", "windows", "staging", "maximum", "minimum"})
_LONGEST_ENTRY = 6  # tokens

CHANGES = frozenset({"changed", "change", "swap", "drop", "dropped"})
UNSETTLED = frozenset({"passing", "unsettled", "trouble"})
# The subject of a clause ends at the first of these.
_PREDICATES = CHANGES | {"verb", "not", "now", "from", "to", "allow", "always"}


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

    def split(self) -> list["Reading"]:
        return [Reading((clause,)) for clause in self.clauses]

    def select(self, *roles: Role) -> list[Term]:
        return [term for term in self.terms if term.role in roles]


@lru_cache(maxsize=4096)
def read(text: str) -> Reading:
    proper = {word.casefold() for word in _CAPITALISED.findall(text)}
    clauses: list[tuple[Term, ...]] = []
    clause: list[Term] = []
    for term in [*_join_numbers(_scan(_TOKEN.findall(fold(text)), proper, bool(_HAN.search(text)))), Term("break", "")]:
        if clause and (term.role == "break" or term.kind == "reason"):
            clauses.append(tuple(_mark_rejected(_mark_subject(clause))))
            clause = []
        if term.role != "break":
            clause.append(term)
    return Reading(tuple(clauses))


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return word if word in _UNSTEMMED else str(Stemmer.Stemmer("english", 0).stemWord(word))


@cache
def _load_lexicon() -> tuple[dict[tuple[str, ...], Term], dict[tuple[str, ...], Term]]:
    """The cues by their exact tokens, and everything else by stems."""
    tables = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))
    roles: tuple[Role, ...] = ("measure", "topic", "scope", "value", "cue")
    exact, stemmed = {}, {}
    for role in roles:
        for kind, entries in tables[f"{role}s"].items():
            for entry in entries.split(","):
                spellings = entry.strip().split("=")
                factor = 1.0
                if role == "measure":
                    number, spellings[0] = spellings[0].split()
                    factor = float(number)
                for tokens in map(_TOKEN.findall, spellings):
                    term = Term(role, _stem(spellings[0]), kind, factor)
                    if role == "cue":
                        exact[tuple(tokens)] = term
                    else:
                        stemmed[tuple(map(_stem, tokens))] = term
    return exact, stemmed


def _scan(tokens: list[str], proper: set[str], chinese: bool) -> Iterator[Term]:
    exact, stemmed = _load_lexicon()
    stems = [_stem(token) for token in tokens]
    at = 0
    while at < len(tokens):
        for end in range(min(at + _LONGEST_ENTRY, len(tokens)), at, -1):
            if term := exact.get(tuple(tokens[at:end])) or stemmed.get(tuple(stems[at:end])):
                break
        token = tokens[at]
        dotted = term is None and stemmed.get(tuple(map(_stem, token.split("."))))
        yield term or dotted or _read_unknown(token, token in proper or chinese)
        at = end


def _read_unknown(token: str, proper: bool) -> Term:
    if token[0].isdigit() or token in _NUMBER_WORDS:
        return Term("value", _NUMBER_WORDS.get(token, token.replace(",", "")), "number")
    if _HAN.match(token):
        return Term("word", token, weight=0.5)
    if len(token) == 1 and not token.isalpha():
        return Term("break", token)
    if not token.isalpha():
        return Term("value", token.rstrip("/"), "literal")
    return Term("value", _stem(token), "name") if proper else Term("word", _stem(token))


def _join_numbers(scanned: Iterator[Term]) -> list[Term]:
    """Turn Chinese numerals into digits, and give each number the measure that follows it."""
    terms: list[Term] = []
    numerals = ""
    for term in [*scanned, Term("break", "")]:
        if term.role == "word" and (term.name in _DIGITS or term.name in _POWERS):
            numerals += term.name
            continue
        if numerals:
            terms.append(Term("value", str(_count(numerals)), "number"))
            numerals = ""
        if term.role == "measure" and terms and terms[-1].name in ("half", "半"):
            terms[-1] = Term("value", "0.5", "number")
        elif term.role == "measure" and term.name == "hour" and not (terms and terms[-1].kind == "number"):
            terms.append(Term("value", "1", "number"))
        if term.role == "measure" and terms and terms[-1].kind == "number":
            terms[-1] = _measure(terms[-1].name, term)
        elif term.role == "measure":
            terms.append(Term("word", term.name, weight=0.5))
        elif term.kind != "filler":
            terms.append(term)
    return terms[:-1]


def _measure(number: str, unit: Term) -> Term:
    if unit.kind == "clock" or not _DECIMAL.fullmatch(number):
        return Term("value", f"{number} {unit.name}", f"number {unit.kind}", alias=number)
    return Term("value", f"{float(number) * unit.weight} {unit.kind}", f"number {unit.kind}", alias=number)


def _count(numerals: str) -> int:
    total = digits = 0
    for char in numerals[:12]:
        if char in _DIGITS:
            digits = digits * 10 + _DIGITS[char]
        else:
            total = (total + digits or 1) * 10_000 if char == "万" else total + (digits or 1) * _POWERS[char]
            digits = 0
    return total + digits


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
        if clause[at].name in ("gone from", "went from"):
            kind = "drop"
        if kind in ("dropped", "banned"):
            rejected[:at] = [True] * at
        if kind in ("not", "drop", "swap") or (kind == "from" and {"to", "changed", "change"}.intersection(kinds[at:])):
            opener = kind
        elif kind in ("changed", "change", "and", "reason", "except") or (kind == "to" and opener != "not") or (kind == "for" and opener in ("swap", "from")):
            opener = ""
        rejected[at] = bool(opener)
    turn = next((at for at, kind in enumerate(kinds) if kind in ("changed", "change")), 0)
    chosen = {term.kind for at, term in enumerate(clause) if at > turn and term.role == "value" and not rejected[at]}
    return [
        replace(term, rejected=rejected[at] or (at < turn and term.kind in chosen - {"name"}))
        for at, term in enumerate(clause)
    ]
