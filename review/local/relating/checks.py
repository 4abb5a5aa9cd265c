"""The checks that can veto the network: nothing is merged or retired on its odds alone."""

import re
from typing import Literal

from ledger.words import compile_phrases, flatten
from review.limits import find_conditions, find_exceptions, is_hedged, is_task_limited
from review.local.relating.comparing import (
    OPEN_KINDS,
    differ_in_scope,
    find_narrowed,
    find_rival_kinds,
    find_unmatched,
    find_withdrawn,
    focus,
    get_family,
    is_ban,
    offers_successor,
    weigh,
    weigh_shared,
)
from review.local.relating.meaning import ALIKE, measure_likeness
from review.local.relating.reading import ANNOUNCES, CHANGES, UNSETTLED, Reading, read
from review.local.relating.rules import split_rules

_LIMITING_CUES = UNSETTLED | {"when", "except", "only", "or", "allow", "pointing", "past", "others"}
# Any rule may hold one of these, so a new one says nothing of which rule is meant.
_COMMON_KINDS = OPEN_KINDS | {"number", "weekday", "month", "colour", "means", "indent", "language", "format"}
_OUTRIGHT = CHANGES | {"correction"}
_NEAR, _VERY_NEAR = 0.5, 0.6
_SIGN = re.compile(r"[<>=≤≥$€£¥+*~^&|]+|(?<!\w)-(?=\d)")
_SEQUENCE = compile_phrases("before|after|first|then|over|than|into|from(?! now)", "先|之前|之后|比|从")
_SPEAKER, _LISTENER = compile_phrases("i|me|my", "我(?!们)"), compile_phrases("you|your", "你")


def is_verbatim(memory: str, statement: str) -> bool:
    before, after = (flatten(text).rstrip(" .!。\n").split() for text in (memory, statement))
    return before == after


def adds_nothing(rule: str, statement: str) -> bool:
    """Whether every term, stance and limit of the statement is in the rule, and nothing that narrows it is missing."""
    old, new = read(rule), read(statement)
    # "pytest, not unittest" adds nothing to "pytest".
    contrasted = set() if is_ban(new) else {term.kind for term in old.select("value") if not term.rejected}
    if any(not (term.rejected and term.kind in contrasted) for term in find_unmatched(new, old)):
        return False
    if any(term.role != "topic" and not term.rejected for term in find_unmatched(old, new)):
        return False
    if is_ban(old) != is_ban(new) or (not is_ban(old) and (find_withdrawn(old, new) or find_withdrawn(new, old))):
        return False
    in_sequence = bool(_SEQUENCE.search(flatten(f"{rule} {statement}")))
    return (
        _list_ordered(old, new, in_sequence) == _list_ordered(new, old, in_sequence)
        and old.cues & _LIMITING_CUES == new.cues & _LIMITING_CUES
        and set(_SIGN.findall(flatten(rule))) == set(_SIGN.findall(flatten(statement)))
        and not _swaps_roles(rule, statement)
    )


def may_replace(memory: str, rule: str, statement: str, around: str) -> bool:
    """Whether the statement is settled, is about this rule, changes it, and loses no other rule of the memory."""
    old = read(rule)
    new = focus(old, read(statement))
    if (new.cues - old.cues) & UNSETTLED or is_hedged(statement) or is_task_limited(statement):
        return False
    if "past" in new.cues - old.cues and not read(around).cues & ANNOUNCES:
        return False
    if "addition" in new.cues and not new.cues & CHANGES:
        return False
    if "when" in new.cues - old.cues and find_conditions(statement):
        return False
    is_alike = (measure_likeness(rule, statement) or 0) >= ALIKE
    return (
        not _has_other_subject(old, new, read(around))
        and (is_alike or (_shares_subject(old, new, read(around)) and not _stands_apart(old, new, read(around))))
        and _differs(old, new)
        and all(other == rule or _is_covered(read(other), new) for other in split_rules(memory))
    )


def states_change(old: Reading, around: Reading) -> bool:
    """A bare "now" also opens reports on the moment, so it counts only where the memory's whole subject is named."""
    is_on_subject = all(term.name in around.names for term in old.select("topic", "scope"))
    announces = around.cues & (ANNOUNCES if is_on_subject else ANNOUNCES - {"now"})
    return bool(announces or find_withdrawn(old, around))


def is_too_near(rule: str, statement: str, around: str) -> bool:
    """Whether the two are so near in meaning that keeping both may well double the rule or contradict it."""
    old, new, nearby = read(rule), read(statement), read(around)
    if nearby.cues & (UNSETTLED | {"addition", "except"}) or _has_other_subject(old, focus(old, new), nearby):
        return False
    likeness = measure_likeness(rule, statement) or 0
    if offers_successor(old, nearby):
        return True
    if nearby.cues & ANNOUNCES:
        return likeness >= (ALIKE if nearby.cues & _OUTRIGHT else _NEAR)
    return likeness >= _VERY_NEAR and not (find_rival_kinds(old, new) and _weigh_own_subject(new, old))


def is_terse_change(memory: str, statement: str) -> bool:
    """Whether the statement names only a new value, of a kind that the memory could hold."""
    old, new = read(memory), read(statement)
    kinds = {get_family(term) for term in new.select("value")} - OPEN_KINDS
    return (
        bool(new.cues & _OUTRIGHT)
        and 0 < weigh(new.terms) <= 2
        and not any(term.subject or term.rejected or term.role == "topic" for term in new.terms)
        and (
            not kinds
            or not old.select("value")
            or bool(find_rival_kinds(old, new))
            or "name" in map(get_family, old.terms)
        )
    )


def is_parallel(rule: str, statement: str) -> bool:
    """Whether the statement is one plain clause that makes the rule's kind of choice for another subject."""
    old, new = read(rule), read(statement)
    if new.cues & (UNSETTLED | _OUTRIGHT | {"task", "past", "others", "pointing", "done"}) or len(new.clauses) > 2:
        return False
    rivals, shared = find_rival_kinds(old, new), weigh_shared(old, new)
    has_own_subject = any(term.subject for term in find_unmatched(new, old))
    is_alike = (rivals and shared >= 1) or rivals - _COMMON_KINDS or shared >= max(1.5, 0.4 * weigh(new.terms))
    is_alike = is_alike or (measure_likeness(rule, statement) or 0) >= _NEAR
    return has_own_subject and bool(is_alike) and not (is_hedged(statement) or is_task_limited(statement))


def choose_mode(rule: str, statement: str) -> Literal["value", "replace"]:
    """A new value keeps the old limits, unless the words set their own, lift them, or turn the rule round."""
    old, new = read(rule), read(statement)
    before, after = ({*find_conditions(text), *find_exceptions(text)} for text in (rule, statement))
    lifts_limits = before and new.cues & {"except", "everywhere"}
    reverses = is_ban(old) != is_ban(new) and not find_rival_kinds(old, new)
    return "replace" if after - before or lifts_limits or reverses else "value"


def _list_ordered(text: Reading, other: Reading, in_sequence: bool) -> list[str]:
    """The terms whose order counts: all in a sequence ("lint before tests"), else the values of each kind."""
    shared = [term for term in text.terms if term.name in other.names and not term.rejected]
    values = sorted((term for term in shared if term.role == "value"), key=get_family)
    return [term.name for term in (shared if in_sequence else values)]


def _swaps_roles(rule: str, statement: str) -> bool:
    before, after = ([bool(who.search(flatten(text))) for who in (_SPEAKER, _LISTENER)] for text in (rule, statement))
    return before != after and before == after[::-1]


def _has_other_subject(old: Reading, new: Reading, around: Reading) -> bool:
    if differ_in_scope(old, new) and not any(term.role == "scope" for term in find_withdrawn(old, around)):
        return True
    narrowed_apart = find_narrowed(old, new) & find_narrowed(new, old)
    return any(term.subject and term.name in narrowed_apart for term in old.terms) or _names_other_setting(old, new)


def _shares_subject(old: Reading, new: Reading, around: Reading) -> bool:
    topic = old.select("topic", "word", "scope")
    shared = weigh(term for term in topic if term.name in around.names)
    names_value = any(term.name in around.names for term in old.select("value") if term.kind in OPEN_KINDS)
    withdrawn = {get_family(term) for term in find_withdrawn(old, around) if term.role == "value"}
    choices = find_rival_kinds(old, new) | withdrawn
    if names_value or choices - _COMMON_KINDS or old.areas & new.areas:
        return True
    return shared >= max(0.25 * weigh(topic), min(1, weigh(topic))) if topic else bool(choices - {"number"})


def _stands_apart(old: Reading, new: Reading, around: Reading) -> bool:
    """Whether each names a subject of its own with nothing to tie them: "the tech lead", "the product manager"."""
    is_tied = around.cues & _OUTRIGHT or any(term.name in around.names for term in old.select("value"))
    return not is_tied and min(_weigh_own_subject(old, new), _weigh_own_subject(new, old)) >= 1


def _weigh_own_subject(text: Reading, other: Reading) -> float:
    own = (term for term in find_unmatched(text, other) if term.subject and not term.rejected)
    return weigh(term for term in own if term.role != "value" or term.kind in OPEN_KINDS)


def _names_other_setting(old: Reading, new: Reading) -> bool:
    """Whether the statement opens with "for partners" or the like, or is about another language or system."""
    lost, added = find_unmatched(old, new), find_unmatched(new, old)
    if all(any(term.kind in ("code", "system") and term.subject for term in terms) for terms in (lost, added)):
        return True
    opens_with_setting = any(clause[0].kind == "for" and set(clause[1:2]) & set(added) for clause in new.clauses)
    return opens_with_setting and not find_withdrawn(old, new)


def _differs(old: Reading, new: Reading) -> bool:
    extends = find_unmatched(new, old) and new.cues & {"now", "standing"}
    return bool(find_unmatched(old, new) or find_withdrawn(old, new) or find_withdrawn(new, old) or extends)


def _is_covered(rule: Reading, new: Reading) -> bool:
    """Whether the statement speaks to this rule of the memory as well."""
    return bool(rule.names & new.names) and all(term.role == "value" for term in find_unmatched(rule, new))
