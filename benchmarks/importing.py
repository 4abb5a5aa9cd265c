"""Time and peak memory of each importer and of export, as whole commands on a scratch data folder.

    python -m benchmarks.importing --size 10000 100000

At each size there are that many messages, in conversations of 50, and a tenth as many rules and old records.
"""

import argparse
import hashlib
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import zstandard

from benchmarks.recall_service import Service

TURNS, PER_STORE = 50, 500  # the JavaScript version kept at most 512 records in a store
WORDS = "invoice cache deploy review queue schema token branch report login export 订单 接口 测试 发布 日志".split()  # noqa: SIM905


def make_sentence(number: int, words: int) -> str:
    return f"Keep the {' '.join(random.Random(number).choices(WORDS, k=words))} under {number} items."


def write_logs(folder: Path, project: Path, size: int) -> None:
    for first in range(0, size, TURNS):
        events: list[dict[str, Any]] = [
            {"type": "session", "version": 4, "id": f"s{first}", "createdAt": first, "cwd": str(project)}
        ]
        for n in range(first, min(first + TURNS, size)):
            said, reply = ({"content": [{"type": "text", "text": make_sentence(n, words)}]} for words in (15, 60))
            said |= {"id": f"m{n}", "source": {"kind": "user"}}  # type: ignore[dict-item]
            events.append({"type": "user/message", "seq": len(events), "time": 1_760_000_000_000 + n, "data": said})
            events.append({"type": "assistant/message", "data": {"message": reply}})
        (folder / f"s{first}").mkdir(parents=True)
        frames = b"".join(zstandard.compress(json.dumps(event).encode() + b"\n") for event in events)
        (folder / f"s{first}" / "session.v4.jsonl.zstd").write_bytes(frames)


def write_old_stores(root: Path, size: int) -> list[str]:
    """Returns the options that name their projects."""
    options = []
    for first in range(0, size, PER_STORE):
        path, records = f"/projects/{first}", []
        for n in range(first, min(first + PER_STORE, size)):
            text = make_sentence(n, 6)
            records.append(
                {"id": f"r{n}", "type": "project", "summary": text, "status": "recorded", "sessionId": f"old{n // 5}"}
                | {"indexLine": f"- [project] {text} — 索引摘要", "createdAt": "2025-11-01T09:00:00.000Z"}
                | {"meaning": {"kind": "decision"}, "evidence": [{"messageId": f"old{n // 5}:{n}", "quote": text}]}
            )
        folder = root / "projects" / f"v2-{hashlib.sha256(path.encode()).hexdigest()}"
        folder.mkdir(parents=True)
        (folder / "MEMORY.md").write_text("\n".join(str(record["indexLine"]) for record in records), encoding="utf-8")
        (folder / ".candidates.json").write_text(json.dumps({"schema": 4, "records": records}))
        options += ["--project", path]
    return options


def write_rules(file: Path, size: int, ending: str = "") -> None:
    lines = (f"\n## Part {n}\n" * (n % 100 == 0) + f"- {make_sentence(n, 6)}{ending}\n" for n in range(size))
    file.write_text("".join(lines), encoding="utf-8")


def time_command(root: Path, *arguments: object) -> dict[str, float]:
    command, start = [sys.executable, "-m", "solopup_site", *map(str, arguments)], time.perf_counter()
    process = subprocess.Popen(command, env=Service(root).environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[:2]} failed.")
    return {
        "wall_s": round(time.perf_counter() - start, 1),
        "cpu_s": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10),
    }


def measure(folder: Path, size: int) -> None:
    first, second, rules, archive = (folder / name for name in ("first", "second", "rules.md", "store.jsonl"))

    def step(name: str, root: Path, *arguments: object) -> None:
        print(json.dumps({"size": size, "step": name} | time_command(root, *arguments)), flush=True)

    def import_twice(root: Path, name: str, *arguments: object) -> None:
        for label in name, f"{name} again":
            step(label, root, "import", name, *arguments, "--apply")

    write_logs(folder / "sessions", folder, size)
    write_rules(rules, size // 10)
    for root in first, second:
        time_command(root, "export")  # makes the data folder
    import_twice(first, "dsh", folder / "sessions")
    import_twice(first, "markdown", rules, "--project", folder)
    write_rules(rules, size // 10, " Always.")
    step("markdown, every line edited", first, "import", "markdown", rules, "--project", folder, "--apply")
    import_twice(first, "solopup", folder / "memory", *write_old_stores(folder / "memory", size // 10))
    step("export", first, "export", "--to", archive)
    import_twice(second, "archive", archive)
    step("status --check", second, "status", "--check")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, nargs="+", default=[100, 10_000])
    for size in parser.parse_args().size:
        with TemporaryDirectory() as folder:
            measure(Path(folder), size)


if __name__ == "__main__":
    main()
