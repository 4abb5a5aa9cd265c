"""The one ranker: a weighted sum of a few signals, for memories and messages alike."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from memory.recall.dates import find_periods
from memory.recall.embedding import Floats
from memory.recall.index import Ints, Selection
from memory.recall.tokens import FRAGMENT, fold, is_unspaced, tokenize, weigh

# Log-odds for one unit of each signal, as `python -m benchmarks.recall_fit` prints them.
WEIGHTS = {
    "meaning": 28.73,  # likeness of the vectors
    "foreign": -1.69,  # in another script, with no word in common
    "foreign_meaning": 17.9,  # likeness again for those, as it runs lower between languages
    "commonplace": -6.76,  # likeness to the rest of the store: such a passage resembles every query a little
    "keywords": 4.08,  # BM25, discounted where the vectors have seen the match too
    "nearby": 3.25,  # in a conversation, the query's terms in the passage or its neighbours
    "answer": 0.23,  # how well the question just before it matches
    "conversation": 0.62,  # how much better its conversation's best passage matches
    "opening": 2.01,  # early in its conversation, where people state their business
    "date": 2.34,  # said in or just after the period that the query names
    "asks": -0.86,  # a question seldom holds the answer
}

_SATURATION, _LENGTH_SHARE = 1.2, 0.5  # BM25's k1 and b
# A small store is taken as part of a larger one, or a word in its only memory would count as common.
_UNSEEN_PASSAGES = 20
# What a term is worth to the passages at the distances in `index.NEAR`. Talk carries its subject forward.
_NEAR_SHARES = np.array([1, 0.8, 0.6, 0.5, 0.3], np.float32)
_MOST_TERMS, _MOST_NEARBY_TERMS = 64, 12
_SURE_LIKENESS = 0.3
_DAYS_TO_FADE = 7


@dataclass(frozen=True)
class Query:
    text: str
    vector: Floats | None
    today: date
    idle_talk: Floats | None = None  # the small talk that is most like it
    garbled: bool = False  # the model knows none of its words, so its vector says little


class Ranking:
    """How well each place of a selection answers a query. The selection must not be empty."""

    def __init__(self, selection: Selection, query: Query, weights: dict[str, float] = WEIGHTS) -> None:
        self.selection, self.query = selection, query
        # Whether a whole word of the query is there, or failing that a good share of its characters.
        self.shares_words: NDArray[np.bool_] = np.zeros(selection.size, np.bool_)
        self.signals = {"asks": selection.asks.astype(np.float32)}
        self.likeness = self.keywords = self._zeros()
        self._match_keywords(query.text)
        self._match_dates(query)
        if query.vector is not None:
            self._match_meaning(query.text, query.vector)
        if selection.threaded:
            self._match_conversation(weights)
        self.scores = self._add_up(weights, *self.signals)

    def order(self, wanted: NDArray[np.bool_], *, within: float) -> Iterator[int]:
        """The best place of each wanted document, best first and then latest first, down to `within` below the top."""
        scores = np.where(wanted, self.scores, -np.inf)
        places = np.flatnonzero(scores > scores.max() - within)
        seen = set()
        # Few are ever asked for, so the best are sorted apart from the rest.
        bar = np.partition(scores[places], -100)[-100] if len(places) > 100 else -np.inf
        best = scores[places] >= bar
        for part in places[best], places[~best]:
            for place in part[np.lexsort((-self.selection.keys[part], -scores[part]))].tolist():
                if (key := self.selection.keys[place]) not in seen:
                    seen.add(key)
                    yield place

    def _match_keywords(self, text: str) -> None:
        selection = self.selection
        terms: list[tuple[float, Ints, Floats]] = []
        total = 0.0
        for term in dict.fromkeys(tokenize(text)):
            places, counts = selection.find_term(term)
            weight = weigh(term, known=len(places) > 0) * _rate_rarity(len(places), selection.size)
            total += weight
            if len(places):
                damping = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * selection.relative_lengths[places])
                terms.append((weight, places, (counts * (_SATURATION + 1) / (counts + damping)).astype(np.float32)))
                if weigh(term) > FRAGMENT:
                    self.shares_words[places] = True
        keywords, nearby = self._zeros(), self._zeros()
        for rank, (weight, places, strengths) in enumerate(sorted(terms, key=lambda term: -term[0])[:_MOST_TERMS]):
            # By the root of the total, one chance word of a long query counts for little.
            strengths *= weight / math.sqrt(total)
            keywords[places] += strengths
            if selection.threaded and rank < _MOST_NEARBY_TERMS:
                best = np.zeros(selection.size + 1, np.float32)
                np.maximum.at(best, selection.neighbours[places].ravel(), np.outer(strengths, _NEAR_SHARES).ravel())
                nearby += best[:-1]
        self.shares_words |= keywords > math.sqrt(total) / 3
        self.keywords = keywords
        self.signals |= {"keywords": keywords, "nearby": nearby}

    def _match_meaning(self, text: str, vector: Floats) -> None:
        selection = self.selection
        self.likeness = selection.compare(vector)
        meaning = _center(self.likeness)
        above = np.maximum(meaning, 0)
        foreign = ((selection.unspaced != is_unspaced(text)) & ~self.shares_words).astype(np.float32)
        # Capped twice: more likeness must never lower a score, and keywords must still tell near twins apart.
        discount = np.minimum(self.keywords, 2) * np.minimum(above / _SURE_LIKENESS, 0.75)
        self.signals |= {
            "meaning": meaning,
            "foreign": foreign,
            "foreign_meaning": foreign * above,
            "commonplace": _center(selection.compare_with_average()),
            "keywords": self.keywords - discount,
        }

    def _match_dates(self, query: Query) -> None:
        days = self.selection.days
        last_year = date.fromordinal(days.max()).year
        years = range(max(date.fromordinal(days.min()).year, last_year - 10), last_year + 1)
        if periods := find_periods(fold(query.text), today=query.today, years=years):
            closeness = self._zeros()
            for first, last in periods:
                # People tell of a thing on the day or soon after it. The day before allows for time zones.
                fading = np.exp(np.clip(last.toordinal() - days, -200, 0).astype(np.float32) / _DAYS_TO_FADE)
                closeness = np.maximum(closeness, fading * (days >= first.toordinal() - 1))
            # Like a keyword, a period counts for more the less of the store it covers.
            self.signals["date"] = closeness * math.log((len(days) + 1) / (closeness.sum() + 1))

    def _match_conversation(self, weights: dict[str, float]) -> None:
        selection = self.selection
        own = np.maximum(self._add_up(weights, "meaning", "foreign_meaning", "keywords"), 0)
        starts = selection.thread_starts
        answer = np.roll(own * selection.asks, 1)
        answer[starts] = 0
        best = np.repeat(np.maximum.reduceat(own, starts), selection.thread_sizes)
        self.signals |= {"answer": answer, "conversation": best - own, "opening": selection.earliness}

    def _add_up(self, weights: dict[str, float], *names: str) -> Floats:
        total = self._zeros()
        for name in names:
            if name in self.signals:
                total += weights[name] * self.signals[name]
        return total

    def _zeros(self) -> Floats:
        return np.zeros(self.selection.size, np.float32)


def _center(likeness: Floats) -> Floats:
    """Measure from the usual value, which a passage that still awaits its vector is taken to have."""
    known = likeness != 0
    centered: Floats = (likeness - float(likeness.sum()) / (int(np.count_nonzero(known)) + _UNSEEN_PASSAGES)) * known
    return centered


def _rate_rarity(holders: int, passages: int) -> float:
    """Inverse document frequency, scaled so that a term in one passage or none rates 1 in a store of any size."""
    whole = passages + _UNSEEN_PASSAGES + 1
    return math.log(whole / (max(holders, 1) + 0.5)) / math.log(whole / 1.5)
