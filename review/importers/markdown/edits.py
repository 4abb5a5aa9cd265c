"""Tells which of a file's new lines are edits of lines that have left it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from memory.models import Revision, wording_key

ALIKE = 0.6
WORD = re.compile(r"[a-z0-9]+|\w")
# Each line is compared with a few that share its rarer words, so that rewriting a long file takes linear time.
COMMON, COMPARED, CHARACTERS = 50, 3, 1000


def pair_edits(new: Sequence[Revision], gone: Sequence[Revision]) -> dict[int, int]:
    """Places in `new`, each with the place in `gone` of what it was. The likest pairs are made first."""
    pairs: dict[int, int] = {}
    taken = set()
    for _, at, was in sorted(_compare(new, gone), key=lambda found: -found[0]):
        if at not in pairs and was not in taken:
            pairs[at] = was
            taken.add(was)
    return pairs


def _compare(new: Sequence[Revision], gone: Sequence[Revision]) -> Iterator[tuple[float, int, int]]:
    """The same words under any heading, or like words under the same one."""
    by_text, by_word = defaultdict(list), defaultdict(list)
    for was, old in enumerate(gone):
        by_text[wording_key(old.text)].append(was)
        for word in _list_words(old):
            by_word[old.context, word].append(was)
    for at, value in enumerate(new):
        for was in by_text.get(wording_key(value.text), [])[:COMMON]:
            yield 2 + (gone[was].context == value.context), at, was
        holders = (by_word.get((value.context, word), []) for word in _list_words(value))
        for was, _ in Counter(was for each in holders if len(each) <= COMMON for was in each).most_common(COMPARED):
            likeness = SequenceMatcher(None, gone[was].text[:CHARACTERS], value.text[:CHARACTERS], False).ratio()
            if likeness >= ALIKE:
                yield likeness, at, was


def _list_words(value: Revision) -> list[str]:
    return sorted(set(WORD.findall(value.text[:CHARACTERS].casefold())))
