"""The data folder and the small files in it. Imports no Django, so that quick clients can use it."""

import json
import os
import secrets
from pathlib import Path

import platformdirs

ADDRESS_FILE = "service.json"
TOKEN_FILE = "token"


def expand(path: str | Path) -> Path:
    """Unlike pathlib, os.path leaves an unknown `~name` as it is."""
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111


def find_home() -> Path:
    chosen = os.environ.get("SOLOPUP_HOME") or platformdirs.user_data_dir("solopup", appauthor=False)
    return expand(chosen)


def prepare_home() -> Path:
    home = find_home()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    home.chmod(0o700)
    return home


def write_private(path: Path, text: str) -> None:
    """Replace the file in one step, so that no reader sees half of it."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    draft.touch(mode=0o600)
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def keep_secret(path: Path, *, prefix: str = "") -> str:
    """The secret in this file, generated on first use."""
    if not path.exists() or not path.stat().st_size:
        write_private(path, prefix + secrets.token_urlsafe(40))
    return path.read_text(encoding="utf-8").strip()


def read_address(home: Path) -> str | None:
    """Where the service last said it listens. A killed service leaves this behind."""
    try:
        return str(json.loads((home / ADDRESS_FILE).read_text(encoding="utf-8"))["url"])
    except FileNotFoundError:
        return None
