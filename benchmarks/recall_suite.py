"""Recall suites: one store a line, with its documents and the queries that should find them."""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, quantiles
from typing import NamedTuple, TypedDict


class Doc(TypedDict):
    id: str
    session: str
    at: str
    text: str


class Question(TypedDict):
    query: str
    relevant: list[str]
    family: str  # ours are task, word and keyword; none for a message that needs no memory; absent for a search in vain


class Store(TypedDict):
    store: str
    docs: list[Doc]
    queries: list[Question]


class Answer(NamedTuple):
    found: list[str]
    relevant: list[str]
    seconds: float


def read_suite(path: Path) -> list[Store]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def summarize(answers: Sequence[Answer]) -> dict[str, float]:
    """Recall at k is the share of a query's relevant documents among its first k hits, averaged over queries."""
    recall = {
        f"r{k}": round(mean(mean(name in found[:k] for name in relevant) for found, relevant, _ in answers), 3)
        for k in (5, 10)
    }
    return recall | measure_times([answer.seconds for answer in answers])


def measure_times(seconds: Sequence[float]) -> dict[str, float]:
    cuts = quantiles(seconds, n=20)
    return {"p50_ms": round(cuts[9] * 1000, 1), "p95_ms": round(cuts[18] * 1000, 1)}
