"""Read the labelled messages, and turn them into passages with a target for every clause."""

import json
import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

from ledger.words import Span
from review.local.classifier import BESIDE, FAMILIES, KINDS
from review.local.passages import Passage, read_message

_SHARE_INSIDE = 0.4  # of a clause that must be marked for it to count as marked
_MIXED_SHARE, _TWO_RULES_SHARE = 0.18, 0.5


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


def mix_lessons(lessons: list[Lesson], chance: random.Random) -> list[Lesson]:
    """Messages with an unrelated task or a second rule beside them, which takes nothing from what should be kept."""
    tasks = [lesson for lesson in lessons if FAMILIES[lesson.family] in ("task", "bug-report", "question")]
    rules = [lesson for lesson in lessons if any(lesson.targets)]
    mixed = []
    for lesson in chance.sample(lessons, int(len(lessons) * _MIXED_SHARE)):
        pool = rules if any(lesson.targets) and chance.random() < _TWO_RULES_SHARE else tasks
        other = next(each for each in chance.sample(pool, 60) if _is_english(each) == _is_english(lesson))
        first, second = chance.sample([lesson, other], 2)
        mixed.append(replace(lesson, passage=first.passage + second.passage, targets=first.targets + second.targets))
    return mixed


def _is_english(lesson: Lesson) -> bool:
    return all(clause.words.isascii() for clause in lesson.passage)


def measure_overlap(spans: list[Span], start: int, end: int) -> float:
    """The share of `start` to `end` that the spans cover."""
    return sum(max(0, min(end, b) - max(start, a)) for a, b in spans) / (end - start)
