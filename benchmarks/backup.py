"""Times backup, verify, restore and erase through the real commands, start-up included.

    python -m benchmarks.backup --sources 10000
    python -m benchmarks.backup --sources 100000

The store is the invented one of `benchmarks.admin`: 40 projects, a tenth as many memories as sources, and with each
message an assistant's reply of nearly the longest length that is kept.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import django

from benchmarks.admin import fill
from benchmarks.recall_service import COMMAND


def run(label: str, *arguments: object) -> Any:
    """Prints a row of the table, and returns the command's result."""
    before = os.times()
    start = time.perf_counter()
    printed = subprocess.run([COMMAND, *map(str, arguments), "--json"], stdout=subprocess.PIPE, check=True).stdout
    wall, after = time.perf_counter() - start, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"| {label} | {wall:.1f} | {cpu:.1f} |", flush=True)
    return json.loads(printed)


def preview_and_apply(label: str, *arguments: object) -> None:
    review = run(f"{label}, preview", *arguments)["review"]
    run(f"{label}, apply", *arguments, "--apply", "--reviewed", review)


def measure(snapshot: Path) -> None:
    from ledger.models import Project
    from memory.models import Memory

    print("| Command | Seconds | CPU seconds |\n|---|--:|--:|")
    files = run("`backup create`", "backup", "create", "--to", snapshot)["files"]
    run("`backup verify`", "backup", "verify", "--snapshot", snapshot)
    run("`status --check`", "status", "--check")
    preview_and_apply("`backup restore`", "backup", "restore", "--snapshot", snapshot)
    preview_and_apply("`erase` of a memory", "erase", Memory.objects.earliest("id").uid)
    preview_and_apply("`erase` of a project", "erase", Project.objects.latest("id").uid)
    print(f"\nThe snapshot holds {sum(file['bytes'] for file in files.values()) / 1e6:.0f} MB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sources", type=int, default=100_000)
    sources = parser.parse_args().sources
    for name in [name for name in os.environ if name.startswith("SOLOPUP_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = str(Path(folder, "home"))
        os.environ.update(SOLOPUP_HOME=home, SOLOPUP_EMBEDDING="off", DJANGO_SETTINGS_MODULE="solopup_site.settings")
        django.setup()
        from solopup_site.startup import open_store

        open_store()
        fill(sources=sources, memories=sources // 10)
        measure(Path(folder, "snapshot"))


if __name__ == "__main__":
    main()
