"""Works out what one store of the JavaScript version held: what is current, what it replaced, and what is gone."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime

from ledger.errors import Refused
from ledger.sources import safe_text
from review.importers.report import Report
from review.importers.solopup.files import (
    INDEX,
    LEDGER,
    Closing,
    OldRecord,
    OldStore,
    Receipt,
    hash_message,
    hash_text,
    name_in_barriers,
    read_text,
)

TYPES = ("user", "feedback", "project", "reference")
TYPED = re.compile(rf"\[({'|'.join(TYPES)})\] *")
EXPIRY = re.compile(r" \(exp:([1-8]\d{3}-\d\d-\d\d)\)$")
TAIL = re.compile(r"索引摘要|[\w.-]+\.md(?:#.*)?")
UNOWNED_DETAIL = re.compile(r"- \d{4}-\d\d-\d\d｜(?!\[candidate:)")
WITHDRAWN = "it was withdrawn in the old store"
FORGOTTEN = "it was forgotten in the old store"
# Nobody asked for these to go, so they leave no barrier.
DROPPED = {
    "compacted": "the old store merged it into a duplicate",
    "over-cap": "the old store dropped it to stay within its size",
}


@dataclass
class Chain:
    """A record and those that it replaced."""

    ids: list[str]  # oldest first, with those whose text is gone
    records: list[OldRecord]
    gone: str = ""  # why it is no longer a memory
    gone_at: datetime | None = None


@dataclass
class Line:
    """An entry of the index that has no record: written by hand, or before there was a ledger."""

    hash: str
    where: str
    text: str
    type: str
    expires: date | None
    at: datetime


class Contents:
    def __init__(self, store: OldStore, *, withdrawn: set[str], masked: set[str], report: Report) -> None:
        """`withdrawn` are barriers' names of messages, and `masked` hashes of lines."""
        self.store, self.report = store, report
        self.masked = masked | set(store.ledger.withdrawn_lines)
        self.indexed = {hash_text(line.strip()) for line in store.index}
        self.receipts = {r.id: r for r in (*store.ledger.records, *store.ledger.retired) if isinstance(r, Receipt)}
        self.closings: dict[str, Closing | None] = {e.source.id: e.closed for e in store.history if e.source}
        records = {entry.source.id: entry.source for entry in store.history if entry.source}
        self.records = records | {record.id: record for record in store.ledger.records if isinstance(record, OldRecord)}
        # A withdrawal that was cut short leaves the text on disk.
        self.withdrawn = {pk for pk, receipt in self.receipts.items() if receipt.status == "withdrawn"}
        for record in self.records.values():
            if withdrawn & {name_in_barriers(key) for key in (*record.sources, *list_messages(record))}:
                self.withdrawn.add(record.id)
        self.recorded_lines = {record.line_hash for record in self.records.values()}
        self.recorded_lines |= {receipt.line_hash for receipt in self.receipts.values()}

    def name(self, record_id: str) -> str:
        return f"{self.store.folder / LEDGER} {record_id[:8]}"

    def list_inbox(self) -> Iterator[OldRecord]:
        for record in self.records.values():
            if record.status in ("pending", "rejected", "adopted") and record.id not in self.withdrawn:
                yield record

    def list_chains(self) -> Iterator[Chain]:
        published = [pk for pk, record in self.records.items() if record.status not in ("pending", "rejected")]
        published += (pk for pk, receipt in self.receipts.items() if receipt.origin)
        successors = {r.field_lineage.parent_id: r.id for r in self.records.values() if r.field_lineage}
        successors |= {pk: closing.by for pk, closing in self.closings.items() if closing and closing.by}
        successors |= {record.id: record.superseded_by for record in self.records.values() if record.superseded_by}
        earlier = defaultdict(list)
        for pk, successor in successors.items():
            earlier[successor].append(pk)
        unseen = dict.fromkeys([*published, *successors, *earlier, *sorted(self.withdrawn)])
        for last in [pk for pk in unseen if pk not in successors]:
            ids = [last]
            for pk in ids:
                ids += earlier.get(pk, ())
                del unseen[pk]
            if chain := self._judge(ids[::-1]):
                yield chain
        if unseen:
            raise Refused(f"{self.store.folder / LEDGER} is damaged: its records replace each other in a circle.")

    def list_lines(self) -> Iterator[Line]:
        file, lines = self.store.folder / INDEX, [line.strip() for line in self.store.index]
        written = {hash_text(row.line.strip()): row.at for row in self.store.log if row.op == "insert"}
        front_matter = lines.index("---", 1) + 1 if lines[0] == "---" and "---" in lines[1:] else 0
        for number, line in enumerate(lines[front_matter:], front_matter + 1):
            where, line_hash = f"{file}:{number}", hash_text(line)
            if not line or line.startswith("#") or line_hash in self.recorded_lines:
                continue
            if not line.startswith("- ["):
                self.report.skip(where, "it is not an entry of the index")
            elif line_hash in self.masked:
                self.report.skip(where, WITHDRAWN)
            else:
                at = written.get(line_hash) or datetime.fromtimestamp(file.stat().st_mtime, UTC)
                yield Line(line_hash, where, *_read_entry(line), at)

    def list_dropped_lines(self) -> list[str]:
        """Hashes of the lines that had no record, and were forgotten, replaced or withdrawn."""
        lines = [row.line for row in self.store.log if row.op in ("forget", "supersede")]
        lines += (entry.line for entry in self.store.history if entry.closed)
        dropped = {hash_text(line.strip()) for line in lines} - self.indexed
        return sorted((dropped | self.masked) - self.recorded_lines)

    def report_loose_details(self) -> None:
        for file in sorted(file for name in TYPES for file in self.store.folder.glob(f"{name}*.md")):
            for number, line in enumerate(read_text(file).split("\n"), 1):
                if UNOWNED_DETAIL.match(line):
                    self.report.skip(f"{file}:{number}", "nothing says which memory this detail belongs to")

    def _judge(self, ids: list[str]) -> Chain | None:
        chain = Chain(ids, [self.records[pk] for pk in ids if pk in self.records and pk not in self.withdrawn])
        last, closing = self.records.get(ids[-1]), self.closings.get(ids[-1])
        if ids[-1] in self.withdrawn or (last and last.line_hash in self.masked and last.status != "adopted"):
            chain.gone = WITHDRAWN
        elif last is None:
            chain.gone = "the old store had removed it, and kept no text"
        elif closing and closing.reason in DROPPED:
            for pk in ids:
                self.report.skip(self.name(pk), DROPPED[closing.reason])
            return None
        elif closing and not (closing.reason == "expired" and last.expires):
            chain.gone = FORGOTTEN
        elif not closing and (last.status not in ("recorded", "adopted") or last.line_hash not in self.indexed):
            if last.status != "superseded" and ids[-1] in self.closings:
                # Its history never saw it go, so the index may be damaged. No barrier: a whole copy can still bring it.
                self.report.skip(self.name(last.id), f"its line is missing from {INDEX}")
                return None
            chain.gone = FORGOTTEN
        chain.gone_at = closing.at if closing else None
        for pk in ids:
            if pk in self.withdrawn or chain.gone:
                replaced = "what replaced it is gone from the old store"
                reason = WITHDRAWN if pk in self.withdrawn else chain.gone if pk == ids[-1] else replaced
                self.report.skip(self.name(pk), reason)
        return chain


def list_messages(record: OldRecord) -> list[str]:
    """The old keys of the messages that it quotes."""
    return [hash_message(record.session_id, evidence.message_id) for evidence in record.evidence]


def _read_entry(line: str) -> tuple[str, str, date | None]:
    """The text, type and expiry of `- [type] summary — tail (exp:DATE)`, of which any part may be missing."""
    text, expires = line.removeprefix("- "), None
    if found := EXPIRY.search(text):
        with suppress(ValueError):  # not a real date, so it stays in the text
            expires, text = date.fromisoformat(found[1]), text[: found.start()]
    summary, dash, tail = text.rpartition(" — ")
    if dash and TAIL.fullmatch(tail):
        text = summary
    typed = TYPED.match(text)
    return safe_text(text[typed.end() :] if typed else text), typed[1] if typed else "", expires
