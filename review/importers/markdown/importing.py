"""Imports Markdown rule files. The owner's `--apply` is the approval."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from django.utils import timezone

from ledger.barriers import load_barriers
from ledger.changes import writing
from ledger.folders import Folder
from ledger.models import Project, Source
from ledger.privacy import is_private
from ledger.projects import ensure_project, find_project
from ledger.sources import draft_source, safe_text, store_sources
from memory.forgetting import forget_memory
from memory.models import Kind, Memory, Mode, Origin, Revision, Scope, Span, wording_key
from memory.publishing import Entry, create_memories, revise_memory
from review.expiry import find_expiry
from review.importers.markdown.edits import pair_edits
from review.importers.markdown.files import explain_generated, find_files, read_text
from review.importers.markdown.held import LIMIT, Held, identify_line
from review.importers.markdown.items import Item, read_items
from review.importers.report import KNOWN, REVISED, Report, batches, progress
from review.local.finding import guess_kind
from review.proposals import end_of_day, in_words

ITEM_CHARACTERS = 16_000
ACTOR = "import"


@dataclass
class Line:
    file: str
    number: int
    value: Revision  # unsaved
    was: Revision | None = None  # what the file had before it was edited

    @property
    def where(self) -> str:
        return f"{self.file}:{self.number}"


def import_markdown(
    path: Path, *, folder: Folder | None, apply: bool, encoding: str = "utf-8", prune: bool = False
) -> Report:
    """Into the folder's project, or with None into the global store. `path` is a file or a folder of them."""
    report, now = Report(applied=apply), timezone.localtime()
    texts = {file: read_text(file, encoding) for file in find_files(path)}  # all first: a bad one changes nothing
    project = (ensure_project(folder) if apply else find_project(folder) or Project()) if folder else None
    held = Held(project, load_barriers().list_erased_projects(folder.device, folder.path) if folder else [])
    lines: list[Line] = []
    read = set()
    for file, text in progress(texts.items(), "Reading"):
        name = _name_file(file, folder)
        if reason := explain_generated(file, text):
            report.skip(name, reason)
        else:
            read.add(name)
            lines += _read_lines(name, text, report)

    stated = {identify_line(line.value) for line in lines}
    imported = held.list_imported(cache(lambda name: name in read or _was_deleted(name, path, folder)))
    gone = [(where, value) for where, value in imported if identify_line(value) not in stated]
    fresh = _sift(lines, gone, held, report)
    entries = [(_draft(line, held, project, now, report), line.was) for line in progress(fresh, "Preparing")]
    if apply:
        _store([entry for entry, was in entries if not was], [(was.memory, entry) for entry, was in entries if was])

    continued = {line.was.memory_id for line in fresh if line.was}
    continued |= {value.memory_id for line in lines for value in held.find_alike(line.value) if _is_current(value)}
    for where, value in gone:
        # What the user has since changed or said again no longer rests on the file.
        if value.memory_id not in continued and _is_current(value) and value.memory.confirmed_at <= value.said_at:
            _let_go(where, value, report, prune=prune)
    return report


def _name_file(file: Path, folder: Folder | None) -> str:
    """From the project's root, if it lies there, so that it is still the same file after a move."""
    file = file.parent.resolve() / file.name
    inside = folder and file.is_relative_to(folder.path)
    return safe_text(file.relative_to(folder.path).as_posix() if folder and inside else str(file))


def _was_deleted(name: str, path: Path, folder: Folder | None) -> bool:
    file = Path(folder.path if folder else "", name)
    return file.is_relative_to(path.resolve()) and not file.exists()


def _read_lines(name: str, text: str, report: Report) -> Iterator[Line]:
    items, files = read_items(text)
    for item in items:
        if reason := _explain_unusable(item):
            report.skip(f"{name}:{item.line}", reason)
        else:
            value = Revision(text=item.text, detail=item.detail, context=item.context)
            value.wording = wording_key(item.text, item.context)
            value.conditions = in_words([LIMIT + files] if files else [])
            yield Line(name, item.line, value)


def _explain_unusable(item: Item) -> str:
    if item.skipped or not any(letter.isalnum() for letter in item.text):
        return item.skipped or "it has no words"
    too_long = len(item.text) + len(item.detail) > ITEM_CHARACTERS
    return f"it is longer than {ITEM_CHARACTERS:,} characters" if too_long else ""


def _sift(lines: list[Line], gone: list[tuple[str, Revision]], held: Held, report: Report) -> list[Line]:
    """The lines to store, the edited ones with what they were."""
    # While the file alone has set a memory's value, it may also set it back to an earlier one.
    leaving = {value.memory_id: value for _, value in gone if _is_current(value)}
    fresh, seen, by_file = [], set(), defaultdict(list)
    for line in lines:
        alike = held.find_alike(line.value)
        if alike and any(value.memory_id not in leaving for value in alike):
            report.skip(line.where, held.explain_known(alike))
        elif reason := KNOWN if identify_line(line.value) in seen else held.explain_barred(line.value):
            report.skip(line.where, reason)
        else:
            seen.add(identify_line(line.value))
            fresh.append(line)
            by_file[line.file].append(line)
    before = defaultdict(list)
    for where, value in gone:
        before[where.rpartition(":")[0]].append(value)
    for file, old in before.items():
        for at, was in pair_edits([line.value for line in by_file[file]], old).items():
            by_file[file][at].was = old[was]
    return fresh


def _draft(line: Line, held: Held, project: Project | None, now: datetime, report: Report) -> Entry:
    value, text = line.value, line.value.text
    source = draft_source(
        message_id=held.name_source(value),
        text=f"{text}\n{value.detail}".strip(),
        at=now,
        origin=Source.Origin.FILE,
        locator=line.where,
        project=project,
    )
    kind = guess_kind(text)
    value.kind = Kind.PREFERENCE if kind == Kind.DECISION and not project else kind
    value.scope, value.project = Scope.PROJECT if project else Scope.GLOBAL, project
    value.origin, value.said_at, value.mode = Origin.IMPORT, now, Mode.REPLACE if line.was else Mode.NEW
    # "Until Friday" says nothing in a file of unknown date.
    if (expires := find_expiry(text, now)) and expires == find_expiry(text, now - timedelta(days=800)):
        value.expires, value.expires_at = expires, end_of_day(expires, now)
    private = source.private or is_private(value.context) or bool(line.was and line.was.memory.private)
    if line.was:
        report.change(line.where, f"revise {line.was.memory.uid}", _show(value), private=private)
    else:
        report.add(line.where, _show(value), private=private)
    return Entry(value, [Span.whole(source)], private=private)


def _store(new: list[Entry], edits: list[tuple[Memory, Entry]]) -> None:
    for entries in batches(new, "Storing"):
        with writing():
            store_sources([entry.spans[0].source for entry in entries], actor=ACTOR)
            # A source that was not stored came in from another machine at the same moment.
            create_memories([entry for entry in entries if entry.spans[0].source.pk], actor=ACTOR)
    for batch in batches(edits, "Revising", REVISED):
        with writing():
            store_sources([entry.spans[0].source for _, entry in batch], actor=ACTOR)
            for memory, entry in batch:
                if entry.spans[0].source.pk:
                    revise_memory(memory, entry, actor=ACTOR)


def _let_go(where: str, value: Revision, report: Report, *, prune: bool) -> None:
    """Not unasked: people also empty a file because its rules are now memories."""
    memory = value.memory
    if not prune:
        report.skip(f"{where} ({memory.uid})", "it has left the file, and stays a memory; --prune forgets it")
        return
    report.change(where, f"forget {memory.uid}", _show(value), private=memory.private)
    if report.applied:
        forget_memory(memory, actor=ACTOR)


def _is_current(value: Revision) -> bool:
    return value.memory.current_id == value.pk


def _show(value: Revision) -> str:
    return " › ".join(filter(None, [value.context, value.text]))
