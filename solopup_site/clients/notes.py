"""What one run of the hook leaves for the next, and for the MCP bridge. Nothing that anyone said is kept here."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypedDict, cast

from ledger.keys import make_key
from solopup_site.home import find_home, prepare_home, write_private

Kind = Literal["session", "process", "call", "scheduled"]
FOLDER = "hook-notes"
KEEP_SECONDS = 31 * 24 * 3600


class Prompt(TypedDict):
    id: str
    at: str
    folder: str
    length: int


class Session(TypedDict):
    id: str
    folder: str  # where the latest prompt was given
    transcript: str
    process: str  # the Claude Code process that runs it
    subagent: bool
    shown: list[str]  # briefings that the model can still see
    latest: str  # the id of the latest human prompt
    missed: list[Prompt]  # those that the service has not confirmed, oldest first
    warned: bool


def read_note(kind: Kind, name: str) -> Any:
    try:
        return json.loads(_path(kind, name).read_bytes())
    except (OSError, ValueError):
        return None


def write_note(kind: Kind, name: str, content: object) -> None:
    (prepare_home() / FOLDER).mkdir(mode=0o700, exist_ok=True)
    write_private(_path(kind, name), json.dumps(content))


def drop_note(kind: Kind, name: str) -> None:
    _path(kind, name).unlink(missing_ok=True)


def drop_old_notes() -> None:
    for path in (find_home() / FOLDER).glob("*"):
        with suppress(OSError):  # another session may be at it too
            if path.stat().st_mtime < time.time() - KEEP_SECONDS:
                path.unlink()


def new_session(session_id: str, folder: str) -> Session:
    return Session(
        id=session_id,
        folder=folder,
        transcript="",
        process="",
        subagent=False,
        shown=[],
        latest="",
        missed=[],
        warned=False,
    )


def read_session(session_id: str) -> Session | None:
    note = read_note("session", session_id)
    return cast(Session, note) if isinstance(note, dict) and note.keys() == Session.__required_keys__ else None


def _path(kind: Kind, name: str) -> Path:
    return find_home() / FOLDER / f"{kind}-{make_key(name)}"
