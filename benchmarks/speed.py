"""Search and turn times, resident memory, restart time and every other interface, for one project of each size.

    python -m benchmarks.speed locomo.jsonl --size 0 10000 100000

A project holds that many messages, made by repeating the suite's, and a tenth as many memories.
"""

import argparse
import time
from collections.abc import Callable, Iterable
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.interfaces import Figures, time_interfaces
from benchmarks.recall_service import Service, run_service
from benchmarks.recall_suite import Doc, Store, measure_times, read_suite

SETTLING_SECONDS = 15  # for the chores that follow a start


def measure(stores: list[Store], size: int) -> Figures:
    pool = cycle(doc for store in stores for doc in store["docs"])
    docs = [
        Doc(id=str(number), session=str(number // 50), at=doc["at"], text=f"{doc['text']} ({number})")
        for number, doc in zip(range(size), pool, strict=False)
    ]
    queries = [question["query"] for store in stores for question in store["queries"]]
    with run_service() as service:
        cwd = service.add_project()
        if docs:
            service.add_messages(cwd, docs)
            service.add_memories(cwd, docs[: size // 10])
        figures = _time_turns("Turn while a backlog is indexed", service, cwd, queries[:100])
        service.settle()
        figures |= _time("Search of messages", lambda query: service.search(cwd, query, "sources"), queries[0:600:3])
        figures |= _time("Search of memories", lambda query: service.search(cwd, query, "current"), queries[1:600:3])
        figures |= _time_turns("Turn", service, cwd, queries[2:600:3])
        figures["Resident memory, MB"] = service.measure_megabytes()

        service.stop()
        service.environment["SOLOPUP_CAPTURE"] = "auto"
        start = time.perf_counter()
        service.start()
        service.take_turn(cwd, "after-restart", queries[0])
        figures["From a start to the first briefing"] = 1000 * (time.perf_counter() - start)
        service.settle()
        figures["From a start to a whole index"] = 1000 * (time.perf_counter() - start)
        time.sleep(SETTLING_SECONDS)
        return figures | time_interfaces(service, cwd, cycle(queries[600:] or queries))


def _time_turns(name: str, service: Service, cwd: str, texts: list[str]) -> Figures:
    return _time(name, lambda at: service.take_turn(cwd, f"{name}-{at // 10}", texts[at]), range(len(texts)))


def _time(name: str, action: Callable[[Any], object], inputs: Iterable[Any]) -> Figures:
    seconds = []
    for value in inputs:
        start = time.perf_counter()
        action(value)
        seconds.append(time.perf_counter() - start)
    return {f"{name}, {part.removesuffix('_ms')}": value for part, value in measure_times(seconds).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", type=Path)
    parser.add_argument("--size", type=int, nargs="+", default=[0, 10_000])
    options = parser.parse_args()
    columns = [measure(read_suite(options.suite), size) for size in options.size]
    print("| Milliseconds |" + "".join(f" {size:,} |" for size in options.size))
    print("|---|" + "--:|" * len(columns))
    for name in columns[0]:
        print(f"| {name} |" + "".join(f" {column[name]:,.0f} |" for column in columns))


if __name__ == "__main__":
    main()
