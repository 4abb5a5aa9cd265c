"""Which project here each of an archive's projects is. In doubt, they are kept apart: merging is one action."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ledger.models import Location, Project
from review.importers.merging.records import LocationRecord, ProjectRecord, list_fields

Place = Location | LocationRecord


def match_projects(theirs: list[ProjectRecord], *, device: str) -> tuple[dict[str, Project], list[Location]]:
    """The project for each of their uids, and the locations to add. Nothing is saved."""
    ours = {project.uid: project for project in Project.objects.prefetch_related("locations")}
    our_places: dict[str, Sequence[Place]] = {uid: list(project.locations.all()) for uid, project in ours.items()}
    their_places: dict[str, Sequence[Place]] = {record.uid: record.locations for record in theirs}
    by_uid = {uid: project for project in ours.values() for uid in (project.uid, *project.merged_uids)}
    matched = {r.uid: by_uid[uid] for r in theirs for uid in (*r.merged_uids, r.uid) if uid in by_uid}

    for read in _read_remote, _read_folder:
        claimed = {project.uid for project in matched.values()}
        here = _group({uid: places for uid, places in our_places.items() if uid not in claimed}, read)
        there = _group({uid: places for uid, places in their_places.items() if uid not in matched}, read)
        for mark in sorted(here.keys() & there.keys()):
            (our_uid, *more_here), (uid, *more_there) = here[mark], there[mark]
            free = uid not in matched and ours[our_uid] not in matched.values()
            if free and not (more_here or more_there) and _may_be_one(our_places[our_uid], their_places[uid]):
                matched[uid] = ours[our_uid]

    remotes = _group(our_places | their_places, _read_remote)
    folders = _group(our_places | their_places, _read_folder)
    taken = {_identify(place) for places in our_places.values() for place in places}
    locations = []
    for record in theirs:
        project = matched.get(record.uid) or Project(uid=record.uid, name=record.name, created_at=record.created_at)
        for uid in (record.uid, *record.merged_uids):
            # Barriers name statements by their project's uid, so each of its other names must be kept.
            if by_uid.setdefault(uid, project) is project and uid not in (project.uid, *project.merged_uids):
                project.merged_uids.append(uid)
        known_remotes = {"", *(place.remote for place in our_places.get(project.uid, ()))}
        for place in record.locations:
            if project.pk and place.remote in known_remotes:
                continue
            if place.remote and not place.device and (project.pk or len(remotes[place.remote]) == 1):
                place = replace(place, device=device)  # so that a clone at any path finds it, as on a second machine
            elif not place.remote and len(folders[_read_folder(place)]) == 1:
                place = replace(place, stamp="", inode="")  # a copy to another disk keeps neither
            if _identify(place) not in taken:
                taken.add(_identify(place))
                locations.append(Location(project=project, **list_fields(place)))
        matched[record.uid] = project
    return {uid: by_uid[uid] for record in theirs for uid in record.merged_uids} | matched, locations


def _read_remote(place: Place) -> str:
    return place.remote


def _read_folder(place: Place) -> str:
    return f"{place.device}:{place.path}"


def _identify(place: Place) -> tuple[str, ...]:
    return place.device, place.path, place.stamp, place.remote


def _group(places: dict[str, Sequence[Place]], read: Callable[[Place], str]) -> dict[str, list[str]]:
    """The projects that have each remote, or each folder."""
    owners = defaultdict(list)
    for uid, theirs in places.items():
        for mark in set(map(read, theirs)) - {""}:
            owners[mark].append(uid)
    return owners


def _may_be_one(ours: Iterable[Place], theirs: Iterable[Place]) -> bool:
    """Not if they are known to be different repositories."""
    here, there = ({place.remote for place in places} - {""} for places in (ours, theirs))
    return not here or not there or bool(here & there)
