"""Reads over candidates, by what a project may see."""

from django.db.models import Q, QuerySet

from memory.models import Memory, Scope
from review.models import Candidate


def pending() -> QuerySet[Candidate]:
    """The inbox. A candidate that would change a forgotten memory is not in it."""
    forgotten = Q(replaces__memory__state=Memory.State.FORGOTTEN) | Q(rival__memory__state=Memory.State.FORGOTTEN)
    return Candidate.objects.filter(status=Candidate.Status.PENDING).exclude(forgotten)


def pending_in(project_id: int | None, *, include_private: bool = False) -> QuerySet[Candidate]:
    """Until it is approved, even a global candidate stays in the project where it was said."""
    candidates = pending().filter(Q(project=project_id) | Q(project=None, scope=Scope.GLOBAL))
    return candidates if include_private else candidates.filter(private=False)
