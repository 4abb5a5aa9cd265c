from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils import timezone

from ledger.errors import Refused
from ledger.installation import Condition, examine
from ledger.snapshots.manifest import Manifest, read_manifest
from solopup_site.home import expand
from solopup_site.locking import hold_startup
from solopup_site.management import base
from solopup_site.management.reviewing import add_review_options, read_review
from solopup_site.operations.backing_up import back_up
from solopup_site.operations.verifying import verify_snapshot
from solopup_site.startup import open_store

if TYPE_CHECKING:  # restoring and repairing are slow to import, and `create` and `verify` do without
    from solopup_site.operations.restoring import RestorePlan

ACTIONS = {
    "create": "write a verified snapshot to a new folder; the service may be running",
    "verify": "check a snapshot's files and contents",
    "restore": "preview replacing the store with a snapshot; applying needs the service stopped",
    "repair": "with no snapshot, make a data folder with a lost or damaged database usable again",
}
MOST_LISTED = 20


def folder(path: str) -> Path:
    return expand(path)


class Command(base.Command):
    needs_store = False  # all but `create` must work without a usable one

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        parsers = {name: actions.add_parser(name, help=text, description=text) for name, text in ACTIONS.items()}
        parsers["create"].add_argument("--to", type=folder, metavar="DIR", required=True, help="must not exist")
        for name in "verify", "restore":
            parsers[name].add_argument("--snapshot", type=folder, metavar="DIR", required=True)
        add_review_options(parsers["restore"])
        parsers["repair"].add_argument("--apply", action="store_true", help="do it; without this, only preview")
        for action in parser, *parsers.values():
            action.add_argument("--root", metavar="DATA_FOLDER", help="default: SOLOPUP_HOME")  # read in cli.py
        for action in parsers.values():
            base.add_json_option(action)

    def handle(self, *args: Any, **options: Any) -> None:
        data, lines = getattr(self, options["action"])(options)
        if options["json"]:
            self.print_json(data)
        else:
            self.print("\n".join(lines))

    def create(self, options: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        with hold_startup():
            if examine() == Condition():  # a mistyped --root must not pass for a backup
                raise Refused(f"There is no store in {settings.SOLOPUP_HOME} to back up.")
        open_store()
        back_up(to=options["to"])
        return describe_snapshot("Created and verified", options["to"], read_manifest(options["to"]))

    def verify(self, options: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        return describe_snapshot("Verified", options["snapshot"], verify_snapshot(options["snapshot"]))

    def restore(self, options: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        from solopup_site.operations.restoring import preview_restore, restore

        if reviewed := read_review(options):
            plan = restore(options["snapshot"], reviewed=reviewed)
            end = ["Restored.", *[f"What it replaced is kept as a snapshot in {plan.replaced}"] * bool(plan.replaced)]
        else:
            plan = preview_restore(options["snapshot"])
            end = [f"Nothing was changed. To restore, stop the service and add: --apply --reviewed {plan.review}"]
        return asdict(plan) | {"applied": bool(reviewed)}, [*describe_restore(plan), *end]

    def repair(self, options: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        from solopup_site.operations.repairing import preview_repair, repair

        steps = repair() if options["apply"] else preview_repair()
        end = "Repaired." if options["apply"] else "Nothing was changed. Add --apply to repair."
        data = {"steps": steps, "applied": bool(steps) and options["apply"]}
        return data, [*steps, end] if steps else ["Both databases are sound, so there is nothing to repair."]


def describe_snapshot(done: str, path: Path, manifest: Manifest) -> tuple[dict[str, Any], list[str]]:
    memories, sources = manifest.counts["memory_memory"], manifest.counts["ledger_source"]
    summary = (
        f"{done} {path}\nTaken {timezone.localtime(manifest.created):%Y-%m-%d %H:%M}. "
        f"Memories: {memories:,}. Sources: {sources:,}. Size: {manifest.size / 1e6:.1f} MB."
    )
    return {"snapshot": str(path), "verified": True} | manifest.model_dump(mode="json"), [summary]


def describe_restore(plan: "RestorePlan") -> list[str]:
    lines = [f"Snapshot taken {timezone.localtime(plan.created):%Y-%m-%d %H:%M}.", *plan.problems]
    for label, memories in ("gained", plan.gained), ("lost", plan.lost), ("set to the snapshot's value", plan.changed):
        lines.append(f"Memories {label}: {len(memories):,}")
        lines += (f"  {memory['id']}  {' '.join(memory['text'].split())[:100]}" for memory in memories[:MOST_LISTED])
        if len(memories) > MOST_LISTED:
            lines.append("  ... (--json lists all)")
    counts = plan.counts
    lines.append(f"Sources gained: {counts['sourcesGained']:,}. Sources lost: {counts['sourcesLost']:,}.")
    lines.append(f"Memories that stay forgotten or erased: {counts['keptForgottenOrErased']:,}")
    return lines
