"""What an erasure takes from the ledger: whole sources, words in others, and the assistant's echoes of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.db.models import Model, OuterRef, Q, QuerySet, Subquery

from ledger.barriers import blank_spans
from ledger.changes import record
from ledger.keys import make_key
from ledger.models import Barrier, Conversation, Location, Project, Source
from ledger.phrases import Phrases
from ledger.sources import name_position

Row = TypeVar("Row", bound=Model)
# SQLite limits the values in one statement, and a project can have any number of rows.
IDS_AT_ONCE = 5000
CLEAN_UP = "erasure clean-up"  # a job, which exists only while files may still hold erased text


@dataclass
class SourceTraces:
    """Row ids, in this store."""

    projects: set[int] = field(default_factory=set)
    conversations: set[int] = field(default_factory=set)
    whole: set[int] = field(default_factory=set)
    spans: dict[int, set[tuple[int, int]]] = field(default_factory=lambda: defaultdict(set))
    echoes: set[int] = field(default_factory=set)

    def overlaps(self, source: int, start: int, end: int) -> bool:
        return any(start < last and first < end for first, last in self.spans.get(source, ()))


def in_batches(rows: QuerySet[Row], ids: Iterable[int], by: str = "pk") -> Iterator[QuerySet[Row]]:
    ordered = sorted(ids)
    for start in range(0, len(ordered), IDS_AT_ONCE):
        yield rows.filter(**{f"{by}__in": ordered[start : start + IDS_AT_ONCE]})


def pick(rows: QuerySet[Row], ids: Iterable[int], by: str = "pk") -> list[Row]:
    return [row for batch in in_batches(rows, ids, by) for row in batch]


def pluck(rows: QuerySet[Any], name: str, ids: Iterable[int], by: str = "pk") -> set[Any]:
    return {value for batch in in_batches(rows, ids, by) for value in batch.values_list(name, flat=True)}


def delete_rows(model: type[Model], ids: Iterable[int], *, actor: str) -> int:
    deleted = 0
    for batch in in_batches(model._default_manager.only("id"), ids):
        record("erase", *batch, actor=actor)
        deleted += batch.delete()[0]
    return deleted


def index_sources() -> dict[str, int]:
    """Barriers name sources by a hash, so all must be gone through."""
    return {make_key(message_id): pk for pk, message_id in Source.objects.values_list("id", "message_id")}


def said_before(barrier: Barrier) -> Q:
    """What is said anew after an erasure is not covered by it. One that is only planned covers all there is."""
    return Q(said_at__lte=barrier.at) if barrier.pk else Q()


def draft_barrier(target: Source | Conversation | Project) -> Barrier:
    barrier = Barrier(action=Barrier.Action.ERASE, subject=str(target._meta.model_name))
    if isinstance(target, Project):
        folders = Location.objects.filter(project=target).values_list("device", "path")
        barrier.target = target.uid
        barrier.aliases = [*target.merged_uids, *(make_key(*folder) for folder in folders)]
    else:
        barrier.target = target.key if isinstance(target, Source) else make_key(target.session)
    return barrier


def trace_sources(barrier: Barrier, ids: dict[str, int]) -> SourceTraces:
    """What the barrier itself names. `ids` is from `index_sources`."""
    traces = SourceTraces(
        whole={ids[key] for key in (barrier.target, *barrier.sources) if key in ids},
        echoes={ids[key] for key in barrier.echoes if key in ids},
    )
    for key, start, end in barrier.spans:
        if key in ids:
            traces.spans[ids[key]].add((start, end))
    if barrier.subject == "project":
        named = Project.objects.filter(uid__in=[barrier.target, *barrier.aliases])
        traces.projects = set(named.values_list("id", flat=True))
        traces.whole |= pluck(Source.objects.all(), "id", traces.projects, by="project")
        traces.conversations = pluck(Source.objects.all(), "conversation", traces.whole) - {None}
    elif barrier.subject == "conversation":
        sessions = Conversation.objects.values_list("id", "session")
        traces.conversations = {pk for pk, session in sessions if make_key(session) == barrier.target}
        traces.whole |= pluck(Source.objects.filter(said_before(barrier)), "id", traces.conversations, "conversation")
    return traces


def read_spans(traces: SourceTraces) -> list[str]:
    texts = pick(Source.objects.only("text"), traces.spans)
    return [source.text[start:end] for source in texts for start, end in traces.spans[source.pk]]


def trace_repeats(traces: SourceTraces, phrases: Phrases, sources: QuerySet[Source]) -> None:
    """Add the places where the user said the same words again."""
    for pk, text in sources.values_list("id", "text").iterator() if phrases else ():
        if found := set(phrases.find(text)):
            traces.spans[pk] |= found


def trace_echoes(traces: SourceTraces, phrases: Phrases, sources: QuerySet[Source]) -> None:
    """Add the assistant's words that repeat a phrase, and those on both sides of erased words, which may reword it."""
    replies = sources.exclude(assistant_before="").values_list("id", "assistant_before")
    traces.echoes |= {pk for pk, reply in (replies.iterator() if phrases else ()) if any(phrases.find(reply))}
    later = Source.objects.filter(conversation=OuterRef("conversation"), origin="message", pk__gt=OuterRef("pk"))
    followed = Source.objects.annotate(next=Subquery(later.order_by("id").values("id")[:1]))
    traces.echoes |= {*traces.spans, *pluck(followed, "next", {*traces.whole, *traces.spans})} - {None}
    traces.echoes -= traces.whole


def mark_sources(barrier: Barrier, traces: SourceTraces, ids: dict[str, int]) -> None:
    """Write the traces into the barrier, under names that mean the same in every store."""
    keys = {pk: key for key, pk in ids.items()}
    barrier.sources = sorted(keys[pk] for pk in traces.whole if pk in keys)
    barrier.spans = sorted([keys[pk], *span] for pk, spans in traces.spans.items() if pk in keys for span in spans)
    barrier.echoes = sorted(keys[pk] for pk in traces.echoes if pk in keys)


def mark_replies(barrier: Barrier, traces: SourceTraces, conversations: Iterable[int]) -> None:
    """The next message of each brings a reply that may repeat the words. Name the last message that it will have."""
    for conversation in pick(Conversation.objects.all(), conversations):
        messages = conversation.sources.filter(origin=Source.Origin.MESSAGE).only("message_id", "conversation")
        staying = (source for source in messages.order_by("-id") if source.pk not in traces.whole)
        barrier.replies.append(name_position(conversation, next(staying, None)))


def blank_sources(traces: SourceTraces, *, actor: str) -> list[Source]:
    """Returns those that changed."""
    changed = []
    for source in pick(Source.objects.all(), {*traces.spans, *traces.echoes} - traces.whole):
        text = blank_spans(source.text, traces.spans.get(source.pk, ()))
        if text != source.text or source.assistant_before:
            source.text, source.assistant_before = text, ""
            source.save(update_fields=["text", "assistant_before"])
            changed.append(source)
    record("erase", *changed, actor=actor)
    return changed


def delete_sources(traces: SourceTraces, *, actor: str) -> int:
    """The last step: nothing may cite them any more. A conversation with memory off stays, and so stays off."""
    deleted = delete_rows(Source, traces.whole, actor=actor)
    emptied = pluck(Conversation.objects.filter(sources=None, memory_off=False), "id", traces.conversations)
    return (
        deleted + delete_rows(Conversation, emptied, actor=actor) + delete_rows(Project, traces.projects, actor=actor)
    )
