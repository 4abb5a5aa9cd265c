"""The embedding model of this process: load it once, then turn texts into unit vectors."""

import json
import os
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from memory.recall.tokens import fold_script, is_unspaced

Floats = NDArray[np.float32]

# Raise it when a text would get another vector than before, and stored vectors are made again.
_RECIPE = 1
_MOST_TOKENS = 192


class Model:
    """A converted model. Any number of threads may use it at once, each on one core."""

    def __init__(self, folder: Path) -> None:
        # ONNX Runtime reports usage to its maker unless told not to before it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        import tiktoken

        onnxruntime.disable_telemetry_events()
        self.identity = f"{folder.name}.{_RECIPE}"
        with (folder / "tokens.txt").open(encoding="ascii") as lines:
            header = json.loads(next(lines))
            ranks = {bytes.fromhex(token): int(rank) for token, rank in map(str.split, lines)}
        self._tokenizer = tiktoken.Encoding("", pat_str=header["pattern"], mergeable_ranks=ranks, special_tokens={})
        ranks.clear()  # The tokeniser has its own copy; this one would hold 20 MB.
        self._first, self._last = header["first"], header["last"]
        self._words = np.load(folder / "words.npy", mmap_mode="r").view(np.ndarray)
        self.dimensions: int = self._words.shape[1]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        self._encoder = onnxruntime.InferenceSession(folder / "encoder.onnx", options, ["CPUExecutionProvider"])
        # All of the model's vectors lean one way. Without that lean, unrelated texts score about zero.
        self._center = np.mean([self.encode(text) for text in _read_samples("everyday.txt")], axis=0)
        self._idle_talk = self.embed_units(_read_samples("idle.txt"))

    def split(self, text: str) -> list[int]:
        """The token ids of the beginning of a text."""
        ids = self._tokenizer.encode_ordinary(fold_script(text[: _MOST_TOKENS * 8]))
        return [self._first, *(token for token in ids[:_MOST_TOKENS] if token < len(self._words)), self._last]

    def knows_words(self, text: str) -> bool:
        """False for hashes, codes and nonsense, in which every word falls apart into three tokens or more."""
        return is_unspaced(text) or any(len(self._tokenizer.encode_ordinary(f" {word}")) < 3 for word in text.split())

    def find_idle_talk(self, vector: Floats) -> Floats:
        """The mean of the three samples of small talk and trivia that are nearest to it. Those need no memory."""
        nearest: Floats = self._idle_talk[(self._idle_talk @ vector).argsort()[-3:]].sum(axis=0) / 3
        return nearest

    def encode(self, text: str) -> Floats:
        """The model's own unit vector."""
        words = self._words[self.split(text)].astype(np.float32)
        vector: Floats = self._encoder.run(None, {"words": words[None]})[0][0, 0]
        return vector / np.linalg.norm(vector)

    def embed(self, text: str) -> Floats:
        """What sets the text apart from everyday talk. The vector's length is about 0.5, and less for bland text."""
        vector: Floats = self.encode(text) - self._center
        return vector

    def embed_units(self, texts: Sequence[str]) -> Floats:
        vectors = np.array([self.embed(text) for text in texts], np.float32).reshape(-1, self.dimensions)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


def _read_samples(name: str) -> list[str]:
    return Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()


_loading = threading.Lock()
_model: Model | None = None
_detail = ""


def load(*, download: bool = True) -> bool:
    """Block until the model is ready, and say whether it is. When it is not, `describe` says why."""
    global _model
    if settings.SOLOPUP_EMBEDDING == "off":
        _report("the embedding model is turned off")
        return False
    from memory.recall import model_files

    with _loading:
        if _model is None:
            try:
                folder = model_files.prepare(download=download, report=_report)
                _report("loading the embedding model")
                _model = Model(folder)
            except Exception as error:  # Whatever is wrong with the model, keywords still serve.
                _report(f"the embedding model is not available: {error}")
    return _model is not None


def unload() -> None:
    global _model
    _model = None
    _report("")


def get_model() -> Model | None:
    return None if settings.SOLOPUP_EMBEDDING == "off" else _model


def embed(texts: Sequence[str]) -> Floats | None:
    """One unit vector for the beginning of each text, or None while the model is not loaded."""
    model = get_model()
    return model.embed_units(texts) if model else None


def describe() -> str:
    """What loading is doing, or why it failed."""
    return _detail


def _report(detail: str) -> None:
    global _detail
    _detail = detail
