"""What code can tell about a candidate. Its objections stand, whatever a judge votes."""

from collections.abc import Callable
from typing import NamedTuple

from ledger.models import Source
from memory.meaning import IN_WORDS, spell_terms
from memory.models import Kind, Mode
from memory.recall.tokens import tokenize
from review.adoption import adopts_paste, asks_to_remember_that, is_pasted
from review.expiry import find_expiry
from review.limits import find_exceptions, is_hedged, stated_scope
from review.local.assent import find_assent
from review.local.relating import relate
from review.local.relating.meaning import ALIKE, measure_likeness
from review.models import Check, Vote, Voter
from review.names import spell_out
from review.passages import sentence_around
from review.proposals import Proposal
from review.support import find_unsupported

LEAST_SHARED_TERMS = 0.25


class Ballot(NamedTuple):
    vote: Vote
    why: str = ""
    voter: Voter = Voter.CODE


Ballots = dict[str, Ballot]


def veto(why: str) -> Ballot:
    return Ballot(Vote.UNSUPPORTED, why)


def doubt(why: str, voter: Voter = Voter.CODE) -> Ballot:
    return Ballot(Vote.UNCERTAIN, why, voter)


def find_objections(proposal: Proposal) -> Ballots:
    if not proposal.own_spans:
        return {Check.ATTRIBUTION: doubt("No message from the user was received to support it.")}
    return {name: ballot for name, check in CHECKS.items() if (ballot := check(proposal))}


def shared_terms(text: str, cited: str) -> float:
    terms = set(tokenize(text))
    return (
        len(terms & set(tokenize(f"{cited}\n{spell_out(cited.lower())}"))) / len(terms)
        if terms
        else float(text in cited)
    )


def check_attribution(proposal: Proposal) -> Ballot | None:
    for span in proposal.own_spans:
        source = span.source
        if source.origin != Source.Origin.MESSAGE:
            continue
        if is_pasted(span) and not adopts_paste(span):
            return veto("The cited words are pasted or quoted text, not the user's own.")
        agrees = not proposal.candidate.proposal or find_assent(source.text, source.assistant_before)
        if not agrees and not asks_to_remember_that(source.text):
            return doubt("These are the assistant's words, and the user did not clearly agree to them.")
    return None


def check_wording(proposal: Proposal) -> Ballot | None:
    candidate = proposal.candidate
    old = candidate.replaces.text if candidate.replaces and candidate.mode == Mode.VALUE else ""
    parts = filter(None, [candidate.text, candidate.detail])
    if reasons := [reason for part in parts for reason in find_unsupported(part, proposal.cited, inherited=old)]:
        return veto(" ".join(reasons))
    known = f"{proposal.cited}\n{old}"
    if (
        shared_terms(candidate.text, known) < LEAST_SHARED_TERMS
        and (measure_likeness(candidate.text, known) or 0) < ALIKE
    ):
        return doubt("It is a paraphrase that shares almost no words with what the user said.")
    return None


def check_scope(proposal: Proposal) -> Ballot | None:
    stated = stated_scope(proposal.cited) or stated_scope(" ".join(map(sentence_around, proposal.own_spans)))
    if stated and stated != proposal.candidate.scope:
        where = "all projects" if stated == "global" else "this project only"
        return veto(f"The user said it of {where}, so the scope must be {stated}.")
    return None


def check_meaning(proposal: Proposal) -> Ballot | None:
    candidate = proposal.candidate
    if candidate.kind != Kind.BELIEF and is_hedged(proposal.cited) and not is_hedged(candidate.text):
        return doubt("The user hedged, so it is at most a belief.")
    return None


def check_applicability(proposal: Proposal) -> Ballot | None:
    candidate = proposal.candidate
    if any(term in candidate.exceptions for term in candidate.conditions if term["dimension"] != IN_WORDS):
        return veto("The same term is both a condition and an exception.")
    if not candidate.exceptions:
        for exception in find_exceptions(proposal.cited):
            if not shared_terms(exception, f"{candidate.text}\n{candidate.detail}"):
                return veto(f"It drops the user's exception: {exception}")
    old = candidate.replaces
    known = f"{proposal.cited}\n{spell_terms([*old.conditions, *old.exceptions]) if old else ''}"
    for term in (*candidate.conditions, *candidate.exceptions):
        is_added = term["dimension"] == IN_WORDS and term["value"] not in candidate.text
        if is_added and shared_terms(term["value"], known) < 0.5:
            return veto(f"The limit {term['value']!r} is not in the user's words.")
    said = max(span.source.local_time for span in proposal.own_spans)
    if candidate.expires and candidate.expires < said.date():
        return veto("Its expiry is before the day on which it was said.")
    stated = find_expiry(proposal.cited, said)
    if stated and stated != candidate.expires:
        return veto(f"The user's words hold through {stated.isoformat()}, so that must be its expiry.")
    return None


def check_transition(proposal: Proposal) -> Ballot | None:
    candidate = proposal.candidate
    if not (old := candidate.replaces) or old.memory.revisions.filter(wording=candidate.wording).exists():
        return None
    message = " ".join(map(sentence_around, proposal.own_spans))
    if all(relate(words, [old.text], message=message).verdict == "separate" for words in {candidate.text, message}):
        return doubt("It does not seem to be about the memory that it would replace; both may be true.")
    return None


CHECKS: dict[str, Callable[[Proposal], Ballot | None]] = {
    Check.ATTRIBUTION: check_attribution,
    Check.WORDING: check_wording,
    Check.SCOPE: check_scope,
    Check.MEANING: check_meaning,
    Check.APPLICABILITY: check_applicability,
    Check.TRANSITION: check_transition,
}
