"""Shared ground for the rules that read English and Chinese wording."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from opencc import OpenCC

HAN = "\u3400-\u9fff"
Span = tuple[int, int]

_SENTENCE_END = r"[。;\n]|[.!?](?![!-~])"
_SENTENCE_BREAK = re.compile(_SENTENCE_END)
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e|mrs?|ms|dr|st|ave|rd|apt|vs|[ap]\.m)\.\Z")
_CLAUSE_BREAK = re.compile(rf"{_SENTENCE_END}|,(?!\d\d\d\b)|—| --? ")
_LISTED = re.compile(r"(?:(?:[\w./-]+ )?(?:and|n?or) )?(?!(?:please|ok|okay|thanks|though|always)$)[\w./-]+", re.ASCII)
# Curly quotes, and the variants that OpenCC maps only as part of a word.
_VARIANTS = dict(zip("‘’“”帳帐妳祕著\u00a0", "''\"\"账账你秘着 ", strict=True))


@cache
def _load_converter() -> OpenCC:
    return OpenCC("t2s")


class _FlatForms(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        if char in _VARIANTS:
            flat = _VARIANTS[char]
        elif "\u3400" <= char <= "\u9fff":
            flat = _load_converter().convert(char)
        else:
            flat = unicodedata.normalize("NFKC", char).lower()
        self[code] = flat if len(flat) == 1 else char
        return self[code]


_FLAT_FORMS = _FlatForms()


def flatten(text: str) -> str:
    """Return the text in lower case, half width and Simplified Chinese, with every offset unchanged."""
    return text.lower() if text.isascii() else text.translate(_FLAT_FORMS)


def either(choices: str) -> str:
    """Turn a block of patterns, separated by `|` or line breaks, into one group in which spaces count."""
    return "(?-x:" + "|".join(line.strip() for line in choices.strip().splitlines()) + ")"


def compile_phrases(english: str, chinese: str) -> re.Pattern[str]:
    """Compile two blocks for use on flattened text. English phrases match whole words only."""
    # ASCII mode makes the edge between a Latin word and a Chinese character a word boundary.
    return re.compile(rf"\b(?=\w){either(english)}\b|(?=[{HAN}]){either(chinese)}", re.ASCII)


def split_sentences(flat: str) -> list[Span]:
    """Return the sentences of flattened text, without the space and marks between them."""
    return _split(flat, _SENTENCE_BREAK, 0, len(flat))


def split_clauses(flat: str, start: int = 0, end: int | None = None) -> list[Span]:
    """Return the clauses of flattened text, or of the part from `start` to `end`."""
    return _split(flat, _CLAUSE_BREAK, start, len(flat) if end is None else end)


def split_listings(flat: str) -> list[Span]:
    """Return the clauses of flattened text, keeping a list such as "a, b or c" with the clause that opens it."""
    spans: list[Span] = []
    for start, end in split_clauses(flat):
        if spans and flat[spans[-1][1]] == "," and _LISTED.fullmatch(flat, start, end):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _split(flat: str, breaks: re.Pattern[str], start: int, end: int) -> list[Span]:
    cuts = [
        mark.span()
        for mark in breaks.finditer(flat, start, end)
        if not (mark[0] == "." and _ABBREVIATION.search(flat, max(0, mark.end() - 5), mark.end()))
    ]
    spans = []
    for stop, resume in [*cuts, (end, end)]:
        piece = flat[start:stop]
        if piece.strip():
            spans.append((stop - len(piece.lstrip()), start + len(piece.rstrip())))
        start = resume
    return spans


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(span[0] < end and start < span[1] for start, end in others)
