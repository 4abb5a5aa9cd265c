"""Search and turn times, resident memory and restart time, for one project of each size.

    python -m benchmarks.speed locomo.jsonl --size 10000 100000

A project holds that many messages, made by repeating the suite's, and a tenth as many memories.
"""

import argparse
import json
import time
from collections.abc import Callable, Iterable
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.recall_service import run_service
from benchmarks.recall_suite import Doc, Store, measure_times, read_suite


def measure(stores: list[Store], size: int) -> dict[str, Any]:
    pool = cycle(doc for store in stores for doc in store["docs"])
    docs = [
        Doc(id=str(number), session=str(number // 50), at=doc["at"], text=f"{doc['text']} ({number})")
        for number, doc in zip(range(size), pool, strict=False)
    ]
    queries = [question["query"] for store in stores for question in store["queries"]][:600]
    with run_service() as service:
        service.settle()
        figures: dict[str, Any] = {"size": size, "idle_mb": service.measure_megabytes()}
        cwd, start = service.add_project(), time.perf_counter()

        def time_turns(name: str, texts: list[str]) -> dict[str, float]:
            return _time(lambda at: service.take_turn(cwd, f"{name}-{at // 10}", texts[at]), range(len(texts)))

        service.add_messages(cwd, docs)
        service.add_memories(cwd, docs[: size // 10])
        figures["turn_while_indexing"] = time_turns("early", queries[:100])
        service.settle()
        figures["load_s"] = round(time.perf_counter() - start)
        figures["sources"] = _time(lambda query: service.search(cwd, query, "sources"), queries[0::3])
        figures["current"] = _time(lambda query: service.search(cwd, query, "current"), queries[1::3])
        figures["turn"] = time_turns("talk", queries[2::3])
        figures["loaded_mb"] = service.measure_megabytes()

        service.stop()
        start = time.perf_counter()
        service.start()
        briefed = service.take_turn(cwd, "after-restart", docs[0]["text"])
        figures["first_briefing_s"] = round(time.perf_counter() - start, 1) if briefed else None
        service.settle()
        figures["restart_settled_s"] = round(time.perf_counter() - start, 1)
    return figures


def _time(action: Callable[[Any], object], inputs: Iterable[Any]) -> dict[str, float]:
    seconds = []
    for value in inputs:
        start = time.perf_counter()
        action(value)
        seconds.append(time.perf_counter() - start)
    return measure_times(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", type=Path)
    parser.add_argument("--size", type=int, nargs="+", default=[10_000])
    options = parser.parse_args()
    for size in options.size:
        print(json.dumps(measure(read_suite(options.suite), size)), flush=True)


if __name__ == "__main__":
    main()
