"""The vote when no model is there to judge a summary: only the user's own words can pass."""

from memory.meaning import IN_WORDS
from memory.models import Kind, Origin, Scope
from review.adoption import asks_to_remember, is_disowned
from review.checks import Ballots, doubt, shared_terms
from review.expiry import find_expiry
from review.limits import concerns_a_client, find_conditions, is_hedged, is_task_limited, stated_scope
from review.local.finding import judge_span
from review.models import Check, Voter
from review.passages import sentence_around
from review.proposals import Proposal
from review.support import is_own_words


def vote_without_model(proposal: Proposal) -> Ballots:
    """Doubts only. A check that is not named passes."""
    candidate, cited, spans = proposal.candidate, proposal.cited, proposal.own_spans
    if not spans:
        return {}
    ballots: Ballots = {}
    said = " ".join(map(sentence_around, spans))
    requested = any(asks_to_remember(span.source.text) for span in spans)
    if not all(is_own_words(part, cited) for part in (candidate.text, candidate.detail) if part):
        ballots[Check.WORDING] = doubt("It is a paraphrase, and no model was available to check it.")
    if is_task_limited(cited if requested else said) and not candidate.expires:
        ballots[Check.DURABILITY] = doubt("The user seems to mean only the task at hand.")
    elif candidate.origin == Origin.CAPTURE and not any(judge_span(s.source.text, s.start, s.end).sure for s in spans):
        ballots[Check.DURABILITY] = doubt("It is not clear that this was meant to last.", Voter.LOCAL)
    if not requested and candidate.kind != Kind.BELIEF and (is_hedged(said) or said.endswith(("?", "？"))):
        ballots[Check.MEANING] = doubt("The user asked or hedged, and no model was available to judge it.")
    if any(is_disowned(span, candidate.text) for span in spans):
        ballots[Check.ATTRIBUTION] = doubt("The user seems to report these words, or to take them back.")
    if candidate.scope == Scope.GLOBAL and concerns_a_client(cited) and stated_scope(said) != "global":
        ballots[Check.SCOPE] = doubt("It seems to concern one client, and was not said of all projects.")
    if why := _find_unstated_limit(proposal):
        ballots[Check.APPLICABILITY] = doubt(why)
    return ballots


def _find_unstated_limit(proposal: Proposal) -> str:
    candidate = proposal.candidate
    old = candidate.replaces
    known = [*old.conditions, *old.exceptions] if old else []
    for term in (*candidate.conditions, *candidate.exceptions):
        if term not in known and term["dimension"] != IN_WORDS and not shared_terms(term["value"], proposal.cited):
            return f"The limit {term['value']!r} is not in the user's words."
    for condition in [] if candidate.conditions else find_conditions(proposal.cited):
        if not shared_terms(condition, candidate.text):
            return f"It seems to drop the user's condition: {condition}"
    stated = find_expiry(proposal.cited, proposal.own_spans[-1].source.local_time)
    expires = candidate.expires
    if expires and expires not in (stated, old and old.expires) and expires.isoformat() not in proposal.cited:
        return "The expiry is not in the user's words."
    return ""
