"""Turn a message into what the classifier reads: short passages of clauses in the user's own voice."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from ledger.words import Span, flatten
from review.local.splitting import clauses, foreign_spans, sentences

PASTE = "§"  # stands for each stretch of foreign text

_READ_WHOLE = 4000  # characters; of a longer message only the likely places are read
_REACH = 400  # characters read on each side of such a place
_MOST_PLACES = 8
_LIKELY = re.compile(r"remember|from now on|going forward|记住|以后|今后")
_FULL_AT_LINE_END, _FULL = 300, 600  # UTF-8 bytes, which hold about as much in either language
_LONGEST_CLAUSE = 600
_LETTER = re.compile(r"\w")
_FILLING = "\0"


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    sentence: Span
    words: str  # flattened, with PASTE in place of anything foreign
    after_paste: bool
    before_paste: bool


Passage = list[Clause]


@dataclass(frozen=True)
class Message:
    text: str
    flat: str  # the same offsets as `text`
    foreign: list[Span]
    passages: list[Passage]
    skimmed: bool  # too long to have been typed, so probably a paste that nothing marks


def read_message(text: str) -> Message:
    flat, foreign = flatten(text), foreign_spans(text)
    own = _mask(flat, foreign)
    skimmed = len(own) - own.count(_FILLING) > _READ_WHOLE
    windows = _choose_windows(own) if skimmed else _find_own_stretches(own)
    passages = [passage for window in windows for passage in _group(text, _read_clauses(text, own, *window))]
    return Message(text, flat, foreign, passages, skimmed)


def _mask(flat: str, foreign: list[Span]) -> str:
    parts, position = [], 0
    for start, end in foreign:
        parts += [flat[position:start], PASTE.ljust(end - start, _FILLING)]
        position = end
    return "".join([*parts, flat[position:]])


def _find_own_stretches(own: str) -> list[Span]:
    """Everything but the long pastes, which it would be a waste to split."""
    edges = [edge for match in re.finditer(f"{PASTE}{_FILLING}{{{_REACH},}}", own) for edge in match.span()]
    return list(zip([0, *edges[1::2]], [*edges[::2], len(own)], strict=True))


def _choose_windows(own: str) -> list[Span]:
    """The beginning, the end, and the surroundings of the last few words that announce a rule."""
    places = [match.start() for match in _LIKELY.finditer(own)][-_MOST_PLACES:]
    windows: list[Span] = []
    for place in [0, *places, len(own.rstrip()) - _REACH]:
        start, end = max(0, place - _REACH), min(len(own), place + _REACH)
        if windows and start <= windows[-1][1]:
            start, end = windows[-1][0], max(end, windows.pop()[1])
        windows.append((start, end))
    return windows


def _read_clauses(text: str, own: str, start: int, end: int) -> Iterator[Clause]:
    window = text[start:end]
    whole = [(start + a, start + b) for a, b in sentences(window)]
    for a, b in ((start + a, start + b) for a, b in clauses(window)):
        sentence = whole[max(0, bisect_right(whole, (a, end)) - 1)]
        words = own[a:b].replace(_FILLING, "")
        if _LETTER.search(words) and len(words) <= _LONGEST_CLAUSE and not _is_cut(own, sentence, start, end):
            before, after = own[max(0, a - 4) : a].rstrip(), own[b : b + 4].lstrip()
            yield Clause(a, b, sentence, words, before.endswith(_FILLING), after.startswith(PASTE))


def _is_cut(own: str, sentence: Span, start: int, end: int) -> bool:
    """Whether the edge of the window runs through the sentence, which could take a "never" off it."""
    opens_mid_text = start > 0 and sentence[0] <= start + 1 and own[start - 1] not in f"\n{_FILLING}"
    return opens_mid_text or (sentence[1] >= end - 1 and own[end : end + 1] not in ("", "\n", "\r", PASTE))


def _group(text: str, found: Iterator[Clause]) -> Iterator[Passage]:
    passage: Passage = []
    size = 0
    for clause in found:
        if passage:
            new_line = "\n" in text[passage[-1].end : clause.start]
            full = _FULL_AT_LINE_END if new_line else _FULL if clause.sentence != passage[-1].sentence else 2 * _FULL
            if size >= full:
                yield passage
                passage, size = [], 0
        passage.append(clause)
        size += len(clause.words.encode(errors="replace"))
    if passage:
        yield passage
