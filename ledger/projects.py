"""Which project a folder belongs to. In doubt, folders are kept apart: merging is one action."""

from dataclasses import asdict
from pathlib import Path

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
        project = _look_up(folder)[0] or Project.objects.create(name=folder.name)
        link_folder(project=project, folder=folder, actor="agent")
    return project


def link_folder(*, project: Project, folder: Folder, actor: str = "owner") -> None:
    """From now on, what is said in this folder belongs to this project."""
    with writing():
        Location.objects.update_or_create(
            device=folder.device, path=folder.path, defaults=asdict(folder) | {"project": project}
        )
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
    known = Location.objects.select_related("project")
    here = known.filter(device=folder.device, path=folder.path).first()
    if here and (not (here.stamp and folder.stamp) or here.stamp == folder.stamp):
        if not _another_repository(here, folder):
            return here.project, all(getattr(here, name) == value for name, value in asdict(folder).items())
    elif here and folder.remote and here.remote == folder.remote:
        return here.project, False  # cloned again in the same place
    if folder.stamp:
        for earlier in known.filter(device=folder.device, stamp=folder.stamp):
            gone = not Path(earlier.path).exists()
            if earlier.inode == folder.inode or (gone and folder.remote and earlier.remote == folder.remote):
                return earlier.project, False  # moved
    if folder.remote:
        # One repository on two machines. A second clone on one machine may be a template's, so it stays apart.
        projects = {location.project for location in known.filter(remote=folder.remote)}
        if len(projects) == 1 and not known.filter(project__in=projects, device=folder.device).exists():
            return projects.pop(), False
    return None, False


def _another_repository(here: Location, folder: Folder) -> bool:
    """On another machine there is no stamp to compare, and only the remote tells that a path was reused."""
    return bool(folder.device and here.remote and folder.remote and here.remote != folder.remote)
