"""What one store already holds, or bars, of the lines that are being imported."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count

from ledger.barriers import load_barriers
from ledger.keys import make_key
from ledger.models import Project, Source
from memory.models import Citation, Memory, Origin, Revision, wording_key
from memory.publishing import statement_digests
from review.importers.report import ERASED, FORGOTTEN, KNOWN

REPLACED = "its memory has a newer value"
LIMIT = "files match "


def identify_line(value: Revision) -> tuple[str, str, str]:
    """Equal for lines that state the same: wording, code block and the files that they are limited to."""
    limits = (term["value"] for term in value.conditions if term["value"].startswith(LIMIT))
    return value.wording, value.detail, next(limits, "")


class Held:
    def __init__(self, project: Project | None, erased_projects: list[str]) -> None:
        self.barriers = load_barriers()
        self._stores = [project, *(Project(uid=uid) for uid in erased_projects)]
        self._uid = project.uid if project else None
        # Past values count too: an old file must not bring back what was replaced.
        self._by_wording: dict[str, list[Revision]] = defaultdict(list)
        for value in Revision.objects.filter(project__uid=self._uid).select_related("memory"):
            self._by_wording[value.wording].append(value)
        self._names = set(Source.objects.filter(origin=Source.Origin.FILE).values_list("message_id", flat=True))
        self._numbers: dict[str, Iterator[int]] = defaultdict(count)

    def list_imported(self, wanted: Callable[[str], bool]) -> list[tuple[str, Revision]]:
        """For each memory that came from one of these files, its latest line there, with that line's place."""
        cited = Citation.objects.filter(revision__project__uid=self._uid, revision__origin=Origin.IMPORT)
        rows = cited.filter(source__origin=Source.Origin.FILE, source__conversation=None, inherited=False)
        places = dict(rows.values_list("revision", "source__locator"))
        values = sorted((v for same in self._by_wording.values() for v in same if v.pk in places), key=lambda v: v.pk)
        latest = {value.memory_id: value for value in values}
        return [
            (places[value.pk], value)
            for value in latest.values()
            if value.memory.state != Memory.State.FORGOTTEN
            and value.memory.project_id == value.project_id
            and wanted(places[value.pk].rpartition(":")[0])
        ]

    def find_alike(self, line: Revision) -> list[Revision]:
        """The values that say all that this line does."""
        wording, detail, limit = identify_line(line)
        return [
            value
            for value in self._by_wording.get(wording, ())
            if detail in ("", value.detail) and identify_line(value)[2] in ("", limit)
        ]

    def explain_known(self, alike: list[Revision]) -> str:
        kept = [value for value in alike if value.memory.state != Memory.State.FORGOTTEN]
        if not kept:
            return FORGOTTEN
        return KNOWN if any(value.memory.current_id == value.pk for value in kept) else REPLACED

    def explain_barred(self, line: Revision) -> str:
        """A file's words were not said anew, whatever its date, so any barrier on them holds, under any heading."""
        barriers = self.barriers
        if not barriers.in_force:
            return ""
        for store in self._stores:
            plain = statement_digests(wording_key(line.text), store)
            if any(barriers.blocks_statement(d, None) for d in (*plain, *statement_digests(line.wording, store))):
                return "it was forgotten or erased"
            for digest in statement_digests(make_key(line.text, line.detail), store):
                for name in (f"file:{digest}:{number}" for number in count()):
                    if make_key(name) in barriers.erased_sources:
                        return ERASED
                    if make_key(name) in barriers.hidden_spans:
                        return "it was forgotten or erased"
                    if name not in self._names:
                        break
        return ""

    def name_source(self, line: Revision) -> str:
        """By its words alone, so that a barrier knows them again, and numbered, as they can stand in several places."""
        digest = statement_digests(make_key(line.text, line.detail), self._stores[0])[0]
        return next(name for n in self._numbers[digest] if (name := f"file:{digest}:{n}") not in self._names)
