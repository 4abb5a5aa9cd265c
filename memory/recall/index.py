"""Passages in memory, with their terms and vectors. It knows nothing of the database, and holds no lock."""

from array import array
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numkong
import numpy as np
from numpy.typing import NDArray

from memory.recall.embedding import Floats
from memory.recall.passages import read_passage, split_passages
from memory.recall.tokens import is_unspaced, tokenize

Ints = NDArray[np.intp]
Packed = NDArray[np.int8]
Facts = TypeVar("Facts")

# Vectors are kept as bytes. No part of a unit vector of some hundred dimensions comes near 127 / 256.
_SCALE = 256
# A posting is one integer: the row, then the term's count in three bits.
_COUNT_BITS = 3
_MOST_COUNTED = 2**_COUNT_BITS - 1
_COLUMNS = np.dtype(
    [
        *((name, np.int64) for name in ("key", "project", "thread")),
        *((name, np.int32) for name in ("start", "end", "day", "length")),
        *((name, np.bool_) for name in ("alive", "private", "asks", "unspaced", "embedded")),
    ],
    align=True,
)
NEAR = (0, 1, 2, -1, -2)


@dataclass(slots=True)
class Document(Generic[Facts]):
    """A message or a revision, by its row id."""

    key: int
    text: str
    day: int  # the ordinal of the date when it was said
    facts: Facts  # whatever its owner needs to show or filter it
    thread: int = 0  # its conversation, if it is part of one
    project: int = 0
    private: bool = False
    rows: range = range(0)


def pack(vectors: Floats) -> Packed:
    packed: Packed = np.clip(np.rint(vectors * _SCALE), -127, 127).astype(np.int8)
    return packed


class Index(Generic[Facts]):
    """One row for each passage. Rows are only appended; those of a removed document are marked dead."""

    def __init__(self) -> None:
        self.documents: dict[int, Document[Facts]] = {}
        self.size = 0
        self.vector_changes = 0
        self._table = np.zeros(0, _COLUMNS)
        self._vectors: Packed = np.zeros((0, 0), np.int8)
        self._postings: dict[str, array[int]] = {}

    @property
    def table(self) -> NDArray[Any]:
        return self._table[: self.size]

    def add(self, document: Document[Facts]) -> None:
        self.remove(document.key)
        first = self.size
        for span in split_passages(document.text):
            if self.size == len(self._table):
                self._grow()
            passage = read_passage(document.text, span)
            terms = tokenize(passage)
            for term, count in Counter(terms).items():
                if (postings := self._postings.get(term)) is None:
                    postings = self._postings[term] = array("I")
                postings.append(self.size << _COUNT_BITS | min(count, _MOST_COUNTED))
            self._table[self.size] = (
                *(document.key, document.project, document.thread),
                *(*span, document.day, len(terms)),
                *(True, document.private, "?" in passage or "？" in passage, is_unspaced(passage), False),
            )
            self.size += 1
        if self.size > first:
            document.rows = range(first, self.size)
            self.documents[document.key] = document

    def remove(self, key: int) -> None:
        if document := self.documents.pop(key, None):
            self._table["alive"][document.rows.start : document.rows.stop] = False

    def read_passages(self, document: Document[Facts]) -> list[str]:
        spans = self._table[["start", "end"]][document.rows.start : document.rows.stop].tolist()
        return [read_passage(document.text, span) for span in spans]

    def clear_vectors(self, dimensions: int) -> None:
        self._vectors = np.zeros((len(self._table), dimensions), np.int8)
        self._table["embedded"] = False
        self.vector_changes += 1

    def set_vectors(self, document: Document[Facts], vectors: Packed) -> None:
        rows = slice(document.rows.start, document.rows.stop)
        self._vectors[rows] = vectors
        self._table["embedded"][rows] = True
        self.vector_changes += 1

    def find_postings(self, term: str) -> tuple[Ints, Ints]:
        """The rows that hold the term, and how often each does."""
        postings = np.array(self._postings.get(term, ()), np.intp)
        return postings >> _COUNT_BITS, postings & _MOST_COUNTED

    def compare(self, vector: Floats, rows: Ints) -> Floats:
        """The dot product with each row's vector, which is zero for a row that has none yet."""
        if len(vector) != self._vectors.shape[1]:
            return np.zeros(len(rows), np.float32)
        # Copying rows out costs more than scanning them, so it pays only for a small share.
        few = len(rows) < self.size / 4
        vectors = self._vectors.take(rows, axis=0) if few else self._vectors[: self.size]
        products = np.asarray(numkong.cdist(pack(vector)[None], vectors, metric="dot"))[0]
        return np.asarray((products if few else products[rows]) / _SCALE**2, np.float32)

    def average(self, rows: Ints) -> Floats:
        """The mean vector, from a sample of the rows if they are many."""
        sample = self._vectors[rows[:: len(rows) // 1000 + 1]]
        return np.asarray(sample.sum(axis=0) / (max(sample.any(axis=1).sum(), 1) * _SCALE), np.float32)

    def _grow(self) -> None:
        table = np.zeros(max(256, 2 * self.size), _COLUMNS)
        vectors = np.zeros((len(table), self._vectors.shape[1]), np.int8)
        table[: self.size], vectors[: self.size] = self._table, self._vectors
        self._table, self._vectors = table, vectors


class Selection:
    """The passages that one search may see, in the order of their conversations. It is good until the index changes.

    Ranking takes its statistics from these alone, so other projects and private rows have no say in it.
    """

    def __init__(self, index: Index[Any], wanted: NDArray[np.bool_]) -> None:
        self.index = index
        table = index.table
        rows = np.flatnonzero(wanted & table["alive"])
        self.rows = rows[np.lexsort((table["key"][rows], table["thread"][rows]))]
        self.size = len(rows)
        self.keys, self.threads, self.days, self.lengths, self.asks, self.unspaced = (
            table[name][self.rows] for name in ("key", "thread", "day", "length", "asks", "unspaced")
        )
        self.threaded = bool(self.threads.any())
        self._places = np.full(index.size, -1, np.intp)
        self._places[self.rows] = np.arange(self.size)
        self._commonness: tuple[int, Floats] | None = None

    def find_term(self, term: str) -> tuple[Ints, Ints]:
        """The places that hold the term, and how often each does."""
        rows, counts = self.index.find_postings(term)
        places = self._places[rows]
        seen = places >= 0
        return places[seen], counts[seen]

    def compare(self, vector: Floats) -> Floats:
        return self.index.compare(vector, self.rows)

    def compare_with_average(self) -> Floats:
        if not self._commonness or self._commonness[0] != self.index.vector_changes:
            self._commonness = self.index.vector_changes, self.compare(self.index.average(self.rows))
        return self._commonness[1]

    def get_span(self, place: int) -> tuple[int, int]:
        row = self.index.table[self.rows[place]]
        return int(row["start"]), int(row["end"])

    @cached_property
    def relative_lengths(self) -> Floats:
        return np.asarray(self.lengths / max(self.lengths.mean(), 1), np.float32)

    @cached_property
    def thread_starts(self) -> Ints:
        return np.flatnonzero(np.diff(self.threads, prepend=-1))

    @cached_property
    def thread_sizes(self) -> Ints:
        return np.diff(self.thread_starts, append=self.size)

    @cached_property
    def earliness(self) -> Floats:
        """1 for a conversation's first passage, 1/2 for its second, and so on."""
        return np.asarray(1 / (np.arange(self.size) - np.repeat(self.thread_starts, self.thread_sizes) + 1), np.float32)

    @cached_property
    def neighbours(self) -> NDArray[np.int32]:
        """For each place, those at the distances in NEAR, or `size` where the conversation has none."""
        places = np.arange(self.size, dtype=np.int32)
        padded = np.pad(self.threads, 2, constant_values=-1)
        columns = [np.where(padded[2 + step :][: self.size] == self.threads, places + step, self.size) for step in NEAR]
        return np.stack(columns, axis=1)
