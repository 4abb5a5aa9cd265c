"""Turn a message into what the classifier reads: short passages of clauses in the user's own voice."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from ledger.words import Span, compile_phrases, flatten
from review.limits import find_exceptions, is_task_limited
from review.local.explicit import find_requested_lists
from review.local.splitting import clauses, foreign_spans, sentences

PASTE = "§"  # stands for each stretch of foreign text

_READ_WHOLE = 4000  # characters; of a longer message only the likely places are read
_LONGEST_LIST = 40_000  # characters more, of lists that the user asked to have remembered
_REACH = 400  # characters read on each side of such a place
_MOST_PLACES = 4
_LIKELY = re.compile(r"remember|from now on|going forward|记住|以后|今后")
_FULL_AT_LINE_END, _FULL = 300, 600  # bytes
_LIGHTEST_CLAUSE = 20  # bounds the clauses in a passage, each of which is compared with all the others
_LONGEST_CLAUSE = 600
_LETTER = re.compile(r"\w")
_FILLING = "\0"
_LIST_ITEM = re.compile(r"\n\s*(?:[-*•]|\d{1,3}[.)、])\s*$")
_QUALIFIES = compile_phrases(
    r"""^(?:but|except|unless|only|otherwise|until|apart from|other than|the (?:one |only )?exception|exception)
    ^(?:in (?:that|which) case|(?:that|this|same|it) (?:goes|applies|holds|includes|doesn'?t apply|does not apply))
    (?:is|are) (?:exempt|excepted|the (?:one |only )?exception|an exception)""",
    "^(?:但|不过|除了|除非|只有|唯一|仅限|直到)|除外|例外|不在此[列限]",
)


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    sentence: Span
    words: str  # flattened, with PASTE in place of anything foreign
    after_paste: bool
    before_paste: bool
    is_list_item: bool

    @property
    def is_limit(self) -> bool:
        """Whether it narrows what was said before it."""
        return bool(_QUALIFIES.search(self.words) or find_exceptions(self.words)) and not is_task_limited(self.words)


Passage = list[Clause]


@dataclass(frozen=True)
class Message:
    text: str
    flat: str  # the same offsets as `text`
    foreign: list[Span]
    passages: list[Passage]
    skimmed: bool  # too long to have been typed, so probably a paste that nothing marks
    requested: list[Span]  # lists that the user asked to have remembered

    def is_requested(self, position: int) -> bool:
        return any(start <= position < end for start, end in self.requested)


def read_message(text: str) -> Message:
    flat, foreign = flatten(text), foreign_spans(text)
    own = _mask(flat, foreign)
    requested = find_requested_lists(own)
    listed = min(sum(end - start for start, end in requested), _LONGEST_LIST)
    skimmed = len(own) - own.count(_FILLING) - listed > _READ_WHOLE
    windows = _choose_windows(own) if skimmed else _find_own_stretches(own)
    passages = [passage for window in windows for passage in _group(text, _read_clauses(text, own, *window))]
    return Message(text, flat, foreign, passages, skimmed, requested)


def count_bytes(text: str) -> int:
    """A length that means about as much in English as in Chinese."""
    return len(text.encode(errors="replace"))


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
            is_item = bool(_LIST_ITEM.search(own, max(0, sentence[0] - 12), sentence[0]))
            yield Clause(a, b, sentence, words, before.endswith(_FILLING), after.startswith(PASTE), is_item)


def _is_cut(own: str, sentence: Span, start: int, end: int) -> bool:
    """Whether the edge of the window runs through the sentence, which could take a "never" off it."""
    opens_mid_text = start > 0 and sentence[0] <= start + 1 and own[start - 1] not in f"\n{_FILLING}"
    return opens_mid_text or (sentence[1] >= end - 1 and own[end : end + 1] not in ("", "\n", "\r", PASTE))


def _group(text: str, found: Iterator[Clause]) -> Iterator[Passage]:
    passage: Passage = []
    size = 0
    for clause in found:
        if size >= _FULL_AT_LINE_END and size >= _measure_room(text, passage[-1], clause):
            yield passage
            passage, size = [], 0
        passage.append(clause)
        size += max(count_bytes(clause.words), _LIGHTEST_CLAUSE)
    if passage:
        yield passage


def _measure_room(text: str, previous: Clause, clause: Clause) -> int:
    """How full a passage must be to end between these two: the closer their tie, the fuller."""
    if clause.sentence == previous.sentence or clause.is_list_item or clause.is_limit:
        return 2 * _FULL
    return _FULL_AT_LINE_END if "\n" in text[previous.end : clause.start] else _FULL
