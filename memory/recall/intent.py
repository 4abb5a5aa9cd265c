"""Whether a message is self-contained, like small talk or trivia, or about the user's own work and life."""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np

from memory.recall.embedding import Floats

# A logistic model on the message's vector, written by `python -m benchmarks.recall_cutoffs_fit`.
WEIGHTS_FILE = Path(__file__).with_name("intent.json")
_UNDECIDED = 0.5


def rate_self_contained(vector: Floats, identity: str) -> float:
    """A probability. The weights mean nothing to another embedding model, whose messages all stay undecided."""
    fitted_for, weights, bias = _read_weights()
    if identity != fitted_for:
        return _UNDECIDED
    return 1 / (1 + math.exp(-float(weights @ vector) - bias))


@cache
def _read_weights() -> tuple[str, Floats, float]:
    fitted = json.loads(WEIGHTS_FILE.read_bytes())
    return fitted["model"], np.array(fitted["weights"], np.float32), fitted["bias"]
