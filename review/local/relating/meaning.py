"""How close two texts are in meaning, once the embedding model is loaded."""

from functools import lru_cache

from memory.recall.embedding import Floats, Model, get_model

ALIKE = 0.42  # unrelated texts score about 0.1, and one pair in a hundred reaches this


def measure_likeness(first: str, second: str) -> float | None:
    model = get_model()
    return float(_embed(model, first) @ _embed(model, second)) if model else None


@lru_cache(maxsize=4096)
def _embed(model: Model, text: str) -> Floats:
    return model.embed_units([text]).ravel()
