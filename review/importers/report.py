"""What an import did, or would do."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
KNOWN = "it is already here"
ERASED = "it was erased"
FORGOTTEN = "it was forgotten"
# Rows in one transaction: few enough that a running service never waits long for its turn.
BATCH = 500
REVISED = 40  # the same, of memories that are changed one by one


@dataclass
class Report:
    applied: bool
    added: list[dict[str, str]] = field(default_factory=list)
    # What the input's barriers do to things that are here already.
    changed: list[dict[str, str]] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    queued: int = 0  # messages, for capture

    def add(self, item: str, text: str = "", *, kind: str = "memory", private: bool = False) -> None:
        self.added.append({"item": item, "kind": kind, "text": "(private)" if private else text})

    def change(self, item: str, action: str, text: str = "", *, private: bool = False) -> None:
        self.changed.append({"item": item, "action": action, "text": "(private)" if private else text})

    def skip(self, item: str, reason: str) -> None:
        self.skipped.append({"item": item, "reason": reason})


def progress(items: Iterable[T], doing: str, *, total: int | None = None) -> Iterable[T]:
    """A bar on standard error, if that is a terminal and the work takes over a second."""
    return tqdm(items, desc=doing, total=total, unit="", delay=1, leave=False, disable=None)


def batches(items: Sequence[T], doing: str, size: int = BATCH) -> Iterator[Sequence[T]]:
    with tqdm(desc=doing, total=len(items), unit="", delay=1, leave=False, disable=None) as bar:
        for start in range(0, len(items), size):
            yield (batch := items[start : start + size])
            bar.update(len(batch))
