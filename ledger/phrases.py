"""Finds erased words where they were repeated."""

from collections.abc import Iterable, Iterator
from typing import Any

from ledger.barriers import BLANK, blank_spans

ENDS = f" \t\r\n.,;:!?。，；：！？{BLANK}"
# Shorter ones, such as "yes" or "好的", are everywhere and give nothing away.
SHORTEST_BYTES = 7


class Phrases:
    """Matched literally, in any case, and never inside a longer Latin word or number."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        trimmed = {_lower(text.strip(ENDS)) for text in texts}
        self.texts = sorted(text for text in trimmed if len(text.encode()) >= SHORTEST_BYTES)

    def __bool__(self) -> bool:
        return bool(self.texts)

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        text = _lower(text)
        for phrase in self.texts:
            end = 0
            while (start := text.find(phrase, end)) >= 0:
                end = start + len(phrase)
                if not (_splits_word(text, start) or _splits_word(text, end)):
                    yield start, end

    def occur_in(self, *values: Any) -> bool:
        return any(self.blank(value) != value for value in values)

    def blank(self, value: Any) -> Any:
        """A text, or JSON data with texts in it, without the phrases."""
        if isinstance(value, dict):
            return {name: self.blank(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.blank(item) for item in value]
        return blank_spans(value, self.find(value)) if isinstance(value, str) else value


def is_blank(text: str) -> bool:
    return not text.strip(ENDS)


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()  # the one letter that lower() would turn into two


def _splits_word(text: str, place: int) -> bool:
    pair = text[max(place - 1, 0) : place + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()
