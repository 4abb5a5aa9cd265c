"""Cut text into passages, each short enough for one vector to stand for it."""

import re

from ledger.barriers import BLANK

# Bytes are a fair measure of tokens in Chinese and English alike: this is about 120.
_PASSAGE_BYTES = 480
# The last place to cut, from the best kind to the worst.
_CUTS = [re.compile(f".*(?:{cut})", re.DOTALL) for cut in (r"\n|[。！？]|[.!?]\s", r"[，；、]|\s", r"[^\w]")]


def split_passages(text: str) -> list[tuple[int, int]]:
    """Spans that cover the text, less those with nothing in them."""
    spans, start = [], 0
    while start < len(text):
        fitting = text[start : start + _PASSAGE_BYTES].encode(errors="replace")[:_PASSAGE_BYTES]
        end = after = start + len(fitting.decode(errors="ignore"))
        if end < len(text):
            cut = next(filter(None, (cut.match(text, (start + end) // 2, end) for cut in _CUTS)), None)
            # With no break to cut at, passages overlap, so that the word at the cut is whole in one of them.
            end, after = (cut.end(), cut.end()) if cut else (end, end - 16)
        if read_passage(text, (start, end)):
            spans.append((start, end))
        start = after
    return spans


def read_passage(text: str, span: tuple[int, int]) -> str:
    return text[span[0] : span[1]].replace(BLANK, " ").strip()
