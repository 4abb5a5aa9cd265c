"""How close two texts are in meaning, once the embedding model is loaded."""

from functools import lru_cache

from memory.recall.embedding import Floats, Model, get_model
from review.local.splitting import clauses

ALIKE = 0.42  # unrelated texts score about 0.1, and one pair in a hundred reaches this
_MOST_CLAUSES = 4
_SHORTEST = 18  # bytes


def measure_likeness(memory: str, statement: str) -> float | None:
    """That of the whole statement or of its closest clause, since a reason beside a change dilutes it."""
    if not (model := get_model()):
        return None
    parts = [statement[start:end] for start, end in clauses(statement)]
    parts = [
        part for part in parts[-_MOST_CLAUSES:] if len(parts) > 1 and len(part.encode(errors="replace")) >= _SHORTEST
    ]
    return max(float(_embed(model, memory) @ _embed(model, text)) for text in (statement, *parts))


@lru_cache(maxsize=4096)
def _embed(model: Model, text: str) -> Floats:
    return model.embed_units([text]).ravel()
