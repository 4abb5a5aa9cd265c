"""How a barrier names statements without their text, and finds them again in any store."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from ledger.erasing import pick
from ledger.keys import make_key
from ledger.models import Barrier, Project
from memory.models import Citation, Revision
from memory.publishing import statement_digests


class Stated(NamedTuple):
    revision: int
    wording: str
    said_at: datetime


class Marks:
    """Revisions, by the digests and the cited words under which a barrier would know them."""

    def __init__(self, revisions: QuerySet[Revision]) -> None:
        projects = Project.objects.using(revisions.db).in_bulk()
        self._by_digest: dict[str, list[Stated]] = defaultdict(list)
        self._by_source: dict[str, list[tuple[int, int, Stated]]] = defaultdict(list)
        for project, pk, wording, said_at in revisions.values_list("project", "id", "wording", "said_at"):
            for digest in statement_digests(wording, projects.get(project)):
                self._by_digest[digest].append(Stated(pk, wording, said_at))
        fields = ("source__message_id", "start", "end", "revision", "revision__wording", "revision__said_at")
        citations = Citation.objects.using(revisions.db).filter(revision__in=revisions, inherited=False)
        for message_id, start, end, *row in citations.values_list(*fields):
            self._by_source[make_key(message_id)].append((start, end, Stated(*row)))

    def find_covered(self, barrier: Barrier) -> set[int]:
        """The revisions that the barrier means, whatever their ids are here."""
        spared = set(barrier.spared)
        return {stated.revision for stated in self._match(barrier) if stated.wording not in spared}

    def spare_others(self, barrier: Barrier, meant: set[int]) -> None:
        """Note the statements that share the barrier's words or wording, and are not among the revisions meant."""
        barrier.spared = sorted({stated.wording for stated in self._match(barrier) if stated.revision not in meant})

    def _match(self, barrier: Barrier) -> Iterator[Stated]:
        for digest in barrier.digests:
            yield from (stated for stated in self._by_digest.get(digest, ()) if stated.said_at <= barrier.at)
        for key, start, end in barrier.spans:
            yield from (stated for first, last, stated in self._by_source.get(key, ()) if start < last and first < end)


def list_digests(revisions: Iterable[int]) -> list[str]:
    rows = pick(Revision.objects.select_related("project"), revisions)
    return sorted({digest for row in rows for digest in statement_digests(row.wording, row.project)})
