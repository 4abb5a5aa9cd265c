from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from ledger.masking import clean_text
from ledger.projects import find_project
from solopup_site.home import expand
from solopup_site.management import base
from solopup_site.management.asking import ask_service
from solopup_site.management.showing import indent, show_hit


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("query", nargs="+")
        where = parser.add_mutually_exclusive_group()
        where.add_argument("--project", type=Path, default=Path(), metavar="DIR", help="default: the current folder")
        where.add_argument("--all", action="store_true", help="search every project")
        parser.add_argument("--view", choices=["current", "history", "sources"], default="current")
        parser.add_argument("--scope", choices=["both", "project", "global"], default="both")
        parser.add_argument("--exact", action="store_true", help="match a case-sensitive substring")
        parser.add_argument("--limit", type=int, choices=range(1, 21), default=8, metavar="1..20")
        parser.add_argument("--include-private", action="store_true")
        base.add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        folder = base.locate(options["project"])
        request = {name: options[name] for name in ("view", "scope", "limit")}
        request |= {"query": clean_text(" ".join(options["query"])), "mode": "exact" if options["exact"] else "ranked"}
        private, cwd = options["include_private"], str(expand(options["project"]))
        if not options["all"] and (result := ask_service("memory_search", cwd, includePrivate=private, **request)):
            hits = result["hits"]
        else:
            from memory.recall import embedding, search  # slow to import, and the service usually answers

            embedding.load(download=False)
            project = find_project(folder)
            hits = search.search(
                project_id=project.pk if project else None,
                everywhere=options["all"],
                include_private=private,
                **request,
            )
        if options["json"]:
            self.print_json({"hits": hits})
            return
        for hit in hits:
            own = [cited["quote"] for cited in hit["evidence"] if not cited.get("inherited")]
            quotes = [f"“{quote}”" for quote in own[:2] if hit["text"].casefold() not in quote.casefold()]
            self.print("\n".join([*show_hit(hit), *map(indent, quotes)]))
        if not hits:
            self.print(
                "Nothing found."
                if options["all"]
                else f"Nothing found for {folder.path}. --all searches every project."
            )
