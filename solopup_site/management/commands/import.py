from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ledger.errors import Refused
from review.importers.markdown import import_markdown
from review.importers.report import Report
from solopup_site.management import base


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("format", choices=["markdown"])
        parser.add_argument("path", type=Path)
        store = parser.add_mutually_exclusive_group()
        store.add_argument("--project", type=Path, metavar="DIR", help="a folder of the project to import into")
        store.add_argument("--global", action="store_true", help="import Markdown for all projects")
        parser.add_argument("--encoding", default="utf-8-sig", help="of Markdown files (default: UTF-8)")
        parser.add_argument("--apply", action="store_true", help="write; without it, only preview")
        base.add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if not options["project"] and not options["global"]:
            raise Refused("Say where the rules hold: --project DIR or --global.")
        report = import_markdown(
            options["path"].expanduser().absolute(),
            folder=options["project"] and base.locate(options["project"]),
            apply=options["apply"],
            encoding=options["encoding"],
        )
        if options["json"]:
            self.print_json(asdict(report))
        else:
            self.show(report)

    def show(self, report: Report) -> None:
        lines = [f"+ {added['item']}  {added['text']}" for added in report.added]
        lines += [f"  {skipped['item']}  skipped: {skipped['reason']}" for skipped in report.skipped]
        done = "Imported" if report.applied else "Would import"
        lines.append(f"{done} {len(report.added)}, skipped {len(report.skipped)}.")
        if report.added and not report.applied:
            lines.append("Nothing was written. Add --apply to import.")
        self.print("\n".join(lines))
