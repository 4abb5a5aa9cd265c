"""Line up the terms of an old text and a new one."""

from collections.abc import Iterable
from itertools import pairwise

from review.local.relating.reading import ANNOUNCES, CHANGES, Reading, Term

# Values that may as well name the subject of a rule as its choice.
OPEN_KINDS = frozenset({"name", "literal", "code", "system", "period", "daypart"})


def weigh(terms: Iterable[Term]) -> float:
    """How many distinct words the terms amount to. A Chinese character is half a word."""
    return sum({term.name: term.weight for term in terms}.values())


def weigh_shared(text: Reading, other: Reading) -> float:
    return weigh(term for term in text.terms if term.name in other.names)


def get_family(term: Term) -> str:
    """The kind of a value, with all numbers as one."""
    return term.kind.partition(" ")[0]


def find_unmatched(text: Reading, other: Reading) -> list[Term]:
    return [term for term in text.terms if term.name not in other.names]


def find_rival_kinds(old: Reading, new: Reading) -> set[str]:
    """The kinds of which each text picks a value that the other does not."""
    return _find_contrasts(old.select("value"), new.select("value"))


def differ_in_scope(old: Reading, new: Reading) -> bool:
    """Whether they name different environments, tiers, audiences or the like."""
    return bool(_find_contrasts(old.select("scope"), new.select("scope")))


def are_siblings(old: Reading, new: Reading) -> bool:
    """Whether they say one thing of two items: "service-12 is on port 8012", "service-13 is on port 8013"."""
    if new.cues & ANNOUNCES or len(old.terms) != len(new.terms):
        return False
    changed = [(at, a, b) for at, (a, b) in enumerate(zip(old.terms, new.terms, strict=True)) if a.name != b.name]
    if not changed:
        return False
    at, before, after = changed[0]
    is_label = before.subject and after.subject and before.kind == after.kind and at < len(old.terms) - 1
    # A name or number may be the value itself ("Priya is on call"), unless something further on differs too.
    return is_label and (before.kind == "literal" or (before.kind in ("name", "number") and changed[-1][0] > at + 1))


def find_withdrawn(old: Reading, new: Reading) -> list[Term]:
    """What the old text picks and the new one only turns down."""
    withdrawn = {term.name for term in new.terms if term.rejected} - {t.name for t in new.terms if not t.rejected}
    return [term for term in old.terms if not term.rejected and {term.name, term.alias} & withdrawn]


def offers_successor(old: Reading, new: Reading) -> bool:
    """Whether the new text names the old one's value and, beside it, another of the same kind."""
    chosen = (term for term in old.select("value") if not term.rejected)
    recalled = {get_family(term) for term in chosen if {term.name, term.alias} & new.names}
    offered = (term for term in find_unmatched(new, old) if term.role == "value" and not term.rejected)
    return any(get_family(term) in recalled for term in offered)


def find_narrowed(text: Reading, other: Reading, *, step: int = 1) -> set[str]:
    """Shared terms that this text narrows with a word of its own, as "audit" narrows "logs".

    With a step of -1 the word follows, as "planning" follows "sprint".
    """
    return {
        term.name
        for clause in text.clauses
        for word, term in pairwise(clause[::step])
        if "cue" not in (word.role, term.role)
        and term.name in other.names
        and word.name not in other.names
        and (word.role != "value" or (word.subject and word.kind in OPEN_KINDS))
    }


def is_ban(text: Reading) -> bool:
    """Whether the first clause that says anything turns something down, with no other value in its place."""
    opening = next((part.terms for part in text.split() if part.terms), [])
    rejected = {term.kind for term in opening if term.rejected}
    return bool(rejected) and not any(term.kind in rejected for term in text.select("value") if not term.rejected)


def drop_reasons(text: Reading) -> Reading:
    return Reading(text.clauses[:1] + tuple(clause for clause in text.clauses[1:] if clause[0].kind != "reason"))


def focus(old: Reading, new: Reading) -> Reading:
    """The clauses of the new text that speak to the old one, without remarks such as "Alpine was a pain"."""
    parts = new.split()
    if len(parts) < 2:
        return new

    def rate(part: Reading) -> float:
        topic = weigh(term for term in part.select("topic", "word", "scope") if term.name in old.names)
        announces = bool(part.terms and part.cues & (CHANGES | {"now", "standing"}))
        return topic + 1.5 * bool(find_rival_kinds(old, part)) + announces + 0.1 * weigh_shared(old, part)

    core = max(range(len(parts)), key=lambda at: rate(parts[at]))

    def belongs(at: int, part: Reading) -> bool:
        limits = part.cues & {"when", "except"} or part.clauses[0][0].kind == "for"
        has_subject = any(term.subject for term in part.terms)
        continues = at > core and not has_subject and part.cues & (CHANGES | {"verb"}) and "task" not in part.cues
        introduces = at == core - 1 and not part.cues and not any(t.name in old.names for t in part.select("value"))
        clashes = find_rival_kinds(old, part) or find_withdrawn(old, part)
        return bool(
            at == core
            or not part.terms
            or limits
            or continues
            or clashes
            or (introduces and _lacks_subject(parts[core]))
        )

    return Reading(tuple(part.clauses[0] for at, part in enumerate(parts) if belongs(at, part)))


def _lacks_subject(text: Reading) -> bool:
    return not any(term.subject and term.role != "value" for term in text.terms)


def _find_contrasts(old: list[Term], new: list[Term]) -> set[str]:
    before, after = ({(get_family(term), term.name) for term in terms if not term.rejected} for terms in (old, new))
    return {kind for kind, _ in before - after} & {kind for kind, _ in after - before}
