"""Capture by the local judge. It is extractive: a memory's text is the user's own words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ledger.changes import writing
from ledger.models import Source
from ledger.words import overlaps
from memory.models import Kind, Memory, Origin, Revision, Scope, Span
from memory.queries import in_force, load_revisions
from review.capture.cited import is_spoken_for
from review.checks import Ballots, doubt, find_objections
from review.deciding import decide, submit
from review.expiry import find_expiry
from review.limits import stated_scope
from review.local.explicit import asks_to_forget
from review.local.finding import DOUBTFUL, PLAUSIBLE, Finding, find, judge_span
from review.local.relating import Relation, find_change, relate
from review.models import Check, Voter
from review.passages import LONGEST_PASSAGE
from review.proposals import Proposal, find_neighbours, propose

MOST_FINDINGS = 300
LATEST = 3
Draft = tuple[Proposal, Ballots, Memory | None]


class Related(NamedTuple):
    finding: Finding
    relation: Relation
    near: Sequence[Revision]


def capture_locally(source: Source) -> None:
    """Judge first, then store the outcome and mark the source done in one transaction."""
    drafts = [(draft, find_objections(draft[0])) for draft in _read_unclaimed(source)]
    with writing():
        if not Source.objects.filter(pk=source.pk, text=source.text, awaits_capture=True).update(awaits_capture=False):
            return
        for (proposal, doubts, same_as), objections in drafts:
            decide(submit(proposal, objections, same_as=same_as), doubts, voter=Voter.LOCAL)


def sees_something(source: Source) -> bool:
    """Relating a long list takes seconds, so a finding alone answers where it can."""
    spans = (Span(source, each.start, each.end) for each in find(source.text, assistant_before=source.assistant_before))
    return not all(map(is_spoken_for, spans)) or any(_read_unclaimed(source))


def _read_unclaimed(source: Source) -> Iterator[Draft]:
    return (draft for draft in _read(source) if not is_spoken_for(draft[0].spans[0]))


def _read(source: Source) -> Iterator[Draft]:
    findings = find(source.text, assistant_before=source.assistant_before, least=PLAUSIBLE)
    related = (_relate(source, finding) for finding in findings[:MOST_FINDINGS])
    readings = [each for each in related if each.finding.sure or each.finding.durability >= DOUBTFUL]
    is_settled = any(finding.sure and relation.verdict in ("same", "replaces") for finding, relation, _ in readings)
    if not is_settled and (change := _find_change(source)):
        readings = _merge(change, readings)
    kept = (each for each in readings if not asks_to_forget(source.text[each.finding.start : each.finding.end]))
    return (_draft(source, *each) for each in kept)


def _relate(source: Source, finding: Finding) -> Related:
    statement = finding.proposal or source.text[finding.start : finding.end]
    near = _neighbours(statement, source)
    around = source.text[max(0, finding.start - 300) : finding.end + 300]
    relation = relate(statement, [revision.text for revision in near], message=around)
    # "Refresh tokens last 30 days" is as lasting as the project's memory on access tokens beside it.
    own = [revision.text for revision in near if revision.project_id]
    follows_suit = relation.parallel and not finding.suspect and relate(statement, own, message=around).parallel
    return Related(replace(finding, sure=finding.sure or follows_suit), relation, near)


def _find_change(source: Source) -> Related | None:
    """ "Make that 30 seconds" lasts only in the light of the memory that it changes."""
    near = _neighbours(source.text[-LONGEST_PASSAGE:], source)
    if not (change := find_change(source.text, [revision.text for revision in near])):
        return None
    start, end, relation = change
    finding = judge_span(source.text, start, end)
    # Words that read as passing, and announce no change, retire nothing unasked.
    if relation.verdict == "replaces" and not relation.stated and finding.durability < DOUBTFUL:
        relation = replace(relation, verdict="unsure")
    return Related(replace(finding, sure=True), relation, near)


def _merge(change: Related, readings: list[Related]) -> list[Related]:
    """The change takes the place of the findings that it overlaps, and keeps all the words of the sure ones."""
    start, end = change.finding.start, change.finding.end
    apart = [each for each in readings if not overlaps((each.finding.start, each.finding.end), [(start, end)])]
    parts = [change.finding, *(each.finding for each in readings if each.finding.sure and each not in apart)]
    first, last = min(part.start for part in parts), max(part.end for part in parts)
    if change.relation.verdict == "same" and (first, last) != (start, end):
        return readings  # they say more than the memory does
    whole = replace(change.finding, start=first, end=last, private=any(part.private for part in parts))
    return [change._replace(finding=whole), *apart]


def _neighbours(text: str, source: Source) -> list[Revision]:
    """What search finds, and the project's latest memories: a terse change may share no word with its own."""
    found = find_neighbours(text, source.project_id, include_private=True)
    others = in_force().filter(project=source.project_id).exclude(current__in=found).order_by("-current_id")
    return [*found, *load_revisions(list(others.values_list("current", flat=True)[:LATEST]))]


def _draft(source: Source, finding: Finding, relation: Relation, near: Sequence[Revision]) -> Draft:
    span = Span(source, finding.start, finding.end)
    match = None if relation.index is None or relation.verdict == "separate" else near[relation.index]
    scope = Scope.PROJECT if finding.kind == Kind.DECISION else finding.scope
    expires = find_expiry(span.quote, source.local_time)
    old = same_as = None
    doubts: Ballots = {}
    if not finding.sure:
        doubts[Check.DURABILITY] = doubt("It is not clear that this was meant to last.", Voter.LOCAL)
    if match and expires and not match.expires:
        pass  # a rule for a few days stands beside the lasting one, which must outlive it
    elif match and relation.verdict == "same" and expires in (None, match.expires):
        widened = match.scope == Scope.PROJECT and stated_scope(span.quote) == "global"
        same_as = None if widened else match.memory
    elif match:
        old = match
        # Unless the words say otherwise, a change leaves a project's rule in its project, and touches a global
        # rule everywhere only if it reads as global itself.
        scope = stated_scope(span.quote) or (Scope.PROJECT if match.scope == Scope.PROJECT else scope)
        if relation.verdict == "unsure" or (finding.kind == Kind.BELIEF != match.kind):
            doubts[Check.TRANSITION] = doubt("It may replace this memory, or both may be true.", Voter.LOCAL)
    proposal = propose(
        finding.proposal or span.quote,
        [span],
        project=source.project,
        conversation=source.conversation,
        origin=Origin.CAPTURE,
        kind=Kind.PREFERENCE if finding.kind == Kind.DECISION and scope == Scope.GLOBAL else finding.kind,
        scope=scope,
        private=finding.private,
        proposal=finding.proposal,
        replaces=old,
        mode=relation.mode,
    )
    return proposal, doubts, same_as
