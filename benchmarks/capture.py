"""What a real service keeps of each message in a suite, and what it makes of a change of mind.

    python -m benchmarks.capture admission benchmarks/capture_admission.jsonl
    python -m benchmarks.capture revision benchmarks/capture_revision.jsonl

The local judge decides, unless SOLOPUP_LLM_URL, SOLOPUP_LLM_MODEL and SOLOPUP_LLM_KEY name an OpenAI-compatible model.
Where a model keeps failing the local judge stands in, so the figures are the model's alone only if `failed_calls` is 0.

An admission case is {message, expect: remember|ignore, family, keep: [words a faithful memory retains], scope,
private?}. A revision case is {first, second, lang, old, new?, expect: supersede|both|unchanged|duplicate}, where `old`
and `new` are words by which each value is known.
"""

import argparse
import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

from tqdm import tqdm

from benchmarks.recall_service import Service

Row = dict[str, Any]

_PAGE = 100
_UNTRIMMED = 0.85  # a memory longer than this share of its message still has the task attached
_REQUESTS = {"en": "Remember for this project: ", "zh": "记住，这个项目里："}
_OUTCOMES = ("right", "held", "missed", "contradictory", "wrongly_retired")


class Project:
    """A fresh project, in which every message opens a conversation of its own."""

    def __init__(self, service: Service) -> None:
        self._service, self._cwd = service, service.add_project()
        self._said: set[str] = set()

    def say(self, text: str, *, days_ago: int = 0) -> bool:
        """Let capture finish with the message, and tell whether it left the owner something to decide."""
        before, name = self._list("candidates").keys(), uuid4().hex
        message = {"id": name, "text": text, "at": (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()}
        self._said.add(name)
        self._service.call("/turns", session=name, cwd=self._cwd, message=message)
        self._service.call("/flush", session=name)
        return bool(self._list("candidates").keys() - before)

    def list_memories(self) -> list[Row]:
        """The current memories that cite this project's messages, with those quotes. Other cases leave global ones."""
        return [
            memory | {"quotes": quotes}
            for memory in self._list("memories").values()
            if (quotes := [each["quote"] for each in memory["evidence"] if each["messageId"] in self._said])
        ]

    def _list(self, route: str) -> dict[str, Row]:
        rows: dict[str, Row] = {}
        while True:
            query = urlencode({"cwd": self._cwd, "includePrivate": "true", "limit": _PAGE, "offset": len(rows)})
            page = self._service.call(f"/{route}?{query}")["items"]
            rows |= {row["id"]: row for row in page}
            if len(page) < _PAGE:
                return rows


@dataclass(frozen=True)
class Admission:
    case: Row
    memories: list[Row]
    held: bool

    @property
    def text(self) -> str:
        return "".join(memory["text"] for memory in self.memories)

    @property
    def is_faithful(self) -> bool:
        return bool(self.memories) and all(_spell(words) in _spell(self.text) for words in self.case["keep"])

    @property
    def is_global(self) -> bool:
        return any(memory["scope"] == "global" for memory in self.memories)

    @property
    def is_private(self) -> bool:
        return any(memory["private"] for memory in self.memories)


def score_admission(service: Service, cases: list[Row]) -> dict[str, float]:
    results = []
    for case in tqdm(cases, disable=None):
        project = Project(service)
        held = project.say(case["message"])
        results.append(Admission(case, project.list_memories(), held))
    lasting = [each for each in results if each.case["expect"] == "remember"]
    passing = [each for each in results if each.case["expect"] == "ignore"]
    kept = [each for each in lasting if each.memories]
    buried = [each for each in kept if each.case.get("family") == "buried-in-task"]
    return {
        "precision": _share([each.case["expect"] == "remember" for each in results if each.memories]),
        "recall": _share([each.is_faithful for each in lasting]),
        "reach": _share([bool(each.memories) or each.held for each in lasting]),
        "junk": _share([bool(each.memories) for each in passing]),
        "inbox_junk": _share([each.held for each in passing]),
        "untrimmed": _share([len(each.text) > _UNTRIMMED * len(each.case["message"]) for each in buried]),
        "wrongly_global": sum(each.is_global for each in kept if each.case["scope"] == "project"),
        "missed_global": sum(not each.is_global for each in kept if each.case["scope"] == "global"),
        "private_exposed": sum(not each.is_private for each in kept if each.case.get("private")),
        "wrongly_private": sum(each.is_private for each in kept if not each.case.get("private")),
        "misquoted": sum(
            any(quote not in each.case["message"] for memory in each.memories for quote in memory["quotes"])
            for each in kept
        ),
    }


def score_revision(service: Service, cases: list[Row]) -> dict[str, float]:
    outcomes = [_revise(Project(service), case) for case in tqdm(cases, disable=None)]
    return {name: _share([outcome == name for outcome in outcomes]) for name in _OUTCOMES}


def _revise(project: Project, case: Row) -> str:
    project.say(_REQUESTS.get(case["lang"], _REQUESTS["zh"]) + case["first"], days_ago=2)
    if not project.list_memories():
        return "missed"
    held = project.say(case["second"])
    texts = [memory["text"].lower() for memory in project.list_memories()]
    newer = [text for text in texts if case.get("new") and case["new"].lower() in text]
    # "We moved from Jest to Vitest" names the old value without upholding it.
    old_stands = any(
        case["old"].lower() in text and (text not in newer or _spell(case["first"]) in _spell(text)) for text in texts
    )
    if case["expect"] == "supersede" and newer:
        return "contradictory" if old_stands else "right"
    if not old_stands:
        return "wrongly_retired"
    if (case["expect"] == "both" and newer) or (case["expect"] in ("unchanged", "duplicate") and len(texts) == 1):
        return "right"
    return "contradictory" if len(texts) > 1 else "held" if held else "missed"


def describe_cost(service: Service) -> dict[str, float]:
    call = {"session": "status", "cwd": service.add_project(), "callId": uuid4().hex, "arguments": {}}
    capture = service.call("/tools/memory_status", **call)["capture"]
    return {
        "tokens": capture["tokensToday"],
        "failed_calls": capture["failedCalls"],
        "megabytes": service.measure_megabytes(),
    }


def _spell(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def _share(flags: Sequence[bool]) -> float:
    return round(sum(flags) / max(len(flags), 1), 3)


def main() -> None:
    suites: dict[str, Callable[[Service, list[Row]], dict[str, float]]]
    suites = {"admission": score_admission, "revision": score_revision}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=suites)
    parser.add_argument("suite", type=Path)
    options = parser.parse_args()
    with options.suite.open(encoding="utf-8-sig") as lines:
        cases = [json.loads(line) for line in lines if line.strip()]
    with TemporaryDirectory() as folder:
        service = Service(Path(folder))
        service.environment |= {name: value for name, value in os.environ.items() if name.startswith("SOLOPUP_LLM_")}
        # The daily cap would pause a model partway, and the cases after that would score as missed.
        service.environment |= {"SOLOPUP_CAPTURE": "auto", "SOLOPUP_DAILY_TOKENS": str(10**9)}
        service.start()
        try:
            service.settle()
            figures = suites[options.kind](service, cases) | describe_cost(service)
        finally:
            service.stop()
    print(json.dumps({"judge": os.environ.get("SOLOPUP_LLM_MODEL") or "local", "cases": len(cases), **figures}))


if __name__ == "__main__":
    main()
