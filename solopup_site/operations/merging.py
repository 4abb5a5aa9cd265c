from ledger.changes import writing
from ledger.models import Project
from ledger.projects import absorb_project
from memory.curating import move_project_memories
from review.owner import move_project_candidates


def merge_projects(*, project: Project, into: Project) -> None:
    with writing():
        move_project_candidates(project=project, into=into)
        move_project_memories(project=project, into=into)
        absorb_project(project=project, into=into)
