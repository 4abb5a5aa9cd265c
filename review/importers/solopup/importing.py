"""Imports the stores of the JavaScript SoloPup Memory, by turning them into the records of an archive."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from ledger.barriers import load_barriers
from ledger.folders import Folder
from ledger.models import Location, Project
from ledger.projects import find_project
from review.importers.merging.planning import merge_bundle
from review.importers.report import Report, progress
from review.importers.solopup.barriers import OldBarriers
from review.importers.solopup.chains import Contents
from review.importers.solopup.converting import Converter
from review.importers.solopup.files import (
    Control,
    OldStore,
    find_root,
    find_stores,
    name_in_barriers,
    read_control,
    read_store,
)
from review.importers.solopup.projects import list_forms, match_stores

UNMATCHED = "its project is not known: add --project DIR, with the path that the project had when it was used"


def import_solopup(path: Path, *, locate: Callable[[str], Folder], projects: list[str], apply: bool) -> Report:
    """`projects` are absolute paths, which need not exist on this machine."""
    root, report = find_root(path), Report(applied=apply)
    names, control = find_stores(root), read_control(root)
    if control is None and (root / ".managed-policy.json").exists():
        report.skip(f"{root}.control", "it is missing, so only the withdrawals that the ledgers record are known")
    control = control or Control(schema=3)
    quarantined = {store.name for store in control.stores if store.quarantined}
    for name in sorted(quarantined.intersection(names)):  # not even read, as damage may be the reason
        report.skip(str(root / name), "the old plugin had quarantined it")
    stores = [read_store(root, name) for name in names if name not in quarantined]
    revoked = {operation.source for operation in control.operations}
    revoked |= {key for store in stores for key in (*store.ledger.revoked, *store.ledger.managed_withdrawn_sources)}
    # A newer copy of the store may have been imported before this one.
    withdrawn = {name_in_barriers(key) for key in revoked} | load_barriers().erased_sources

    converter, gone = Converter(report), OldBarriers()
    by_folder: dict[Folder | None, Project | None] = {None: None}
    for store, place in progress(_place_stores(stores, control, root, projects, report), "Reading"):
        folder = locate(place) if place else None
        if folder and folder not in by_folder:
            project = by_folder[folder] = find_project(folder) or Project(name=folder.name)
            converter.bundle.projects[project.uid] = project
            if not project.pk:
                converter.bundle.locations.append(Location(project=project, **asdict(folder)))
        marks = (each for operation in control.operations for each in operation.stores if each.name == store.name)
        masked = {line for each in marks if each.mask for line in each.mask.line_hashes}
        contents = Contents(store, withdrawn=withdrawn, masked=masked, report=report)
        chains = list(contents.list_chains())
        converter.add_store(contents, [chain for chain in chains if not chain.gone], by_folder[folder])
        gone.note_store(contents, chains, by_folder[folder])
        contents.report_loose_details()
    converter.bundle.barriers = gone.draft(revoked, converter.bundle)
    return merge_bundle(converter.bundle, report)


def _place_stores(
    stores: list[OldStore], control: Control, root: Path, offered: list[str], report: Report
) -> list[tuple[OldStore, str | None]]:
    """Those to import, each with its project's folder, or None for the global one."""
    paths = match_stores((store.name for store in stores), root, offered)
    roles = {store.name: store for store in control.stores}
    migrated = {path for name, path in paths.items() if name.startswith("projects/v2-")}
    placed: list[tuple[OldStore, str | None]] = []
    for store in stores:
        role, path = roles.get(store.name), paths.get(store.name)
        left_over = path in migrated and not store.name.startswith("projects/v2-")
        if left_over or (role and role.role == "legacy-copy"):
            report.skip(str(store.folder), "it is the copy left behind when this store was migrated")
        elif store.name == ".":
            placed.append((store, None))
        elif path:
            placed.append((store, path))
        elif any(store.index) or store.ledger.records:
            report.skip(str(store.folder), UNMATCHED)
    for path in offered:
        if not set(list_forms(path)) & set(paths.values()):
            report.skip(path, "no usable store of the old plugin is for this folder")
    return placed
