"""A snapshot's list of contents, and the check of its files against that list.

Snapshots of every released format must stay readable. Any change to `Manifest` or to the set of files is a new format,
to be read beside this one. A change to the tables is not: migrations carry that.
"""

import hashlib
import json
import re
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from ledger.errors import Refused
from ledger.snapshots.progress import step

MANIFEST, DATABASE, BARRIERS = "manifest.json", "memory.sqlite3", "barriers.json"
MANIFEST_BYTES = 1024 * 1024
NEWER = "was written by a newer version of SoloPup Memory. Upgrade, then try again."


class File(BaseModel):
    bytes: int
    sha256: str

    @classmethod
    def of(cls, path: Path) -> "File":
        with path.open("rb") as file:
            return cls(bytes=path.stat().st_size, sha256=hashlib.file_digest(file, "sha256").hexdigest())


class Manifest(BaseModel):
    format: Literal["solopup-snapshot-1"] = "solopup-snapshot-1"
    created: AwareDatetime
    reason: str
    sequence: int  # the last event
    erasures: int  # how many had been carried out
    counts: dict[str, int]  # rows, by table
    files: dict[str, File]

    @property
    def checksum(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    @property
    def size(self) -> int:
        return sum(file.bytes for file in self.files.values())

    def render(self) -> bytes:
        return json.dumps(self.model_dump(mode="json") | {"checksum": self.checksum}, indent=2).encode() + b"\n"


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not folder.is_dir():
        raise Refused(f"{folder} is not a snapshot folder.")
    _check_is_plain(path)
    with path.open("rb") as file:
        stored = file.read(MANIFEST_BYTES)
    try:
        manifest = Manifest.model_validate_json(stored)
    except ValidationError as error:
        if (named := re.search(rb'"format": "solopup-snapshot-(\d+)"', stored)) and named[1] != b"1":
            raise Refused(f"{path} {NEWER}") from error
        if b"dsh-memory-offline-snapshot" in stored:
            raise Refused(f"{folder} is the JavaScript version's. See `solopup import solopup --help`.") from error
        raise Refused(f"{path} is damaged, or is not a snapshot's manifest.") from error
    if manifest.render() != stored or manifest.files.keys() != {DATABASE, BARRIERS}:
        raise Refused(f"{path} has been altered.")
    return manifest


@step("Checking the snapshot's files")
def check_files(folder: Path) -> Manifest:
    """Refuses a missing, extra, linked or altered file."""
    manifest = read_manifest(folder)
    if extra := sorted({path.name for path in folder.iterdir()} - {MANIFEST, *manifest.files}):
        raise Refused(f"{folder / extra[0]} is an extra file that the manifest does not list.")
    for name, listed in manifest.files.items():
        _check_is_plain(folder / name)
        if File.of(folder / name) != listed:
            raise Refused(f"{folder / name} has been altered: its size or hash is not the manifest's.")
    return manifest


def _check_is_plain(path: Path) -> None:
    if path.is_symlink() or (path.is_file() and path.stat().st_nlink > 1):
        raise Refused(f"{path} is a link, not a file of its own. Copy the snapshot with its contents.")
    if not path.is_file():
        raise Refused(f"{path} is missing.")
