"""What an erasure takes from memory. A memory goes with its current value, so no earlier value returns."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import Q

from ledger.barriers import blank_spans
from ledger.changes import record
from ledger.erasing import SourceTraces, delete_rows, in_batches, pick, pluck, said_before, trace_repeats
from ledger.models import Barrier, Source
from ledger.phrases import Phrases, is_blank
from memory.marks import Marks
from memory.models import Citation, Memory, Quotation, Revision, Statement
from memory.recall.models import Vector
from memory.recall.vectors import drop_vectors

WORDED = ("text", "detail", "context", "proposal", "cues", "conditions", "exceptions", "alternatives", "falsified_by")


@dataclass
class MemoryTraces:
    """Row ids, in this store."""

    memories: set[int] = field(default_factory=set)
    revisions: set[int] = field(default_factory=set)  # theirs, and past values of memories that stay
    altered: set[int] = field(default_factory=set)  # revisions that stay, and repeat the erased words among others
    phrases: Phrases = field(default_factory=Phrases)
    # The projects that could have seen the words. None stands for the global store, and so for all.
    reach: set[int | None] = field(default_factory=set)

    def in_reach(self, project: str = "project") -> Q:
        return Q() if None in self.reach else Q(**{f"{project}__in": self.reach})


def trace_memories(barrier: Barrier, sources: SourceTraces, marks: Marks) -> MemoryTraces:
    """Also adds their cited words to `sources`."""
    traces = MemoryTraces(reach=pluck(Source.objects.all(), "project", {*sources.whole, *sources.spans}))
    found = marks.find_covered(barrier) | _find_resting(sources.whole)
    found |= pluck(Revision.objects.all(), "id", sources.projects, by="project")
    found |= set(Revision.objects.filter(memory__uid=barrier.target).values_list("id", flat=True))
    while found - traces.revisions:
        _take(found, traces, sources)
        if barrier.subject == "memory":  # here the words themselves are to go, wherever else they were said
            nearby = traces.in_reach() & said_before(barrier)
            trace_repeats(sources, traces.phrases, Source.objects.filter(nearby))
            found = _trace_restatements(traces, sources, nearby)
    return traces


def erase_memories(traces: MemoryTraces, sources: SourceTraces, blanked: list[Source], *, actor: str) -> int:
    """`blanked` are the sources that lost words. Returns how many rows changed."""
    touched = pluck(Revision.objects.all(), "memory", find_bystanders(traces, sources) | traces.revisions)
    changed = delete_rows(Memory, traces.memories, actor=actor) + delete_rows(Revision, traces.revisions, actor=actor)
    changed += erase_quotations(Citation, sources)
    for revision in pick(Revision.objects.all(), traces.altered):
        changed += blank_statement(revision, traces.phrases)
    for vectors in in_batches(Vector.objects.all(), traces.altered, by="revision"):
        vectors.delete()
    for batch in in_batches(Source.objects.all(), (source.pk for source in blanked)):
        drop_vectors(batch)
    if changed:
        record("erase-part", *pick(Memory.objects.only("id"), touched), actor=actor)
    return changed


def find_bystanders(traces: MemoryTraces, sources: SourceTraces) -> set[int]:
    """Revisions that stay, but lose a citation or some words."""
    cited = pick(Citation.objects.all(), sources.spans, by="source")
    overlapping = {c.revision_id for c in cited if sources.overlaps(c.source_id, c.start, c.end)}
    uncited = pluck(Citation.objects.all(), "revision", sources.whole, by="source")
    return (traces.altered | overlapping | uncited) - traces.revisions


def erase_quotations(model: type[Quotation], sources: SourceTraces) -> int:
    """Quotes follow their sources."""
    rows = model._default_manager.all()
    changed = sum(batch.delete()[0] for batch in in_batches(rows, sources.whole, by="source"))
    for row in pick(rows, sources.spans, by="source"):
        within = [(max(start - row.start, 0), end - row.start) for start, end in sources.spans[row.source_id]]
        quote = blank_spans(row.quote, [(start, end) for start, end in within if start < end])
        changed += quote != row.quote and rows.filter(pk=row.pk).update(quote=quote)
    return changed


def blank_statement(statement: Statement, phrases: Phrases) -> bool:
    blanked = {name: phrases.blank(getattr(statement, name)) for name in WORDED}
    changes = {name: value for name, value in blanked.items() if value != getattr(statement, name)}
    return bool(changes and type(statement)._default_manager.filter(pk=statement.pk).update(**changes))


def list_words(statement: Statement) -> list[str]:
    return [statement.text, statement.detail, statement.proposal]


def _find_resting(erased: set[int]) -> set[int]:
    """Revisions that took their words from an erased source, and were not said again in one that stays."""
    citing = pluck(Citation.objects.all(), "revision", erased, by="source")
    originals: dict[int, set[int]] = defaultdict(set)
    confirmations: dict[int, set[int]] = defaultdict(set)
    for batch in in_batches(Citation.objects.all(), citing, by="revision"):
        for pk, source, said, stated in batch.values_list("revision", "source", "source__said_at", "revision__said_at"):
            (confirmations if said > stated else originals)[pk].add(source)
    kept = {pk for pk in citing if confirmations[pk] - erased or (originals[pk] and not originals[pk] & erased)}
    return citing - kept


def _take(found: set[int], traces: MemoryTraces, sources: SourceTraces) -> None:
    traces.memories |= pluck(Memory.objects.all(), "id", found, by="current")
    theirs = pluck(Revision.objects.all(), "id", traces.memories, by="memory")
    traces.revisions |= found | theirs
    # A project's own memories were never shown outside it, so when all of it goes they need not be looked for.
    shown = {row.pk: row for row in pick(Revision.objects.exclude(project__in=sources.projects), traces.revisions)}
    words = [text for revision in shown.values() for text in list_words(revision)]
    traces.reach |= {revision.project_id for revision in shown.values()}
    citations = Citation.objects.filter(inherited=False).select_related("source").defer("source__text")
    for citation in pick(citations, theirs, by="revision"):
        if citation.source_id not in sources.whole:
            sources.spans[citation.source_id].add((citation.start, citation.end))
            traces.reach.add(citation.source.project_id)
        if citation.revision_id in shown and not shown[citation.revision_id].proposal:  # not a mere "yes, do that"
            words.append(citation.quote)
    traces.phrases = Phrases(words)


def _trace_restatements(traces: MemoryTraces, sources: SourceTraces, nearby: Q) -> set[int]:
    """Notes the revisions that hold a phrase among other words, and returns those that say nothing else."""
    citing = pluck(Citation.objects.all(), "revision", sources.spans, by="source")
    rows = [*Revision.objects.filter(nearby).values("id", *WORDED)]
    rows += (row for batch in in_batches(Revision.objects.all(), citing) for row in batch.values("id", *WORDED))
    holding = {row["id"]: row["text"] for row in rows if traces.phrases.occur_in(*row.values())}
    same = {pk for pk, text in holding.items() if is_blank(traces.phrases.blank(text))}
    traces.altered = holding.keys() - same - traces.revisions
    return same
