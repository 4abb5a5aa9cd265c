"""Read the labelled messages, and turn them into passages with a target for every clause."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from ledger.words import Span
from review.local.classifier import BESIDE, FAMILIES, KINDS
from review.local.passages import Passage, read_message

_SHARE_INSIDE = 0.4  # of a clause that must be marked for it to count as marked


@dataclass(frozen=True)
class Example:
    file: str
    family: str
    text: str
    spans: list[Span]
    kind: str = ""
    scope: str = ""
    private: bool = False


@dataclass(frozen=True)
class Target:
    """The right answers for a clause that should be kept."""

    family: int
    kind: int
    is_global: bool
    private: bool


@dataclass(frozen=True)
class Lesson:
    passage: Passage
    family: int
    targets: list[Target | None]  # one for each clause

    @property
    def roles(self) -> list[int]:
        otherwise = BESIDE if any(self.targets) else self.family
        return [target.family if target else otherwise for target in self.targets]


def load_examples() -> list[Example]:
    examples = []
    for path in sorted(Path(__file__).parent.glob("*.jsonl")):
        for line in path.read_text(encoding="utf-8").splitlines():
            fields = json.loads(line)
            text, spans = "", []
            for at, part in enumerate(re.split("[⟦⟧]", fields.pop("text"))):
                if at % 2:
                    spans.append((len(text), len(text) + len(part)))
                text += part
            examples.append(Example(file=path.stem, text=text, spans=spans, **fields))
    return examples


def make_lessons(examples: list[Example]) -> list[Lesson]:
    lessons = []
    for example in examples:
        family = FAMILIES.index(example.family)
        target = Target(family, KINDS.index(example.kind or KINDS[0]), example.scope == "global", example.private)
        for passage in read_message(example.text).passages:
            inside = [measure_overlap(example.spans, each.start, each.end) >= _SHARE_INSIDE for each in passage]
            if any(inside) or not example.spans:
                lessons.append(Lesson(passage, family, [target if flag else None for flag in inside]))
    return lessons


def measure_overlap(spans: list[Span], start: int, end: int) -> float:
    """The share of `start` to `end` that the spans cover."""
    return sum(max(0, min(end, b) - max(start, a)) for a, b in spans) / (end - start)
