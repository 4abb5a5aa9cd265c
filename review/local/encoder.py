"""A small transformer that reads a passage, in plain numpy. `training/encoder.py` makes its weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from review.local.passages import PASTE, Passage

Floats = NDArray[np.float32]
Arrays = Mapping[str, NDArray[Any]]

LAYERS, HEADS, POSITIONS = 6, 12, 256
FIRST, LAST, UNKNOWN = 0, 1, 2
_LONGEST_PIECE = 14
_MOST_PIECES = 80  # of one clause
_UNKNOWN_COST = -30.0


class Tokenizer:
    """SentencePiece's unigram method: the likeliest way to spell each word from the known pieces."""

    def __init__(self, pieces: list[str], scores: list[float]) -> None:
        self._pieces = {piece: (token, scores[token]) for token, piece in enumerate(pieces)}

    def __call__(self, passage: Passage) -> tuple[list[int], list[slice]]:
        """The passage's tokens, and where each clause lies among them."""
        tokens, places = [FIRST], []
        for clause in passage:
            tokens += self.split(PASTE) if clause.after_paste else []
            own = self.split(clause.words)[:_MOST_PIECES]
            places.append(slice(len(tokens), len(tokens) + len(own)))
            tokens += own
        return [*tokens, *(self.split(PASTE) if passage[-1].before_paste else []), LAST], places

    def split(self, text: str) -> list[int]:
        return [token for word in text.replace(PASTE, '"..."').split() for token in self._spell(f"▁{word}")]

    def _spell(self, word: str) -> list[int]:
        best: list[tuple[float, int, int]] = [(0.0, 0, UNKNOWN)]  # score, start and token of the last piece
        for end in range(1, len(word) + 1):
            ways = [(best[-1][0] + _UNKNOWN_COST, end - 1, UNKNOWN)]
            for start in range(max(0, end - _LONGEST_PIECE), end):
                if piece := self._pieces.get(word[start:end]):
                    ways.append((best[start][0] + piece[1], start, piece[0]))
            best.append(max(ways))
        tokens, end = [], len(word)
        while end:
            _, end, token = best[end]
            tokens.append(token)
        return tokens[::-1]


class Encoder:
    def __init__(self, arrays: Arrays) -> None:
        self._tokenize = Tokenizer(arrays["pieces"].tobytes().decode().split("\n"), arrays["scores"].tolist())
        self._words, self._word_steps = arrays["words"], arrays["words.step"]
        self._weights: dict[str, Floats] = {
            name: arrays[name] * arrays[f"{name}.step"] if f"{name}.step" in arrays else arrays[name]
            for name in arrays
            if name.endswith((".weight", ".bias"))
        }

    def __call__(self, passage: Passage) -> tuple[Floats, Floats]:
        """The logits of the passage as a whole, and those of each clause."""
        tokens, places = self._tokenize(passage)
        positions = self._weights["positions.weight"].take(range(len(tokens)), axis=0, mode="clip")
        state = self._normalize(self._words[tokens] * self._word_steps[tokens] + positions, "norm")
        for layer in (f"layers.{n}" for n in range(LAYERS)):
            state = self._normalize(state + self._attend(state, layer), f"{layer}.attended")
            hidden = _gelu(self._project(state, f"{layer}.widen"))
            state = self._normalize(state + self._project(hidden, f"{layer}.narrow"), f"{layer}.fed")
        clauses = np.array([np.concatenate([state[place].mean(axis=0), state[0]]) for place in places])
        return self._project(state[0], "whole"), self._project(clauses, "clause")

    def _attend(self, state: Floats, layer: str) -> Floats:
        query, key, value = self._project(state, f"{layer}.ask").reshape(len(state), 3, HEADS, -1).transpose(1, 2, 0, 3)
        affinity = query @ key.transpose(0, 2, 1) / query.shape[-1] ** 0.5
        shares = np.exp(affinity - affinity.max(axis=-1, keepdims=True))
        mixed = shares @ value / shares.sum(axis=-1, keepdims=True)
        return self._project(mixed.transpose(1, 0, 2).reshape(state.shape), f"{layer}.answer")

    def _project(self, state: Floats, name: str) -> Floats:
        return state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalize(self, state: Floats, name: str) -> Floats:
        centred = state - state.mean(axis=-1, keepdims=True)
        normal: Floats = centred / np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + 1e-5)
        return normal * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


def _gelu(x: Floats) -> Floats:
    activated: Floats = x / 2 * (1 + np.tanh(0.79788456 * (x + 0.044715 * x * x * x)))
    return activated
