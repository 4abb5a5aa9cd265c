"""Vectors in the database, so that a restart need not embed everything again."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ledger.keys import make_key
from ledger.models import Source
from memory.recall.embedding import Model
from memory.recall.index import Document, Packed
from memory.recall.models import Vector


def load_vectors(owner: str, documents: Mapping[int, Document[Any]], model: Model) -> dict[int, Packed]:
    """The stored vectors that this model made from just these texts. `owner` is "source" or "revision"."""
    stored = Vector.objects.filter(**{f"{owner}__in": documents}, model=model.identity)
    return {
        key: np.frombuffer(data, np.int8).reshape(-1, model.dimensions)
        for key, digest, data in stored.values_list(owner, "digest", "data")
        if digest == make_key(documents[key].text) and len(data) == len(documents[key].rows) * model.dimensions
    }


def save_vectors(owner: str, made: Iterable[tuple[Document[Any], Packed]], model: Model) -> None:
    Vector.objects.bulk_create(
        (
            Vector(
                **{f"{owner}_id": document.key},
                model=model.identity,
                digest=make_key(document.text),
                data=vectors.tobytes(),
            )
            for document, vectors in made
        ),
        update_conflicts=True,
        unique_fields=[owner],
        update_fields=["model", "digest", "data"],
    )


def drop_vectors(sources: Iterable[Source]) -> None:
    """A vector gives away much of its text. Call this in the transaction that blanks any of these sources' words."""
    Vector.objects.filter(source__in=sources).delete()
