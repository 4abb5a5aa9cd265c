"""The owner's decisions. Each is harmless when repeated, and returns whether it did anything."""

from typing import Any

from ledger.changes import record, writing
from ledger.errors import Refused
from ledger.models import Project
from ledger.sources import safe_text, store_owner_words
from memory.curating import fold_memory, mark_private, require_current
from memory.meaning import spell_terms
from memory.models import Kind, Memory, Mode, Origin, Revision, Scope, Span
from review.deciding import Status, claim, close, decide, is_stale, publish, submit
from review.models import Candidate, Quote, Vote, Voter
from review.proposals import propose
from review.subjects import GAP, carry_context

KEPT_IN_AN_AMENDMENT = (
    *("project", "conversation", "origin", "kind", "scope", "type", "detail", "context", "proposal", "cues"),
    *("conditions", "exceptions", "alternatives", "falsified_by", "expires", "private", "relations"),
    *("replaces", "mode"),
)
LIMITS = {"conditions", "exceptions", "expires"}


def is_outdated(candidate: Candidate) -> bool:
    """Whether a memory that it bears on has another value by now, so that it cannot be approved as it stands."""
    if candidate.rival and candidate.replaces:
        return any(revision.memory.current_id != revision.pk for revision in (candidate.rival, candidate.replaces))
    return is_stale(candidate)


def approve(candidate: Candidate) -> bool:
    with writing():
        if not claim(candidate, Status.PENDING):
            return False
        if is_outdated(candidate):
            raise Refused("The memory has changed since this was proposed. Choose again what it replaces.")
        candidate.verdicts.exclude(vote=Vote.SUPPORTED).update(vote=Vote.SUPPORTED, voter=Voter.OWNER)
        if candidate.rival and candidate.replaces:
            fold_memory(candidate.rival.memory, into=candidate.replaces.memory)
            close(candidate, Status.RECORDED, by=Voter.OWNER, result=candidate.rival)
            return True
        if not candidate.quotes.filter(inherited=False).exists():
            # No message stands behind it, so by approving the owner makes the words their own.
            words = store_owner_words(candidate.text, project=candidate.project)
            Quote.of(Span.whole(words), candidate=candidate).save()
        publish(candidate, by=Voter.OWNER)
    return True


def reject(candidate: Candidate) -> bool:
    with writing():
        if not claim(candidate, Status.PENDING):
            return False
        if candidate.rival_id:  # only the question is turned down, not the words
            close(candidate, Status.NOT_APPLIED, "kept-both", by=Voter.OWNER)
        else:
            close(candidate, Status.REJECTED, "rejected-by-owner", by=Voter.OWNER)
    return True


def reopen(candidate: Candidate) -> bool:
    """Take back the owner's own rejection, which one wrong key can cause."""
    with writing():
        if not claim(candidate, Status.REJECTED) or candidate.decided_by != Voter.OWNER:
            return False
        close(candidate, Status.PENDING, "reopened", by=Voter.OWNER)
    return True


def amend(candidate: Candidate, **changes: Any) -> bool:
    """Approve with changes, as a new candidate: any field of a statement, or `replaces` (None keeps both)."""
    with writing():
        if not claim(candidate, Status.PENDING):
            return False
        if candidate.rival:
            if changes != {"replaces": None}:
                raise Refused("Both are memories already. Keep both, or let one replace the other.")
            return reject(candidate)
        text = safe_text(changes.pop("text", candidate.text)).strip()
        fields = {name: getattr(candidate, name) for name in KEPT_IN_AN_AMENDMENT}
        spans = candidate.load_spans()
        if "replaces" in changes and changes["replaces"] != candidate.replaces:
            fields["mode"] = Mode.REPLACE
            if candidate.mode == Mode.VALUE:  # what it inherited belongs to the memory that it no longer replaces
                fields |= {"conditions": [], "exceptions": [], "expires": None, "context": ""}
                spans = [span for span in spans if not span.inherited]
        elif changes.keys() & LIMITS:  # what the owner spelled out is not joined with the old limits
            fields["mode"] = Mode.REPLACE
        fields |= changes
        # Words from before the value that they are to replace would only join its history, so the owner restates them.
        restated = bool(fields["replaces"] and fields["replaces"].said_at > candidate.said_at)
        edited = text != candidate.text or bool(changes.keys() & {"detail", *LIMITS})
        close(candidate, Status.NOT_APPLIED, "amended", by=Voter.OWNER)
        _publish_as_owner(text, spans, edited=edited or restated or all(span.inherited for span in spans), **fields)
    return True


def add_memory(text: str, *, project: Project | None, kind: str = Kind.PREFERENCE, **fields: Any) -> Memory:
    """The owner's own words, for a project or, with None, for the global store."""
    scope = Scope.PROJECT if project else Scope.GLOBAL
    with writing():
        added = _publish_as_owner(text, [], project=project, scope=scope, kind=kind, origin=Origin.OWNER, **fields)
        if fields.get("private"):  # the same words may have been remembered already
            mark_private(added.memory, private=True)
    return added.memory


def revise(current: Revision, text: str, **fields: Any) -> Memory:
    """Replace the value that the owner was looking at."""
    with writing():
        require_current(current.pk)
        current = Revision.objects.select_related("memory").get(pk=current.pk)
        context = carry_context(current, text) if GAP in current.context else current.context
        kept = {"kind": current.kind, "type": current.type, "context": context}
        return add_memory(text, project=current.project, replaces=current, mode=Mode.REPLACE, **kept | fields)


def move_project_candidates(*, project: Project, into: Project) -> None:
    with writing():
        record("move", *project.candidates.filter(status=Status.PENDING), actor="owner")
        project.candidates.update(project=into)


def _publish_as_owner(text: str, spans: list[Span], *, edited: bool = True, **fields: Any) -> Revision:
    text, fields["detail"] = safe_text(text).strip(), safe_text(fields.get("detail", ""))
    if not text:
        raise Refused("A memory needs some text.")
    if fields["scope"] == Scope.PROJECT and fields["project"] is None:
        raise Refused("Choose a project for it.")
    if fields["scope"] == Scope.GLOBAL and fields["kind"] == Kind.DECISION:
        fields["kind"] = Kind.PREFERENCE
    old = fields.get("replaces")
    if old and old.project_id is not None and old.project != fields["project"]:
        raise Refused("It cannot replace a memory of another project.")
    for name in "conditions", "exceptions":
        fields[name] = [term | {"value": safe_text(term["value"])} for term in fields.get(name, [])]
    fields["private"] = fields.get("private", False) or bool(old and old.memory.private)
    with writing():
        if edited:
            limits = [term for term in (*fields["conditions"], *fields["exceptions"]) if term["value"] not in text]
            words = "\n".join(filter(None, [text, fields["detail"], spell_terms(limits)]))
            spans = [*spans, Span.whole(store_owner_words(words, project=fields["project"]))]
        candidate = submit(propose(text, spans, **fields), {})
        if candidate.pk and candidate.status == Status.REVIEWING:
            decide(candidate, {}, voter=Voter.OWNER)
        if candidate.result is None:
            raise Refused("It was not saved: these words or that memory were forgotten, or changed in the meantime.")
        return candidate.result
