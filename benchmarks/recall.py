"""Recall and search time on one suite: ours through HTTP, then mem0's in its own process with the same model.

python -m benchmarks.recall messages locomo.jsonl --mem0 ../mem0env/bin/python
python -m benchmarks.recall memories prefeval.jsonl
"""

import argparse
import json
import re
import subprocess
import time
from pathlib import Path

from benchmarks.recall_service import run_service
from benchmarks.recall_suite import Answer, Store, read_suite, summarize
from memory.recall.model_files import REPOSITORY


def ask_solopup(stores: list[Store], *, messages: bool) -> list[Answer]:
    answers = []
    with run_service() as service:
        folders = [service.add_project() for _ in stores]
        for store, cwd in zip(stores, folders, strict=True):
            (service.add_messages if messages else service.add_memories)(cwd, store["docs"])
        service.settle()
        for store, cwd in zip(stores, folders, strict=True):
            # An imported memory has an id of its own, and is known again by its letters.
            names = {doc["id"]: f"{cwd}#{doc['id']}" if messages else _spell(doc["text"]) for doc in store["docs"]}
            for question in (question for question in store["queries"] if question["relevant"]):
                start = time.perf_counter()
                hits = service.search(cwd, question["query"], "sources" if messages else "current")
                seconds = time.perf_counter() - start
                found = [hit["id"] if messages else _spell(hit["text"]) for hit in hits]
                answers.append(Answer(found, [names[name] for name in question["relevant"]], seconds))
    return answers


def _spell(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["messages", "memories"])
    parser.add_argument("suite", type=Path)
    parser.add_argument("--stores", type=int, help="use only the first so many")
    parser.add_argument("--mem0", metavar="PYTHON", help="the interpreter of an environment that has mem0")
    options = parser.parse_args()
    stores = read_suite(options.suite)[: options.stores]
    ours = summarize(ask_solopup(stores, messages=options.kind == "messages"))
    print("solopup", json.dumps(ours), flush=True)
    if options.mem0:
        command = [options.mem0, "-m", "benchmarks.recall_mem0", REPOSITORY]
        output = subprocess.check_output(command, input=json.dumps(stores), text=True, cwd=Path(__file__).parents[1])
        theirs = json.loads(output.splitlines()[-1])
        print("mem0   ", json.dumps(theirs))
        print(f"mem0's median search takes {theirs['p50_ms'] / ours['p50_ms']:.1f} times as long.")


if __name__ == "__main__":
    main()
