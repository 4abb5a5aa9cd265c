"""Imports MEMORY.md, CLAUDE.md, AGENTS.md and Cursor rules. The owner's `--apply` is the approval."""

import re
from datetime import datetime, timedelta
from pathlib import Path

from django.utils import timezone

from ledger.barriers import Barriers, load_barriers
from ledger.changes import writing
from ledger.errors import Refused
from ledger.folders import Folder
from ledger.keys import make_key
from ledger.models import Project, Source
from ledger.projects import ensure_project, find_project
from ledger.sources import draft_source, safe_text, store_sources
from memory.mirror import NOTICE, SEAL
from memory.models import Kind, Origin, Revision, Scope, Span, wording_key
from memory.publishing import Entry, create_memories, statement_digests
from review.expiry import find_expiry
from review.importers.markdown.items import Item, read_items
from review.importers.report import ERASED, KNOWN, Report, batches, progress
from review.local.finding import judge_span
from review.proposals import end_of_day, in_words

FILE_BYTES = 16 * 1024 * 1024
ITEM_CHARACTERS = 16_000
SUFFIXES = {".md", ".mdc", ".markdown"}
RULE_FILES = {".cursorrules", ".windsurfrules", ".clinerules"}
# Other people's documents, which are no rules of the owner's.
FOREIGN_FOLDERS = {".git", ".venv", "node_modules", "site-packages"}
MIRRORED = "it is this service's own mirror; `solopup export` is the way to move memories"


def import_markdown(path: Path, *, folder: Folder | None, apply: bool, encoding: str = "utf-8-sig") -> Report:
    """Into the folder's project, or with None into the global store. `path` is a file or a folder of them."""
    report = Report(applied=apply)
    texts = {file: _read_text(file, encoding) for file in _find_files(path)}  # all first: a bad one changes nothing
    project = (find_project(folder) or Project()) if folder else None
    erased = load_barriers().list_erased_projects(folder.device, folder.path) if folder else []
    if folder and apply:
        project = ensure_project(folder)
    # Past values count too: an old file must not bring back what was replaced.
    stored = Revision.objects.filter(project__uid=project.uid if project else None)
    known = set(stored.values_list("wording", flat=True))
    now, entries = timezone.localtime(), []
    for file, text in texts.items():
        if _is_mirrored(text):
            report.skip(str(file), MIRRORED)
            continue
        items, limited_to = read_items(text)
        barriers = load_barriers()
        for item in progress(items, file.name):
            where = f"{file}:{item.line}"
            item.text, item.context, item.detail = map(safe_text, (item.text, item.context, item.detail))
            wording = wording_key(item.text, item.context)
            if reason := _explain_unusable(item) or _explain_barred(item, barriers, project, erased):
                report.skip(where, reason)
            elif wording in known:
                report.skip(where, KNOWN)
            else:
                known.add(wording)
                entries.append(entry := _draft(item, where, limited_to, project, now))
                report.add(where, " › ".join(filter(None, [item.context, item.text])), private=entry.private)
    for batch in batches(entries if apply else [], "Storing"):
        with writing():
            store_sources([entry.spans[0].source for entry in batch], actor="import")
            # A source that was not stored came in with another import at the same moment.
            create_memories([entry for entry in batch if entry.spans[0].source.pk], actor="import")
    return report


def _find_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    named = (file for file in path.rglob("*") if file.suffix.lower() in SUFFIXES or file.name in RULE_FILES)
    files = sorted(file for file in named if file.is_file() and not FOREIGN_FOLDERS & set(file.relative_to(path).parts))
    if not files:
        raise Refused(f"{path} holds no Markdown files.")
    return files


def _is_mirrored(text: str) -> bool:
    """Its lines would come back as second memories, cited from nothing but themselves. An edit may keep either mark."""
    return NOTICE.partition(",")[0] in text or bool(re.search(rf"^{SEAL.decode()}[0-9a-f]{{16}} -->", text, re.M))


def _explain_unusable(item: Item) -> str:
    if item.skipped or not any(letter.isalnum() for letter in item.text):
        return item.skipped or "it has no words"
    too_long = len(item.text) + len(item.detail) > ITEM_CHARACTERS
    return f"it is longer than {ITEM_CHARACTERS:,} characters" if too_long else ""


def _explain_barred(item: Item, barriers: Barriers, project: Project | None, erased_projects: list[str]) -> str:
    """A file's words were not said anew, whatever its date, so any barrier on them holds."""
    if not barriers.in_force:
        return ""
    wordings = [wording_key(item.text, item.context), wording_key(item.text)]
    stores = [project, *(Project(uid=uid) for uid in erased_projects)]
    digests = [digest for store in stores for wording in wordings for digest in statement_digests(wording, store)]
    if any(barriers.blocks_statement(digest, None) for digest in digests):
        return "it was forgotten or erased"
    return ERASED if any(make_key(f"file:{digest}") in barriers.erased_sources for digest in digests) else ""


def _read_text(file: Path, encoding: str) -> str:
    if file.stat().st_size > FILE_BYTES:
        raise Refused(f"{file} is larger than the limit of {FILE_BYTES // 2**20} MiB.")
    try:
        text = file.read_text(encoding=encoding)
    except LookupError as error:
        raise Refused(f"--encoding: {error}.") from error
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        name = encoding.upper().removesuffix("-SIG")
        raise Refused(f"{file} is not {name} text. Name its encoding with --encoding, such as gb18030 or utf-16.")
    return text


def _draft(item: Item, where: str, limited_to: str, project: Project | None, now: datetime) -> Entry:
    wording = wording_key(item.text, item.context)
    source = draft_source(
        message_id=f"file:{statement_digests(wording, project)[0]}",
        text=f"{item.text}\n{item.detail}".strip(),
        at=now,
        origin=Source.Origin.FILE,
        locator=safe_text(where),
        project=project,
    )
    kind = judge_span(item.text, 0, len(item.text)).kind
    expires = find_expiry(item.text, now)
    if expires and expires != find_expiry(item.text, now - timedelta(days=800)):
        expires = None  # "until Friday" says nothing in a file of unknown date
    revision = Revision(
        text=item.text,
        detail=item.detail,
        context=item.context,
        wording=wording,
        kind=Kind.PREFERENCE if kind == Kind.DECISION and not project else kind,
        scope=Scope.PROJECT if project else Scope.GLOBAL,
        project=project,
        conditions=in_words([f"files match {limited_to}"] if limited_to else []),
        expires=expires,
        expires_at=expires and end_of_day(expires, now),
        origin=Origin.IMPORT,
        said_at=now,
    )
    return Entry(revision, [Span.whole(source)], private=source.private)
