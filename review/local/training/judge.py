"""Train the local judge's classifier on the labelled messages. README.md has the command and the format."""

import argparse
import json

import numpy as np

from review.local.classifier import WEIGHTS, Classifier
from review.local.finding import DOUBTFUL, POSSIBLE, weigh_message
from review.local.training.encoder import fit_encoder
from review.local.training.examples import Example, load_examples, make_lessons, measure_overlap
from review.local.training.words import fit_words

_FAITHFUL = 0.85  # the share of each marked span that a memory must keep


def measure(classifier: Classifier, examples: list[Example]) -> dict[str, float]:
    weighed = [(example, weigh_message(example.text, classifier)) for example in examples]
    best = np.array([max((each.durability for each in findings), default=0) for _, findings in weighed])
    lasting = np.array([bool(example.spans) for example in examples])
    published = [(example, sure) for example, findings in weighed if (sure := [f for f in findings if f.sure])]
    right = [(example, sure) for example, sure in published if example.spans]
    faithful = sum(
        all(measure_overlap([(f.start, f.end) for f in sure], *span) > _FAITHFUL for span in example.spans)
        for example, sure in right
    )
    scopes = [(example.scope, any(f.scope == "global" for f in sure)) for example, sure in right]
    privacy = [(example.private, any(f.private for f in sure)) for example, sure in right]
    figures = {
        "messages": len(examples),
        "precision": len(right) / len(published),
        "recall": faithful / lasting.sum(),
        "reach": (best[lasting] >= DOUBTFUL).mean(),
        "inbox_junk": ((best[~lasting] >= DOUBTFUL).sum() - len(published) + len(right)) / (~lasting).sum(),
        "gate_recall": (best[lasting] >= POSSIBLE).mean(),
        "gate_saving": (best[~lasting] < POSSIBLE).mean(),
        "wrongly_global": scopes.count(("project", True)),
        "missed_global": scopes.count(("global", False)),
        "private_exposed": privacy.count((True, False)),
        "wrongly_private": privacy.count((False, True)),
    }
    return {name: round(value, 3) for name, value in figures.items()}


def main() -> None:
    examples = load_examples()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--hold-out",
        nargs="+",
        default=[],
        choices=sorted({example.file for example in examples}),
        help="train without these files and print the figures on them, leaving the weights as they are",
    )
    held_out = parser.parse_args().hold_out
    lessons = make_lessons([example for example in examples if example.file not in held_out])
    words, encoder = fit_words(lessons), fit_encoder(lessons)
    if held_out:
        print(json.dumps(measure(Classifier(words, encoder), [each for each in examples if each.file in held_out])))
    else:
        np.savez_compressed(WEIGHTS / "words.npz", allow_pickle=False, **words)
        np.savez_compressed(WEIGHTS / "encoder.npz", allow_pickle=False, **encoder)


if __name__ == "__main__":
    main()
