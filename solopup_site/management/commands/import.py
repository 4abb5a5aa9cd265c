import os
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path, PureWindowsPath
from typing import Any

from django.conf import settings
from filelock import FileLock

from ledger.errors import Refused
from review.importers.archive import import_archive
from review.importers.dsh import import_dsh
from review.importers.markdown import import_markdown
from review.importers.report import KNOWN, Report
from review.importers.solopup import import_solopup
from solopup_site.devices import locate_here
from solopup_site.home import expand
from solopup_site.management import base
from solopup_site.operations.erasing import apply_barriers

# The options that only some formats take.
OPTIONS = {
    "project": ["markdown", "solopup", "dsh"],
    "global": ["markdown"],
    "encoding": ["markdown"],
    "prune": ["markdown"],
    "capture": ["dsh"],
}
# Skips with one reason past this number are counted, and listed only in JSON.
LISTED = 200
UNLISTED_KINDS = {"message", "source", "citation", "review", "barrier"}


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("format", choices=["markdown", "solopup", "dsh", "archive"])
        parser.add_argument("path", type=Path)
        store = parser.add_mutually_exclusive_group()
        store.add_argument(
            "--project",
            action="append",
            metavar="DIR",
            help="markdown: the project to import into; solopup: a project's old path; dsh: take only this project",
        )
        store.add_argument("--global", action="store_true", help="markdown: import for all projects")
        parser.add_argument("--encoding", help="markdown: the files' encoding (default: UTF-8)")
        parser.add_argument("--prune", action="store_true", help="markdown: forget rules that have left the files")
        parser.add_argument("--capture", action="store_true", help="dsh: also look for memories in the messages")
        parser.add_argument("--apply", action="store_true", help="write; without it, only preview")
        base.add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        for name, formats in OPTIONS.items():
            if options[name] and options["format"] not in formats:
                raise Refused(f"--{name} does not apply to `import {options['format']}`.")
        path = _make_absolute(options["path"])
        if not path.exists():
            raise Refused(f"{path} does not exist.")
        with FileLock(settings.SOLOPUP_HOME / "import.lock"):  # two at once would both plan to add the same
            report = _run(path, options)
        if options["json"]:
            self.print_json(vars(report))
        else:
            self.print("\n".join([*_list_items(report), *_sum_up(report)]))


def _run(path: Path, options: dict[str, Any]) -> Report:
    apply, projects = options["apply"], options["project"] or []
    if options["format"] == "markdown":
        if len(projects) + options["global"] != 1:
            raise Refused("Say where the rules hold: one --project DIR, or --global.")
        folder = base.locate(projects[0]) if projects else None
        encoding = options["encoding"] or "utf-8"
        return import_markdown(path, folder=folder, apply=apply, encoding=encoding, prune=options["prune"])
    # These may be folders that are gone, or were on another machine.
    projects = [
        p if p[:1] == "/" or PureWindowsPath(p).is_absolute() else str(_make_absolute(Path(p))) for p in projects
    ]
    if options["format"] == "dsh":
        return import_dsh(path, locate=locate_here, only=projects, capture=options["capture"], apply=apply)
    if options["format"] == "solopup":
        report = import_solopup(path, locate=locate_here, projects=projects, apply=apply)
    else:
        report = import_archive(path, apply=apply)
    if apply:
        apply_barriers()
    return report


def _make_absolute(path: Path) -> Path:
    return Path(os.path.normpath(expand(path)))


def _list_items(report: Report) -> list[str]:
    lines = []
    for added in report.added:
        if added["kind"] not in UNLISTED_KINDS:
            label = "" if added["kind"] == "memory" else f"{added['kind']}: "
            lines.append(f"+ {added['item']}  {label}{added['text']}")
    folders = Counter(added["text"] for added in report.added if added["kind"] == "message")
    lines += (f"+ {folder}  messages: {count}" for folder, count in folders.items())
    lines += (f"! {changed['item']}  {changed['action']}  {changed['text']}".rstrip() for changed in report.changed)
    reasons = Counter(skipped["reason"] for skipped in report.skipped)
    counted = [reason for reason, count in reasons.items() if count > LISTED or reason == KNOWN]
    lines += (f"  {s['item']}  skipped: {s['reason']}" for s in report.skipped if s["reason"] not in counted)
    return lines + [f"  {reasons[reason]} skipped: {reason} (--json lists them)" for reason in counted]


def _sum_up(report: Report) -> list[str]:
    kinds = Counter(added["kind"] for added in report.added)
    counts = ", ".join(f"{kind}: {count}" for kind, count in kinds.items())
    done = "Imported" if report.applied else "Would import"
    lines = [f"{done} {len(report.added)}{f' ({counts})' * (len(kinds) > 1)}, skipped {len(report.skipped)}."]
    if report.changed:
        lines.append(f"Changes to what is here, marked with !: {len(report.changed)}.")
    if report.queued:
        lines.append(f"Messages for capture, which runs while the service does: {report.queued}.")
    if (report.added or report.changed or report.queued) and not report.applied:
        lines.append("Nothing was written. Add --apply to import.")
    return lines
