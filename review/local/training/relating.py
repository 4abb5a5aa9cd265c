"""Train the network that relates a message to a memory: `python -m review.local.training.relating`."""

import argparse
import json
import os
import random
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from memory.recall import embedding
from review.local.relating import Relation, find_change, reading, relate
from review.local.relating.changes import find_own_sentences, propose_spans
from review.local.relating.comparing import OPEN_KINDS, get_family, weigh, weigh_shared
from review.local.relating.features import describe_pair
from review.local.relating.meaning import ALIKE, measure_likeness
from review.local.relating.network import WEIGHTS, Network, Odds
from review.local.relating.rules import split_rules
from review.local.relating.verdicts import find_surroundings, may_concern
from review.local.training.examples import load_examples

PAIRS = Path(__file__).with_name("pairs")
CLASSES = {
    "both": "separate",
    "repeated": "same",
    "changed": "conflict",
    "partly-changed": "conflict",
    "unchanged": "passing",
    "everyday rule": "separate",
    "everyday talk": "separate",
}
FOLDS, NETS, DISTRACTORS = 5, 4, 11
EVERYDAY = 2000

Example = tuple[dict[str, float], int]

read = cache(reading.read)  # the search for distractors reads each memory hundreds of times


@dataclass(frozen=True)
class Pair:
    """`statement` is the part of the message between ⟦ and ⟧, or else all of it."""

    label: str
    memory: str
    message: str
    statement: str


def load_pairs() -> list[Pair]:
    """The labelled pairs, then everyday messages from the durability set, each beside an unrelated memory."""
    pairs = []
    for path in sorted(PAIRS.glob("*.jsonl")):
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            message = row["message"].replace("⟦", "").replace("⟧", "")
            pairs.append(Pair(row["label"], row["memory"], message, row["message"].split("⟦")[-1].split("⟧")[0]))
    everyday = [
        Pair("everyday rule", "", each.text, each.text[slice(*each.spans[0])])
        if each.spans
        else Pair("everyday talk", "", each.text, each.text)
        for each in load_examples()
        if len(each.text) < 300
    ]
    rules = sorted({pair.statement for pair in everyday if pair.label == "everyday rule"})
    for pair in random.Random(0).sample(everyday, EVERYDAY):
        said = read(pair.message)
        # A rule that shares most of its words may well be the same rule, or its opposite.
        others = [
            rule
            for rule in _sample(rules, pair.message)
            if weigh_shared(read(rule), said) < 0.6 * weigh(read(rule).terms)
        ]
        pairs.append(replace(pair, memory=max(others, key=lambda rule: weigh_shared(read(rule), said))))
    return pairs


def find_distractors(pair: Pair, memories: list[str]) -> list[str]:
    """The memories on other subjects that share most words with the message, as a search would return them."""
    own, said = read(pair.memory), read(pair.message)
    choices = {get_family(term) for text in (own, said) for term in text.select("value")} - OPEN_KINDS - {"number"}

    def is_unrelated(memory: str) -> bool:
        other = read(memory)
        shared = weigh_shared(other, own) + any(term.kind in choices for term in other.select("value"))
        if shared >= min(2, 0.4 * min(weigh(own.terms), weigh(other.terms))) or memory in pair.message:
            return False
        return not other.areas & own.areas and (measure_likeness(memory, pair.memory) or 0) < ALIKE

    nearest = sorted(_sample(memories, pair.message), key=lambda memory: -weigh_shared(read(memory), said))
    return list(islice(filter(is_unrelated, nearest), DISTRACTORS))


def list_examples(pair: Pair, distractors: list[str]) -> Iterator[Example]:
    start = pair.message.index(pair.statement)
    spans = {(start, start + len(pair.statement))}
    if len(proposed := list(propose_spans(pair.message, find_own_sentences(pair.message), pair.memory))) == 1:
        spans.add(proposed[0])
    memories = [(pair.memory, CLASSES[pair.label])]
    if not pair.label.startswith("everyday"):
        memories += [(other, "separate") for other in distractors[:1]]
    for span in sorted(spans):
        new, around = read(pair.message[slice(*span)]), read(find_surroundings(pair.message, *span))
        for memory, name in memories:
            rule = max(split_rules(memory), key=lambda rule: len(read(rule).names & around.names))
            # One network serves with the embedding model and without it.
            for likeness in (measure_likeness(rule, pair.message[slice(*span)]), None):
                if may_concern(read(rule), around, likeness):
                    yield describe_pair(read(rule), new, around, likeness), Odds._fields.index(name)


def fit(examples: list[Example]) -> Network:
    inputs = np.array([list(features.values()) for features, _ in examples])
    labels = [label for _, label in examples]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        nets = [
            MLPClassifier((24,), alpha=8.0, solver="lbfgs", max_iter=150, random_state=seed).fit(inputs, labels)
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


def _sample(memories: list[str], seed: str) -> list[str]:
    return random.Random(seed).sample(memories, 200)


def report(title: str, distractors: dict[Pair, list[str]], networks: dict[str, Network]) -> None:
    outcomes: dict[tuple[str, str], Counter[str]] = {}
    for pair, others in distractors.items():
        for function, outcome in judge(pair, others, networks[pair.memory]).items():
            outcomes.setdefault((function, pair.label), Counter())[outcome] += 1
    sys.stdout.write(f"{title}\n")
    for (function, label), counts in sorted(outcomes.items()):
        sys.stdout.write(f"{function:12}{label:15}{counts.total():4}  {dict(counts.most_common())}\n")


def cross_validate(examples: dict[Pair, list[Example]], distractors: dict[Pair, list[str]]) -> None:
    memories = sorted({pair.memory for pair in examples})
    networks: dict[str, Network] = {}
    for fold in range(FOLDS):
        # Pairs with the same memory stay in one fold.
        held = set(memories[fold::FOLDS])
        networks |= dict.fromkeys(held, fit([each for p in examples if p.memory not in held for each in examples[p]]))
    report("With the embedding model", distractors, networks)
    embedding.unload()
    report("Without it", distractors, networks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cross-validate",
        action="store_true",
        help="print the outcomes with each memory hidden among unrelated ones, leaving the weights as they are",
    )
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "solopup_site.settings")
    if not embedding.load():
        sys.exit(embedding.describe())
    pairs = load_pairs()
    memories = sorted({pair.memory for pair in pairs})
    distractors = {pair: find_distractors(pair, memories) for pair in pairs}
    examples = {pair: list(list_examples(pair, distractors[pair])) for pair in pairs}
    if options.cross_validate:
        cross_validate(examples, distractors)
        return
    network = fit([example for pair in pairs for example in examples[pair]])
    hidden, output = (layer.astype(np.float16) for layer in (network.hidden, network.output))
    np.savez_compressed(WEIGHTS, features=network.features, hidden=hidden, output=output)


if __name__ == "__main__":
    main()
