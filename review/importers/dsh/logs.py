"""Reads what people typed out of DSH's session logs. It writes nothing and uses no database."""

import io
import json
import re
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import zstandard

from ledger.masking import clean_text
from ledger.opt_out import asks_not_to_remember

LOG_VERSION = 4
LONGEST_ID = 300
LINE_BYTES = 64 * 1024 * 1024  # a few kilobytes of zstd can unpack to any size
LOG_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")
# DSH writes this sentence itself, under the user's name, when /goal is given attachments.
CANNED = "Reference attachments for the goal objective."
UNREADABLE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
    zstandard.ZstdError,
)

Event = dict[str, Any]


@dataclass(frozen=True)
class LoggedMessage:
    id: str
    seq: int  # Its place in the log.
    text: str
    at: datetime
    cwd: str
    assistant_before: str  # Whole: secrets must be masked before it is cut.


@dataclass(frozen=True)
class Skipped:
    item: str  # A message's id, or the log's path when all of it, or the rest of it, was skipped.
    reason: str


@dataclass
class LoggedConversation:
    path: Path
    session: str
    messages: list[LoggedMessage] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def find_logs(path: Path) -> list[Path]:
    """The newest-format log of each session under a DSH home or any folder inside it, oldest session first."""
    if path.is_file():
        return [path]
    root = path / "sessions" if (path / "sessions").is_dir() else path
    logs = [log for log in root.rglob("session*.jsonl*") if LOG_NAME.fullmatch(log.name)]
    newest = {log.parent: log for log in sorted(logs, key=lambda log: (_read_version(log), log))}
    return sorted(newest.values(), key=lambda log: _read_header(log)[0])


def list_folders(path: Path) -> set[str]:
    """The folders in which the sessions under this path began."""
    return {_read_header(log)[1] for log in find_logs(path)} - {""}


def read_conversations(logs: list[Path]) -> Iterator[LoggedConversation]:
    """One entry for each log. A fork repeats its parent's messages; each is given once, by the first log to hold it."""
    seen: set[str] = set()
    for log in logs:
        conversation = LoggedConversation(path=log, session=log.parent.name)
        try:
            _read_into(conversation, seen)
        except UNREADABLE as error:
            extent = "the rest of the log" if conversation.messages else "the log"
            cause = error.strerror if isinstance(error, OSError) else "it is damaged, cut off or not a DSH log"
            conversation.skipped.append(Skipped(str(log), f"{extent} cannot be read: {cause}"))
        yield conversation


def _read_into(conversation: LoggedConversation, seen: set[str]) -> None:
    with closing(_read_events(conversation.path)) as events:
        header = next(events, {})
        conversation.session = _check_id(header["id"])
        if reason := _explain_unusable(header):
            conversation.skipped.append(Skipped(str(conversation.path), reason))
            return
        repeated, previous = False, ""
        for message, memory_off in _find_typed(str(header["cwd"]), events):
            if repeated and asks_not_to_remember(previous):  # Its parent has that message, and the fork the reply.
                message = replace(message, assistant_before="")
            repeated, previous = message.id in seen, message.text
            if repeated:
                conversation.skipped.append(Skipped(message.id, "repeated from the conversation that this one forked"))
            elif memory_off:
                conversation.skipped.append(Skipped(message.id, "said with memory off"))
            elif message.text.strip() in ("", CANNED):
                conversation.skipped.append(Skipped(message.id, "attachments only"))
            else:
                conversation.messages.append(message)
            seen.add(message.id)


def _explain_unusable(header: Event) -> str:
    if header.get("version") != LOG_VERSION:
        return f"log format {header.get('version')} is not supported, only format {LOG_VERSION}"
    if header.get("origin") == "subagent":
        return "a subagent's conversation: a model wrote its prompts"
    return "" if header.get("cwd") else "the conversation has no folder, so its project is unknown"


def _find_typed(cwd: str, events: Iterator[Event]) -> Iterator[tuple[LoggedMessage, bool]]:
    """Each message that a person typed, and whether `/memory off` was in force."""
    reply = ""
    memory_off = replying_off = False
    for event in events:
        kind, data = event["type"], event.get("data", {})
        if kind == "working-directory/change":
            cwd = str(data["cwd"])
        elif kind == "command/run" and data["name"] == "memory":
            memory_off = {"off": True, "on": False}.get(data.get("args", "").strip().lower(), memory_off)
        elif kind == "assistant/message" and not replying_off:
            reply = _join_text(data["message"]) or reply
        # The role `user` proves nothing: summaries and plugins' text have it too.
        elif kind == "user/message" and data["source"]["kind"] == "user":
            at = _to_local_time(event["time"], data["source"].get("clientTimeZone"))
            name, place = _check_id(data["id"]), int(event["seq"])
            yield LoggedMessage(name, place, _join_text(data), at, clean_text(cwd), reply), memory_off
            reply, replying_off = "", memory_off


def _join_text(message: Event) -> str:
    text = "\n".join(block["text"] for block in message["content"] if block["type"] == "text")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # JavaScript allows half a character.


def _to_local_time(milliseconds: int, zone: str | None) -> datetime:
    """Only the web profile records the speaker's zone. Otherwise this machine's is the best guess."""
    moment = datetime.fromtimestamp(milliseconds / 1000, UTC)
    if not 1970 <= moment.year < 9000:
        raise ValueError("not a time")
    try:
        return moment.astimezone(ZoneInfo(zone) if zone else None)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return moment.astimezone()


def _read_events(log: Path) -> Generator[Event, None, None]:
    with log.open("rb") as file:
        compressed = log.suffix == ".zstd"
        reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True) if compressed else file
        lines = io.BufferedReader(reader)
        yield from (json.loads(line) for line in iter(lambda: lines.readline(LINE_BYTES), b"") if line.strip())


def _read_version(log: Path) -> int:
    match = LOG_NAME.fullmatch(log.name)
    return int(match[1] or 0) if match else 0


def _read_header(log: Path) -> tuple[int, str]:
    """When the session began, and in which folder."""
    try:
        with closing(_read_events(log)) as events:
            header = next(events, {})
            return int(header["createdAt"]), clean_text(str(header.get("cwd", "")))
    except UNREADABLE:
        return 0, ""  # Reading it properly will report why.


def _check_id(name: str) -> str:
    if not name.isprintable() or not 0 < len(name) <= LONGEST_ID:
        raise ValueError("not an id")
    return name
