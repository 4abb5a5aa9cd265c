"""Train the network that relates a message to a memory: `python -m review.local.training.relating`.

It first prints the outcomes of cross-validation, with each memory hidden among unrelated ones.
"""

import json
import random
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from review.local.relating import Relation, find_change, relate
from review.local.relating.changes import find_own_sentences, propose_spans
from review.local.relating.comparing import weigh
from review.local.relating.features import describe_pair
from review.local.relating.network import WEIGHTS, Network, Odds
from review.local.relating.reading import read
from review.local.relating.rules import split_rules
from review.local.relating.verdicts import find_surroundings, may_concern

PAIRS = Path(__file__).with_name("pairs")
CLASSES = {
    "both": "separate",
    "repeated": "same",
    "changed": "conflict",
    "partly-changed": "conflict",
    "unchanged": "passing",
}
FOLDS, NETS, DISTRACTORS = 5, 5, 11


@dataclass(frozen=True)
class Pair:
    """`statement` is the part of the message between ⟦ and ⟧, or else all of it."""

    label: str
    memory: str
    message: str
    statement: str


def load_pairs() -> list[Pair]:
    pairs = []
    for path in sorted(PAIRS.glob("*.jsonl")):
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            statement = row["message"].split("⟦")[-1].split("⟧")[0]
            pairs.append(Pair(row["label"], row["memory"], row["message"].replace("⟦", "").replace("⟧", ""), statement))
    return pairs


def find_distractors(pair: Pair, memories: list[str]) -> list[str]:
    """The memories on other subjects that share most words with the message, as a search would return them."""
    own, said = read(pair.memory), read(pair.message)
    kinds = {
        term.kind for text in (own, said) for term in text.select("value") if not term.kind.startswith(("n", "lit"))
    }

    def count_shared(memory: str, names: frozenset[str]) -> float:
        return weigh(term for term in read(memory).terms if term.name in names)

    def is_unrelated(memory: str) -> bool:
        other = read(memory)
        shared = count_shared(memory, own.names) + any(term.kind in kinds for term in other.select("value"))
        return shared < min(2, 0.4 * min(weigh(own.terms), weigh(other.terms))) and memory != pair.message

    sample = random.Random(pair.message).sample(memories, 200)
    return sorted(filter(is_unrelated, sample), key=lambda memory: -count_shared(memory, said.names))[:DISTRACTORS]


def list_examples(pair: Pair, distractors: list[str]) -> Iterator[tuple[dict[str, float], int]]:
    start = pair.message.index(pair.statement)
    spans = {(start, start + len(pair.statement))}
    if len(proposed := list(propose_spans(pair.message, find_own_sentences(pair.message), pair.memory))) == 1:
        spans.add(proposed[0])
    for span in sorted(spans):
        new, around = read(pair.message[slice(*span)]), read(find_surroundings(pair.message, *span))
        for memory, name in [(pair.memory, CLASSES[pair.label]), *((other, "separate") for other in distractors[:2])]:
            old = max(map(read, split_rules(memory)), key=lambda rule: len(rule.names & around.names))
            if may_concern(old, around):
                yield describe_pair(old, new, around), Odds._fields.index(name)


def fit(examples: list[tuple[dict[str, float], int]]) -> Network:
    inputs = np.array([list(features.values()) for features, _ in examples])
    labels = [label for _, label in examples]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        nets = [
            MLPClassifier((24,), alpha=3.0, solver="lbfgs", max_iter=150, random_state=seed).fit(inputs, labels)
            for seed in range(NETS)
        ]
    hidden, output = (np.array([np.vstack([n.coefs_[at], n.intercepts_[at]]) for n in nets]) for at in (0, 1))
    return Network(np.array(list(examples[0][0])), hidden, output)


def name_outcome(relation: Relation, position: int) -> str:
    if relation.verdict in ("replaces", "same") and relation.index != position:
        return f"{relation.verdict} another"
    return relation.verdict


def judge(pair: Pair, distractors: list[str], network: Network) -> dict[str, str]:
    memories = [*distractors, pair.memory]
    change = find_change(pair.message, memories, network=network)
    return {
        "relate": name_outcome(
            relate(pair.statement, memories, message=pair.message, network=network), len(distractors)
        ),
        "find_change": name_outcome(change[2], len(distractors)) if change else "nothing",
    }


def main() -> None:
    pairs = load_pairs()
    memories = sorted({pair.memory for pair in pairs})
    distractors = {pair: find_distractors(pair, memories) for pair in pairs}
    examples = {pair: list(list_examples(pair, distractors[pair])) for pair in pairs}
    outcomes: dict[tuple[str, str], Counter[str]] = {}
    for fold in range(FOLDS):
        # Pairs with the same memory stay in one fold.
        held = set(memories[fold::FOLDS])
        network = fit([example for pair in pairs if pair.memory not in held for example in examples[pair]])
        for pair in (pair for pair in pairs if pair.memory in held):
            for function, outcome in judge(pair, distractors[pair], network).items():
                outcomes.setdefault((function, pair.label), Counter())[outcome] += 1
    for (function, label), counts in sorted(outcomes.items()):
        sys.stdout.write(f"{function:12}{label:15}{counts.total():4}  {dict(counts.most_common())}\n")
    network = fit([example for pair in pairs for example in examples[pair]])
    hidden, output = (layer.astype(np.float16) for layer in (network.hidden, network.output))
    np.savez_compressed(WEIGHTS, features=network.features, hidden=hidden, output=output)


if __name__ == "__main__":
    main()
