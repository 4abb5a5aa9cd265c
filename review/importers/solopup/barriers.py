"""Barriers for what was forgotten or withdrawn in the JavaScript version, so that no other route brings it back."""

from collections import defaultdict
from dataclasses import dataclass

from django.utils import timezone

from ledger.keys import make_key
from ledger.models import Barrier, Project, Source
from memory.models import Memory, wording_key
from memory.publishing import statement_digests
from review.importers.merging.records import Bundle
from review.importers.solopup.chains import Chain, Contents, list_messages
from review.importers.solopup.converting import derive_uid
from review.importers.solopup.files import hash_message, name_in_barriers


@dataclass
class Gone:
    contents: Contents
    chain: Chain
    project: Project | None


class OldBarriers:
    def __init__(self) -> None:
        self._gone: list[Gone] = []
        self._still_quoted: set[str] = set()
        # Imported messages and quotes, by their old key: each has `SESSION:SEQ` as its locator.
        self._imported: dict[str, list[tuple[str, str]]] = defaultdict(list)
        located = Source.objects.exclude(locator="").exclude(conversation=None)
        for name, session, locator, origin in located.values_list(
            "message_id", "conversation__session", "locator", "origin"
        ):
            self._imported[hash_message(session, locator)].append((name, origin))

    def note_store(self, contents: Contents, chains: list[Chain], project: Project | None) -> None:
        dropped = [Chain([line_hash], []) for line_hash in contents.list_dropped_lines()]
        self._gone += (Gone(contents, chain, project) for chain in (*(c for c in chains if c.gone), *dropped))
        self._still_quoted |= {key for c in chains if not c.gone for r in c.records for key in list_messages(r)}

    def draft(self, revoked: set[str], bundle: Bundle) -> list[Barrier]:
        # The user may have said the same again, and that record lives.
        living = {
            statement_digests(value.wording, bundle.projects.get(value.project or ""))[0]
            for memory in bundle.memories
            for value in memory.revisions
        }
        forgettings = (self._forget(gone, living) for gone in self._gone)
        return [*map(self._withdraw, sorted(revoked)), *filter(None, forgettings)]

    def _withdraw(self, message: str) -> Barrier:
        target = name_in_barriers(message)
        sources = [target, *(make_key(name) for name, _ in self._imported[message])]
        return Barrier(uid=target[:12], action=Barrier.Action.ERASE, subject="source", target=target, sources=sources)

    def _forget(self, gone: Gone, living: set[str]) -> Barrier | None:
        chain = gone.chain
        values = [derive_uid("revision", gone.contents, pk) for pk in chain.ids]
        here = Memory.objects.filter(revisions__uid__in=values).values_list("uid", "current__uid").first()
        if here and here[1] not in values:
            return None  # it has a newer value here, which is not what was forgotten there
        digests = {statement_digests(wording_key(record.summary), gone.project)[0] for record in chain.records}
        spans = []
        for message in sorted({key for record in chain.records for key in list_messages(record)} - self._still_quoted):
            spans.append([name_in_barriers(message), 0, 1])  # for `import dsh`, which then leaves the message out
            names = [name for name, origin in self._imported[message] if origin == Source.Origin.MESSAGE]
            spans += ([source.key, 0, len(source.text)] for source in Source.objects.filter(message_id__in=names))
        return Barrier(
            uid=derive_uid("barrier", gone.contents, chain.ids[-1]),
            at=chain.gone_at or max((record.created_at for record in chain.records), default=timezone.now()),
            action=Barrier.Action.FORGET,
            subject="memory",
            target=here[0] if here else derive_uid("memory", gone.contents, chain.ids[0]),
            digests=sorted(digests - living),
            spans=spans,
        )
