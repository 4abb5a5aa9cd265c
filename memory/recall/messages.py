"""What the user has said, as the sources view searches it."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from ledger.barriers import Barriers, load_barriers
from ledger.keys import make_key
from ledger.models import Source
from memory.recall.corpus import Corpus
from memory.recall.index import Document, Selection
from memory.views import describe_source

_LONGEST_SHOWN = 1500


class Said(NamedTuple):
    message_id: str
    said_at: datetime
    utc_offset: int


class Messages(Corpus[Said]):
    """The words of forgotten memories are blanked before they are indexed, so nothing can match or show them."""

    subject = owner = "source"
    _barriers = Barriers(())

    def list_stale(self, changed: list[int] | None) -> Iterable[int]:
        barriers = load_barriers()
        if changed is None:
            changed = list(_searchable().order_by("id").values_list("id", flat=True))
        elif barriers is not self._barriers:
            changed = changed + _list_affected(self._barriers, barriers)
        self._barriers = barriers
        return changed

    def read(self, keys: list[int]) -> Iterator[Document[Said]]:
        barriers = load_barriers()
        fields = ("id", "text", "conversation", "project", "private", "message_id", "said_at", "utc_offset")
        for key, text, conversation, project, private, *rest in _searchable().filter(id__in=keys).values_list(*fields):
            said = Said(*rest)
            if (source_key := make_key(said.message_id)) not in barriers.erased_sources:
                day = (said.said_at + timedelta(minutes=said.utc_offset)).toordinal()
                yield Document(key, barriers.hide(source_key, text), day, said, conversation, project, private)

    def select_visible(
        self, *, project_id: int | None, everywhere: bool, include_private: bool, as_of: datetime | None
    ) -> Selection:
        def choose() -> NDArray[np.bool_]:
            table = self.index.table
            wanted: NDArray[np.bool_] = (table["project"] == project_id) | everywhere
            if as_of:
                later = [key for key, document in self.index.documents.items() if document.facts.said_at > as_of]
                wanted &= ~np.isin(table["key"], later)
            return wanted if include_private else wanted & ~table["private"]

        return self.select((project_id, everywhere, include_private, as_of), choose)

    def describe(self, document: Document[Said], span: tuple[int, int]) -> dict[str, Any]:
        """The message, or of a long one the part around the span."""
        source = Source(text=document.text, private=document.private, **document.facts._asdict())
        start = max(0, min((sum(span) - _LONGEST_SHOWN) // 2, len(document.text) - _LONGEST_SHOWN))
        return describe_source(source, self._barriers, start=start, end=start + _LONGEST_SHOWN)


def _list_affected(before: Barriers, now: Barriers) -> list[int]:
    """Sources of which more or less is hidden now. Barriers name them by a hash, so all must be gone through."""
    cited = now.hidden_spans.keys() | before.hidden_spans.keys()
    touched = {key for key in cited if now.hidden_spans.get(key) != before.hidden_spans.get(key)}
    touched |= now.erased_sources - before.erased_sources
    known = _searchable().values_list("id", "message_id") if touched else ()
    return [key for key, message_id in known if make_key(message_id) in touched]


def _searchable() -> QuerySet[Source]:
    return Source.objects.filter(origin=Source.Origin.MESSAGE).exclude(text="")


messages = Messages()
