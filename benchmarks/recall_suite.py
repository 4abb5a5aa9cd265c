"""Recall suites: one store a line, with its documents and the queries that should find them."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean, quantiles
from typing import TypedDict


class Doc(TypedDict):
    id: str
    session: str
    at: str
    text: str


class Question(TypedDict):
    query: str
    relevant: list[str]


class Store(TypedDict):
    store: str
    docs: list[Doc]
    queries: list[Question]


def read_suite(path: Path) -> list[Store]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def measure_recall(answers: Iterable[tuple[list[str], list[str]]], limit: int) -> float:
    """The share of a query's relevant documents among its first hits, averaged over (found, relevant) pairs."""
    return round(mean(mean(name in found[:limit] for name in relevant) for found, relevant in answers), 3)


def measure_times(seconds: Sequence[float]) -> dict[str, float]:
    cuts = quantiles(seconds, n=20)
    return {"p50_ms": round(cuts[9] * 1000, 1), "p95_ms": round(cuts[18] * 1000, 1)}
