"""Fit the word model: logistic regressions over the features of passages and of clauses."""

import random
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from review.local.encoder import Arrays
from review.local.features import Features, describe
from review.local.training.examples import Lesson, mix_lessons

_FEWEST_USES = 3
_STEP = 0.06  # weights are rounded to multiples of this, which leaves most of them zero


def fit_words(lessons: list[Lesson]) -> Arrays:
    lessons = lessons + mix_lessons(lessons, random.Random(0))
    described = [describe(lesson.passage) for lesson in lessons]
    names, matrix = _vectorize([whole for whole, _ in described])
    arrays = _pack("whole", names, [_fit(matrix, [lesson.family for lesson in lessons])])

    names, matrix = _vectorize([clause for _, clauses in described for clause in clauses])
    inside = np.array([target is not None for lesson in lessons for target in lesson.targets])
    targets = [target for lesson in lessons for target in lesson.targets if target]
    heads = [
        _fit(matrix, [role for lesson in lessons for role in lesson.roles]),
        _fit(matrix[inside], [target.kind for target in targets]),
        _fit(matrix[inside], [target.is_global for target in targets]),
        _fit(matrix[inside], [target.private for target in targets]),
    ]
    return {**arrays, **_pack("clause", names, heads)}


def _vectorize(rows: list[Features]) -> tuple[list[str], Any]:
    uses = Counter(name for row in rows for name in row)
    vectorizer = DictVectorizer(dtype=np.float32)
    matrix = vectorizer.fit_transform({name: row[name] for name in row if uses[name] >= _FEWEST_USES} for row in rows)
    return vectorizer.feature_names_, matrix


def _fit(matrix: Any, labels: Sequence[int]) -> Any:
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        return LogisticRegression(C=10, max_iter=60).fit(matrix, labels)


def _pack(model: str, names: list[str], heads: list[Any]) -> Arrays:
    weights = np.concatenate([head.coef_ for head in heads]).T
    return {
        f"{model}.features": np.frombuffer("\n".join(names).encode(), dtype=np.uint8),
        f"{model}.weights": np.round(weights / _STEP).clip(-127, 127).astype(np.int8),
        f"{model}.step": np.array(_STEP, dtype=np.float32),
        f"{model}.bias": np.concatenate([head.intercept_ for head in heads]).astype(np.float32),
    }
