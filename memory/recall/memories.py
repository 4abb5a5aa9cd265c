"""Every value of every memory that is not forgotten, as the current and history views search them."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from ledger.models import Event
from memory.meaning import Term
from memory.models import Memory, Revision
from memory.queries import current_memories, in_force, visible_revisions, with_evidence
from memory.recall.corpus import Corpus
from memory.recall.index import Document, Selection
from memory.views import describe_revision

_MOST_KEPT = 1000


class Stated(NamedTuple):
    shown: int  # the length of the text before its cues
    conditions: list[Term]
    exceptions: list[Term]


class Reach(NamedTuple):
    """Which revisions a search may see."""

    project_id: int | None
    history: bool = False
    scope: str = "both"
    include_private: bool = False
    as_of: datetime | None = None
    everywhere: bool = False


class Memories(Corpus[Stated]):
    """Only an erasure changes a revision; else the index gains and loses them. The database says who sees which."""

    subject, owner = "memory", "revision"

    def reset(self) -> None:
        super().reset()
        self._expiries: set[datetime] = set()
        self._kept: dict[int, Revision] = {}

    def list_stale(self, changed: list[int] | None) -> Iterable[int]:
        if changed == []:
            return ()
        self._kept = {}
        erased = Event.objects.filter(subject=self.subject, action="erase-part").values("row")
        blanked, named = _searchable().filter(memory__in=erased).values_list("id", "memory"), set(changed or ())
        gained_or_lost = set(_searchable().values_list("id", flat=True)) ^ self.index.documents.keys()
        return sorted(gained_or_lost | {key for key, memory in blanked if memory in named})

    def read(self, keys: list[int]) -> Iterator[Document[Stated]]:
        zone = timezone.get_default_timezone()
        fields = ("said_at", "expires_at", "conditions", "exceptions", "cues", "text", "proposal", "context", "detail")
        rows = _searchable().filter(id__in=keys).values_list("id", *fields)
        for key, said_at, expires_at, conditions, exceptions, cues, *words in rows:
            limits = [term["value"] for term in (*conditions, *exceptions) if term["value"] not in words[0]]
            shown = "\n".join(filter(None, [*words, *limits]))
            if expires_at:
                self._expiries.add(expires_at)
            stated = Stated(len(shown), conditions, exceptions)
            yield Document(key, f"{shown}\n{cues}", said_at.astimezone(zone).toordinal(), stated)

    def select_visible(self, reach: Reach) -> Selection:
        now = timezone.now()
        # Expiry is the one change that comes without an event.
        name = (reach, sum(expiry <= now for expiry in self._expiries))
        return self.select(name, lambda: np.isin(self.index.table["key"], list_visible(reach)))

    def describe(self, keys: list[int]) -> list[dict[str, Any]]:
        """Inside `current`. Rows are kept until a memory changes, as loading them takes longer than ranking."""
        if len(self._kept) > _MOST_KEPT:
            self._kept = {}
        if missing := [key for key in keys if key not in self._kept]:
            self._kept |= with_evidence(_searchable()).in_bulk(missing)
        return [describe_revision(self._kept[key]) for key in keys if key in self._kept]


def list_visible(reach: Reach, **filters: Any) -> list[int]:
    revisions = _query_visible(reach).filter(**filters)
    if reach.as_of is None:
        return list(revisions.values_list("id", flat=True))
    said = revisions.filter(said_at__lte=reach.as_of).order_by("said_at", "id")
    latest = {memory: (key, end) for memory, key, end in said.values_list("memory", "id", "expires_at")}
    return [key for key, end in latest.values() if end is None or end > reach.as_of]


def _query_visible(reach: Reach) -> QuerySet[Revision]:
    past = reach.history or reach.as_of is not None
    if reach.everywhere:
        revisions = _searchable() if past else Revision.objects.filter(id__in=in_force().values("current"))
        revisions = revisions if reach.include_private else revisions.filter(memory__private=False)
    elif past:
        revisions = visible_revisions(reach.project_id, include_private=reach.include_private)
    else:
        current = current_memories(reach.project_id, include_private=reach.include_private)
        revisions = Revision.objects.filter(id__in=current.values("current"))
    return revisions if reach.scope == "both" else revisions.filter(scope=reach.scope)


def _searchable() -> QuerySet[Revision]:
    return Revision.objects.exclude(memory__state=Memory.State.FORGOTTEN)


memories = Memories()
