"""Reads the files of the JavaScript SoloPup Memory, versions 0.21 to 0.27. It never writes among them."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from ledger.errors import Refused
from ledger.keys import make_key
from ledger.masking import clean_text
from memory.models import Kind
from review.importers.merging.records import Clean, Session, Term, Text, Time

INDEX, LEDGER, HISTORY = "MEMORY.md", ".candidates.json", ".episodes.json"
FILE_BYTES = 16 * 1024 * 1024  # it never wrote more than 2 MiB
Day = Annotated[date, Field(lt=date(9999, 1, 1))]
OldId = Annotated[str, Field(min_length=1, max_length=350), Clean]


class Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class OldRelation(Part):
    target: str
    stance: Literal["supports", "contradicts"]


class Meaning(Part):
    kind: Kind | None = None
    conditions: list[Term] = []
    exceptions: list[Term] = Field([], alias="except")
    alternatives: list[Text] = []
    falsified_by: list[Text] = []
    relations: list[OldRelation] = []


class Evidence(Part):
    message_id: OldId
    quote: Text


class Observation(Part):
    session_id: Session
    result_seq: int
    quote: Text


class Links(Part):
    """The one field that is read of an adoption, and of a lineage."""

    line_hash: str = ""
    parent_id: str = ""


class Receipt(Part):
    """What is left of a withdrawn or retired record."""

    id: str
    status: Literal["withdrawn", "retired"]
    origin: str = ""
    line_hash: str = ""


class OldRecord(Part):
    id: str
    type: Annotated[str, Field(max_length=10), Clean]
    summary: Annotated[Text, Field(min_length=1)]
    session_id: Session
    created_at: Time
    # The history's copies have no status.
    status: Literal["recorded", "superseded", "pending", "rejected", "adopted", "past"] = "past"
    evidence: list[Evidence] = []
    sources: list[str] = []
    meaning: Meaning = Meaning()
    detail: Text = ""
    index_line: str = ""
    expires: Day | None = None
    observation: Observation | None = None
    superseded_by: str = ""
    field_lineage: Links | None = None
    adoption: Links | None = None

    @property
    def line_hash(self) -> str:
        return self.adoption.line_hash if self.adoption else hash_text(self.index_line.strip())


class Ledger(Part):
    version: Annotated[int, Field(alias="schema", le=4)]
    records: list[OldRecord | Receipt] = []
    retired: list[Receipt] = []
    revoked: list[str] = []
    managed_withdrawn_sources: list[str] = []
    withdrawn_lines: list[str] = []


class Closing(Part):
    at: Time | None = None
    reason: str = ""
    by: str | None = None


class HistoryEntry(Part):
    line: str = ""
    source: OldRecord | None = None
    closed: Closing | None = None


class History(Part):
    version: Annotated[int, Field(alias="schema", le=2)]
    entries: list[HistoryEntry] = []


class LogRow(Part):
    at: Time
    op: str
    line: str


class Mask(Part):
    line_hashes: list[str] = []


class ControlStore(Part):
    name: str
    role: str = ""
    quarantined: Any = False
    mask: Mask | None = None


class Withdrawal(Part):
    source: str
    stores: list[ControlStore] = []


class Control(Part):
    version: Annotated[int, Field(alias="schema", le=3)]
    stores: list[ControlStore] = []
    operations: list[Withdrawal] = []


class WorktreeLink(Part):
    worktree: str
    owner: str


class WorktreeLinks(Part):
    links: list[WorktreeLink] = []


@dataclass
class OldStore:
    name: str
    folder: Path
    index: list[str]
    ledger: Ledger
    history: list[HistoryEntry]
    log: list[LogRow]


P = TypeVar("P", bound=Part)


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def hash_message(session: str, message_id: str) -> str:
    """The key by which it named a message, whose id was `SESSION:SEQ`."""
    return hash_text(json.dumps([session, message_id], ensure_ascii=False, separators=(",", ":")))


def name_in_barriers(message_hash: str) -> str:
    """Its withdrawals give only that key, so our barriers name such a message by this."""
    return make_key("solopup", message_hash)


def find_root(path: Path) -> Path:
    """The `memory` folder, given that or the DSH home."""
    root = path / "memory" if (path / "memory").is_dir() else path
    if root.parent.name == "projects" and root.name.startswith("v2-"):
        raise Refused(f"{root} is one project's part. Give the whole folder, {root.parent.parent}.")
    if not any((root / name).exists() for name in (INDEX, LEDGER, "projects", ".managed-policy.json")):
        raise Refused(f"{path} is neither a `memory` folder of the JavaScript version nor a DSH home that has one.")
    return root


def find_stores(root: Path) -> list[str]:
    """Their names: "." or "projects/DIR", as the control database has them."""
    folders = [root, *sorted(folder for folder in root.glob("projects/*") if folder.is_dir())]
    markers = [root.with_name(f"{root.name}.restore-state.json"), *(f / ".publication.json" for f in folders)]
    if unfinished := next((marker for marker in markers if marker.exists()), None):
        raise Refused(f"{unfinished} shows that a write or restore is unfinished. Let the old plugin finish it first.")
    return [folder.relative_to(root).as_posix() for folder in folders]


def read_control(root: Path) -> Control | None:
    """From a copy: even to read a database in WAL mode, SQLite writes beside it."""
    # The second place is that of the old backups.
    places = (root.with_name(f"{root.name}.control"), root.with_name("control"))
    if not (database := next((p / "state.sqlite" for p in places if (p / "state.sqlite").exists()), None)):
        return None
    with TemporaryDirectory() as scratch:
        for file in database, database.with_name("state.sqlite-wal"):
            if file.exists():
                shutil.copyfile(file, Path(scratch, file.name))
        try:
            with closing(sqlite3.connect(Path(scratch, database.name))) as connection:
                [(payload,)] = connection.execute("SELECT CAST(payload AS TEXT) FROM control_state")
        except (sqlite3.Error, ValueError) as error:
            raise Refused(f"{database} is damaged, so what was withdrawn cannot be told.") from error
    return _parse(Control, payload or "", database)


def read_links(root: Path) -> list[WorktreeLink]:
    file = root / "projects" / ".worktree-links.json"
    return _parse(WorktreeLinks, read_text(file), file).links if file.exists() else []


def read_text(file: Path) -> str:
    if not file.exists():
        return ""
    if file.stat().st_size > FILE_BYTES:
        raise Refused(f"{file} is larger than the limit of {FILE_BYTES // 2**20} MiB.")
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise Refused(f"{file} is not UTF-8 text.") from error


def read_store(root: Path, name: str) -> OldStore:
    folder, ledger, history = root / name, Ledger(schema=1), History(schema=1)
    if (folder / LEDGER).exists():
        ledger = _parse(Ledger, read_text(folder / LEDGER), folder / LEDGER)
    if (folder / HISTORY).exists():
        history = _parse(History, read_text(folder / HISTORY), folder / HISTORY)
    if not (folder / INDEX).exists() and any(record.status == "recorded" for record in ledger.records):
        raise Refused(f"{folder / INDEX} is missing, and only it tells which records are current.")
    log = []
    for file in ".history.jsonl.1", ".history.jsonl":
        for line in read_text(folder / file).split("\n"):
            with suppress(ValidationError):  # it was kept as best it could be, and not every row is about a line
                log.append(LogRow.model_validate_json(line))
    return OldStore(name, folder, read_text(folder / INDEX).split("\n"), ledger, history.entries, log)


def _parse(model: type[P], text: str, file: Path) -> P:
    try:
        data = json.loads(text, object_pairs_hook=lambda pairs: {k: value for k, value in pairs if value is not None})
        # It cut quotes by UTF-16 unit, which can leave half a character, and Pydantic takes none.
        return model.model_validate_json(clean_text(json.dumps(data, ensure_ascii=False)))
    except ValidationError as error:
        where = ".".join(str(part) for part in error.errors()[0]["loc"] if part != OldRecord.__name__)
        raise Refused(f"{file} is damaged, or of a version that is not known here (at {where or 'its top'}).") from None
    except (ValueError, RecursionError):
        raise Refused(f"{file} is damaged: it is not whole JSON.") from None
