"""Where to stop: which of the ranked passages match at all, and which are worth a place in the prompt unasked."""

import math
from collections.abc import Iterator

from memory.recall.ranker import Ranking

# What a full keyword match adds to the likeness of the vectors.
_KEYWORD_WORTH = 0.06
# Without vectors: about one rare word shared with a message of six.
_KEYWORDS_ALONE = 0.4
# Shares of the chance likeness.
_ASKED, _FOLLOWING = 0.75, 0.4
# How far below the best score a hit, and a line of a briefing, may be.
_HIT_RANGE, _BRIEFING_RANGE = 9.0, 4.0


def pick_hits(ranking: Ranking) -> Iterator[int]:
    """For a search. Once something matches, the doubtful may follow it; if nothing does, there are no hits."""
    chance = _estimate_chance(ranking)
    if not (ranking.shares_words.any() or ranking.likeness.max() >= _ASKED * chance):
        return iter(())
    return ranking.order(ranking.shares_words | (ranking.likeness >= _FOLLOWING * chance), within=_HIT_RANGE)


def pick_relevant(ranking: Ranking) -> Iterator[int]:
    """For a briefing. Most messages need no memory, so the best must beat what chance would give."""
    chance, keywords = _estimate_chance(ranking), ranking.signals["keywords"]
    evidence = ranking.likeness + _KEYWORD_WORTH * keywords
    by_keywords = (ranking.likeness == 0) & ranking.shares_words & (keywords >= _KEYWORDS_ALONE)
    if not (by_keywords.any() or evidence.max() >= chance):
        return iter(())
    return ranking.order(by_keywords | (evidence >= 0.6 * chance), within=_BRIEFING_RANGE)


def _estimate_chance(ranking: Ranking) -> float:
    """The likeness that the best of so many unrelated passages seldom reaches."""
    return 0.105 + 0.011 * math.log(ranking.selection.size)
