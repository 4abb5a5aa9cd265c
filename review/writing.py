"""An agent's request to remember something: binds it to the user's words and starts its review."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.db.models import F, Q, QuerySet

from ledger.barriers import blank_spans
from ledger.changes import writing
from ledger.errors import Refused
from ledger.models import Conversation, Project, Source
from ledger.sources import latest_is_withheld, safe_text
from memory.meaning import IN_WORDS, Term
from memory.models import Citation, Kind, Memory, Mode, Origin, Revision, Scope, Span
from memory.queries import current_memories, pick_memory
from review.checks import Ballots, find_objections, shared_terms, veto
from review.deciding import Status, decide, submit
from review.limits import concerns_a_client, stated_scope
from review.llm.calls import choose_route
from review.llm.reviewing import request_review
from review.local.relating import relate
from review.local.splitting import sentences
from review.models import Candidate, Check, Voter
from review.own_words import vote_without_model
from review.passages import LONGEST_PASSAGE, find_passages, find_quote, sentence_around
from review.proposals import Proposal, find_neighbours, propose

LATEST_MESSAGES = 12


@dataclass(frozen=True)
class WriteRequest:
    call: str
    summary: str
    kind: str
    scope: str | None = None
    quote: str = ""
    detail: str = ""
    expires: date | None = None
    supersedes: str = ""
    mode: str = Mode.VALUE
    conditions: list[Term] = field(default_factory=list)
    exceptions: list[Term] = field(default_factory=list)
    relations: list[dict[str, str]] = field(default_factory=list)
    observed: Span | None = None  # a certified tool result
    extras: dict[str, Any] = field(default_factory=dict)  # stored as given: type, alternatives, falsified_by


def write_memory(request: WriteRequest, *, conversation: Conversation, project: Project) -> Candidate:
    """The candidate is left `reviewing` only while a model call is open for it."""
    if repeated := Candidate.objects.filter(call=request.call).first():
        return repeated
    if conversation.memory_off or latest_is_withheld(conversation):
        return Candidate(status=Status.NOT_APPLIED, reason="memory-off")
    if safe_text(request.summary) != request.summary or "[REDACTED:" in request.summary:
        raise Refused("summary: it holds a secret, and secrets are never stored. Say where the secret is kept instead.")
    visible = current_memories(project.pk, include_private=True)
    _check_relations(request, visible)
    old = _find_replaced(request, visible)
    spans, assented = _bind(request, conversation, project, old)
    proposal, same_as = _draft(request, spans, old, assented, conversation, project)
    objections: Ballots = find_objections(proposal)
    if request.quote and not spans and conversation.sources.exists():
        objections = {Check.ATTRIBUTION: veto("The quote is not word for word in the user's latest messages.")}
    doubts = vote_without_model(proposal)
    # The host can vote within the tool call. An endpoint cannot, so it is asked only when code is not enough.
    route = choose_route(conversation, background=False) if spans and (conversation.provider or doubts) else None
    with writing():
        if repeated := Candidate.objects.filter(call=request.call).first():
            return repeated
        candidate = submit(proposal, objections, same_as=same_as)
        if candidate.status == Status.REVIEWING and route:
            request_review([candidate], conversation=conversation, route=route, background=False)
        elif candidate.status == Status.REVIEWING:
            decide(candidate, doubts, voter=Voter.CODE)
    return candidate


def _draft(
    request: WriteRequest,
    spans: Sequence[Span],
    old: Revision | None,
    assented: str,
    conversation: Conversation,
    project: Project,
) -> tuple[Proposal, Memory | None]:
    """The proposal, and the memory that it merely says again, if there is one."""
    said = " ".join(map(sentence_around, spans))
    scope = request.scope or stated_scope(said) or (old.scope if old and not concerns_a_client(said) else Scope.PROJECT)
    if request.kind == Kind.DECISION and scope == Scope.GLOBAL:
        raise Refused("meaning.kind: a decision belongs to one project. Use preference for a rule in all projects.")
    mode, same_as = request.mode, None
    if old and mode == Mode.VALUE:
        _check_only_the_value_changes(request, old)
    elif not old and spans and request.kind != Kind.EPISODE and not request.relations:
        near = find_neighbours(request.summary, project.pk, include_private=True)
        relation = relate(request.summary, [revision.text for revision in near], message=said)
        match = None if relation.index is None else near[relation.index]
        adds = request.detail or request.expires or request.conditions or request.exceptions
        if match and relation.verdict == "replaces" and relation.stated:
            old, mode = match, relation.mode
        elif match and relation.verdict == "same" and match.scope in (scope, Scope.GLOBAL) and not adds:
            same_as = match.memory
    proposal = propose(
        request.summary,
        spans,
        project=project,
        conversation=conversation,
        origin=Origin.TOOL,
        call=request.call,
        kind=request.kind,
        scope=scope,
        detail=safe_text(request.detail),
        proposal=assented,
        conditions=request.conditions,
        exceptions=request.exceptions,
        expires=request.expires,
        relations=request.relations,
        replaces=old,
        mode=mode,
        **request.extras,
    )
    return proposal, same_as


def _bind(
    request: WriteRequest, conversation: Conversation, project: Project, old: Revision | None
) -> tuple[list[Span], str]:
    """The supporting words, and the assistant's proposal when those words only assent to it."""
    if request.observed:
        return [request.observed], ""
    sources = conversation.sources.filter(project=project, origin=Source.Origin.MESSAGE).exclude(text="")
    messages = list(sources.order_by("-id")[:LATEST_MESSAGES])
    if not messages:
        return [], ""
    originals = {message.pk: message for message in messages}
    found = _find_support(request, _blank_spent(messages, old), old)
    spans = [Span(originals[span.source.pk], span.start, span.end) for span in found]
    latest = spans[-1].source if request.quote and spans else messages[0]
    offered = [latest.assistant_before[start:end] for start, end in sentences(latest.assistant_before)]
    proposal = max(offered, key=lambda sentence: shared_terms(request.summary, sentence), default="")
    covered = shared_terms(request.summary, "\n".join([*(span.quote for span in spans), old.text if old else ""]))
    if covered >= 0.5 or shared_terms(request.summary, proposal) <= max(covered, 0.5):
        proposal = ""
    if request.quote or (spans and not proposal):
        return spans, proposal
    return [Span(latest, max(0, len(latest.text) - LONGEST_PASSAGE), len(latest.text))], proposal


def _blank_spent(messages: list[Source], old: Revision | None) -> list[Source]:
    """Copies without the words that set the old value, or that have been overruled: a change needs words of its own."""
    spent = Citation.objects.filter(Q(revision=old) | ~Q(revision__memory__current=F("revision")), inherited=False)
    copies = {message.pk: copy(message) for message in messages}
    for pk, start, end in spent.filter(source__in=messages).values_list("source", "start", "end"):
        copies[pk].text = blank_spans(copies[pk].text, [(start, end)])
    return list(copies.values())


def _find_support(request: WriteRequest, messages: list[Source], old: Revision | None) -> list[Span]:
    if request.quote:
        return list(filter(None, [find_quote(request.quote, messages)]))
    if not request.detail and (literal := find_quote(request.summary, messages)):
        return [literal]
    limits = (term["value"] for term in (*request.conditions, *request.exceptions))
    also = "\n".join([*limits, old.text if old else ""])
    return find_passages(f"{request.summary}\n{request.detail}", messages, also=also)


def _find_replaced(request: WriteRequest, visible: QuerySet[Memory]) -> Revision | None:
    if not request.supersedes:
        return None
    if not (memory := pick_memory(visible, request.supersedes)):
        raise Refused("supersedes: no current memory has this id or holds these words.")
    return memory.value


def _check_only_the_value_changes(request: WriteRequest, old: Revision) -> None:
    changed = {
        "meaning.kind": request.kind != old.kind,
        "meaning.conditions": _differ(request.conditions, old.conditions),
        "meaning.except": _differ(request.exceptions, old.exceptions),
        "expires": request.expires not in (None, old.expires),
        "scope": request.scope == Scope.GLOBAL != old.scope,
    }
    if name := next((name for name, differs in changed.items() if differs), None):
        raise Refused(
            f"{name}: a value revision keeps the kind ({old.kind}), scope, limits and expiry. "
            "Keep them as they are, or use revisionMode replace."
        )


def _differ(given: list[Term], kept: list[Term]) -> bool:
    """Limits kept in the user's words may be restated as terms."""
    in_words = bool(kept) and all(term["dimension"] == IN_WORDS for term in kept)
    return not in_words and any(term not in kept for term in given)


def _check_relations(request: WriteRequest, visible: QuerySet[Memory]) -> None:
    targets = visible.filter(current__kind__in=[Kind.CLAIM, Kind.BELIEF], current__relations=None)
    for relation in request.relations:
        if not targets.filter(uid=relation["target"]).exists():
            raise Refused("meaning.relations: a target must be a current claim or belief with no relations of its own.")
