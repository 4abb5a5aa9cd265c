"""The long runs of tests that the suite runs briefly. Under `.ci/databases`, kills and promises use PostgreSQL.

python -m benchmarks.durability kills      200 times `kill -9` among 8 writers
python -m benchmarks.durability promises   100 random histories of up to 30 steps
python -m benchmarks.durability crashes    a restore, an erasure and an upgrade, each killed at every step
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

RUNS = {
    "kills": ({"SOLOPUP_TEST_KILLS": "200"}, ["durability"], "after_kills"),
    "promises": ({"SOLOPUP_TEST_EXAMPLES": "100"}, ["promises"], "any_order"),
    "crashes": ({"SOLOPUP_TEST_EVERY_STEP": "1"}, ["recovering", "releases"], "killed"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", choices=RUNS)
    sizes, names, words = RUNS[parser.parse_args().run]
    files = [f"tests/solopup_site/test_{name}.py" for name in names]
    command = [sys.executable, "-m", "pytest", "-qs", "--timeout=0", *files, "-k", words]
    sys.exit(subprocess.call(command, env=sizes | dict(os.environ), cwd=Path(__file__).parents[1]))


if __name__ == "__main__":
    main()
