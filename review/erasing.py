"""What an erasure takes from review: candidates, the reasons given for votes, and model calls."""

import json
from dataclasses import dataclass, field

from django.db.models import Q

from ledger.changes import record
from ledger.erasing import SourceTraces, delete_rows, in_batches, pick, pluck, read_spans, said_before
from ledger.models import Barrier, Source
from ledger.phrases import Phrases
from memory.erasing import WORDED, MemoryTraces, blank_statement, erase_quotations, list_words
from memory.publishing import statement_digests
from review.llm.calls import OPEN, State
from review.llm.reviewing import review_locally
from review.models import Candidate, ModelCall, Quote, Verdict


@dataclass
class ReviewTraces:
    """Row ids, in this store."""

    candidates: set[int] = field(default_factory=set)
    altered: set[int] = field(default_factory=set)  # candidates behind a memory that stays
    verdicts: set[int] = field(default_factory=set)
    calls: set[int] = field(default_factory=set)
    # The memories' phrases and all other erased words: what a model or the assistant may have repeated.
    phrases: Phrases = field(default_factory=Phrases)


def trace_reviews(barrier: Barrier, sources: SourceTraces, memories: MemoryTraces) -> ReviewTraces:
    traces = ReviewTraces()
    _trace_candidates(barrier, traces, sources, memories)
    # An older snapshot may hold the words only as a message or a candidate, so the memory's own are not enough.
    words = [*memories.phrases.texts, *read_spans(sources)]
    unsaved = Candidate.objects.filter(result=None).exclude(project__in=sources.projects)
    words += (text for candidate in pick(unsaved, traces.candidates) for text in list_words(candidate))
    if barrier.subject == "source":
        words += pluck(Source.objects.all(), "text", sources.whole)
    phrases = traces.phrases = Phrases(words)

    explained = Verdict.objects.exclude(why="")
    traces.verdicts = pluck(explained, "id", traces.altered, by="candidate")
    recorded = ModelCall.objects.exclude(prompt="")
    traces.calls = pluck(recorded, "id", {*sources.whole, *sources.spans, *sources.echoes}, by="sources")
    traces.calls |= pluck(recorded, "id", traces.candidates | traces.altered, by="candidates")
    if phrases:
        reasons = explained.filter(memories.in_reach("candidate__project")).values_list("id", "why")
        traces.verdicts |= {pk for pk, why in reasons if phrases.occur_in(why)}
        nearby = ModelCall.objects.filter(memories.in_reach("sources__project")).values("id")
        for pk, prompt, *rest in (
            recorded.filter(pk__in=nearby).values_list("id", "prompt", "answer", "error").iterator()
        ):
            if phrases.occur_in(json.loads(prompt), *rest):
                traces.calls.add(pk)
    return traces


def erase_reviews(traces: ReviewTraces, sources: SourceTraces, memories: MemoryTraces, *, actor: str) -> int:
    """Comes before the memories go. Returns how many rows changed."""
    changed = delete_rows(Candidate, traces.candidates, actor=actor) + erase_quotations(Quote, sources)
    for name in "replaces", "rival":  # or the record of a memory that stays would go with the value that it replaced
        for candidates in in_batches(Candidate.objects.all(), memories.revisions, by=name):
            candidates.update(**{name: None})
    changed += sum(blank_statement(row, memories.phrases) for row in pick(Candidate.objects.all(), traces.altered))
    changed += sum(verdicts.update(why="") for verdicts in in_batches(Verdict.objects.all(), traces.verdicts))
    for calls in in_batches(ModelCall.objects.all(), traces.calls):  # the rows stay, as they count towards the cap
        record("erase", *calls.only("id"), actor=actor)
        changed += calls.update(prompt="", answer="", error="")
    return changed


def cancel_calls(traces: ReviewTraces) -> None:
    """An answer on its way could repeat the words. Other messages stay queued, and other candidates are judged here."""
    for call in pick(ModelCall.objects.filter(state__in=OPEN), traces.calls):
        ModelCall.objects.filter(pk=call.pk).update(state=State.EXPIRED, error="Cancelled by an erasure.")
        review_locally(call)


def _trace_candidates(barrier: Barrier, traces: ReviewTraces, sources: SourceTraces, memories: MemoryTraces) -> None:
    everything, earlier = Candidate.objects.all(), Candidate.objects.filter(said_before(barrier))
    gone = pluck(everything, "id", memories.revisions, by="result")
    gone |= pluck(everything, "id", sources.projects, by="project")
    gone |= pluck(Quote.objects.all(), "candidate", sources.whole, by="source")
    if barrier.subject == "conversation":
        gone |= pluck(earlier, "id", sources.conversations, by="conversation")

    quotes = pick(Quote.objects.all(), sources.spans, by="source")
    touched = {quote.candidate_id for quote in quotes if sources.overlaps(quote.source_id, quote.start, quote.end)}
    for name in "replaces", "rival":
        touched |= pluck(everything, "id", memories.revisions, by=name)
    touched |= pluck(everything, "id", memories.altered, by="result")
    digests = set(barrier.digests)
    for row in earlier.filter(result=None).select_related("project") if digests else ():
        if digests & {*statement_digests(row.wording, row.project), *statement_digests(row.wording, None)}:
            touched.add(row.pk)
    if memories.phrases:
        # Unless the words themselves are to go, the record of a memory that stays keeps them as that memory does.
        open_to_it = Q() if barrier.subject == "memory" else Q(result=None)
        rows = earlier.filter(memories.in_reach(), open_to_it).values_list("id", *WORDED)
        touched |= {pk for pk, *values in rows if memories.phrases.occur_in(*values)}
    traces.candidates = gone | pluck(everything.filter(result=None), "id", touched)
    traces.altered = touched - traces.candidates
