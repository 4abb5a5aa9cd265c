"""Fit the model that tells self-contained messages from tasks, and write it to memory/recall/intent.json.

    python -m benchmarks.recall_cutoffs_fit

The messages are invented and model-labelled. Keep the queries of the recall suites out of them.
"""

import json
import os
import sys
from pathlib import Path

import django
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score

from memory.recall import embedding
from memory.recall.intent import WEIGHTS_FILE

MESSAGES = Path(__file__).with_name("recall_cutoffs_messages")


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "solopup_site.settings")
    django.setup()
    embedding.load()
    if not (model := embedding.get_model()):
        sys.exit(embedding.describe())
    own, self_contained = (
        (MESSAGES / name).read_text(encoding="utf-8").splitlines() for name in ("own_affairs.txt", "self_contained.txt")
    )
    vectors = np.array([model.embed(text) for text in own + self_contained])
    labels = [False] * len(own) + [True] * len(self_contained)
    classifier = LogisticRegression(C=20, class_weight="balanced").fit(vectors, labels)
    weights = [round(float(weight), 3) for weight in classifier.coef_[0]]
    fitted = {"model": model.identity, "bias": round(float(classifier.intercept_[0]), 3), "weights": weights}
    WEIGHTS_FILE.write_text(f"{json.dumps(fitted)}\n", encoding="ascii")
    accuracy = cross_val_score(classifier, vectors, labels, cv=StratifiedKFold(shuffle=True, random_state=0)).mean()
    print(f"{len(labels)} messages, {accuracy:.3f} right in five-fold cross-validation")


if __name__ == "__main__":
    main()
