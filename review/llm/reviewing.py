"""The review call: a model votes on candidates and never rewrites them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import BaseModel, field_validator

from ledger.models import Conversation, Source
from memory.models import Revision
from review.checks import Ballot
from review.deciding import Status, decide
from review.llm.calls import Route, create_call
from review.llm.material import as_prompt, show_memories, show_message, show_statement
from review.llm.parsing import read_items
from review.models import Candidate, Check, ModelCall, Vote, Voter
from review.own_words import vote_without_model
from review.proposals import Proposal, find_neighbours

LATER_MESSAGES = 4


class Review(BaseModel):
    label: str
    votes: dict[Check, Vote]
    why: dict[str, str] | None = None

    @field_validator("votes")
    @classmethod
    def cover_every_check(cls, votes: dict[Check, Vote]) -> dict[Check, Vote]:
        if missing := set(Check.values) - set(votes):
            raise ValueError(f"no vote on {', '.join(sorted(missing))}")
        return votes


def request_review(
    candidates: Sequence[Candidate], *, conversation: Conversation, route: Route, background: bool = True
) -> ModelCall:
    cited: dict[Source, list[tuple[int, int]]] = defaultdict(list)
    near: dict[int, Revision] = {}
    entries = []
    for number, candidate in enumerate(candidates, 1):
        spans = Proposal(candidate, candidate.load_spans()).own_spans
        for span in spans:
            cited[span.source].append((span.start, span.end))
        near |= {revision.pk: revision for revision in find_neighbours(candidate.text, candidate.project_id)[:6]}
        entry: dict[str, Any] = {"label": f"c{number}", **show_statement(candidate), "quotes": [s.quote for s in spans]}
        if candidate.replaces:
            entry |= {"replaces": show_statement(candidate.replaces), "revisionMode": candidate.mode}
        entries.append(entry)
    # A later message may take back or narrow what was said.
    later = conversation.sources.filter(
        project=candidates[0].project, origin=Source.Origin.MESSAGE, private=False, pk__gt=min(s.pk for s in cited)
    )
    sources = sorted({*cited, *later.exclude(text="").order_by("id")[:LATER_MESSAGES]}, key=lambda source: source.pk)
    prompt = as_prompt(
        messages=[show_message(source, cited.get(source, ())) for source in sources],
        memories=show_memories({f"k{number}": revision for number, revision in enumerate(near.values(), 1)}),
        candidates=entries,
    )
    return create_call(
        purpose=ModelCall.Purpose.REVIEW,
        route=route,
        prompt=prompt,
        sources=sources,
        candidates=candidates,
        conversation=conversation,
        background=background,
        labels={f"c{number}": candidate.pk for number, candidate in enumerate(candidates, 1)},
    )


def read_votes(call: ModelCall, answer: str) -> tuple[Callable[[], None], list[str]]:
    """How to apply the answer, and what was wrong with it."""
    reviews, problems = read_items(answer, "reviews", Review)
    problems += [f"No candidate is labelled {r.label[:20]!r}." for r in reviews if r.label not in call.labels]
    by_candidate = {call.labels[review.label]: review for review in reviews if review.label in call.labels}
    waiting = list(call.candidates.filter(status=Status.REVIEWING).order_by("said_at", "id"))
    if not problems and any(candidate.pk not in by_candidate for candidate in waiting):
        problems.append("A candidate got no votes.")

    def apply() -> None:
        for candidate in waiting:
            if review := by_candidate.get(candidate.pk):
                why = review.why or {}
                ballots = {str(n): Ballot(vote, why.get(n, "")[:500], Voter.MODEL) for n, vote in review.votes.items()}
                decide(candidate, ballots, voter=Voter.MODEL)

    return apply, problems


def review_locally(call: ModelCall) -> None:
    for candidate in call.candidates.filter(status=Status.REVIEWING).order_by("said_at", "id"):
        decide(candidate, vote_without_model(Proposal(candidate, candidate.load_spans())), voter=Voter.CODE)
