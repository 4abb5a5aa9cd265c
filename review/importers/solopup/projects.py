"""Which folder each project store of the JavaScript version was for. It kept only a hash of the path."""

import re
from collections.abc import Iterable
from os.path import lexists
from pathlib import Path

from ledger.folders import MARKER
from ledger.models import Location
from review.importers.dsh.logs import list_folders
from review.importers.solopup.files import hash_text, read_links


def match_stores(names: Iterable[str], root: Path, offered: list[str]) -> dict[str, str]:
    """The folder of each store that can be told, by the store's name."""
    known = [path for link in read_links(root) for path in (link.owner, link.worktree)]
    known += [*Location.objects.values_list("path", flat=True), *list_folders(root.parent / "sessions")]
    paths = {f"projects/v2-{hash_text(form)}": form for path in {*known, *offered} for form in list_forms(path)}
    # Before 0.19 a name was the path with dashes for separators, which two paths can share. So these are never guessed.
    slugs = {_slug(f"projects/{form}"): form for path in offered for form in list_forms(path)}
    return {name: path for name in names if (path := paths.get(name) or slugs.get(_slug(name)))}


def list_forms(path: str) -> list[str]:
    """What the old plugin may have taken as the root for this folder. It did not resolve links."""
    forms = [path.rstrip("/\\") or path]
    if Path(path).is_absolute():
        for folder in Path(path), Path(path).resolve():
            roots = (up for up in (folder, *folder.parents) if lexists(up / ".git") or lexists(up / MARKER))
            forms += [str(folder), str(next(roots, folder))]
    return forms


def _slug(name: str) -> str:
    return re.sub(r"[-/\\:]+", "-", name).rstrip("-")
