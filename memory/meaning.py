"""What a memory's kind and limits mean to the agent that reads it."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

Applicability = Literal["applicable", "unknown", "not-applicable"]

# The dimension of a limit kept in the user's own words. No context can settle it, so the agent must.
IN_WORDS = "case"
EPISTEMIC = {
    "preference": "source-linked-preference",
    "decision": "reported-decision",
    "claim": "reported-not-verified",
    "belief": "tentative-belief",
    "value": "value-not-fact",
    "reference": "source-pointer",
    "episode": "reported-episode",
}
FACTUAL_KINDS = {"claim", "belief", "reference", "episode"}


class Term(TypedDict):
    dimension: str
    value: str


def applicability(conditions: Sequence[Term], exceptions: Sequence[Term], context: Mapping[str, str]) -> Applicability:
    """All conditions must hold, and any one exception excludes."""
    if any(context.get(term["dimension"], term["value"]) != term["value"] for term in conditions):
        return "not-applicable"
    if any(context.get(term["dimension"]) == term["value"] for term in exceptions):
        return "not-applicable"
    return "unknown" if any(term["dimension"] not in context for term in (*conditions, *exceptions)) else "applicable"


def spell_terms(terms: Sequence[Term]) -> str:
    return "; ".join(t["value"] if t["dimension"] == IN_WORDS else f"{t['dimension']}={t['value']}" for t in terms)


def advise(hit: Mapping[str, Any], *, affects_decision: bool, experiment_possible: bool) -> str:
    """What the agent should do with a hit. Never a permission."""
    factual = hit["kind"] in FACTUAL_KINDS
    if hit["applicability"] == "not-applicable" or hit["past"]:
        return "skip"
    if not affects_decision:
        return "continue"
    if hit.get("beliefState") in ("challenged", "conflicted"):
        return "verify"
    if hit["applicability"] == "unknown":
        return "verify" if factual else "ask-context"
    if experiment_possible and hit.get("alternatives") and hit.get("falsifiedBy"):
        return "propose-experiment"
    return "verify" if factual else "use"
