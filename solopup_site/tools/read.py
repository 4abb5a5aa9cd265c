"""memory_search, memory_source and memory_status."""

from datetime import datetime
from typing import Any

from django.db.models import Count

from ledger.changes import latest_change
from ledger.errors import Refused
from ledger.models import Event
from memory import meaning
from memory.beliefs import belief_states
from memory.models import Memory
from memory.queries import current_memories, in_reach, in_scope
from memory.recall import indexer
from memory.recall.search import search as find_hits
from review.explaining import explain_memory
from review.queries import pending_in
from solopup_site.operations.health import describe_health
from solopup_site.tools.context import Context
from solopup_site.tools.schemas import SearchArguments, SourceArguments, StatusArguments

MOST_HITS = 20
RECENT = 5


def search(context: Context, arguments: SearchArguments) -> dict[str, Any]:
    context.require_reading()
    project_id = context.seat.project_id
    limit = min(max(arguments.limit, 1), MOST_HITS)
    hits = find_hits(
        project_id=project_id,
        limit=limit + 1,
        as_of=arguments.as_of or _time_of(arguments.at_sequence),
        **arguments.model_dump(include={"query", "view", "scope", "mode", "include_private", "context"}),
    )
    truncated, hits = len(hits) > limit, hits[:limit]
    if arguments.view != "sources":
        states = belief_states([hit["id"] for hit in hits if hit["kind"] in ("claim", "belief")], project_id)
        hits = [_interpret(hit, states.get(hit["id"]), arguments) for hit in hits]
    return {"hits": hits, "truncated": truncated}


def source(context: Context, arguments: SourceArguments) -> dict[str, Any]:
    context.require_reading()
    project_id = context.seat.project_id
    memories = Memory.objects.filter(in_reach(project_id), uid=arguments.id).exclude(state=Memory.State.FORGOTTEN)
    if not (memory := (memories if arguments.include_private else memories.filter(private=False)).first()):
        return {"status": "unavailable", "reason": "record-unavailable"}
    explained = explain_memory(memory, project_id=project_id, include_private=arguments.include_private)
    verified = all(cited["verified"] for cited in explained["sources"])
    return {"status": "verified" if verified else "changed"} | explained


def status(context: Context, arguments: StatusArguments) -> dict[str, Any]:
    context.require_reading()
    project_id = context.seat.project_id
    scopes = ["project", "global"] if arguments.scope == "both" else [arguments.scope]
    progress = indexer.progress()
    result = describe_health() | {
        "stores": [_describe_store(project_id, scope) for scope in scopes],
        "pendingReview": pending_in(project_id, include_private=True).count(),
        "sequence": latest_change(),
        "search": {"semantic": progress.semantic, "indexing": progress.indexing, "detail": progress.detail},
    }
    if arguments.include_observations:
        result["executionObservations"] = [
            {"callId": seen.call_id, "toolName": seen.tool_name, "outcome": seen.outcome}
            | {"quotePreview": seen.text[:200], "observedAt": seen.at}
            for seen in context.observations
            if not seen.problem
        ]
    return result


def _describe_store(project_id: int | None, scope: str) -> dict[str, Any]:
    memories = current_memories(project_id, include_private=True).filter(in_scope(scope))
    by_kind = dict(memories.values_list("current__kind").annotate(Count("id")))
    recent = memories.filter(private=False).order_by("-current_id")[:RECENT]
    expired = Memory.objects.filter(in_reach(project_id), in_scope(scope), state=Memory.State.EXPIRED)
    return {
        "scope": scope,
        "memories": sum(by_kind.values()),
        "byKind": by_kind,
        "expired": expired.count(),
        "recent": [{"id": memory.uid, "text": memory.value.text} for memory in recent],
    }


def _interpret(hit: dict[str, Any], belief_state: str | None, arguments: SearchArguments) -> dict[str, Any]:
    conditions, exceptions = hit.get("conditions", []), hit.get("except", [])
    hit = hit | {"applicability": meaning.applicability(conditions, exceptions, arguments.context)}
    if hit["applicability"] == "unknown":
        hit["missing"] = sorted({term["dimension"] for term in (*conditions, *exceptions)} - set(arguments.context))
    if belief_state or hit["kind"] == "belief":
        hit["beliefState"] = belief_state or "unassessed"
    if arguments.task:
        hit["advice"] = {"action": meaning.advise(hit, **arguments.task.model_dump()), "authority": "none"}
    return hit


def _time_of(sequence: int | None) -> datetime | None:
    if sequence is None:
        return None
    if not (event := Event.objects.filter(pk__lte=sequence).order_by("pk").last()):
        raise Refused("atSequence: nothing had happened by then.")
    return event.at
