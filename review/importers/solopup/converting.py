"""Turns what a store of the JavaScript version held into our records."""

from datetime import date, datetime, timedelta
from typing import Any

from django.utils import timezone

from ledger.barriers import blank_spans, load_barriers
from ledger.keys import make_key
from ledger.models import Project, Source
from ledger.privacy import is_private
from ledger.sources import safe_text
from memory.models import Kind, Mode, Origin, Scope, wording_key
from memory.publishing import statement_digests
from review.importers.merging.records import (
    Bundle,
    CandidateRecord,
    CitationRecord,
    ConversationRecord,
    MemoryRecord,
    RevisionRecord,
    SourceRecord,
    Stance,
    StatementRecord,
)
from review.importers.report import FORGOTTEN, Report
from review.importers.solopup.chains import Chain, Contents, Line
from review.importers.solopup.files import OldRecord, hash_message
from review.local.finding import guess_kind
from review.models import Candidate, Voter
from review.proposals import end_of_day

Status = Candidate.Status
OUTCOMES = {
    "pending": (Status.PENDING, "review-uncertain", ""),
    "rejected": (Status.REJECTED, "rejected-by-owner", Voter.OWNER),
    "adopted": (Status.RECORDED, "", Voter.OWNER),
}


def derive_uid(kind: str, contents: Contents, old_id: str) -> str:
    """The same on every import, so that a later state of the old store continues what an earlier one began."""
    return make_key("solopup", kind, contents.store.name, old_id)[:12]


class Converter:
    def __init__(self, report: Report) -> None:
        self.bundle, self.report, self._barriers = Bundle(), report, load_barriers()
        self._sources: dict[str, SourceRecord] = {}
        self._conversations: set[str] = set()
        self._memory_uids: dict[str, str] = {}
        # Every id that is taken, with the project and text of the quotes that earlier imports brought.
        self._stored: dict[str, tuple[str | None, str]] = dict.fromkeys(
            Source.objects.values_list("message_id", flat=True), (None, "")
        )
        quotes = Source.objects.filter(origin=Source.Origin.FILE).exclude(conversation=None)
        self._stored |= {row[0]: row[1:] for row in quotes.values_list("message_id", "project__uid", "text")}

    def add_store(self, contents: Contents, chains: list[Chain], project: Project | None) -> None:
        self.contents, self.project = contents, project
        self._memory_uids = {pk: derive_uid("memory", contents, chain.ids[0]) for chain in chains for pk in chain.ids}
        for chain in chains:
            self._add_chain(chain)
        for line in contents.list_lines():
            self._add_line(line)
        for record in contents.list_inbox():
            if record.status != "adopted" or record.id in self._memory_uids:
                self._add_candidate(record)

    def _add_chain(self, chain: Chain) -> None:
        revisions: list[RevisionRecord] = []
        for record in chain.records:
            mode = Mode.NEW if not revisions else Mode.VALUE if record.field_lineage else Mode.REPLACE
            revision = RevisionRecord(mode=mode, **self._restate(record, "revision"))
            # It named the messages behind its inherited limits, and their quotes are in the records before it.
            own = {citation.source for citation in revision.citations}
            for earlier in chain.records[: len(revisions)] if record.field_lineage else ():
                for evidence in earlier.evidence:
                    if evidence.quote and hash_message(earlier.session_id, evidence.message_id) in record.sources:
                        citation = self._cite(earlier, evidence.message_id, evidence.quote)
                        citation.inherited = True
                        revision.citations += [] if citation.source in own else [citation]
            revisions.append(revision)
        self._add_memory(self._memory_uids[chain.ids[0]], revisions)

    def _add_line(self, line: Line) -> None:
        digests = statement_digests(wording_key(line.text), self.project)
        if not any(letter.isalnum() for letter in line.text):
            self.report.skip(line.where, "it has no words")
        elif any(self._barriers.blocks_statement(digest, None) for digest in digests):
            self.report.skip(line.where, FORGOTTEN)  # whenever the file was saved, nobody has said it anew
        else:
            uid = derive_uid("revision", self.contents, line.hash)
            citation = self._add_source(f"file:{uid}", line.text, line.at, locator=safe_text(line.where))
            fields = self._state(line.text, None, line.at, line.expires)
            revision = RevisionRecord(uid=uid, type=line.type, citations=[citation], **fields)
            self._add_memory(derive_uid("memory", self.contents, line.hash), [revision])

    def _add_memory(self, uid: str, revisions: list[RevisionRecord]) -> None:
        private, at = any(map(_is_private, revisions)), revisions[-1].said_at
        memory = MemoryRecord(record="memory", uid=uid, confirmed_at=at, private=private, revisions=revisions)
        self.bundle.memories.append(memory)

    def _add_candidate(self, record: OldRecord) -> None:
        status, reason, voter = OUTCOMES[record.status]
        candidate = CandidateRecord(
            record="candidate",
            status=status,
            reason=reason,
            decided_by=voter,
            private=False,
            result=derive_uid("revision", self.contents, record.id) if status == Status.RECORDED else None,
            **self._restate(record, "candidate"),
        )
        candidate.private = _is_private(candidate)
        self.bundle.candidates.append(candidate)

    def _restate(self, record: OldRecord, role: str) -> dict[str, Any]:
        meaning, seen = record.meaning, record.observation
        quotes = [(evidence.message_id, evidence.quote) for evidence in record.evidence]
        quotes += [(f"{seen.session_id}:{seen.result_seq}", seen.quote)] if seen else []
        return self._state(record.summary, meaning.kind, record.created_at, record.expires) | {
            "uid": derive_uid(role, self.contents, record.id),
            "type": record.type,
            "detail": record.detail,
            "conditions": meaning.conditions,
            "exceptions": meaning.exceptions,
            "alternatives": meaning.alternatives,
            "falsified_by": meaning.falsified_by,
            "citations": [self._cite(record, message_id, quote) for message_id, quote in quotes if quote],
            "relations": [
                Stance(target=self._memory_uids[relation.target], stance=relation.stance)
                for relation in meaning.relations
                if relation.target in self._memory_uids
            ],
        }

    def _state(self, text: str, kind: str | None, at: datetime, expires: date | None) -> dict[str, Any]:
        kind = kind or guess_kind(text)
        return {
            "text": text,
            "wording": wording_key(text),
            "kind": Kind.PREFERENCE if kind == Kind.DECISION and not self.project else kind,
            "scope": Scope.PROJECT if self.project else Scope.GLOBAL,
            "project": self.project.uid if self.project else None,
            "origin": Origin.IMPORT,
            "said_at": at,
            "created_at": at,
            "expires": expires,
            "expires_at": expires and end_of_day(expires, timezone.localtime(at)),
        }

    def _cite(self, record: OldRecord, message_id: str, quote: str) -> CitationRecord:
        """Only quotes were kept, so each is a source, and of one store only. A message's first keeps its plain id."""
        name = f"{message_id}#{make_key(self.contents.store.name, quote)[:8]}"
        if not self._look_up(name) and make_key(name) not in self._barriers.erased_sources:
            left = blank_spans(quote, self._barriers.erased_spans.get(make_key(message_id), ()))
            store = self.project.uid if self.project else None
            if self._look_up(message_id) in (None, (store, quote), (store, left)):
                name = message_id
        if record.session_id not in self._conversations:
            self._conversations.add(record.session_id)
            at = record.created_at
            conversation = ConversationRecord(
                record="conversation", session=record.session_id, started_at=at, seen_at=at
            )
            self.bundle.conversations.append(conversation)
        return self._add_source(name, quote, record.created_at, locator=message_id, conversation=record.session_id)

    def _look_up(self, message_id: str) -> tuple[str | None, str] | None:
        """The project and text of the source with this id, in the store or on its way in."""
        if stored := self._stored.get(message_id):
            return stored
        drafted = self._sources.get(message_id)
        return (drafted.project, drafted.text) if drafted else None

    def _add_source(self, name: str, text: str, at: datetime, **fields: Any) -> CitationRecord:
        if name not in self._sources:
            self._sources[name] = SourceRecord(
                record="source",
                message_id=name,
                origin=Source.Origin.FILE,
                project=self.project.uid if self.project else None,
                text=text,
                said_at=at,
                utc_offset=(timezone.localtime(at).utcoffset() or timedelta()) // timedelta(minutes=1),
                private=is_private(text),
                **fields,
            )
            self.bundle.sources.append(self._sources[name])
        self._sources[name].said_at = min(self._sources[name].said_at, at)
        return CitationRecord(source=name, start=0, end=len(text), quote=text)


def _is_private(statement: StatementRecord) -> bool:
    limits = (term["value"] for term in (*statement.conditions, *statement.exceptions))
    quotes = (citation.quote for citation in statement.citations)
    shown = [statement.text, statement.detail, *statement.alternatives, *statement.falsified_by, *limits, *quotes]
    return any(map(is_private, filter(None, shown)))
