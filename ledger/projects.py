"""Which project a folder belongs to. In doubt, folders are kept apart: merging is one action."""

from dataclasses import asdict
from pathlib import Path

from django.db.models import Q

from ledger.barriers import load_barriers
from ledger.changes import record, until_changed, writing
from ledger.errors import Refused
from ledger.folders import Folder
from ledger.models import Location, Project, Source


def find_project(folder: Folder) -> Project | None:
    """The folder's project, if it has one yet. Changes nothing."""
    return _look_up(folder)[0]


def ensure_project(folder: Folder) -> Project:
    project, recorded = _look_up(folder)
    if project and recorded:
        return project
    with writing():
        # What was erased here stays barred, so that importing a file again cannot bring it back.
        erased = load_barriers().list_erased_projects(folder.device, folder.path)
        project = _look_up(folder)[0] or Project.objects.create(name=folder.name, merged_uids=erased)
        link_folder(project=project, folder=folder, actor="agent")
    return project


def link_folder(*, project: Project, folder: Folder, actor: str = "owner") -> None:
    """From now on, what is said in this folder belongs to this project."""
    with writing():
        Location.objects.filter(pk__in=[location.pk for location in _records_of(folder)]).delete()
        Location.objects.create(project=project, **asdict(folder))
        record("link", project, actor=actor)


def rename_project(*, project: Project, name: str) -> None:
    with writing():
        Project.objects.filter(pk=project.pk).update(name=name)
        record("rename", project, actor="owner")


def absorb_project(*, project: Project, into: Project) -> None:
    """The last step of a merge: hand over folders and sources, and remove the emptied project."""
    if project.pk == into.pk:
        raise Refused("A project cannot be merged into itself.")
    with writing():
        record("move", *Source.objects.filter(project=project).only("id"), actor="owner")
        Source.objects.filter(project=project).update(project=into)
        project.locations.update(project=into)
        into.refresh_from_db()
        into.merged_uids += [project.uid, *project.merged_uids]
        into.save()
        record("merge", project, into, actor="owner")
        project.delete()


@until_changed("project")
def _look_up(folder: Folder) -> tuple[Project | None, bool]:
    """The project, and whether the folder is on record just as it is."""
    for location in _records_of(folder):
        return location.project, all(getattr(location, name) == value for name, value in asdict(folder).items())
    if folder.remote:
        # One repository on two machines. A second clone on one machine may be a template's, so it stays apart.
        projects = set(Project.objects.filter(locations__remote=folder.remote))
        if len(projects) == 1 and not Location.objects.filter(project__in=projects, device=folder.device).exists():
            return projects.pop(), False
    return None, False


def _records_of(folder: Folder) -> list[Location]:
    """What is on record about this folder, here or where it was before a move. The surest comes first."""
    near = Q(path=folder.path) | Q(stamp=folder.stamp) if folder.stamp else Q(path=folder.path)
    known = Location.objects.filter(near, device=folder.device).select_related("project").order_by("-id")
    records = [location for location in known if _is_same(location, folder)]
    return sorted(records, key=lambda location: (location.inode != folder.inode, location.path != folder.path))


def _is_same(known: Location, folder: Folder) -> bool:
    same_remote = bool(folder.remote) and known.remote == folder.remote
    if known.path != folder.path:  # moved, within a disk or to another
        return known.inode == folder.inode or (same_remote and not Path(known.path).exists())
    if known.stamp:  # the repository that was here, or a fresh clone of it
        return known.stamp == folder.stamp or same_remote
    # A plain folder, which may since have become a repository, or one on another machine.
    return same_remote or not known.remote
