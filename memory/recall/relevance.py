"""Where to stop: which of the ranked passages match at all, and which are worth a place in the prompt unasked."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from memory.recall.embedding import Floats
from memory.recall.ranker import Ranking

# What a full keyword match adds to the likeness of the vectors.
_KEYWORD_WORTH = 0.06
# Without vectors: about one rare word shared with a message of six.
_KEYWORDS_ALONE = 0.4
# Multiples of chance: what a passage needs to stand out, and what it needs to follow one that does.
_ALONE, _ALONE_IF_GARBLED, _FOLLOWING = 0.9, 1.5, 0.45
# What follows must also have this share of the best passage's evidence, or a small store would be listed whole.
_SHARE_OF_BEST = 0.5
# Likeness to small talk beyond this raises the bar. A briefing is the stricter, as nobody asked for it.
_HIT_IDLENESS, _LINE_IDLENESS = 0.17, 0.12
# Likeness runs lower between languages. A briefing allows for it; for a search that lets in too much nonsense.
_FOREIGN_WORTH = 0.015
# How far below the best score a hit, and a line of a briefing, may be.
_HIT_RANGE, _LINE_RANGE = 9.0, 4.0


def pick_hits(ranking: Ranking) -> Iterator[int]:
    """For a search. Once something matches, the doubtful may follow it; if nothing does, there are no hits."""
    evidence = _weigh_evidence(ranking)
    if not ranking.shares_words.any() and not _mark_outstanding(ranking, evidence, _HIT_IDLENESS).any():
        return iter(())
    return ranking.order(ranking.shares_words | _mark_plausible(ranking, evidence), within=_HIT_RANGE)


def pick_relevant(ranking: Ranking) -> Iterator[int]:
    """For a briefing. Most messages need no memory, and a shared word counts only where there is no vector to ask."""
    by_keywords = (ranking.likeness == 0) & ranking.shares_words & (ranking.keywords >= _KEYWORDS_ALONE)
    evidence = _weigh_evidence(ranking) + np.float32(_FOREIGN_WORTH) * ranking.signals.get("foreign", 0)
    outstanding = _mark_outstanding(ranking, evidence, _LINE_IDLENESS)
    if not by_keywords.any() and not outstanding.any():
        return iter(())
    # A message may touch on several things, so what stands out is kept however far it is behind the best.
    close = _mark_plausible(ranking, evidence) & (ranking.scores > ranking.scores.max() - _LINE_RANGE)
    return ranking.order(by_keywords | outstanding | close, within=_HIT_RANGE)


def _mark_plausible(ranking: Ranking, evidence: Floats) -> NDArray[np.bool_]:
    return evidence >= max(_FOLLOWING * _estimate_chance(ranking), _SHARE_OF_BEST * float(evidence.max()))


def _mark_outstanding(ranking: Ranking, evidence: Floats, idleness_allowed: float) -> NDArray[np.bool_]:
    """The passages whose likeness to the query neither chance nor small talk accounts for."""
    selection, query, chance = ranking.selection, ranking.query, _estimate_chance(ranking)
    if query.vector is None or query.idle_talk is None:
        return np.zeros(selection.size, np.bool_)
    # A query that resembles everything has that much less to say about any one passage.
    allowance = max(0, float(ranking.likeness.sum()) / (selection.size + 5)) / 2
    floor = chance * (_ALONE_IF_GARBLED if query.garbled else _ALONE) + allowance
    idleness = query.idle_talk @ query.vector + chance * selection.compare(query.idle_talk)
    outstanding: NDArray[np.bool_] = evidence >= np.maximum(floor, chance + idleness - idleness_allowed)
    return outstanding


def _weigh_evidence(ranking: Ranking) -> Floats:
    return ranking.likeness + np.float32(_KEYWORD_WORTH) * ranking.keywords


def _estimate_chance(ranking: Ranking) -> float:
    """The likeness that the best of so many unrelated passages seldom reaches."""
    return 0.05 * math.sqrt(2 * math.log(ranking.selection.size + 20))
