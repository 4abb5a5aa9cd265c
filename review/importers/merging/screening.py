"""Holds incoming records against both sides' barriers and against their own sources, before any is stored."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property, lru_cache

from ledger.barriers import BLANK, Barriers, blank_spans
from ledger.keys import make_key
from ledger.models import Barrier, Conversation, Project, Source
from ledger.phrases import Phrases, is_blank
from ledger.sources import safe_text
from memory.erasing import WORDED
from memory.publishing import statement_digests
from review.importers.merging.records import (
    Bundle,
    CandidateRecord,
    CitationRecord,
    MemoryRecord,
    SourceRecord,
    StatementRecord,
)
from review.importers.report import ERASED, FORGOTTEN, KNOWN, Report, progress
from review.models import Candidate

UNCITED = "the words that it cites are not in its source"
ERASE, FORGET = Barrier.Action.ERASE, Barrier.Action.FORGET


@lru_cache(maxsize=1)
def date_project_erasures(barriers: Barriers) -> dict[str, datetime]:
    """When each project was last erased, by its uids and the keys of its folders."""
    return {name: b.at for b in barriers.in_force if b.subject == "project" for name in (b.target, *b.aliases)}


class Screen:
    """Tells which barriers cover a record, whatever its uid was in the store where they were made."""

    def __init__(self, barriers: Barriers, projects: dict[str, Project], aliases: dict[str, list[str]]) -> None:
        """`aliases` are the other uids and folder keys by which a barrier may know each incoming project."""
        self.barriers, self.projects = barriers, projects
        self._by_target: dict[str, list[Barrier]] = defaultdict(list)
        self._by_digest: dict[str, list[Barrier]] = defaultdict(list)
        self._by_source: dict[str, list[tuple[int, int, Barrier]]] = defaultdict(list)
        for barrier in barriers.in_force:
            self._by_target[barrier.target].append(barrier)
            for digest in barrier.digests:
                self._by_digest[digest].append(barrier)
            for key, start, end in barrier.spans:
                self._by_source[key].append((start, end, barrier))
        erased = date_project_erasures(barriers)
        self.erased_projects = projects.keys() & erased.keys()
        # A project in an erased one's place goes on, but nothing said there before the erasure comes in.
        self.erased_at = {
            uid: max(times) for uid, names in aliases.items() if (times := [erased[n] for n in names if n in erased])
        }

    def blocks_project(self, project: str | None, said_at: datetime) -> bool:
        erased_at = self.erased_at.get(project or "")
        return project in self.erased_projects or bool(erased_at and said_at <= erased_at)

    def blocks_source(self, message_id: str, said_at: datetime, session: str | None, project: str | None) -> bool:
        if not self.barriers.erased:
            return False
        conversation = Conversation(session=session) if session else None
        source = Source(message_id=message_id, said_at=said_at, conversation=conversation)
        return self.blocks_project(project, said_at) or self.barriers.blocks_source(source)

    def cover_statement(self, record: StatementRecord) -> list[Barrier]:
        if not self.barriers.in_force:
            return []
        digests = statement_digests(record.wording, self.projects[record.store] if record.store else None)
        found = [b for d in digests for b in self._by_digest.get(d, ()) if record.said_at <= b.at]
        for cited in record.citations:
            spans = () if cited.inherited else self._by_source.get(make_key(cited.source), ())
            found += (barrier for start, end, barrier in spans if cited.start < end and start < cited.end)
        return [barrier for barrier in found if record.wording not in barrier.spared]

    def cover_memory(self, memory: MemoryRecord) -> list[Barrier]:
        return [*self._by_target.get(memory.uid, ()), *self.cover_statement(memory.value)]

    def judge_memory(self, memory: MemoryRecord, *, gone: set[str], times: dict[str, datetime]) -> str:
        """ERASED, FORGOTTEN or nothing. `gone` are the ids of erased sources, and `times` say when each was said."""
        actions = {barrier.action for barrier in self.cover_memory(memory)}
        value = memory.value
        if ERASE in actions or self.blocks_project(value.project, value.said_at) or _rests_on(value, gone, times):
            return ERASED
        return FORGOTTEN if FORGET in actions else ""


def screen_bundle(bundle: Bundle, screen: Screen, report: Report) -> None:
    """Leaves in the bundle only what may be stored, and of its sources only the new ones."""
    _Screening(bundle, screen, report).run()


class _Screening:
    def __init__(self, bundle: Bundle, screen: Screen, report: Report) -> None:
        self.bundle, self.screen, self.report = bundle, screen, report
        self.gone = {
            s.message_id
            for s in bundle.sources
            if screen.blocks_source(s.message_id, s.said_at, s.conversation, s.project)
        }
        self.times = {source.message_id: source.said_at for source in bundle.sources}
        self.texts: dict[str, str] = {}  # of each source, as it will be here

    def run(self) -> None:
        bundle = self.bundle
        bundle.sources = list(self._screen_sources())
        bundle.memories = list(filter(self._admit_memory, progress(bundle.memories, "Checking memories")))
        bundle.candidates = list(filter(self._admit_candidate, bundle.candidates))
        talked_in = {source.conversation for source in bundle.sources}
        talked_in |= {candidate.conversation for candidate in bundle.candidates}
        bundle.conversations = [c for c in bundle.conversations if c.session in talked_in or c.memory_off]

    @cached_property
    def erasures(self) -> list[tuple[MemoryRecord, datetime, Phrases]]:
        """The other side may have repeated an erased memory's words in places that the barrier could not name."""
        found = []
        for memory in self.bundle.memories:
            times = [b.at for b in self.screen.cover_memory(memory) if b.action == ERASE and b.subject == "memory"]
            if times:
                words = [text for value in memory.revisions for text in (value.text, value.detail, value.proposal)]
                words += (c.quote for v in memory.revisions for c in v.citations if not (c.inherited or v.proposal))
                found.append((memory, max(times), Phrases(words)))
        return found

    def _list_phrases(self, record: SourceRecord | StatementRecord) -> list[Phrases]:
        return [
            phrases
            for memory, at, phrases in self.erasures
            if record.said_at <= at and memory.value.project in (None, record.project)
        ]

    def _screen_sources(self) -> Iterator[SourceRecord]:
        barriers = self.screen.barriers
        ids = [source.message_id for source in self.bundle.sources]
        stored = Source.objects.only("message_id", "text").in_bulk(ids, field_name="message_id")
        cited = defaultdict(list)
        for memory, _, _ in self.erasures:
            for citation in (c for value in memory.revisions for c in value.citations if not c.inherited):
                cited[citation.source].append((citation.start, citation.end))
        unheard: dict[str | None, bool] = {}  # whether the next reply in a conversation answers erased words
        for source in progress(self.bundle.sources, "Checking sources"):
            name, key = source.message_id, make_key(source.message_id)
            phrases = self._list_phrases(source)
            spans = [*barriers.erased_spans.get(key, ()), *cited.get(name, ())]
            spans += (span for each in phrases for span in each.find(source.text))
            echoes = key in barriers.echoes or any(each.occur_in(source.assistant_before) for each in phrases)
            lost = name in self.gone or (bool(spans) and blank_spans(source.text, spans) != source.text)
            if echoes or lost or unheard.get(source.conversation):
                source.assistant_before = ""
            unheard[source.conversation] = lost
            if name in self.gone:
                self.report.skip(name, ERASED)
            elif name in stored:
                self.texts[name] = stored[name].text
                self.report.skip(name, KNOWN)
            else:
                self.texts[name] = source.text = blank_spans(source.text, spans)
                self.report.add(name, kind="source")
                self.report.queued += source.awaits_capture
                yield source

    def _admit_memory(self, memory: MemoryRecord) -> bool:
        verdict = self.screen.judge_memory(memory, gone=self.gone, times=self.times)
        # One that was forgotten on both sides comes in as it is, so that the owner can still bring it back.
        reason = "" if verdict == FORGOTTEN and memory.forgotten else verdict
        if reason := reason or self._check_statement(memory.value, forgotten=memory.forgotten):
            self.report.skip(memory.uid, reason)
            return False
        memory.forgotten = verdict == FORGOTTEN
        for value in memory.revisions[:-1]:
            if reason := self._check_statement(value, forgotten=memory.forgotten):
                self.report.skip(f"{memory.uid}/{value.uid}", reason)
                memory.revisions.remove(value)
        return True

    def _admit_candidate(self, candidate: CandidateRecord) -> bool:
        if candidate.status == Candidate.Status.REVIEWING:  # its model call stays behind
            candidate.status, candidate.reason = Candidate.Status.PENDING, "validation-unavailable"
        if reason := self._check_statement(candidate, forgotten=candidate.status != Candidate.Status.PENDING):
            self.report.skip(candidate.uid, reason)
        return not reason

    def _check_statement(self, record: StatementRecord, *, forgotten: bool) -> str:
        """Why it stays out, if it does. Otherwise it is left with the citations that hold, and no erased words."""
        actions = {barrier.action for barrier in self.screen.cover_statement(record)}
        lost = self.screen.blocks_project(record.project, record.said_at) or _rests_on(record, self.gone, self.times)
        if lost or ERASE in actions:
            return ERASED
        if FORGET in actions and not forgotten:
            return FORGOTTEN
        for phrases in self._list_phrases(record):
            for name in WORDED:
                setattr(record, name, phrases.blank(getattr(record, name)))
            for verdict in record.verdicts if isinstance(record, CandidateRecord) else ():
                verdict.why = phrases.blank(verdict.why)
            if is_blank(record.text):
                return ERASED
        claimed = record.citations
        record.citations = [c for c in claimed if c.source in self.texts and _locate(c, self.texts[c.source])]
        # A write that no message stood behind waits for the owner with no citation at all.
        return "" if record.citations or (isinstance(record, CandidateRecord) and not claimed) else UNCITED


def _rests_on(record: StatementRecord, gone: set[str], times: dict[str, datetime]) -> bool:
    """Whether it took its words from an erased source, and was not said again in one that stays."""
    cited = {citation.source for citation in record.citations}
    if not cited & gone:
        return False
    confirmations = {name for name in cited if times.get(name, record.said_at) > record.said_at}
    originals = cited - confirmations
    return not (confirmations - gone or (originals and not originals & gone))


def _locate(citation: CitationRecord, text: str) -> bool:
    """Make it point at its words in this text, where erasure may have blanked some and masking may have moved them."""
    found, quote = text[citation.start : citation.end], citation.quote
    if found != quote and not (
        len(found) == len(quote) and all(a == b or BLANK in (a, b) for a, b in zip(found, quote, strict=True))
    ):
        quote = quote if quote in text else safe_text(quote)
        if (start := text.find(quote)) < 0:
            return False
        citation.start, found = start, quote
    citation.quote, citation.end = found, citation.start + len(found)
    return bool(found)
