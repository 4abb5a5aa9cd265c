"""Plans how incoming memories and candidates join those that are here. It writes nothing."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from itertools import groupby

from memory.meaning import IN_WORDS
from memory.models import Mode
from review.importers.merging.records import (
    CandidateRecord,
    CitationRecord,
    MemoryRecord,
    RevisionRecord,
    StatementRecord,
)
from review.importers.report import FORGOTTEN, KNOWN, Report
from review.models import Candidate

PENDING = Candidate.Status.PENDING


@dataclass
class Addition:
    """What a memory that is here gains."""

    memory: MemoryRecord
    revisions: list[RevisionRecord] = field(default_factory=list)
    citations: list[tuple[str, CitationRecord]] = field(default_factory=list)  # each with its revision's uid
    absorbs: list[str] = field(default_factory=list)  # memories that the other side found to be this one


class Histories:
    """The memories as they will be once the plan is carried out."""

    def __init__(self, here: Iterable[MemoryRecord], report: Report) -> None:
        self.report = report
        self.new: dict[str, MemoryRecord] = {}
        self.additions: list[Addition] = []
        self.new_candidates: list[CandidateRecord] = []
        self.decided: list[CandidateRecord] = []  # waiting here, and settled on the other side
        # By uid, the other side's included.
        self.memories: dict[str, MemoryRecord] = {}
        self.revisions: dict[str, RevisionRecord] = {}
        self._owners: dict[str, MemoryRecord] = {}
        self._by_statement: dict[Hashable, list[MemoryRecord]] = defaultdict(list)
        self._claimed: set[str] = set()
        for memory in here:
            self._index(memory, memory.revisions)

    def add_memories(self, incoming: list[MemoryRecord]) -> None:
        # Two memories that the other side keeps apart are not joined by a value that one of them once had.
        self._claimed = {known.uid for memory in incoming for known in self._find_by_id(memory)}
        for memory in incoming:
            if known := self._find_by_id(memory) or self._find_twin(memory):
                self._join(memory, known)
            else:
                self.new[memory.uid] = memory
                self._claimed.add(memory.uid)
                self._index(memory, memory.revisions)
                text = f"(forgotten) {memory.uid}" if memory.forgotten else memory.value.text
                self.report.add(memory.uid, text, private=memory.private)
                for value in memory.revisions[:-1]:
                    self._report_value(memory, value)

    def add_candidates(self, incoming: list[CandidateRecord]) -> None:
        statuses = dict(Candidate.objects.values_list("uid", "status"))
        waiting: set[tuple[str | None, str]] = set(
            Candidate.objects.filter(status=PENDING).values_list("project__uid", "wording")
        )
        for candidate in incoming:
            status, pending = statuses.get(candidate.uid), candidate.status == PENDING
            needed = [candidate.result, *([candidate.replaces, candidate.rival] if pending else [])]
            repeats = (candidate.project, candidate.wording) in waiting or (
                not candidate.replaces and any(self._find_current(candidate))
            )
            if status and (pending or status != PENDING):
                self.report.skip(candidate.uid, KNOWN)
            elif any(uid and uid not in self.revisions for uid in needed):
                self.report.skip(candidate.uid, "the memory that it is about was skipped")
            elif status:
                self.decided.append(candidate)
                self.report.change(candidate.uid, "take out of the inbox", candidate.text, private=candidate.private)
            elif pending and repeats:
                self.report.skip(candidate.uid, KNOWN)
            else:
                self.new_candidates.append(candidate)
                if pending:
                    waiting.add((candidate.project, candidate.wording))
                    self.report.add(candidate.uid, candidate.text, kind="inbox item", private=candidate.private)
                else:
                    self.report.add(candidate.uid, kind="review")

    def _find_by_id(self, memory: MemoryRecord) -> list[MemoryRecord]:
        found = [self.memories.get(memory.uid), *(self._owners.get(value.uid) for value in memory.revisions)]
        return list({known.uid: self.memories[known.uid] for known in found if known}.values())

    def _find_current(self, value: StatementRecord) -> list[MemoryRecord]:
        said = _statement(value)
        return [m for m in self._by_statement.get(said, ()) if _statement(m.value) == said and not m.forgotten]

    def _find_twin(self, memory: MemoryRecord) -> list[MemoryRecord]:
        """The memory that states the same under another uid, or once did."""
        if memory.forgotten:
            return []
        once = (
            known for value in reversed(memory.revisions) for known in self._by_statement.get(_statement(value), ())
        )
        unclaimed = [known for known in once if known.uid not in self._claimed and not known.forgotten]
        return (self._find_current(memory.value) or unclaimed)[:1]

    def _join(self, incoming: MemoryRecord, known: list[MemoryRecord]) -> None:
        memory, *others = sorted(known, key=lambda each: each.value.said_at)
        self._claimed.add(memory.uid)
        self.memories.setdefault(incoming.uid, memory)
        if memory.forgotten:
            self.report.skip(incoming.uid, KNOWN if incoming.forgotten else FORGOTTEN)
            return
        addition = Addition(memory)
        for other in others:
            if other is not memory and not other.forgotten and other.value.project == memory.value.project:
                addition.absorbs.append(other.uid)
                memory.revisions += other.revisions
                self.memories[other.uid] = memory
                self.report.change(other.uid, f"continue {memory.uid}", other.value.text, private=other.private)
        self._add_values(incoming, addition)
        hidden = incoming.private and not memory.private
        if not (addition.revisions or addition.citations or addition.absorbs or hidden):
            self.report.skip(incoming.uid, KNOWN)
            return
        memory.private |= incoming.private
        memory.confirmed_at = max(memory.confirmed_at, incoming.confirmed_at)
        if hidden:
            self.report.change(memory.uid, "mark private")
        for value in addition.revisions:
            self._report_value(memory, value)
        for uid, citation in addition.citations:
            self.report.add(f"{memory.uid}/{uid} {citation.source}", kind="citation")
        if memory.uid not in self.new:
            self.additions.append(addition)

    def _add_values(self, incoming: MemoryRecord, addition: Addition) -> None:
        """One timeline by when each value was said. The same value twice in a row is one value, cited twice."""
        memory = addition.memory
        fresh = [value for value in incoming.revisions if value.uid not in self.revisions]
        timeline = sorted([*memory.revisions, *fresh], key=lambda value: value.said_at)
        for _, group in groupby(timeline, key=_spell_out):
            run = list(group)
            held = [value for value in run if value.uid in self.revisions]
            for value in run:
                if not held:
                    addition.revisions.append(value)
                elif value.uid not in self.revisions:
                    self.revisions[value.uid] = held[-1]
        current = memory.value
        self._index(memory, addition.revisions)
        newest = self.revisions[incoming.value.uid]
        if newest in addition.revisions and newest.said_at >= current.said_at:
            current = newest
        memory.revisions = sorted([*memory.revisions, *addition.revisions], key=lambda value: value is current)
        for value in incoming.revisions:
            held_value = self.revisions[value.uid]
            cited = {citation.source for citation in held_value.citations}
            more = [citation for citation in value.citations if citation.source not in cited]
            held_value.citations += more
            addition.citations += ((held_value.uid, citation) for citation in more)

    def _index(self, memory: MemoryRecord, values: list[RevisionRecord]) -> None:
        self.memories[memory.uid] = memory
        for value in values:
            self.revisions[value.uid], self._owners[value.uid] = value, memory
            self._by_statement[_statement(value)].append(memory)

    def _report_value(self, memory: MemoryRecord, value: RevisionRecord) -> None:
        kind = "new value" if value is memory.value else "past value"
        text = "" if memory.forgotten else value.text
        self.report.add(f"{memory.uid}/{value.uid}", text, kind=kind, private=memory.private)


def _statement(value: StatementRecord) -> Hashable:
    """Equal for the same wording and detail in the same store, under the same limits."""
    limits = [
        (excepted, term["dimension"], term["value"])
        for excepted, terms in enumerate((value.conditions, value.exceptions))
        for term in terms
        if term["dimension"] != IN_WORDS or term["value"] not in value.text
    ]
    return value.store, value.wording, value.detail, *sorted(limits)


def _spell_out(value: RevisionRecord) -> list[object]:
    """A first saying is known by its statement. A change may have been made for any small thing, and is kept."""
    return [_statement(value), value.expires, value.mode != Mode.NEW and value.uid]
