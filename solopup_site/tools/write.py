"""memory_write."""

from typing import Any

from django.conf import settings

from ledger.errors import Refused
from ledger.models import Conversation, Project
from ledger.sources import latest_is_withheld
from memory.meaning import Term
from memory.models import Memory, Mode, Span
from review.llm.calls import OPEN, describe_call
from review.local.relating import relate
from review.models import Candidate, Vote
from review.observations import certify
from review.proposals import find_neighbours
from review.writing import WriteRequest, write_memory
from solopup_site import tasks
from solopup_site.tools import schemas
from solopup_site.tools.context import Context

Status = Candidate.Status
OWN_WORDS = "If the user's own words say it, you may call again with exactly those."
ONLY_HISTORY = "Saved, but only as a past value: the user has since said something else."
EXPLANATIONS = {
    Status.RECORDED: "Saved.",
    Status.DUPLICATE: "This was already saved.",
    Status.REVIEWING: "Not saved yet: it is queued for review.",
    Status.PENDING: "Not saved: it waits for the owner, who can approve it with `solopup open`.",
    Status.REJECTED: "Not saved.",
    Status.NOT_APPLIED: "Not saved.",
}
REASONS = {
    "memory-off": "The user asked for this not to be remembered.",
    "forgotten": "These words were forgotten. Only the user saying it anew brings it back.",
    "rejected-before": "The owner has rejected this before.",
    "target-changed": "The memory that it replaces has changed in the meantime.",
    "validation-unavailable": OWN_WORDS,
    "candidate-rejected": OWN_WORDS,
}


def write(context: Context, arguments: schemas.WriteArguments) -> dict[str, Any]:
    context.require_writing()
    project, conversation = context.seat.open_project(), context.seat.open_conversation()
    meaning = arguments.meaning
    request = WriteRequest(
        call=context.call,
        summary=arguments.summary,
        kind=meaning.kind,
        scope=arguments.scope,
        quote=arguments.quote or "",
        detail=(arguments.detail or "").strip(),
        expires=arguments.expires,
        supersedes=arguments.supersedes or "",
        mode=arguments.revision_mode or Mode.VALUE,
        conditions=_terms(meaning.conditions),
        exceptions=_terms(meaning.exceptions),
        relations=[relation.model_dump() for relation in meaning.relations],
        observed=_certify(context, arguments, conversation, project),
        extras={"type": arguments.type or "", **meaning.model_dump(include={"alternatives", "falsified_by"})},
    )
    candidate = write_memory(request, conversation=conversation, project=project)
    if candidate.status == Status.REVIEWING and settings.SOLOPUP_LLM_URL:
        tasks.run_endpoint_calls()
    return describe_write(candidate)


def describe_write(candidate: Candidate) -> dict[str, Any]:
    if candidate.result and candidate.result.memory.state == Memory.State.FORGOTTEN:  # a repeat of an earlier call
        candidate = Candidate(status=Status.NOT_APPLIED, reason="forgotten")
    status = Status(candidate.status)
    result: dict[str, Any] = {"status": Status.PENDING if status == Status.REVIEWING else status}
    objections = list(candidate.verdicts.exclude(vote=Vote.SUPPORTED)) if candidate.pk else []
    reasons = [*dict.fromkeys(verdict.why for verdict in objections), REASONS.get(candidate.reason)]
    if revision := candidate.result:
        result |= {"id": revision.memory.uid, "text": revision.text, "scope": revision.scope}
        result |= {"duplicate": status == Status.DUPLICATE} | _describe_neighbours(candidate)
        past = revision.memory.current_id != revision.pk
        return result | {"explanation": ONLY_HISTORY if past else EXPLANATIONS[status]}
    result["reason"] = candidate.reason or "awaiting-vote"
    result["explanation"] = " ".join(filter(None, [EXPLANATIONS[status], *reasons]))
    if candidate.pk:
        result["candidateId"] = candidate.uid
    if objections:
        issues = Vote.UNSUPPORTED, Vote.UNCERTAIN
        result["reviewIssues"] = {vote.value: [v.name for v in objections if v.vote == vote] for vote in issues}
    if status == Status.REVIEWING and (call := candidate.calls.filter(state__in=OPEN).exclude(provider="").first()):
        result["call"] = describe_call(call)
    return result


def _describe_neighbours(candidate: Candidate) -> dict[str, Any]:
    """What it replaced, or a memory that it may have been meant to replace."""
    if candidate.status != Status.RECORDED:
        return {}
    if old := candidate.replaces:
        return {"superseded": {"id": old.memory.uid, "text": old.public_text}}
    near = [r for r in find_neighbours(candidate.text, candidate.project_id) if r.pk != candidate.result_id]
    if (index := relate(candidate.text, [revision.text for revision in near]).index) is None:
        return {}
    return {
        "related": [{"id": near[index].memory.uid, "text": near[index].text}],
        "warning": "This may conflict with the related memory. If the user no longer wants that one, forget it.",
    }


def _terms(terms: list[schemas.Term]) -> list[Term]:
    return [{"dimension": term.dimension, "value": term.value} for term in terms]


def _certify(
    context: Context, arguments: schemas.WriteArguments, conversation: Conversation, project: Project
) -> Span | None:
    if not (wanted := arguments.observation) or conversation.memory_off or latest_is_withheld(conversation):
        return None
    if not (seen := next((seen for seen in context.observations if seen.call_id == wanted.call_id), None)):
        raise Refused("observation.callId: no such tool result in this session. memory_status can list them.")
    if seen.outcome == "error" and arguments.meaning.relations:
        raise Refused("meaning.relations: a failed call supports or contradicts nothing.")
    return certify(seen, wanted.quote, conversation=conversation, project=project)
