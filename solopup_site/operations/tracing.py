"""Follows one erasure through every app: what it covers in this store, and taking that away."""

from dataclasses import dataclass
from pathlib import Path

from ledger.erasing import SourceTraces, blank_sources, delete_sources, pluck, said_before, trace_echoes, trace_sources
from ledger.models import Barrier, Project, Source
from memory.erasing import MemoryTraces, erase_memories, trace_memories
from memory.marks import Marks
from memory.mirror import find_edited, remove_edited
from memory.models import Revision
from review.erasing import ReviewTraces, cancel_calls, erase_reviews, trace_reviews


@dataclass
class Traces:
    sources: SourceTraces
    memories: MemoryTraces
    reviews: ReviewTraces
    files: list[Path]  # edited copies of the mirror's


def trace(barrier: Barrier, ids: dict[str, int], marks: Marks) -> Traces:
    """Changes nothing. `ids` is from `index_sources`."""
    sources = trace_sources(barrier, ids)
    memories = trace_memories(barrier, sources, marks)
    reviews = trace_reviews(barrier, sources, memories)
    trace_echoes(sources, reviews.phrases, Source.objects.filter(memories.in_reach(), said_before(barrier)))
    names = pluck(Revision.objects.all(), "memory__uid", memories.revisions | memories.altered)
    names |= pluck(Project.objects.all(), "uid", sources.projects)
    files = find_edited(names, reviews.phrases) if names or reviews.phrases else []
    return Traces(sources, memories, reviews, files)


def remove(traces: Traces, *, actor: str) -> bool:
    """Call it inside `writing`. Returns whether there was anything."""
    # Files first: once the rows are committed, nothing can tell which files held their words.
    remove_edited(traces.files)
    changed = erase_reviews(traces.reviews, traces.sources, traces.memories, actor=actor)
    blanked = blank_sources(traces.sources, actor=actor)
    changed += erase_memories(traces.memories, traces.sources, blanked, actor=actor)
    changed += delete_sources(traces.sources, actor=actor)
    cancel_calls(traces.reviews)
    return bool(changed or blanked)
