"""Imports the file that `solopup export` writes. All of it is read and checked before anything is stored."""

import json
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from ledger.errors import Refused
from ledger.models import Barrier
from review.importers.archive.projects import match_projects
from review.importers.merging import records
from review.importers.merging.planning import merge_bundle
from review.importers.merging.records import RECORD, Bundle, Record, list_fields
from review.importers.report import Report, progress

FILE_BYTES = 2**30
HEADER_BYTES = 4096


def import_archive(path: Path, *, apply: bool) -> Report:
    bundle, projects, installation = Bundle(), [], ""
    for record in _read_records(path):
        match record:
            case records.Header():
                installation = record.installation
            case records.BarrierRecord():
                bundle.barriers.append(Barrier(**list_fields(record)))
            case records.ProjectRecord():
                projects.append(record)
            case records.ConversationRecord():
                bundle.conversations.append(record)
            case records.SourceRecord():
                bundle.sources.append(record)
            case records.MemoryRecord():
                bundle.memories.append(record)
            case records.CandidateRecord():
                bundle.candidates.append(record)
    bundle.projects, bundle.locations = match_projects(projects, device=f"archive {installation}")
    _check_names(bundle, path)
    return merge_bundle(bundle, Report(applied=apply))


def read_version(path: Path) -> object:
    """The format version of an archive, or None for any other file."""
    with path.open("rb") as file:
        try:
            header = json.loads(file.readline(HEADER_BYTES).decode("utf-8-sig"))
            return header["version"] if header["format"] == records.FORMAT else None
        except (ValueError, LookupError, TypeError, RecursionError):
            return None


def _read_records(path: Path) -> Iterator[Record]:
    if not path.is_file() or (version := read_version(path)) is None:
        raise Refused(f"{path} is not an archive: that is one UTF-8 file, written by `solopup export --to FILE`.")
    if version != records.VERSION:
        raise Refused(f"{path} has format {version!r}, and only {records.VERSION} is known here. Upgrade solopup.")
    if path.stat().st_size > FILE_BYTES:
        raise Refused(f"{path} is larger than the limit of 1 GiB. Move a store of that size with `solopup backup`.")
    count, record = 0, None
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(progress(file, "Reading"), 1):
            if line.strip():
                count += 1
                yield (record := _parse(line, path, number))
    if not isinstance(record, records.End):
        raise Refused(f"{path} is cut off: its closing record is missing. Export it again.")
    if record.count != count - 2:
        raise Refused(f"{path} is damaged: it should hold {record.count} records, and holds {count - 2}.")


def _parse(line: str, path: Path, number: int) -> Record:
    try:
        return RECORD.validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        # Pydantic's own words could quote the line.
        unreadable = first["type"].startswith(("json", "union_tag")) or not first["loc"]
        problem = "not a whole record" if unreadable else f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise Refused(f"{path} is damaged or cut off at line {number} ({problem}).") from None


def _check_names(bundle: Bundle, path: Path) -> None:
    revisions = [revision for memory in bundle.memories for revision in memory.revisions]
    for kind, names in {
        "source": [source.message_id for source in bundle.sources],
        "memory": [memory.uid for memory in bundle.memories],
        "revision": [revision.uid for revision in revisions],
        "candidate": [candidate.uid for candidate in bundle.candidates],
    }.items():
        if len(set(names)) < len(names):
            raise Refused(f"{path} is damaged: it holds one {kind} twice.")
    named = {record.project for group in (bundle.sources, revisions, bundle.candidates) for record in group}
    if missing := named - {None, *bundle.projects}:
        raise Refused(f"{path} is damaged: it names the project {missing.pop()}, and does not hold it.")
    sessions = {conversation.session for conversation in bundle.conversations}
    if missing := {source.conversation for source in bundle.sources} - {None, *sessions}:
        raise Refused(f"{path} is damaged: it names the conversation {missing.pop()}, and does not hold it.")
