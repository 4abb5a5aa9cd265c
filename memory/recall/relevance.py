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
_FIRST, _FIRST_IF_GARBLED = 0.85, 1.5
_NEXT_HIT, _NEXT_LINE = 0.45, 0.55
# Likeness to small talk beyond this raises the bar. A briefing is the stricter, as nobody asked for it.
_HIT_IDLENESS, _LINE_IDLENESS = 0.15, 0.11
# How far below the best score a hit, and a line of a briefing, may be.
_HIT_RANGE, _LINE_RANGE = 9.0, 4.0


def pick_hits(ranking: Ranking) -> Iterator[int]:
    """For a search. Once something matches, the doubtful may follow it; if nothing does, there are no hits."""
    evidence, bar = _weigh_evidence(ranking, idleness_allowed=_HIT_IDLENESS)
    if not ranking.shares_words.any() and evidence.max() < bar:
        return iter(())
    return ranking.order(ranking.shares_words | (evidence >= _NEXT_HIT), within=_HIT_RANGE)


def pick_relevant(ranking: Ranking) -> Iterator[int]:
    """For a briefing. Most messages need no memory, and a shared word counts only where there is no vector to ask."""
    evidence, bar = _weigh_evidence(ranking, idleness_allowed=_LINE_IDLENESS)
    by_keywords = (ranking.likeness == 0) & ranking.shares_words & (ranking.keywords >= _KEYWORDS_ALONE)
    if not by_keywords.any() and evidence.max() < bar:
        return iter(())
    return ranking.order(by_keywords | (evidence >= _NEXT_LINE), within=_LINE_RANGE)


def _weigh_evidence(ranking: Ranking, *, idleness_allowed: float) -> tuple[Floats, float]:
    """Each passage's evidence, and the bar that the best must clear, both in multiples of chance.

    Chance is the likeness that the best of so many unrelated passages seldom reaches.
    """
    size, query = ranking.selection.size, ranking.query
    chance = 0.05 * math.sqrt(2 * math.log(size + 8))
    # A query that resembles everything has that much less to say about any one passage.
    allowance = max(0, float(ranking.likeness.sum()) / (size + 5)) / 2
    floor = chance * (_FIRST_IF_GARBLED if query.garbled else _FIRST) + allowance
    bar = max(floor, chance + query.idleness - idleness_allowed)
    return (ranking.likeness + _KEYWORD_WORTH * ranking.keywords) / chance, bar / chance
