"""Imports MEMORY.md, CLAUDE.md, AGENTS.md and Cursor rules. The owner's `--apply` is the approval."""

from datetime import datetime, timedelta
from pathlib import Path

from django.utils import timezone
from tqdm import tqdm

from ledger.barriers import load_barriers
from ledger.changes import writing
from ledger.errors import Refused
from ledger.folders import Folder
from ledger.models import Project, Source
from ledger.projects import ensure_project, find_project
from ledger.sources import draft_source, safe_text, store_sources
from memory.models import Kind, Origin, Revision, Scope, Span, wording_key
from memory.publishing import Entry, create_memories, statement_digests
from review.expiry import find_expiry
from review.importers.markdown_items import Item, read_items
from review.importers.report import Report
from review.local.finding import judge_span
from review.proposals import end_of_day, in_words

FILE_BYTES = 16 * 1024 * 1024
ITEM_CHARACTERS = 16_000
BATCH = 500
SUFFIXES = {".md", ".mdc", ".markdown"}


def import_markdown(path: Path, *, folder: Folder | None, apply: bool, encoding: str = "utf-8-sig") -> Report:
    """Into the folder's project, or with None into the global store. `path` is a file or a folder of them."""
    files = sorted(file for file in path.rglob("*") if file.suffix in SUFFIXES) if path.is_dir() else [path]
    if not files:
        raise Refused(f"{path} holds no Markdown files.")
    read = [(file, *read_items(_read_text(file, encoding))) for file in files]  # all first: a bad one changes nothing
    project = None
    if folder:
        project = ensure_project(folder) if apply else find_project(folder) or Project()
    # Past values count too: an old file must not bring back what was replaced.
    stored = Revision.objects.filter(project__uid=project.uid if project else None)
    known = set(stored.values_list("wording", flat=True))
    barriers, now = load_barriers(), timezone.localtime()
    report, entries = Report(applied=apply), []
    for file, items, limited_to in read:
        for item in tqdm(items, desc=file.name, unit=" items", delay=1, disable=None):
            where = f"{file}:{item.line}"
            item.text, item.context, item.detail = map(safe_text, (item.text, item.context, item.detail))
            wording = wording_key(item.text, item.context)
            digests = statement_digests(wording, project) + statement_digests(wording_key(item.text), project)
            if item.skipped or not any(letter.isalnum() for letter in item.text):
                report.skip(where, item.skipped or "it has no words")
            elif len(item.text) + len(item.detail) > ITEM_CHARACTERS:
                report.skip(where, f"it is longer than {ITEM_CHARACTERS:,} characters")
            elif any(barriers.blocks_statement(digest, None) for digest in digests):
                report.skip(where, "it was forgotten or erased")
            elif wording in known:
                report.skip(where, "it is already remembered, or was and has been replaced")
            else:
                known.add(wording)
                entry = _draft(item, where, limited_to, project, now)
                if entry.spans[0].source.key in barriers.erased_sources:
                    report.skip(where, "it was erased")
                    continue
                entries.append(entry)
                report.add(where, f"{item.context} › {item.text}" if item.context else item.text)
    for start in range(0, len(entries) if apply else 0, BATCH):
        with writing():
            batch = entries[start : start + BATCH]
            store_sources([entry.spans[0].source for entry in batch], actor="import")
            # A source that was not stored came in with another import at the same moment.
            create_memories([entry for entry in batch if entry.spans[0].source.pk], actor="import")
    return report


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
