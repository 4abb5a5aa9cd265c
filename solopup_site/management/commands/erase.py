from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from ledger.errors import Refused
from ledger.masking import clean_text
from ledger.models import Conversation, Project, Source
from ledger.projects import find_project
from memory.models import Memory
from memory.queries import pick_memory
from solopup_site.home import expand
from solopup_site.management import base
from solopup_site.management.reviewing import add_review_options, read_review
from solopup_site.operations.erasing import ErasurePlan, Target, erase, preview_erasure

KINDS: dict[str, tuple[type[Target], str]] = {
    "memory": (Memory, "uid"),
    "source": (Source, "message_id"),
    "conversation": (Conversation, "session"),
    "project": (Project, "uid"),
}
COUNTS = {
    "values": "Values of memories, past ones included",
    "sourcesRemoved": "Messages and other sources removed",
    "sourcesBlanked": "Messages and other sources with words blanked",
    "assistantReplies": "Assistant replies kept as context",
    "candidates": "Candidates",
    "modelCalls": "Prompts and answers of model calls",
}


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "target",
            help="the id of a memory, message, conversation or project; a project's folder; or a memory's words",
        )
        parser.add_argument("--kind", choices=list(KINDS), help="which of these it is, if the id fits several")
        add_review_options(parser)
        base.add_json_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        reviewed, target = read_review(options), find_target(options["target"], options["kind"])
        plan = erase(target, reviewed=reviewed) if reviewed else preview_erasure(target)
        if reviewed:  # what is printed now would outlast it
            plan.memories, plan.altered = (
                [{"id": m["id"]} for m in listed] for listed in (plan.memories, plan.altered)
            )
        if options["json"]:
            self.print_json(asdict(plan) | {"applied": bool(reviewed)})
        elif reviewed:
            self.print("\n".join([f"Erased the {plan.subject}, and made a new backup.", *list_unreached(plan)]))
        else:
            self.print("\n".join(describe(plan, target)))


def find_target(wanted: str, kind: str | None) -> Target:
    found: dict[str, Target | None] = {
        name: model.objects.filter(**{field: clean_text(wanted)}).first() for name, (model, field) in KINDS.items()
    }
    if not found["project"] and wanted and expand(wanted).is_dir():
        found["project"] = find_project(base.locate(wanted))
    fitting = {name: target for name, target in found.items() if target and kind in (None, name)}
    if not fitting:
        may_be_words = kind in (None, "memory") and wanted.strip()
        if may_be_words and (memory := pick_memory(Memory.objects.all(), clean_text(wanted))):
            return memory
        raise Refused(
            f"No {kind or 'memory, message, conversation or project'} fits this. "
            "`solopup search --all --view sources WORDS` gives the ids of messages."
        )
    if len(fitting) > 1:
        raise Refused(f"This fits a {' and a '.join(fitting)}. Say which with --kind.")
    return next(iter(fitting.values()))


def describe(plan: ErasurePlan, target: Target) -> list[str]:
    lines = [f"Erasing the {plan.subject} {target} cannot be undone."]
    for heading, memories in (
        ("Memories that go, with their history:", plan.memories),
        ("Memories that stay, but lose some words, a citation or a past value:", plan.altered),
    ):
        lines += [heading] * bool(memories) + [f"  {m['id']}  {' '.join(m['text'].split())}" for m in memories]
    lines += (f"{label}: {plan.counts[name]:,}" for name, label in COUNTS.items() if plan.counts[name])
    if plan.copies:
        lines += ["Our own copies that go, once a new backup is verified:", *(f"  {path}" for path in plan.copies)]
    return [*lines, *list_unreached(plan), f"Nothing was changed. To erase, add: --apply --reviewed {plan.review}"]


def list_unreached(plan: ErasurePlan) -> list[str]:
    return ["Out of reach:", *(f"  {place}" for place in plan.unreached)]
