"""Carries out a merge, in short transactions. One that is cut short is finished by running it again."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db.models import Model, OuterRef, Subquery

from ledger.barriers import Barriers, add_barriers, load_barriers
from ledger.changes import record, writing
from ledger.errors import Refused
from ledger.models import Conversation, Location, Project, Source
from ledger.sources import store_sources
from memory.curating import fold_memory
from memory.models import Citation, Memory, Relation, Revision
from memory.publishing import hide_sources
from review.capture.schedule import end_conversation
from review.deciding import claim, close
from review.importers.merging.histories import Addition, Histories
from review.importers.merging.records import (
    STATEMENT_FIELDS,
    Bundle,
    CandidateRecord,
    CitationRecord,
    MemoryRecord,
    RevisionRecord,
    SourceRecord,
    Stance,
    StatementRecord,
    list_fields,
)
from review.importers.report import REVISED, batches
from review.models import Candidate, Quote, Verdict

ACTOR = "import"


def store_bundle(bundle: Bundle, histories: Histories, *, planned_under: Barriers) -> None:
    _Storing(histories, planned_under).run(bundle)


class _Storing:
    def __init__(self, histories: Histories, barriers: Barriers) -> None:
        self.histories, self.barriers = histories, barriers
        self.projects: dict[str | None, int] = {}
        self.conversations: dict[str | None, int] = {}

    def run(self, bundle: Bundle) -> None:
        histories = self.histories
        with self._writing():
            add_barriers(bundle.barriers)
            self.barriers = load_barriers()
            self._store_places(bundle)
        for sources in batches(bundle.sources, "Storing sources"):
            with self._writing():
                store_sources([self._build_source(source) for source in sources], actor=ACTOR)
        for memories in batches(list(histories.new.values()), "Storing memories"):
            with self._writing():
                self._create_memories(memories)
        for additions in batches(histories.additions, "Updating memories", REVISED):
            with self._writing():
                for addition in additions:
                    self._extend_memory(addition)
        with self._writing():
            for memory in bundle.memories:
                self._link(memory)
        for candidates in batches(histories.new_candidates, "Storing reviews"):
            with self._writing():
                self._create_candidates(candidates)
        with self._writing():
            for candidate in histories.decided:
                self._close_candidate(candidate)
            for conversation in Conversation.objects.filter(due_at=None, sources__awaits_capture=True).distinct():
                end_conversation(conversation)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with writing():
            if load_barriers() is not self.barriers:
                raise Refused("Something was forgotten or erased during the import. Run it again to finish.")
            yield

    def _store_places(self, bundle: Bundle) -> None:
        stored = Project.objects.in_bulk(field_name="uid")
        linked = {location.project.uid for location in bundle.locations}
        for uid, project in bundle.projects.items():
            if uid not in stored or stored[uid].merged_uids != project.merged_uids or uid in linked:
                project.save()
                record("link", project, actor=ACTOR)
        Location.objects.bulk_create(bundle.locations)
        self.projects = dict(Project.objects.values_list("uid", "pk"))
        self.conversations = dict(Conversation.objects.values_list("session", "pk"))
        fresh = {c.session: Conversation(**list_fields(c)) for c in bundle.conversations}
        added = Conversation.objects.bulk_create(c for name, c in fresh.items() if name not in self.conversations)
        record("add", *added, actor=ACTOR)
        self.conversations |= {conversation.session: conversation.pk for conversation in added}

    def _build_source(self, source: SourceRecord) -> Source:
        return Source(
            project_id=self.projects.get(source.project),
            conversation_id=self.conversations.get(source.conversation),
            **list_fields(source, without=("project", "conversation")),
        )

    def _create_memories(self, records: Sequence[MemoryRecord]) -> None:
        memories = Memory.objects.bulk_create(
            Memory(
                project_id=self.projects.get(memory.value.project),
                state=Memory.State.FORGOTTEN if memory.forgotten else Memory.State.ACTIVE,
                **list_fields(memory, without=("revisions", "forgotten", "overrides")),
            )
            for memory in records
        )
        self._create_revisions(
            [(row, value) for row, m in zip(memories, records, strict=True) for value in m.revisions]
        )
        last = Revision.objects.filter(memory=OuterRef("pk")).order_by("-pk").values("pk")[:1]
        Memory.objects.filter(current=None).update(current=Subquery(last))
        _hide_words([memory for memory in memories if memory.private])
        record("publish", *memories, actor=ACTOR)

    def _extend_memory(self, addition: Addition) -> None:
        planned = addition.memory
        if not (memory := Memory.objects.filter(uid=planned.uid).first()):
            return  # it has since been joined to another
        for uid in addition.absorbs:
            fold_memory(Memory.objects.get(uid=uid), into=memory)
        added = self._create_revisions([(memory, value) for value in addition.revisions])
        revisions = _find_ids(Revision, "uid", (uid for uid, _ in addition.citations))
        _cite(Citation, [({"revision_id": revisions[uid]}, citation) for uid, citation in addition.citations])
        for revision in added:
            # The time is compared again, as the user may have changed it since the plan was made.
            if revision.uid == planned.value.uid and revision.said_at >= memory.value.said_at:
                memory.current, memory.project_id = revision, revision.project_id
                memory.overrides = memory.overrides if revision.project_id else None
                memory.state = Memory.State.ACTIVE
        memory.private |= planned.private
        memory.confirmed_at = max(memory.confirmed_at, planned.confirmed_at)
        memory.save()
        _hide_words([memory] if memory.private else [])
        record("revise" if added else "confirm", memory, actor=ACTOR)

    def _create_revisions(self, values: list[tuple[Memory, RevisionRecord]]) -> list[Revision]:
        revisions = Revision.objects.bulk_create(Revision(memory=memory, **self._state(v)) for memory, v in values)
        pairs = zip(revisions, values, strict=True)
        _cite(Citation, [({"revision_id": row.pk}, c) for row, (_, value) in pairs for c in value.citations])
        return revisions

    def _link(self, incoming: MemoryRecord) -> None:
        """Comes last, since a memory can name one that is stored after it."""
        known = self.histories.memories
        if incoming.overrides in known:
            rule = Memory.objects.filter(uid=known[incoming.overrides].uid, project=None).first()
            memory = Memory.objects.filter(uid=known[incoming.uid].uid, overrides=None).exclude(project=None).first()
            if rule and memory:
                memory.overrides = rule
                memory.save(update_fields=["overrides"])
                record("override", memory, actor=ACTOR)
        for value in incoming.revisions:
            for relation in self._translate(value):
                revision, target = self._find_revision(value.uid), Memory.objects.filter(uid=relation["target"]).first()
                if revision and target and not revision.relations.filter(target=target).exists():
                    Relation.objects.create(revision=revision, target=target, stance=relation["stance"])
                    record("relate", revision.memory, actor=ACTOR)

    def _create_candidates(self, records: Sequence[CandidateRecord]) -> None:
        held = self.histories.revisions
        named = {uid: held[uid].uid for c in records for uid in (c.replaces, c.rival, c.result) if uid and uid in held}
        ids = _find_ids(Revision, "uid", named.values())
        revisions: dict[str | None, int] = {uid: ids[ours] for uid, ours in named.items()}
        candidates = Candidate.objects.bulk_create(
            Candidate(
                conversation_id=self.conversations.get(c.conversation),
                relations=self._translate(c),
                **{f"{name}_id": revisions.get(getattr(c, name)) for name in ("replaces", "rival", "result")},
                **{name: getattr(c, name) for name in ("status", "reason", "decided_by", "private")},
                **self._state(c),
            )
            for c in records
        )
        pairs = list(zip(candidates, records, strict=True))
        _cite(Quote, [({"candidate_id": row.pk}, citation) for row, c in pairs for citation in c.citations])
        verdicts = (Verdict(candidate=row, **list_fields(verdict)) for row, c in pairs for verdict in c.verdicts)
        Verdict.objects.bulk_create(verdicts, ignore_conflicts=True)
        record("propose", *candidates, actor=ACTOR)

    def _close_candidate(self, decided: CandidateRecord) -> None:
        candidate = Candidate.objects.filter(uid=decided.uid).first()
        if candidate and claim(candidate, Candidate.Status.PENDING):
            result = self._find_revision(decided.result)
            close(candidate, decided.status, decided.reason, by=decided.decided_by, result=result)

    def _state(self, statement: StatementRecord) -> dict[str, Any]:
        values = {name: getattr(statement, name) for name in STATEMENT_FIELDS}
        return values | {"uid": statement.uid, "project_id": self.projects.get(statement.project)}

    def _translate(self, statement: StatementRecord) -> list[Stance]:
        """Its relations to memories that are here, by their uids here."""
        known = self.histories.memories
        return [r | {"target": known[r["target"]].uid} for r in statement.relations if r["target"] in known]

    def _find_revision(self, uid: str | None) -> Revision | None:
        held = self.histories.revisions.get(uid or "")
        return Revision.objects.filter(uid=held.uid).first() if held else None


def _find_ids(model: type[Model], name: str, values: Iterable[str]) -> dict[str, int]:
    return dict(model._default_manager.filter(**{f"{name}__in": set(values)}).values_list(name, "pk"))


def _cite(model: type[Citation | Quote], citations: list[tuple[dict[str, int], CitationRecord]]) -> None:
    sources = _find_ids(Source, "message_id", (citation.source for _, citation in citations))
    rows = [
        model(source_id=sources[citation.source], **owner, **list_fields(citation, without=("source",)))
        for owner, citation in citations
    ]
    model._default_manager.bulk_create(rows, ignore_conflicts=True)  # type: ignore[arg-type]


def _hide_words(private: list[Memory]) -> None:
    if private:
        hide_sources(list(Source.objects.filter(citations__revision__memory__in=private).distinct()), actor=ACTOR)
