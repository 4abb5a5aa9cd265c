"""The trained classifier: what each clause of a passage is worth keeping as."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from review.local.encoder import Arrays, Encoder, Floats
from review.local.features import Features, describe
from review.local.passages import Passage

WEIGHTS = Path(__file__).with_name("weights")
KINDS = ("preference", "decision", "claim", "belief", "value", "reference", "episode")
# Learning to tell the families apart serves better than one yes or no: each is passing for reasons of its own.
LASTING = (
    *("explicit", "standing-rule", "implicit-rule", "correction", "decision", "buried-in-task", "conditional", "until"),
    *("about-me", "all-projects", "fact", "reference", "value", "belief", "episode", "private", "change"),
    *("after-paste", "polite"),
)
PASSING = (
    *("task", "task-limited", "spec", "cue-word", "question", "hypothetical", "guess", "status", "bug-report", "chat"),
    *("third-party", "pasted", "content", "past", "opt-out", "retracted", "memory-talk", "secret", "machine"),
)
FAMILIES = (*LASTING, *PASSING)
BESIDE = len(FAMILIES)  # the class of a clause that stands beside a lasting one
# The columns of a clause's logits.
ROLE = slice(0, BESIDE + 1)
KIND = slice(ROLE.stop, ROLE.stop + len(KINDS))
GLOBAL, PRIVATE = KIND.stop, KIND.stop + 1

_ENCODER_SHARE = 0.6
_HOPELESS = -6.0  # log odds from the word model below which the encoder, which costs far more, is not asked


@dataclass(frozen=True)
class Scores:
    """Log odds: one for the passage, and the rest for each clause."""

    passage: float  # it holds something lasting
    lasting: Floats
    inside: Floats  # the clause is part of the lasting words, if there are any
    kind: Floats
    is_global: Floats
    private: Floats


def _read_logits(whole: Floats, clauses: Floats) -> Scores:
    lasting = np.logaddexp.reduce(clauses[:, : len(LASTING)], axis=1)
    return Scores(
        passage=float(np.logaddexp.reduce(whole[: len(LASTING)]) - np.logaddexp.reduce(whole[len(LASTING) :])),
        lasting=lasting - np.logaddexp.reduce(clauses[:, len(LASTING) : ROLE.stop], axis=1),
        inside=lasting - clauses[:, BESIDE],
        kind=clauses[:, KIND],
        is_global=clauses[:, GLOBAL],
        private=clauses[:, PRIVATE],
    )


class _Linear:
    """A linear model over named features, with 8-bit weights."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        names = arrays[f"{name}.features"].tobytes().decode().split("\n")
        self._rows = {feature: row for row, feature in enumerate(names)}
        self._weights, self._step, self._bias = (arrays[f"{name}.{part}"] for part in ("weights", "step", "bias"))

    def __call__(self, features: Features) -> Floats:
        known = [feature for feature in features if feature in self._rows]
        values = np.array([features[feature] for feature in known], dtype=np.float32)
        logits: Floats = values @ self._weights[[self._rows[feature] for feature in known]] * self._step + self._bias
        return logits


class Classifier:
    """Two models that err in different ways: one counts words, the other reads them in context."""

    def __init__(self, words: Arrays, encoder: Arrays) -> None:
        self.words, self.encoder = WordModel(words), Encoder(encoder)

    def __call__(self, passage: Passage) -> Scores:
        counted = self.words(passage)
        if counted.passage + counted.lasting.max() < _HOPELESS:
            return counted
        read = _read_logits(*self.encoder(passage))
        pairs = zip(vars(counted).values(), vars(read).values(), strict=True)
        return Scores(*(first + _ENCODER_SHARE * (second - first) for first, second in pairs))


class WordModel:
    def __init__(self, arrays: Arrays) -> None:
        self._whole, self._clause = _Linear(arrays, "whole"), _Linear(arrays, "clause")

    def __call__(self, passage: Passage) -> Scores:
        whole, clauses = describe(passage)
        return _read_logits(self._whole(whole), np.array([self._clause(clause) for clause in clauses]))


@cache
def load_classifier() -> Classifier:
    with np.load(WEIGHTS / "words.npz") as words, np.load(WEIGHTS / "encoder.npz") as encoder:
        return Classifier(words, encoder)
