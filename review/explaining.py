"""Why the agent believes something: the words, the review, the history and where it was shown."""

from typing import Any

from django.utils import timezone

from ledger.barriers import load_barriers
from ledger.privacy import is_private
from memory.beliefs import belief_states
from memory.forgetting import hide_forgotten
from memory.models import Citation, Memory, Revision, Showing
from memory.queries import in_reach, with_evidence
from memory.views import describe_revision
from review.models import Candidate, Verdict

CONTEXT_CHARACTERS = 300
MOST_SHOWINGS = 10


def explain_memory(
    memory: Memory, *, project_id: int | None = None, owner: bool = False, include_private: bool = False
) -> dict[str, Any]:
    """As seen from one project, or by the owner, who sees every project."""
    revisions = memory.revisions.all() if owner else memory.revisions.filter(in_reach(project_id))
    history = list(with_evidence(revisions).order_by("said_at", "id"))
    showings = Showing.objects.filter(memory_uid=memory.uid, withdrawn=False).select_related("briefing__conversation")
    if not owner:
        showings = showings.filter(briefing__project__pk=project_id or 0)
    value = next(revision for revision in history if revision.pk == memory.current_id)
    sources = [
        _in_context(citation, around=owner or citation.source.project_id == project_id, include_private=include_private)
        for citation in value.citations.select_related("source")
    ]
    return describe_revision(value) | {
        **({"beliefState": state} if (state := belief_states([memory.uid], project_id).get(memory.uid)) else {}),
        "sources": sources,
        "verdicts": _verdicts(value, project_id, owner=owner),
        "revisions": [describe_revision(revision) | {"change": revision.mode} for revision in history],
        "timesShown": showings.count(),
        "shown": [
            {
                "session": showing.briefing.conversation.session,
                "messageId": showing.briefing.message_id,
                "at": timezone.localtime(showing.briefing.created_at).isoformat(timespec="seconds"),
            }
            for showing in showings.order_by("-id")[:MOST_SHOWINGS]
        ],
    }


def _in_context(citation: Citation, *, around: bool, include_private: bool) -> dict[str, Any]:
    source = citation.source
    described = {
        "messageId": source.message_id,
        "origin": source.origin,
        "saidAt": source.local_time.isoformat(timespec="seconds"),
        "quote": citation.quote,
        "verified": source.text[citation.start : citation.end] == citation.quote,
    } | ({"where": source.locator} if source.locator else {})
    if not around or (source.private and not include_private):
        return described
    text = load_barriers().hide(source.key, source.text)
    before = hide_forgotten(source.assistant_before)[-CONTEXT_CHARACTERS:]
    return described | {
        "before": text[max(0, citation.start - CONTEXT_CHARACTERS) : citation.start],
        "after": text[citation.end : citation.end + CONTEXT_CHARACTERS],
        "assistantBefore": "" if is_private(before) and not include_private else before,
    }


def _verdicts(revision: Revision, project_id: int | None, *, owner: bool) -> list[dict[str, str]]:
    """A reason can repeat the message around the quote, so it stays in the project where that was said."""
    verdicts = Verdict.objects.filter(candidate__result=revision, candidate__status=Candidate.Status.RECORDED)
    return [
        {"check": verdict.name, "vote": verdict.vote, "voter": verdict.voter}
        | ({"why": verdict.why} if verdict.why and (owner or verdict.candidate.project_id == project_id) else {})
        for verdict in verdicts.select_related("candidate").order_by("id")
    ]
