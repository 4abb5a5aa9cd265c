"""Finds and reads rule files, and tells those that hold no rules of the owner's."""

import os
import re
from pathlib import Path

from ledger.errors import Refused
from memory.mirror import NOTICE, SEAL

FILE_BYTES = 16 * 1024 * 1024
SUFFIXES = {".md", ".mdc", ".markdown"}
RULE_FILES = {".cursorrules", ".windsurfrules", ".clinerules"}
# Other people's documents.
FOREIGN_FOLDERS = {".git", ".venv", "node_modules", "site-packages"}
SEALED = re.compile(rf"^{SEAL.decode()}[0-9a-f]{{16}} -->", re.M)


def find_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    named: list[Path] = []
    for folder, folders, names in os.walk(path):
        folders[:] = set(folders) - FOREIGN_FOLDERS
        named += (Path(folder, name) for name in names if Path(name).suffix.lower() in SUFFIXES or name in RULE_FILES)
    if not (files := sorted(filter(Path.is_file, named))):
        raise Refused(f"{path} holds no Markdown files.")
    return files


def read_text(file: Path, encoding: str) -> str:
    if file.stat().st_size > FILE_BYTES:
        raise Refused(f"{file} is larger than the limit of {FILE_BYTES // 2**20} MiB.")
    try:
        text = file.read_text(encoding=encoding)
    except LookupError as error:
        raise Refused(f"--encoding: {error}.") from error
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        name = encoding.upper()
        raise Refused(f"{file} is not {name} text. Name its encoding with --encoding, such as gb18030 or utf-16.")
    return text.removeprefix("\ufeff")


def explain_generated(file: Path, text: str) -> str:
    """Why a memory system's own file is left out, if this is one."""
    # Its lines would come back as second memories, cited from nothing but themselves. An edit may keep either mark.
    if NOTICE.partition(",")[0] in text or SEALED.search(text):
        return "it is this service's own mirror; `solopup export` is the way to move memories"
    # Its files keep what was replaced, forgotten and withdrawn, and only its ledger tells which.
    if file.with_name(".candidates.json").exists():
        return "it belongs to a store of the JavaScript version; use `solopup import solopup`"
    return ""
