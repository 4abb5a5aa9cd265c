"""Get the embedding model onto this machine: download it, check it, convert it, and keep it in the shared cache."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import httpx
from django.conf import settings
from filelock import FileLock
from tqdm import tqdm

REPOSITORY = "ibm-granite/granite-embedding-97m-multilingual-r2"
REVISION = "d0638e6c9b1f30388df3fd3187951b547c422883"
CHECKSUMS = {
    "config.json": "de948b0bdc6f356afad7a84b276d8dd7e7fe10fb9add1bb5e610621c28e41ebc",
    "tokenizer.json": "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f",
    "model.safetensors": "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
}
_SIZES = "sizes.json"

Report = Callable[[str], None]


class ModelUnavailable(Exception):
    """The model cannot be had; the message says why in plain words."""


def prepare(*, download: bool, report: Report) -> Path:
    """Return the folder of the converted model. Its name is the model's identity: a hash of the original files."""
    local = None if settings.SOLOPUP_EMBEDDING == "auto" else Path(settings.SOLOPUP_EMBEDDING).expanduser()
    checksums = [_hash(local / name) for name in CHECKSUMS] if local else CHECKSUMS.values()
    folder = Path(settings.SOLOPUP_MODEL_CACHE, hashlib.sha256(" ".join(checksums).encode()).hexdigest()[:16])
    if _is_whole(folder):
        return folder
    if not local and not download:
        raise ModelUnavailable("it has not been downloaded yet")
    folder.parent.mkdir(parents=True, exist_ok=True)
    report("waiting for another process that is preparing the embedding model")
    with FileLock(folder.with_suffix(".lock")):
        if not _is_whole(folder):
            downloads = folder.with_suffix(".download")
            if not local:
                for name in CHECKSUMS:
                    _download(downloads / name, report)
            report("converting the embedding model")
            _convert(local or downloads, folder)
            shutil.rmtree(downloads, ignore_errors=True)
    return folder


def _is_whole(folder: Path) -> bool:
    """A cache cleaner or a power cut may have left part of it."""
    try:
        sizes = json.loads((folder / _SIZES).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download(path: Path, report: Report) -> None:
    """Fetch one file, going on from whatever an interrupted run left of it."""
    path.parent.mkdir(exist_ok=True)
    path.touch()
    if _hash(path) == CHECKSUMS[path.name]:
        return
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    report(f"downloading the embedding model from {httpx.URL(hub).host}")
    try:
        _fetch_rest(f"{hub}/{REPOSITORY}/resolve/{REVISION}/{path.name}", path, report)
    except httpx.HTTPError as error:
        cause = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else error
        raise ModelUnavailable(
            f"the download from {httpx.URL(hub).host} failed ({cause}); "
            "set HF_ENDPOINT to a mirror, or SOLOPUP_EMBEDDING to a folder that holds the model"
        ) from error
    if _hash(path) != CHECKSUMS[path.name]:
        path.unlink()
        raise ModelUnavailable(f"the downloaded {path.name} does not match its checksum")


def _fetch_rest(url: str, path: Path, report: Report) -> None:
    have = path.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with httpx.stream(
        "GET", url, headers=headers, follow_redirects=True, timeout=httpx.Timeout(120, connect=10)
    ) as reply:
        if reply.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # Full length yet wrong: the checksum discards it.
        reply.raise_for_status()
        if reply.status_code != httpx.codes.PARTIAL_CONTENT:
            have = 0
        total = have + int(reply.headers.get("Content-Length", 0))
        with (
            path.open("ab" if have else "wb") as file,
            tqdm(desc=path.name, initial=have, total=total, unit="B", unit_scale=True, delay=1, disable=None) as bar,
        ):
            for block in reply.iter_bytes():
                bar.update(file.write(block))
                report(f"downloading the embedding model: {file.tell() // 10**6} of {total // 10**6} MB")


def _convert(source: Path, folder: Path) -> None:
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    command = [sys.executable, "-P", "-m", "memory.recall.convert", str(source), str(draft)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise ModelUnavailable(f"{source} could not be converted: {cause}")
    (draft / _SIZES).write_text(json.dumps({path.name: path.stat().st_size for path in draft.iterdir()}))
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)
