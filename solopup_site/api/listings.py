"""Routes that list what a folder sees."""

from ninja import Query, Router

from ledger.projects import find_project
from memory.models import Revision
from memory.queries import current_memories, with_evidence
from memory.views import describe_revision
from review.queries import pending_in
from solopup_site.api.auth import ApiRequest
from solopup_site.api.replies import Page
from solopup_site.api.requests import Listing, Repository

router = Router(tags=["listings"])


@router.get("/memories", response=Page)
def list_memories(request: ApiRequest, query: Query[Listing]) -> Page:
    memories = current_memories(_project_id(request, query), include_private=query.include_private)
    ids = list(memories.order_by("id").values_list("current", flat=True)[query.offset : query.offset + query.limit])
    revisions = with_evidence(Revision.objects.filter(pk__in=ids)).order_by("memory")
    return Page(items=[describe_revision(revision) for revision in revisions], count=memories.count())


@router.get("/candidates", response=Page)
def list_candidates(request: ApiRequest, query: Query[Listing]) -> Page:
    """Those that wait for the owner."""
    candidates = pending_in(_project_id(request, query), include_private=query.include_private).order_by("id")
    items = [
        {"id": candidate.uid, "text": candidate.text, "kind": candidate.kind, "scope": candidate.scope}
        for candidate in candidates[query.offset : query.offset + query.limit]
    ]
    return Page(items=items, count=candidates.count())


def _project_id(request: ApiRequest, query: Listing) -> int | None:
    project = find_project(request.auth.locate(query.cwd, Repository(root=query.cwd, remote=query.remote)))
    return project.pk if project else None
