"""Merges a bundle into the store. A preview makes the same plan, and stops before carrying it out."""

from collections import defaultdict

from ledger.barriers import Barriers, blank_spans, load_barriers
from ledger.keys import make_key
from ledger.models import Barrier, Project, Source
from review.importers.merging.histories import Histories
from review.importers.merging.reading import read_memories
from review.importers.merging.records import Bundle, MemoryRecord
from review.importers.merging.screening import Screen, screen_bundle
from review.importers.merging.storing import store_bundle
from review.importers.report import ERASED, FORGOTTEN, KNOWN, Report


def merge_bundle(bundle: Bundle, report: Report) -> Report:
    """After an applied merge, the caller must make the store agree with the barriers that came in."""
    ours = load_barriers()
    log = list(Barrier.objects.all())
    known = {barrier.uid for barrier in log}
    for barrier in bundle.barriers:
        if barrier.uid in known:
            report.skip(barrier.uid, KNOWN)
        else:
            report.add(barrier.uid, kind="barrier")
    bundle.barriers = [barrier for barrier in bundle.barriers if barrier.uid not in known]

    aliases = _list_aliases(bundle)
    _use_our_uids(bundle)
    projects = {project.uid: project for project in (*Project.objects.all(), *bundle.projects.values())}
    both = Barriers([*log, *bundle.barriers])
    screen = Screen(both, projects, aliases)
    screen_bundle(bundle, screen, report)
    _drop_erased_projects(bundle, screen, report)

    histories = Histories(_foresee_barriers(list(read_memories()), Screen(both, projects, {}), report), report)
    histories.add_memories(bundle.memories)
    histories.add_candidates(bundle.candidates)
    if report.applied:
        store_bundle(bundle, histories, planned_under=ours)
    return report


def _list_aliases(bundle: Bundle) -> dict[str, list[str]]:
    aliases = defaultdict(list)
    for uid, project in bundle.projects.items():
        aliases[project.uid].append(uid)
    for location in bundle.locations:
        aliases[location.project.uid] += (make_key(device, location.path) for device in ("", location.device))
    return aliases


def _use_our_uids(bundle: Bundle) -> None:
    revisions = [revision for memory in bundle.memories for revision in memory.revisions]
    for group in bundle.sources, revisions, bundle.candidates:
        for record in group:
            record.project = record.project and bundle.projects[record.project].uid
    bundle.projects = {project.uid: project for project in bundle.projects.values()}


def _drop_erased_projects(bundle: Bundle, screen: Screen, report: Report) -> None:
    used = {record.project for group in (bundle.sources, bundle.candidates) for record in group}
    used |= {revision.project for memory in bundle.memories for revision in memory.revisions}
    for uid, project in list(bundle.projects.items()):
        if uid in screen.erased_projects or (uid in screen.erased_at and uid not in used and not project.pk):
            report.skip(uid, ERASED)
            del bundle.projects[uid]
        elif not project.pk:
            places = (location.path for location in bundle.locations if location.project is project)
            report.add(uid, next(places, project.name), kind="project")
    bundle.locations = [location for location in bundle.locations if location.project.uid in bundle.projects]


def _foresee_barriers(memories: list[MemoryRecord], screen: Screen, report: Report) -> list[MemoryRecord]:
    """Report what the barriers will do to what is here, and return the memories that will be left."""
    gone, times = set(), {}
    if screen.barriers.erased:
        columns = ("message_id", "said_at", "conversation__session", "project__uid", "text")
        for name, at, session, project, text in Source.objects.values_list(*columns).iterator():
            times[name] = at
            spans = screen.barriers.erased_spans.get(make_key(name), ())
            if screen.blocks_source(name, at, session, project):
                gone.add(name)
                report.change(name, "erase")
            elif blank_spans(text, spans) != text:
                report.change(name, "erase words in")
    left = []
    for memory in memories:
        verdict = screen.judge_memory(memory, gone=gone, times=times)
        if verdict == ERASED or (verdict == FORGOTTEN) != memory.forgotten:
            action = {ERASED: "erase", FORGOTTEN: "forget", "": "bring back"}[verdict]
            report.change(memory.uid, action, memory.value.text, private=memory.private)
        memory.forgotten = verdict == FORGOTTEN
        if verdict != ERASED:
            left.append(memory)
    return left
