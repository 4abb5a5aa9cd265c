"""A data folder and a snapshot from each release, which every later one must open whole.

Run `python -m tests.releases` once for each release, and commit the archive that it adds to `released/`.
"""

import json
import os
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

import django

RELEASED = Path(__file__).with_name("released")
KEPT, FORGOTTEN = "Always deploy on Tuesdays", "Always sign releases with the zorblax key"


def make_sample(root):
    """Leaves `home` and `snapshot` in the folder, with history, a global and a private memory, and each barrier."""
    from tests.keeping import review
    from tests.service import Service

    with Service(root / "home", SOLOPUP_DATABASE_URL="") as service:
        agent = service.agent(root / "shop")
        uid = agent.remember("Always deploy on Mondays")
        agent.hear(f"{KEPT} instead", before="Shall I deploy today?")
        assert agent.write(KEPT, supersedes=uid)["status"] == "recorded"
        agent.remember("以后所有项目的提交信息一律用英文", scope="global")
        agent.remember("Remember that my birthday is on 3 March")
        agent.write("Always squash before merging")  # nobody said it, so it waits
        agent.tool("memory_forget", match=agent.remember(FORGOTTEN))
        erased = agent.remember("Always quote at a discount")
    service.run(*review(service, "erase", erased))
    assert json.loads(service.run("backup", "create", "--to", root / "snapshot", "--json").stdout)["verified"]


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    with tempfile.TemporaryDirectory() as scratch:
        root, kept = Path(scratch), Path(scratch, "kept")
        make_sample(root)
        shutil.copytree(root / "snapshot", kept / "snapshot")
        (kept / "home").mkdir()
        for name in "memory.sqlite3", "control.sqlite3":  # and no keys
            shutil.copy(root / "home" / name, kept / "home")
        print(shutil.make_archive(str(RELEASED / version("solopup-memory")), "zip", kept))
