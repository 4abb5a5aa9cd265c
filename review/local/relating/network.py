"""A small network that turns the features of a pair into the odds of each way in which they can relate."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_name("weights.npz")
Floats = NDArray[np.float64]


class Odds(NamedTuple):
    separate: float
    same: float
    conflict: float
    passing: float  # on the same subject, but a question, a one-off, the past or somebody else's practice


@dataclass(frozen=True)
class Network:
    """Several nets of one hidden layer, stacked on the first axis. The last row of each layer is its bias."""

    features: NDArray[np.str_]
    hidden: Floats
    output: Floats

    def predict(self, features: dict[str, float]) -> Odds:
        inputs = np.array([*(features[name] for name in self.features), 1.0])
        units = np.maximum(inputs @ self.hidden, 0)
        logits = np.einsum("nh,nhc->nc", units, self.output[:, :-1]) + self.output[:, -1]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return Odds(*map(float, (odds / odds.sum(axis=1, keepdims=True)).mean(axis=0)))


@cache
def load_network() -> Network:
    with np.load(WEIGHTS) as saved:
        return Network(saved["features"], saved["hidden"].astype(float), saved["output"].astype(float))
