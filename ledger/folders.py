"""Tells which project root a working folder lies under, and what identifies that root."""

import ntpath
import os
import posixpath
import re
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from ledger.errors import Refused

MARKER = ".dsh-root"
ORIGIN_URL = re.compile(r'^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)
REMOTE_PARTS = re.compile(r"(?:\w[\w+]*://)?(?:[^/]*@)?([^:/]*)(?::\d+(?=/))?[:/]*(.*)", re.DOTALL)


@dataclass(frozen=True)
class Folder:
    path: str
    device: str = ""  # empty for this machine
    stamp: str = ""  # when the repository was made: a move or a copy keeps it, a new clone does not
    inode: str = ""  # a move within one disk keeps it, a copy does not
    remote: str = ""

    @property
    def name(self) -> str:
        return PureWindowsPath(self.path).name[:200] or self.path  # splits on both kinds of slash


def identify(cwd: str) -> Folder:
    """The root of a folder on this machine."""
    start = Path(cwd)
    if not start.is_absolute():
        return describe_elsewhere(cwd)
    try:
        root = _find_root(Path(os.path.normcase(os.path.realpath(start))))
    except OSError as error:
        raise Refused(f"cwd: {error.strerror}.") from error
    return replace(root, path=root.path.encode(errors="backslashreplace").decode())  # a name need not be UTF-8


def describe_elsewhere(root: str, *, device: str = "", remote: str = "") -> Folder:
    """A root that cannot be looked at from here."""
    if PureWindowsPath(root).is_absolute():
        path = ntpath.normcase(ntpath.normpath(root))
    elif root.startswith("/"):
        path = posixpath.normpath(root)
    else:
        raise Refused("cwd: must be an absolute path.")
    return Folder(path, device, remote=normalise_remote(remote))


def normalise_remote(url: str) -> str:
    """One name for a repository, whether reached by SSH or HTTPS, and without credentials."""
    parts = REMOTE_PARTS.fullmatch(url.strip())
    if not parts or not parts[1].strip(".") or PureWindowsPath(url).drive:
        return ""  # a path on disk names nothing on another machine
    return f"{parts[1].lower()}/{parts[2].rstrip('/').removesuffix('.git')}"


def _find_root(start: Path) -> Folder:
    marked: Path | None = None
    home = Path.home()
    for folder in (start, *start.parents):
        if folder == home != start:
            break  # a dotfiles repository must not join every plain folder beneath it
        if marked is None and (folder / MARKER).exists():
            marked = folder
        if (folder / ".git").exists():
            repository = _describe_repository(folder)
            return repository if marked in (None, folder) else _part_of(repository, folder, marked or folder)
    return Folder(str(marked or start))


def _part_of(repository: Folder, root: Path, marked: Path) -> Folder:
    """A marked subfolder is a project of its own, the same in each worktree."""
    part = marked.relative_to(root).as_posix()
    return replace(
        repository,
        path=str(Path(repository.path, part)),
        stamp=repository.stamp and f"{repository.stamp}#{part}",
        remote=repository.remote and f"{repository.remote}#{part}",
    )


def _describe_repository(root: Path) -> Folder:
    git = root / ".git"
    if git.is_file():  # a worktree or a submodule
        git = root / _read(git).removeprefix("gitdir:").strip()
        if common := _read(git / "commondir").strip():
            git = (git / common).resolve()
            root = git.parent if git.name == ".git" else git
    path = os.path.normcase(root)
    origin = ORIGIN_URL.search(_read(git / "config"))
    remote = normalise_remote(origin[1]) if origin else ""
    # Git writes this file once, when it makes the repository.
    if not (description := git / "description").exists():
        return Folder(path, remote=remote)
    return Folder(path, stamp=str(description.stat().st_mtime_ns), inode=str(git.stat().st_ino), remote=remote)


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
