"""Builds stores of the JavaScript version, by the description of its format."""

import hashlib
import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

SESSION = "sess-01"


def sha(text):
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def digest(value):
    return sha(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def read_tree(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


class OldHome:
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "memory"
        self.stores, self.operations, self.steps = {}, [], 0

    def store(self, project=None, *, name=None):
        name = name or (f"projects/v2-{sha(str(project))}" if project else ".")
        return self.stores.setdefault(name, OldStore(self, name))

    def tick(self):
        self.steps += 1
        return f"{datetime(2025, 11, 1, 9, tzinfo=UTC) + timedelta(minutes=self.steps):%Y-%m-%dT%H:%M:%S}.000Z"

    def save(self):
        for store in self.stores.values():
            store.save()
        listed = [{"name": s.name, "role": s.role, "quarantined": s.quarantined} for s in self.stores.values()]
        payload = {"schema": 3, "revision": 1, "stores": listed, "operations": self.operations, "confirmations": []}
        (self.root / ".managed-policy.json").write_text('{"schema": 1}')
        (self.folder / "memory.control").mkdir(exist_ok=True)
        with closing(sqlite3.connect(self.folder / "memory.control/state.sqlite", isolation_level=None)) as control:
            control.execute("PRAGMA journal_mode=WAL")
            control.execute("CREATE TABLE IF NOT EXISTS control_state (singleton PRIMARY KEY, payload)")
            control.execute("REPLACE INTO control_state VALUES (1, ?)", [json.dumps(payload)])
        return self.folder


class OldStore:
    def __init__(self, home, name):
        self.home, self.name, self.folder = home, name, home.root / name
        self.role, self.quarantined = "global" if name == "." else "project", False
        self.lines, self.entries = [], []
        self.ledger = {"schema": 4, "revision": 1, "records": [], "retired": [], "revoked": [], "withdrawnLines": []}

    def propose(self, summary, quote=None, *, status="pending", message=None, kind="preference", meaning=(), **fields):
        at = self.home.tick()
        session, seq = message or (SESSION, self.home.steps)
        key, quote = digest([session, f"{session}:{seq}"]), quote or f"Remember: {summary}"
        record = {
            "id": digest([summary, key]),
            "type": "feedback",
            "scope": "global" if self.name == "." else "project",
            "summary": summary,
            "meaning": {"kind": kind, "conditions": [], "except": [], "alternatives": [], "falsifiedBy": []}
            | dict(meaning),
            "sessionId": session,
            "evidence": [{"messageId": f"{session}:{seq}", "hash": sha(quote), "quote": quote}],
            "sources": [key],
            "indexRevision": "0" * 64,
            "status": status,
            "createdAt": at,
        } | fields
        self.ledger["records"].append(record)
        return record

    def write(self, summary, quote=None, *, replaces=None, inherit=False, **fields):
        record = self.propose(summary, quote, status="recorded", origin="tool-context", callHash="0" * 64, **fields)
        expiry = f" (exp:{record['expires']})" if record.get("expires") else ""
        record["indexLine"] = f"- [feedback] {summary} — {'feedback.md' if 'detail' in record else '索引摘要'}{expiry}"
        if replaces:
            replaces |= {"status": "superseded", "supersededBy": record["id"]}
            self.close(replaces, "superseded", by=record["id"])
        if inherit:
            record["sources"] = sorted(record["sources"] + replaces["sources"])
            record |= {"meaning": replaces["meaning"], "fieldLineage": {"schema": 1, "parentId": replaces["id"]}}
        self._publish(record, record["indexLine"])
        return record

    def adopt(self, record):
        line = f"- [feedback] {record['summary']} — 索引摘要"
        self._publish(record | {"origin": "reviewed-adoption"}, line)
        record |= {"status": "adopted", "adoption": {"lineHash": sha(line), "at": self.home.tick()}}

    def close(self, record, reason="forgotten", by=None):
        """The record itself goes on saying `recorded`."""
        [entry] = (entry for entry in self.entries if entry["source"]["id"] == record["id"])
        entry["closed"] = {"sequence": 1, "at": self.home.tick(), "reason": reason, "by": by, "uncertain": False}
        self.lines.remove(entry["line"])

    def retire(self, record):
        self.ledger["records"].remove(record)
        kept = {name: record[name] for name in ("id", "origin", "type", "scope", "sources")}
        self.ledger["retired"].append(kept | {"status": "retired", "lineHash": sha(record["indexLine"])})

    def withdraw(self, record, *, cleaned=True):
        [key], line = record["sources"], record["indexLine"]
        mark = {"name": self.name, "status": "cleaned" if cleaned else "pending", "mask": {"lineHashes": [sha(line)]}}
        self.home.operations.append({"id": key, "source": key, "stores": [mark]})
        if cleaned:
            self.ledger["revoked"].append(key)
            self.ledger["withdrawnLines"].append(sha(line))
            self.ledger["records"].remove(record)
            self.ledger["records"].append({"id": record["id"], "status": "withdrawn", "sources": [key]})
            self.entries = [entry for entry in self.entries if entry["source"]["id"] != record["id"]]
            self.lines.remove(line)

    def save(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        index = "\n".join(["# 记忆索引", "", "## feedback", *self.lines, ""])
        (self.folder / "MEMORY.md").write_bytes(index.encode(errors="replace"))
        (self.folder / ".candidates.json").write_text(json.dumps(self.ledger, indent=2))
        (self.folder / ".episodes.json").write_text(json.dumps({"schema": 2, "entries": self.entries}))

    def _publish(self, record, line):
        self.lines.append(line)
        source = {name: value for name, value in record.items() if name != "status"}
        self.entries.append({"recordedAt": record["createdAt"], "line": line, "source": source})
