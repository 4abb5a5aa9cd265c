from argparse import ArgumentParser
from datetime import datetime
from typing import Any

from review.explaining import explain_memory
from solopup_site.management import base
from solopup_site.management.showing import indent, show_hit, show_time


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        base.add_memory_argument(parser)
        base.add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        why = explain_memory(base.find_memory(options["memory"]), owner=True, include_private=True)
        if options["json"]:
            self.print_json(why)
            return
        lines = [*show_hit(why), "", "The words behind it"]
        for cited in why["sources"]:
            lines.append(f"  {_minute(cited['saidAt'])}  {cited.get('where') or cited['origin']}")
            if cited["assistantBefore"]:
                lines.append(indent(f"assistant: {cited['assistantBefore']}"))
            lines.append(indent(f"{cited['before']}⟦{cited['quote']}⟧{cited['after']}"))
        lines += ["", "Review"]
        for verdict in why["verdicts"]:
            reason = f": {verdict['why']}" if "why" in verdict else ""
            lines.append(f"  {verdict['check']:<15}{verdict['vote']}, by {verdict['voter']}{reason}")
        if not why["verdicts"]:
            lines.append("  Put in force by you.")
        lines += ["", "History"]
        lines += [f"  {_minute(r['saidAt'])}  {r['state']:<11}{r['text']}" for r in why["revisions"]]
        lines += ["", f"Times shown to the agent: {why['timesShown']}"]
        lines += [f"  {_minute(shown['at'])}  conversation {shown['session']}" for shown in why["shown"]]
        self.print("\n".join(lines))


def _minute(time: str) -> str:
    return show_time(datetime.fromisoformat(time))
