"""Which memories bear on a message."""

from itertools import islice

import numpy as np

from memory.recall.index import Selection
from memory.recall.memories import Reach, memories
from memory.recall.passages import read_passage, split_passages
from memory.recall.ranker import Ranking
from memory.recall.relevance import pick_relevant
from memory.recall.search import prepare_query
from memory.recall.tokens import tokenize, weigh

# What lies further than this from both ends of a message is a paste, not the request.
_READ_FROM_EACH_END = 4000


def relevant(*, project_id: int | None, message: str, limit: int) -> list[int]:
    """Ids of the current, public revisions that bear on the message, best first. Usually there are none."""
    reach = Reach(project_id)
    with memories.current():
        selection = memories.select_visible(reach)
        passages = _pick_passages(message, selection) if selection.size else []
    if not (queries := [prepare_query(passage) for passage in passages]):
        return []
    scores: dict[int, float] = {}
    with memories.current():
        selection = memories.select_visible(reach)
        for query in queries if selection.size else ():
            ranking = Ranking(selection, query)
            for place in islice(pick_relevant(ranking), limit):
                key, score = int(selection.keys[place]), float(ranking.scores[place])
                scores[key] = max(score, scores.get(key, score))
    return sorted(scores, key=lambda key: -scores[key])[:limit]


def keep_current(project_id: int | None, revisions: list[int]) -> set[int]:
    """Those that are still current and public in the project. Every turn asks, so the index answers."""
    if not revisions:
        return set()
    with memories.current():
        keys = memories.select_visible(Reach(project_id)).keys
    return set(keys[np.isin(keys, revisions)].tolist())


def _pick_passages(message: str, selection: Selection) -> list[str]:
    """The first and the last, where people put the request, and the one between that is most in the memories' words."""
    if len(message) > 2 * _READ_FROM_EACH_END:
        message = f"{message[:_READ_FROM_EACH_END]}\n{message[-_READ_FROM_EACH_END:]}"
    passages = [read_passage(message, span) for span in split_passages(message)]
    if len(passages) > 3:
        passages[1:-1] = [max(passages[1:-1], key=lambda passage: _rate_overlap(passage, selection))]
    return [passage for passage in passages if tokenize(passage)]


def _rate_overlap(passage: str, selection: Selection) -> float:
    holders = {term: len(selection.find_term(term)[0]) for term in set(tokenize(passage))}
    return sum(weigh(term) / count for term, count in holders.items() if count)
