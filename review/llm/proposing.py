"""The proposing call: a model reads a batch of messages and says what in them should last."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from ledger.models import Conversation, Source
from memory.models import Kind, Memory, Origin, Revision, Scope
from review.capture.cited import is_spoken_for
from review.checks import Ballots, doubt, find_objections
from review.deciding import Status, submit
from review.llm.calls import Route, create_call
from review.llm.material import as_prompt, show_memories, show_message
from review.llm.parsing import read_items
from review.llm.reviewing import request_review
from review.local.relating import relate
from review.models import Check, ModelCall, Vote, Voter
from review.passages import LONGEST_PASSAGE, find_quote
from review.proposals import Proposal, find_neighbours, in_words, propose

MOST_MEMORIES = 30
Phrases = Annotated[list[Annotated[str, Field(min_length=1, max_length=200)]], Field(max_length=12)]


class Item(BaseModel):
    message: str
    quote: str = Field(min_length=1, max_length=LONGEST_PASSAGE)
    text: str = Field(min_length=1, max_length=1000, pattern=r"\S")
    kind: Kind
    scope: Scope
    basis: Literal["explicit", "inferred"] = "explicit"
    conditions: Phrases | None = None
    exceptions: Phrases | None = Field(None, alias="except")
    expires: date | None = Field(None, lt=date.max)
    private: bool | None = None
    proposal: str | None = Field(None, alias="assistantProposal")
    repeats: str | None = None
    replaces: str | None = None
    mode: Literal["value", "replace"] | None = Field(None, alias="revisionMode")
    cues: Phrases | None = None


class Unusable(Exception):
    pass


def request_proposals(sources: Sequence[Source], *, conversation: Conversation, route: Route) -> ModelCall:
    near = [find_neighbours(source.text[-LONGEST_PASSAGE:], source.project_id) for source in sources]
    # Each message's closest memories come before any message's farther ones.
    closest = dict.fromkeys(r for _, r in sorted((p for rs in near for p in enumerate(rs)), key=lambda p: p[0]))
    memories = {f"k{number}": revision for number, revision in enumerate(list(closest)[:MOST_MEMORIES], 1)}
    messages = {f"m{number}": source for number, source in enumerate(sources, 1)}
    return create_call(
        purpose=ModelCall.Purpose.PROPOSE,
        route=route,
        prompt=as_prompt(
            memories=show_memories(memories),
            messages=[{"label": label} | show_message(source) for label, source in messages.items()],
        ),
        sources=sources,
        conversation=conversation,
        labels={label: row.pk for labelled in (memories, messages) for label, row in labelled.items()},
    )


def read_proposals(call: ModelCall, answer: str) -> tuple[Callable[[], None], list[str]]:
    """How to apply the answer, and what was wrong with it."""
    items, problems = read_items(answer, "memories", Item)
    drafts: list[tuple[Proposal, Ballots, Memory | None]] = []
    for item in items:
        try:
            proposal, same_as = _draft(item, call)
        except Unusable as problem:
            problems.append(f"Item for {item.message[:20]}: {problem}")
            continue
        if is_spoken_for(proposal.own_spans[0]) or any(_repeats(proposal, draft[0]) for draft in drafts):
            continue
        objections: Ballots = find_objections(proposal)
        if item.basis == "inferred":
            objections.setdefault(Check.DURABILITY, doubt("The user did not say it outright.", Voter.MODEL))
        # A bad summary of good words deserves another try, and in the end the local judge.
        vetoes = [b.why for name, b in objections.items() if b.vote == Vote.UNSUPPORTED and name != Check.ATTRIBUTION]
        problems += (f"Item for {item.message}: {why}" for why in vetoes)
        drafts.append((proposal, objections, same_as))

    def apply() -> None:
        stored = [submit(proposal, objections, same_as=same_as) for proposal, objections, same_as in drafts]
        if waiting := [candidate for candidate in stored if candidate.status == Status.REVIEWING]:
            request_review(waiting, conversation=call.conversation, route=Route(call.provider, call.model))
        if not problems:
            call.sources.update(awaits_capture=False)

    return apply, problems


def _repeats(proposal: Proposal, other: Proposal) -> bool:
    same_words = proposal.own_spans[0] == other.own_spans[0]
    return same_words and relate(proposal.candidate.text, [other.candidate.text]).verdict == "same"


def _draft(item: Item, call: ModelCall) -> tuple[Proposal, Memory | None]:
    if not item.message.startswith("m") or not (
        source := call.sources.filter(pk=call.labels.get(item.message)).first()
    ):
        raise Unusable("no message has that label.")
    if not (span := find_quote(item.quote, [source])):
        raise Unusable("the quote is not word for word in the message.")
    if item.proposal and item.proposal not in source.assistant_before:
        raise Unusable("assistantProposal is not word for word in assistantBefore.")
    if "[REDACTED:" in item.text:
        raise Unusable("secrets are never stored.")
    repeated = _find_memory(item.repeats, call)
    if repeated and relate(item.text, [repeated.text]).verdict != "same":
        repeated = None  # code cannot see that it is the same, so the review decides
    proposal = propose(
        item.text.strip(),
        [span],
        project=source.project,
        conversation=call.conversation,
        origin=Origin.CAPTURE,
        kind=item.kind,
        scope=Scope.PROJECT if item.kind == Kind.DECISION else item.scope,
        conditions=in_words(item.conditions or []),
        exceptions=in_words(item.exceptions or []),
        expires=item.expires,
        private=bool(item.private),
        proposal=item.proposal or "",
        replaces=_find_memory(item.replaces, call),
        mode=item.mode or "value",
        cues="\n".join(item.cues or []),
    )
    return proposal, repeated.memory if repeated else None


def _find_memory(label: str | None, call: ModelCall) -> Revision | None:
    if not label:
        return None
    if not label.startswith("k") or not (revision := Revision.objects.filter(pk=call.labels.get(label)).first()):
        raise Unusable(f"no memory is labelled {label[:20]!r}.")
    return revision
