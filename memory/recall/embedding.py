"""The embedding model of this process: load it once, then turn texts into unit vectors."""

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from memory.recall.tokens import fold_script

Floats = NDArray[np.float32]

_MOST_TOKENS = 256
_BATCH_TOKENS = 512


class Model:
    """An XLM-RoBERTa encoder on CTranslate2."""

    def __init__(self, folder: Path) -> None:
        import ctranslate2
        import sentencepiece

        self.identity = folder.name
        # SentencePiece cannot open a path with Chinese in it on Windows.
        self._pieces = sentencepiece.SentencePieceProcessor(
            model_proto=(folder / "sentencepiece.bpe.model").read_bytes()
        )
        # Two workers share the weights, so a query never queues behind a batch of the backlog.
        self._encoder = ctranslate2.Encoder(str(folder), compute_type="int8", inter_threads=2, intra_threads=1)

    def split(self, text: str) -> list[int]:
        """The model's token ids, which are SentencePiece's shifted by one, with 3 for unknown."""
        pieces = self._pieces.encode(fold_script(text[: _MOST_TOKENS * 8]).encode(errors="replace"))
        return [piece + 1 if piece else 3 for piece in pieces[:_MOST_TOKENS]]

    def embed(self, texts: Sequence[str]) -> Floats:
        inputs = [[0, *self.split(text), 2] for text in texts]
        # Texts of like length go together, which wastes least on padding.
        waiting = sorted(range(len(inputs)), key=lambda at: -len(inputs[at]))
        vectors: dict[int, Floats] = {}
        while waiting:
            size = _BATCH_TOKENS // len(inputs[waiting[0]])
            batch, waiting = waiting[:size], waiting[size:]
            states = np.array(self._encoder.forward_batch([inputs[at] for at in batch]).last_hidden_state)
            vectors.update(zip(batch, states[:, 0] / np.linalg.norm(states[:, 0], axis=1, keepdims=True), strict=True))
        return np.array([vectors[at] for at in range(len(inputs))], dtype=np.float32)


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
            except (model_files.ModelUnavailable, OSError, RuntimeError) as error:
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
    return model.embed(texts) if model else None


def describe() -> str:
    """What loading is doing, or why it failed."""
    return _detail


def _report(detail: str) -> None:
    global _detail
    _detail = detail
