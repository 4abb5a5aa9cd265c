"""Runs `solopup` as a later release, on a full disk, or so that it dies at a chosen step."""

import atexit
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

KILLED = 137
EVERY_STEP = bool(os.environ.get("SOLOPUP_TEST_EVERY_STEP"))  # benchmarks/durability.py asks for it


def run_rigged(service, *arguments, **rigging):
    """`next_version=True`, `room=BYTES` for each file, or `die_at=STEP`. Steps are commits and changes to files."""
    command = [sys.executable, __file__, json.dumps(rigging), *map(str, arguments)]
    env = service.env | {"PYTHONSAFEPATH": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(command, env=env, capture_output=True, encoding="utf-8")


def kill_at_steps(origin, command, **rigging):
    """Yields copies of a SQLite data folder, in each of which `command(copy)` was killed at another step."""

    def run(step):
        home = shutil.copytree(origin.home, origin.home.with_name(f"step-{step}"))
        service = type(origin)(home, SOLOPUP_DATABASE_URL="")
        return service, run_rigged(service, *command(service), die_at=step, **rigging)

    whole = run(0)[1]
    assert whole.returncode == 0, whole.stderr
    steps = int(whole.stderr.split()[-1])
    print(f"{steps} steps")
    for step in range(1, steps + 1) if EVERY_STEP else (steps // 3, 2 * steps // 3):
        service, done = run(step)
        assert done.returncode == KILLED, done.stderr
        yield service


def rig(next_version=False, room=None, die_at=None):
    from django.db.backends.base.base import BaseDatabaseWrapper
    from django.db.migrations import loader

    from ledger import migrations

    if next_version:
        migrations.__path__.append(str(Path(__file__).with_name("next_version")))
        loader.reload = lambda module: module  # which would put the path back
    if room:
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    steps = 0

    def step():
        nonlocal steps
        if (steps := steps + 1) == die_at:
            os._exit(KILLED)

    def commit(self, plain=BaseDatabaseWrapper.commit):
        if self.alias in ("default", "control"):
            step()
        plain(self)

    if die_at == 0:  # only count them
        atexit.register(lambda: print(steps, file=sys.stderr))
    BaseDatabaseWrapper.commit = commit
    sys.addaudithook(lambda event, _: step() if event in ("os.rename", "os.remove", "os.rmdir") else None)


if __name__ == "__main__":
    from solopup_site.cli import main

    rig(**json.loads(sys.argv.pop(1)))
    main()
