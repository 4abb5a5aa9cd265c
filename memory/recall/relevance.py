"""Where to stop: which of the ranked passages match at all, and which are worth a place in the prompt unasked."""

import math
from collections.abc import Iterator

from memory.recall.embedding import Floats
from memory.recall.ranker import Ranking

# What a full keyword match adds to the likeness of the vectors.
_KEYWORD_WORTH = 0.06
# Without vectors: about one rare word shared with a message of six.
_KEYWORDS_ALONE = 0.4
# Multiples of chance: what the best passage needs, and then what each of the others needs.
_FIRST_HIT, _NEXT_HIT = 0.85, 0.45
_FIRST_LINE, _NEXT_LINE = 1.0, 0.55
_FIRST_IF_GARBLED = 1.5
# How far below the best score a hit, and a line of a briefing, may be.
_HIT_RANGE, _LINE_RANGE = 9.0, 4.0


def pick_hits(ranking: Ranking) -> Iterator[int]:
    """For a search. Once something matches, the doubtful may follow it; if nothing does, there are no hits."""
    needed = _FIRST_IF_GARBLED if ranking.query.garbled else _FIRST_HIT
    evidence, common = _weigh_evidence(ranking)
    if not ranking.shares_words.any() and evidence.max() < needed + common:
        return iter(())
    return ranking.order(ranking.shares_words | (evidence >= _NEXT_HIT), within=_HIT_RANGE)


def pick_relevant(ranking: Ranking) -> Iterator[int]:
    """For a briefing. Most messages need no memory, so the best must beat what chance would give."""
    needed = _FIRST_IF_GARBLED if ranking.query.garbled else _FIRST_LINE
    evidence, common = _weigh_evidence(ranking)
    by_keywords = (ranking.likeness == 0) & ranking.shares_words & (ranking.keywords >= _KEYWORDS_ALONE)
    if not by_keywords.any() and evidence.max() < needed + common:
        return iter(())
    return ranking.order(by_keywords | (evidence >= _NEXT_LINE), within=_LINE_RANGE)


def _weigh_evidence(ranking: Ranking) -> tuple[Floats, float]:
    """Each passage's evidence, and an allowance for a query that resembles everything, in multiples of chance.

    Chance is the likeness that the best of so many unrelated passages seldom reaches.
    """
    size = ranking.selection.size
    chance = 0.05 * math.sqrt(2 * math.log(size + 8))
    evidence = ranking.likeness + _KEYWORD_WORTH * ranking.keywords
    return evidence / chance, max(0, float(ranking.likeness.sum()) / (size + 5)) / 2 / chance
