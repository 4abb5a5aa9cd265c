"""Stores candidates, counts their votes and publishes those that pass."""

from collections.abc import Sequence

from django.conf import settings

from ledger.barriers import Barriers, load_barriers
from ledger.changes import record, writing
from memory.curating import fold_memory
from memory.meaning import IN_WORDS
from memory.models import Memory, Mode, Origin, Relation, Revision, Scope, Span
from memory.publishing import Entry, confirm_memory, create_memories, is_barred, revise_memory
from memory.queries import current_memories, in_reach
from memory.recall.tokens import tokenize
from review.checks import Ballot, Ballots, shared_terms
from review.local.relating import relate
from review.models import Candidate, Check, Quote, Verdict, Vote, Voter
from review.passages import narrow, trim
from review.proposals import Proposal

Status = Candidate.Status
SEVERITY: list[str] = [Vote.SUPPORTED, Vote.UNCERTAIN, Vote.UNSUPPORTED]
LATEST_FORGOTTEN = 50
REPLACEABLE = ("text", "kind", "scope", "detail", "conditions", "exceptions", "expires")


def submit(proposal: Proposal, objections: Ballots, *, same_as: Memory | None = None) -> Candidate:
    """Store it with code's objections. It is left `reviewing` unless no vote could change the outcome."""
    candidate = proposal.candidate
    with writing():
        if _is_barred(proposal):
            # Not stored: the row would bring back text that was forgotten or erased.
            candidate.status, candidate.reason = Status.NOT_APPLIED, "forgotten"
            return candidate
        store_candidate(proposal)
        _store_votes(candidate, objections)
        if any(ballot.vote == Vote.UNSUPPORTED for ballot in objections.values()):
            decide(candidate, {}, voter=Voter.CODE)
        elif twin := same_as or _find_twin(candidate):
            # Doubtful words add no citation, so a memory's own echo cannot strengthen it.
            _confirm(candidate, twin, by=Voter.CODE, cite=not objections)
    return candidate


def store_candidate(proposal: Proposal) -> None:
    candidate = proposal.candidate
    candidate.save()
    Quote.objects.bulk_create(Quote.of(span, candidate=candidate) for span in proposal.spans)
    record("propose", candidate, actor=candidate.origin)


def decide(candidate: Candidate, ballots: Ballots, *, voter: Voter) -> None:
    """Add a judge's votes and act on the count. Checks without a ballot are supported."""
    with writing():
        if candidate.pk is None or not claim(candidate, Status.REVIEWING):
            return
        _store_votes(candidate, {name: ballots.get(name, Ballot(Vote.SUPPORTED, "", voter)) for name in Check.values})
        votes = set(candidate.verdicts.values_list("vote", flat=True))
        if Vote.UNSUPPORTED in votes:
            close(candidate, Status.REJECTED, "candidate-rejected", by=voter)
        elif Vote.UNCERTAIN in votes:
            _hold(candidate, "review-uncertain" if voter != Voter.CODE else "validation-unavailable", by=voter)
        elif candidate.origin == Origin.CAPTURE and settings.SOLOPUP_CAPTURE != "auto" and voter != Voter.OWNER:
            _hold(candidate, "owner-asks-first", by=voter)
        else:
            publish(candidate, by=voter)


def claim(candidate: Candidate, status: str) -> bool:
    """Whether it still has this status. Ask inside `writing`, so that two deciders cannot both go ahead."""
    if not Candidate.objects.filter(pk=candidate.pk).exists():
        return False
    candidate.refresh_from_db()
    return candidate.status == status


def publish(candidate: Candidate, *, by: str) -> None:
    """Recheck what may have changed since the vote began, then put it in force."""
    with writing():
        proposal = Proposal(candidate, candidate.load_spans())
        old = candidate.replaces
        if _is_barred(proposal) or (old and old.memory.state == Memory.State.FORGOTTEN):
            return close(candidate, Status.NOT_APPLIED, "forgotten", by=by)
        if twin := _find_twin(candidate):
            return _confirm(candidate, twin, by=by)
        if is_stale(candidate):
            return _hold(candidate, "target-changed", by=by)
        revision = Revision.like(candidate, project=candidate.store)
        overrides = old.memory if old and old.memory.project_id is None and candidate.scope == Scope.PROJECT else None
        if not revision.project:  # what is shown in every project holds no more than it must
            revision.proposal = revision.proposal[slice(*trim(revision.proposal, set(tokenize(revision.text))))]
        spans = _choose_citations(proposal, revision)
        entry = Entry(revision, spans, private=candidate.private, overrides=overrides)
        if old and not overrides:
            overridden = old.memory.overrides
            revise_memory(old.memory, entry, actor=by)
            if overridden and overridden.state != Memory.State.FORGOTTEN and not old.memory.project:
                fold_memory(old.memory, into=overridden, actor=by)  # a project's own rule has become the global one
                revision.refresh_from_db()
        else:
            revision.mode = Mode.NEW
            create_memories([entry], actor=by)
        targets = Memory.objects.in_bulk([relation["target"] for relation in candidate.relations], field_name="uid")
        Relation.objects.bulk_create(
            Relation(revision=revision, target=targets[relation["target"]], stance=relation["stance"])
            for relation in candidate.relations
            if relation["target"] in targets
        )
        close(candidate, Status.RECORDED, by=by, result=revision)
        _close_earlier_tries(proposal, by=by)


def is_stale(candidate: Candidate) -> bool:
    """Whether it would displace a value that its review never saw. One said before that value only joins history."""
    old = candidate.replaces
    return bool(old and old.memory.current_id != old.pk and candidate.said_at >= old.memory.value.said_at)


def close(candidate: Candidate, status: str, reason: str = "", *, by: str, result: Revision | None = None) -> None:
    candidate.status, candidate.reason, candidate.decided_by, candidate.result = status, reason, by, result
    candidate.save(update_fields=["status", "reason", "decided_by", "result"])
    record(status, candidate, actor=by)


def _hold(candidate: Candidate, reason: str, *, by: str) -> None:
    alike = Candidate.objects.filter(wording=candidate.wording, project=candidate.project).exclude(pk=candidate.pk)
    if alike.filter(status=Status.REJECTED, decided_by=Voter.OWNER).exists():
        close(candidate, Status.NOT_APPLIED, "rejected-before", by=by)
        return
    for earlier in alike.filter(status=Status.PENDING):
        close(earlier, Status.NOT_APPLIED, "proposed-again", by=by)
    close(candidate, Status.PENDING, reason, by=by)


def _confirm(candidate: Candidate, memory: Memory, *, by: str, cite: bool = True) -> None:
    if cite:
        confirm_memory(memory, _choose_citations(Proposal(candidate, candidate.load_spans()), memory.value), actor=by)
    close(candidate, Status.DUPLICATE, by=by, result=memory.value)


def _choose_citations(proposal: Proposal, revision: Revision) -> Sequence[Span]:
    """Review reads whole clauses, but other projects are shown a global memory's citations."""
    spans = proposal.spans
    return spans if revision.project_id else [narrow(span, proposal.candidate.text) for span in spans]


def _close_earlier_tries(proposal: Proposal, *, by: str) -> None:
    """What has just been saved need not wait in the inbox too, in these words or as a paraphrase of the same ones."""
    candidate = proposal.candidate
    waiting = Candidate.objects.filter(status=Status.PENDING, project=candidate.project, rival=None)
    tries = list(waiting.filter(wording=candidate.wording))
    for span in proposal.own_spans if candidate.origin == Origin.TOOL else ():
        tries += waiting.filter(quotes__source=span.source, quotes__start=span.start, quotes__end=span.end)
    for earlier in set(tries):
        close(earlier, Status.NOT_APPLIED, "proposed-again", by=by)


def _find_twin(candidate: Candidate) -> Memory | None:
    """A current memory that already says all of this."""
    alike = current_memories(candidate.store.pk if candidate.store else None, include_private=True)
    if candidate.replaces:
        alike = alike.filter(pk=candidate.replaces.memory_id)
    for memory in alike.filter(current__wording=candidate.wording):
        value = memory.value
        given = [term for term in (*candidate.conditions, *candidate.exceptions) if term["dimension"] != IN_WORDS]
        adds = any(term not in (*value.conditions, *value.exceptions) for term in given) or candidate.relations
        if candidate.mode == Mode.REPLACE:
            adds = adds or any(getattr(candidate, f) != getattr(value, f) for f in REPLACEABLE)
        if not adds and candidate.detail in ("", value.detail) and candidate.expires in (None, value.expires):
            return memory
    return None


def _is_barred(proposal: Proposal) -> bool:
    candidate, barriers = proposal.candidate, load_barriers()
    return _repeats_forgotten(candidate, barriers) or is_barred(
        barriers,
        wording=candidate.wording,
        project=candidate.store,
        spans=proposal.spans,
        said_at=candidate.said_at if proposal.spans else None,
    )


def _repeats_forgotten(candidate: Candidate, barriers: Barriers) -> bool:
    """Whether it says in other words what was forgotten after it was said."""
    since = [barrier.target for barrier in barriers.in_force if barrier.at >= candidate.said_at]
    forgotten = Memory.objects.filter(in_reach(candidate.project_id), state=Memory.State.FORGOTTEN)
    texts = list(forgotten.filter(uid__in=since[-LATEST_FORGOTTEN:]).values_list("current__text", flat=True))
    verdicts = {text: relate(candidate.text, [text]).verdict for text in texts}
    return any(
        verdict == "same" or (verdict != "replaces" and shared_terms(text, candidate.text) == 1)
        for text, verdict in verdicts.items()
    )


def _store_votes(candidate: Candidate, ballots: Ballots) -> None:
    """One verdict for each check: the more severe stands, and the earlier on a tie."""
    standing = dict(candidate.verdicts.values_list("name", "vote"))
    Verdict.objects.bulk_create(
        (
            Verdict(candidate=candidate, name=name, vote=ballot.vote, voter=ballot.voter, why=ballot.why)
            for name, ballot in ballots.items()
            if name not in standing or SEVERITY.index(ballot.vote) > SEVERITY.index(standing[name])
        ),
        update_conflicts=True,
        unique_fields=["candidate", "name"],
        update_fields=["vote", "voter", "why"],
    )
