"""Search memories and messages."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any, NotRequired, TypedDict, Unpack

import numpy as np
from django.utils import timezone

from memory.meaning import applicability
from memory.recall import embedding
from memory.recall.index import Selection
from memory.recall.memories import Reach, list_visible, memories
from memory.recall.messages import messages
from memory.recall.ranker import Query, Ranking
from memory.recall.relevance import pick_hits
from memory.recall.tokens import tokenize

_LONGEST_RANKED = 2000
_MEMORY_ID = re.compile(r"[0-9a-f]{12}")

Match = tuple[int, tuple[int, int]]  # a row id, and the span of its text that matched


class Options(TypedDict):
    project_id: int | None
    query: str
    view: NotRequired[str]  # current, history or sources
    scope: NotRequired[str]  # both, project or global
    mode: NotRequired[str]  # ranked, or exact for a case-sensitive substring
    limit: NotRequired[int]
    include_private: NotRequired[bool]
    context: NotRequired[Mapping[str, str] | None]  # leaves out memories whose limits it rules out
    as_of: NotRequired[datetime | None]  # the values in force at that time, or the messages said by then
    everywhere: NotRequired[bool]  # all projects; for the owner only


def search(**options: Unpack[Options]) -> list[dict[str, Any]]:
    """Hits as JSON, best first."""
    request = _Request(**options)
    query = request.prepare()
    if request.view == "sources":
        with messages.current():
            found = request.find_messages(query)
            return [messages.describe(messages.index.documents[key], span) for key, span in found]
    with memories.current():
        return memories.describe(request.find_memories(query))


def rank(**options: Unpack[Options]) -> list[int]:
    """The ids of the revisions, or in the sources view of the sources, that `search` would give."""
    request = _Request(**options)
    query = request.prepare()
    if request.view == "sources":
        with messages.current():
            return [key for key, _ in request.find_messages(query)]
    with memories.current():
        return request.find_memories(query)


def prepare_query(text: str) -> Query:
    """Call it before taking an index's lock: embedding is most of a search's time."""
    if model := embedding.get_model():
        vector = model.embed(text)
        return Query(text, vector, timezone.localdate(), model.find_idle_talk(vector), not model.knows_words(text))
    return Query(text, None, timezone.localdate())


@dataclass(frozen=True, kw_only=True)
class _Request:
    project_id: int | None
    query: str
    view: str = "current"
    scope: str = "both"
    mode: str = "ranked"
    limit: int = 8
    include_private: bool = False
    context: Mapping[str, str] | None = None
    as_of: datetime | None = None
    everywhere: bool = False

    def prepare(self) -> Query | None:
        """None asks for the text as typed, which is also all that can be done with `{{}}` or "the"."""
        text = self.query.strip()[:_LONGEST_RANKED]
        return prepare_query(text) if self.mode == "ranked" and tokenize(text) else None

    def find_messages(self, query: Query | None) -> list[Match]:
        if self.scope == "global":
            return []
        selection = messages.select_visible(
            project_id=self.project_id,
            everywhere=self.everywhere,
            include_private=self.include_private,
            as_of=self.as_of,
        )
        return list(islice(self._match(selection, query), self.limit))

    def find_memories(self, query: Query | None) -> list[int]:
        history = self.view == "history"
        reach = Reach(self.project_id, history, self.scope, self.include_private, self.as_of, self.everywhere)
        if _MEMORY_ID.fullmatch(uid := self.query.strip()) and (named := list_visible(reach, memory__uid=uid)):
            return sorted(named, reverse=True)[: self.limit]
        keys = []
        for key, (_, end) in self._match(memories.select_visible(reach), query):
            shown, conditions, exceptions = memories.index.documents[key].facts
            in_cues = query is None and end > shown
            if not in_cues and applicability(conditions, exceptions, self.context or {}) != "not-applicable":
                keys.append(key)
            if len(keys) >= self.limit:
                break
        return keys[: self.limit]

    def _match(self, selection: Selection, query: Query | None) -> Iterator[Match]:
        if not selection.size or not self.query.strip():
            return
        if query:
            for place in pick_hits(Ranking(selection, query)):
                yield int(selection.keys[place]), selection.get_span(place)
        else:
            for key in np.unique(selection.keys)[::-1].tolist():
                if (start := selection.index.documents[key].text.find(self.query)) >= 0:
                    yield key, (start, start + len(self.query))
