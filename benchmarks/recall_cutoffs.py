"""What search and the briefing let through and keep out, on stores cut down to several sizes. No service runs.

python -m benchmarks.recall_cutoffs
"""

import random
import sys
from collections import defaultdict
from itertools import islice
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.recall_fit import load_cases
from benchmarks.recall_suite import Store, read_suite
from memory.recall import embedding
from memory.recall.index import Selection
from memory.recall.ranker import Ranking
from memory.recall.relevance import pick_hits, pick_relevant

HELD_OUT = Path(__file__).with_name("recall_held_out.jsonl")
SIZES = 3, 15, 60


def measure(stores: list[Store]) -> dict[tuple[str, int], list[float]]:
    """Each query gets a store of its own: its relevant memories, and others drawn at random."""
    results, chance = defaultdict[tuple[str, int], list[float]](list), random.Random(0)
    families = [question["family"] for store in stores for question in store["queries"]]
    for case, family in zip(load_cases(stores, threaded=False), families, strict=True):
        name, pick = ("briefing", pick_relevant) if family in ("task", "none") else ("search", pick_hits)
        index = case.selection.index
        others = sorted(index.documents.keys() - case.relevant)
        for size in SIZES:
            kept = [*case.relevant, *chance.sample(others, size - len(case.relevant))]
            ranking = Ranking(Selection(index, np.isin(index.table["key"], kept)), case.query)
            found = set(ranking.selection.keys[list(islice(pick(ranking), 10))])
            if case.relevant:
                results[f"{name} finds", size].append(len(found & case.relevant) / len(case.relevant))
                results[f"{name} adds others", size].append(len(found - case.relevant))
            else:
                results[f"{name} stays empty", size].append(not found)
    return results


def main() -> None:
    if not embedding.load():
        sys.exit(embedding.describe())
    results = measure(read_suite(HELD_OUT))
    print(f"{'memories':22}", *(f"{size:5}" for size in SIZES), "queries")
    for name in sorted({name for name, _ in results}):
        print(f"{name:22}", *(f"{mean(results[name, size]):5.2f}" for size in SIZES), len(results[name, SIZES[0]]))


if __name__ == "__main__":
    main()
