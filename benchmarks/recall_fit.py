"""Fit the ranker's weights, and show how the cut-offs do with them. Nothing is stored, and no service runs.

    python -m benchmarks.recall_fit --messages locomo.jsonl --memories prefeval.jsonl

The first five stores of each suite are fitted on, with the small bilingual set beside this file; the rest are held out.
"""

import argparse
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Any

import django
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks.recall_suite import Store, read_suite

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "solopup_site.settings")
django.setup()

from memory.recall import embedding  # noqa: E402
from memory.recall.index import Document, Index, Selection, pack  # noqa: E402
from memory.recall.ranker import WEIGHTS, Query, Ranking  # noqa: E402
from memory.recall.relevance import pick_hits, pick_relevant  # noqa: E402
from memory.recall.search import prepare_query  # noqa: E402

FITTED_STORES = 5
BILINGUAL = Path(__file__).with_name("recall_bilingual.jsonl")


@dataclass
class Case:
    selection: Selection
    query: Query
    relevant: set[int]


def load_cases(stores: list[Store], *, threaded: bool) -> Iterator[Case]:
    model = embedding.get_model()
    for store in stores:
        index: Index[None] = Index()
        index.clear_vectors(model.dimensions if model else 0)
        keys, threads = {}, dict[str, int]()
        for key, doc in enumerate(store["docs"]):
            keys[doc["id"]] = key
            thread = threads.setdefault(doc["session"], len(threads) + 1) if threaded else 0
            # Imported memories all bear the day of their import.
            day = date.fromisoformat(doc["at"][:10]).toordinal() if threaded else 1
            index.add(document := Document(key, doc["text"], day, None, thread))
            if model:
                index.set_vectors(document, pack(model.embed_units(index.read_passages(document))))
        selection = Selection(index, np.ones(index.size, np.bool_))
        for query in store["queries"]:
            yield Case(selection, prepare_query(query["query"]), {keys[name] for name in query["relevant"]})


def fit(suites: list[list[Case]], weights: dict[str, float]) -> dict[str, float]:
    """Make the relevant passages likeliest under a softmax of the scores. Each suite counts the same."""
    samples = []
    for cases in suites:
        for case in (case for case in cases if case.relevant):
            ranking = Ranking(case.selection, case.query, weights)
            signals = np.stack([ranking.signals.get(name, 0 * ranking.scores) for name in weights], axis=1)
            wanted = np.isin(case.selection.keys, list(case.relevant))
            samples.append((signals, wanted / wanted.sum(), 1 / len(cases)))
    spread = np.concatenate([signals for signals, _, _ in samples]).std(axis=0) + 1e-6

    def measure_loss(scaled: Any) -> tuple[float, Any]:
        loss, slope = 0.002 * scaled @ scaled, 0.004 * scaled
        for signals, target, share in samples:
            odds = log_softmax(signals @ (scaled / spread))
            loss -= share * target @ odds
            slope = slope + share * (np.exp(odds) - target) @ signals / spread
        return loss, slope

    best = minimize(measure_loss, np.array(list(weights.values())) * spread, jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 2) for name, weight in zip(weights, best / spread, strict=True)}


def report(name: str, cases: list[Case], weights: dict[str, float]) -> None:
    rankings = [(Ranking(case.selection, case.query, weights), case.relevant) for case in cases]

    def measure(pick: Callable[[Ranking], Iterator[int]], limit: int) -> str:
        found = [({*r.selection.keys[list(islice(pick(r), limit))]}, relevant) for r, relevant in rankings]
        recall = mean(len(keys & relevant) / len(relevant) for keys, relevant in found if relevant)
        quiet = [not keys for keys, relevant in found if not relevant]
        return f"{recall:.3f}" + (f" (quiet {mean(quiet):.2f})" if quiet else "")

    print(f"{name:22} R@5 {measure(pick_hits, 5)}  R@10 {measure(pick_hits, 10)}  briefed {measure(pick_relevant, 8)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--messages", type=Path, required=True, help="a suite of conversations")
    parser.add_argument("--memories", type=Path, required=True, help="a suite of standalone statements")
    options = parser.parse_args()
    if not embedding.load():
        parser.exit(1, f"{embedding.describe()}\n")
    fitted, held_out = {}, {}
    for path, threaded in (options.messages, True), (options.memories, False), (BILINGUAL, False):
        stores = read_suite(path)
        fitted[path.stem] = list(load_cases(stores[:FITTED_STORES], threaded=threaded))
        held_out[f"{path.stem}, held out"] = list(load_cases(stores[FITTED_STORES:], threaded=threaded))
    weights = WEIGHTS
    for _ in range(3):  # The conversation's signals are made of the others, so the fit is repeated.
        weights = fit(list(fitted.values()), weights)
    print(weights)
    for name, cases in (fitted | held_out).items():
        if cases:
            report(name, cases, weights)


if __name__ == "__main__":
    main()
