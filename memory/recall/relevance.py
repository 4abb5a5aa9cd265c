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
# What a hit needs beyond that if the query is self-contained. It is little, as a bare keyword reads like trivia too.
_HIT_MARGIN = 0.01
# The same for a briefing: from a sure task, to a message that is surely small talk or general knowledge.
_TASK_MARGIN, _SELF_CONTAINED_MARGIN = -0.025, 0.25
# Likeness runs lower between languages. A briefing allows for it; for a search that lets in too much nonsense.
_FOREIGN_WORTH = 0.015
# How far below the best score a hit, and a line of a briefing, may be.
_HIT_RANGE, _LINE_RANGE = 9.0, 4.0


def pick_hits(ranking: Ranking) -> Iterator[int]:
    """For a search. Once something matches, the doubtful may follow it; if nothing does, there are no hits."""
    evidence = _weigh_evidence(ranking)
    bar = _set_bar(ranking) + _HIT_MARGIN * ranking.query.self_contained
    if not ranking.shares_words.any() and not (evidence >= bar).any():
        return iter(())
    return ranking.order(ranking.shares_words | _mark_plausible(ranking, evidence), within=_HIT_RANGE)


def pick_relevant(ranking: Ranking) -> Iterator[int]:
    """For a briefing. Most messages need no memory, and a shared word counts only where there is no vector to ask."""
    by_keywords = (ranking.likeness == 0) & ranking.shares_words & (ranking.keywords >= _KEYWORDS_ALONE)
    evidence = _weigh_evidence(ranking) + np.float32(_FOREIGN_WORTH) * ranking.signals.get("foreign", 0)
    # Squared, so that a message in doubt is treated more like a task: a lost rule costs more than a needless line.
    margin = _TASK_MARGIN + (_SELF_CONTAINED_MARGIN - _TASK_MARGIN) * ranking.query.self_contained**2
    bar = _set_bar(ranking)
    if not by_keywords.any() and not (evidence >= bar + margin).any():
        return iter(())
    # A message may touch on several things, so what stands out is kept however far it is behind the best.
    outstanding = evidence >= bar + max(margin, 0)
    close = _mark_plausible(ranking, evidence) & (ranking.scores > ranking.scores.max() - _LINE_RANGE)
    return ranking.order(by_keywords | outstanding | close, within=_HIT_RANGE)


def _mark_plausible(ranking: Ranking, evidence: Floats) -> NDArray[np.bool_]:
    return evidence >= max(_FOLLOWING * _estimate_chance(ranking), _SHARE_OF_BEST * float(evidence.max()))


def _set_bar(ranking: Ranking) -> float:
    """The evidence that chance does not account for. Without the query's vector, none is enough."""
    if ranking.query.vector is None:
        return math.inf
    # A query that resembles everything has that much less to say about any one passage.
    allowance = max(0, float(ranking.likeness.sum()) / (ranking.selection.size + 5)) / 2
    return _estimate_chance(ranking) * (_ALONE_IF_GARBLED if ranking.query.garbled else _ALONE) + allowance


def _weigh_evidence(ranking: Ranking) -> Floats:
    return ranking.likeness + np.float32(_KEYWORD_WORTH) * ranking.keywords


def _estimate_chance(ranking: Ranking) -> float:
    """The likeness that the best of so many unrelated passages seldom reaches."""
    return 0.05 * math.sqrt(2 * math.log(ranking.selection.size + 20))
