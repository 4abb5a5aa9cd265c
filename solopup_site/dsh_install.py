"""Adds the plugin to the patch file that DSH applies to every profile, and takes it out again.

The file is the user's. Only our own row's lines are changed, so theirs keep every comment, tag and space.
"""

import io
import json
import os
import shutil
import tempfile
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from ledger.errors import Refused
from solopup_site.home import expand

PLUGIN_FOLDER = Path(__file__).resolve().parent / "dsh_plugin"
PATCH_NAME = "cordis.patch.yml"
ROW_ID = "solopup"
PACKAGE = "solopup-memory-dsh"
# The JavaScript original, under both of its names. Its tools have the same names as ours.
ORIGINAL_PACKAGES = {"solopup-memory", "dsh-memory"}
ORIGINAL_ROW_ID = "memory"


def find_dsh_home() -> Path:
    return expand(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").resolve()


def install_plugin(*, dsh_home: Path, config: Mapping[str, Any]) -> Path:
    """Add our row, or bring it up to date where it stands. Returns the patch file."""
    row = {"insert": [{"id": ROW_ID, "name": str(PLUGIN_FOLDER / "index.mjs"), "config": dict(config)}]}
    _edit_patch(dsh_home / PATCH_NAME, row)
    return dsh_home / PATCH_NAME


def uninstall_plugin(*, dsh_home: Path) -> bool:
    """Remove our row. Returns whether there was one."""
    return _edit_patch(dsh_home / PATCH_NAME, None)


def find_originals(dsh_home: Path) -> Iterator[tuple[str, str]]:
    return _find_profiles_with(ORIGINAL_PACKAGES, dsh_home=dsh_home, row_id=ORIGINAL_ROW_ID)


def find_added_copies(dsh_home: Path) -> Iterator[tuple[str, str]]:
    return _find_profiles_with({PACKAGE}, dsh_home=dsh_home, row_id=ROW_ID)


def _find_profiles_with(packages: set[str], *, dsh_home: Path, row_id: str) -> Iterator[tuple[str, str]]:
    """Each profile, with the package, in which `dsh plugin add` enabled one of these and no patch disables it."""
    for manifest in sorted(dsh_home.glob("profiles/*/package.json")):
        try:
            bundles = json.loads(manifest.read_bytes())["dsh"]["profile"]["bundles"]
            rows = [row for folder in (manifest.parent, dsh_home) for row in _load(_read(folder / PATCH_NAME))]
        except (OSError, ValueError, LookupError, YAMLError):
            continue  # DSH cannot load this profile either.
        switches = [row["disabled"] for row in rows if row.get("id") == row_id and "disabled" in row]
        if not (switches and switches[-1] is True):
            yield from ((manifest.parent.name, package) for package in bundles if package in packages)


def _edit_patch(path: Path, row: dict[str, Any] | None) -> bool:
    try:
        before = _read(path)
        kept = _describe_other_rows(before)
        after = _replace_our_row(before, row)
        if _describe_other_rows(after) != kept:
            raise ValueError(f"the `{ROW_ID}` entry shares a row with others; give it a row of its own")
        if after != before:
            _write(path, after)
    except (OSError, ValueError, YAMLError) as error:
        raise Refused(f"{path} was not changed: {' '.join(str(error).split())}") from error
    return after != before


def _replace_our_row(text: str, row: dict[str, Any] | None) -> str:
    rows = _load(text)
    place = next((index for index, other in enumerate(rows) if _holds_ours(other)), None)
    if place is None and row is None:
        return text
    root = YAML().compose(text)
    if root is not None and root.flow_style:  # `[]`, or a file written as JSON, has no lines to add to.
        at = len(rows) if place is None else place
        rows[at : at + 1] = [row] if row else []
        rows.fa.set_block_style()
        return _dump(rows)
    lines = io.StringIO(text if text.endswith("\n") or not text else text + "\n").readlines()
    new = textwrap.indent(_dump([row]), " " * (root.start_mark.column if root else 0)) if row else ""
    if "\r\n" in text:
        new = new.replace("\n", "\r\n")
    if place is None:
        return "".join([*lines, new])
    ours = root.value[place]
    # DSH does not start with a patch file that holds no list.
    lines[ours.start_mark.line : _find_last_line(ours) + 1] = [new or ("[]\n" if len(rows) == 1 else "")]
    return "".join(lines)


def _find_last_line(node: Node) -> int:
    """A block's own end mark lies after the comments that follow it, and those belong to the next row."""
    if isinstance(node, MappingNode | SequenceNode) and not node.flow_style:
        return _find_last_line(node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1])
    return int(node.end_mark.line)


def _holds_ours(row: Mapping[str, Any]) -> bool:
    return any(entry.get("id") == ROW_ID for entry in row.get("insert") or [])


def _describe_other_rows(text: str) -> list[list[str]]:
    """The keys and inserted ids of each row that is not ours alone, to prove that an edit lost none."""
    rows = [row for row in _load(text) if not (_holds_ours(row) and len(row["insert"]) == 1)]
    return [[*row, *(str(entry.get("id")) for entry in row.get("insert") or [])] for row in rows]


def _load(text: str) -> Any:
    yaml = YAML()
    yaml.preserve_quotes = True
    rows = yaml.load(text)
    if rows is None:
        return CommentedSeq()
    if not _is_list_of_mappings(rows) or not all(_is_list_of_mappings(row.get("insert") or []) for row in rows):
        raise ValueError("it must be a YAML list of patch rows")
    return rows


def _is_list_of_mappings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _dump(rows: list[Any]) -> str:
    yaml = YAML()
    yaml.width = 4096  # Keep each path on one line.
    output = io.StringIO()
    yaml.dump(rows, output)
    return output.getvalue()


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    except UnicodeDecodeError:
        raise ValueError("it is not saved as UTF-8") from None


def _write(path: Path, text: str) -> None:
    path = path.resolve()  # A link into the user's dotfiles stays a link.
    path.parent.mkdir(parents=True, exist_ok=True)
    # A running DSH watches this file, so it must never be seen half written.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(text.encode())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
