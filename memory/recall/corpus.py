"""An index that follows the database's change sequence, so that it sees what any process has written."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, Generic

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from ledger.changes import writing
from memory.recall import embedding
from memory.recall.embedding import Model
from memory.recall.index import Document, Facts, Index, Selection, pack
from memory.recall.vectors import load_vectors, save_vectors

_READ_AT_ONCE = 200
_EMBED_AT_ONCE = 64  # passages
_EMBED_IN_SEARCH = 4
_MOST_SELECTIONS = 16


class Corpus(ABC, Generic[Facts]):
    """A key waits in up to three queues in turn: to be read, for its stored vectors to be loaded, to be embedded.

    A search works off the first two. Embedding is left to the indexer, and happens outside the lock.
    """

    subject: str  # of the events to follow
    owner: str  # the field of `Vector` that holds the key

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self.reset()

    def reset(self) -> None:
        with self._lock:
            self.index: Index[Facts] = Index()
            self._last_event: tuple[Any, ...] | None = None
            self._model: Model | None = None
            # Dictionaries serve as ordered sets.
            self._unread: dict[int, None] = {}
            self._unloaded: dict[int, None] = {}
            self._unembedded: dict[int, None] = {}
            self._selections: dict[Hashable, Selection] = {}

    @abstractmethod
    def list_stale(self, changed: list[int] | None) -> Iterable[int]:
        """Keys to read again, given the rows that new events name. With None, the index is empty."""

    @abstractmethod
    def read(self, keys: list[int]) -> Iterable[Document[Facts]]:
        """Those of these documents that are to be searchable, as the database has them now."""

    @contextmanager
    def current(self) -> Iterator[None]:
        """Hold the index still, with every committed change in it."""
        while True:
            with self._lock:
                self._follow()
                if not self._advance():
                    self._embed_fresh()
                    yield
                    return

    def advance(self) -> bool:
        """Do a short piece of the reading and loading, and say whether there was any."""
        with self._lock:
            self._follow()
            return self._advance()

    def count_waiting(self) -> int:
        with self._lock:
            self._follow()
            return len(self._unread) + len(self._unloaded) + len(self._unembedded)

    def select(self, name: Hashable, choose: Callable[[], NDArray[np.bool_]]) -> Selection:
        """Inside `current`: the rows that `choose` marks, kept under this name until the next change."""
        if name not in self._selections:
            if len(self._selections) == _MOST_SELECTIONS:
                del self._selections[next(iter(self._selections))]
            self._selections[name] = Selection(self.index, choose())
        return self._selections[name]

    def embed_some(self, stopping: threading.Event) -> bool:
        """Embed and store a batch, latest first, and say whether there was one."""
        with self._lock:
            model, batch, size = self._model, [], 0
            for key in reversed(self._unembedded):
                document = self.index.documents[key]
                batch.append((document, self.index.read_passages(document)))
                if (size := size + len(document.rows)) >= _EMBED_AT_ONCE:
                    break
        if not (model and batch):
            return False
        made = []
        for document, passages in batch:
            vectors = [model.embed_units([passage]) for passage in passages if not stopping.is_set()]
            if stopping.is_set():
                return False
            made.append((document, pack(np.concatenate(vectors))))
        with writing():
            # Words erased in the meantime must not come back as a vector.
            texts = {document.key: document.text for document in self.read([document.key for document, _ in made])}
            save_vectors(self.owner, (pair for pair in made if texts.get(pair[0].key) == pair[0].text), model)
        with self._lock:
            for document, packed in made:
                if self._model is model and self.index.documents.get(document.key) is document:
                    self.index.set_vectors(document, packed)
                    self._unembedded.pop(document.key, None)
        return True

    def _follow(self) -> None:
        events = self._read_events() if self._last_event is not None else None
        if events is None:
            self.reset()
            latest = self._query_events("ORDER BY id DESC LIMIT 1")
            self._unread = dict.fromkeys(self.list_stale(None))
            self._last_event = latest[0] if latest else ()
        else:
            self._unread.update(dict.fromkeys(self.list_stale([row for _, _, row in events])))
            if events:
                self._last_event = events[-1]
                self._selections.clear()
        if (model := embedding.get_model()) is not self._model:
            self._model = model
            self.index.clear_vectors(model.dimensions if model else 0)
            self._unloaded, self._unembedded = dict.fromkeys(self.index.documents if model else ()), {}

    def _read_events(self) -> list[tuple[Any, ...]] | None:
        """Those after the last one seen, or None if that one is gone: the store was restored, or a write undone."""
        if not self._last_event:
            return self._query_events("ORDER BY id")
        events = self._query_events("AND id >= %s ORDER BY id", self._last_event[0])
        return events[1:] if events[:1] == [self._last_event] else None

    def _query_events(self, rest: str, *values: int) -> list[tuple[Any, ...]]:
        # Plain SQL, as every search asks.
        with connection.cursor() as cursor:
            cursor.execute(f'SELECT id, at, "row" FROM ledger_event WHERE subject = %s {rest}', [self.subject, *values])
            return list(cursor.fetchall())

    def _advance(self) -> bool:
        if keys := list(islice(self._unread, _READ_AT_ONCE)):
            found = {document.key: document for document in self.read(keys)}
            self._selections.clear()
            for key in keys:
                self._replace(key, found.get(key))
                del self._unread[key]
        elif self._model and (keys := list(islice(self._unloaded, _READ_AT_ONCE))):
            stored = load_vectors(self.owner, {key: self.index.documents[key] for key in keys}, self._model)
            for key in keys:
                if key in stored:
                    self.index.set_vectors(self.index.documents[key], stored[key])
                else:
                    self._unembedded[key] = None
                del self._unloaded[key]
        return bool(keys)

    def _replace(self, key: int, document: Document[Facts] | None) -> None:
        self.index.remove(key)
        self._unloaded.pop(key, None)
        self._unembedded.pop(key, None)
        if document:
            self.index.add(document)
        if self._model and key in self.index.documents:
            self._unloaded[key] = None

    def _embed_fresh(self) -> None:
        """What was written a moment ago is found by meaning at once. Storing its vector stays the indexer's job."""
        if self._model and len(self._unembedded) <= _EMBED_IN_SEARCH:
            for key in self._unembedded:
                document = self.index.documents[key]
                if len(document.rows) <= _EMBED_IN_SEARCH and not self.index.table["embedded"][document.rows.start]:
                    vectors = self._model.embed_units(self.index.read_passages(document))
                    self.index.set_vectors(document, pack(vectors))
