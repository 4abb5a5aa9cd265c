"""mem0's side of `benchmarks.recall`, which runs it with the interpreter of an environment of its own.

It reads stores from standard input and prints its figures. This is mem0's hybrid retrieval alone: each document is
stored as it is, with no extraction by a language model. Each store gets an embedded Qdrant to itself.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.recall_suite import Answer, Store, summarize


def open_memory(folder: str, model: str) -> Any:
    memory = import_module("mem0").Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": model}},
            "vector_store": {"provider": "qdrant", "config": {"path": f"{folder}/qdrant", "embedding_model_dims": 384}},
            "llm": {"provider": "openai", "config": {"api_key": "never-called"}},
            "history_db_path": f"{folder}/history.db",
        }
    )
    # Where mem0 cannot download its stop words it searches without keywords, which would flatter us.
    memory.vector_store._bm25_encoder = import_module("fastembed").SparseTextEmbedding(
        "Qdrant/bm25", specific_model_path=folder, stopwords=import_module("spacy.lang.en").STOP_WORDS
    )
    return memory


def ask(store: Store, memory: Any) -> Iterator[Answer]:
    for doc in store["docs"]:
        memory.add(doc["text"], user_id="user", metadata={"doc": doc["id"]}, infer=False)
    for question in (question for question in store["queries"] if question["relevant"]):
        start = time.perf_counter()
        hits = memory.search(question["query"], filters={"user_id": "user"}, top_k=10)["results"]
        seconds = time.perf_counter() - start
        yield Answer([hit["metadata"]["doc"] for hit in hits], question["relevant"], seconds)


def main() -> None:
    answers: list[Answer] = []
    with TemporaryDirectory(ignore_cleanup_errors=True) as root:
        os.environ.update(MEM0_TELEMETRY="False", ORT_DISABLE_TELEMETRY="1", MEM0_DIR=root)
        import_module("en_core_web_sm")  # without it, too, mem0 goes on with less
        for number, store in enumerate(json.load(sys.stdin)):
            answers += ask(store, open_memory(f"{root}/{number}", sys.argv[1]))
    print(json.dumps(summarize(answers)))


if __name__ == "__main__":
    main()
