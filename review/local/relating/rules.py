"""Cut a memory into the separate rules that it holds."""

import re
from functools import lru_cache

from review.local.relating.comparing import is_ban, weigh
from review.local.relating.reading import CHANGES, Reading, read
from review.local.splitting import clauses

_JOINT = re.compile(r"(?= and )|(?=[、]|并且|並且|而且)")


@lru_cache(maxsize=256)
def split_rules(text: str) -> tuple[str, ...]:
    """A condition, exception, reason or contrast ("not npm") stays with the rule that it belongs to."""
    rules: list[str] = []
    for start, end in clauses(text):
        for piece in _JOINT.split(text[start:end]):
            if rules and not (_states_rule(read(rules[-1])) and _adds_rule(read(piece), read(rules[-1]))):
                rules[-1] += f" {piece}"
            else:
                rules.append(piece)
    return tuple(rules) if len(rules) > 1 else (text,)


def _states_rule(text: Reading) -> bool:
    has_predicate = text.select("value") or text.cues & {"verb", "not", "banned", "always"}
    last = text.clauses[-1] if text.clauses else ()
    is_condition = len(text.clauses) == 1 and "when" in (last[0].kind, last[-1].kind)
    return bool(has_predicate) and weigh(text.terms) >= 1 and not is_condition


def _adds_rule(piece: Reading, rule: Reading) -> bool:
    if not _states_rule(piece) or piece.clauses[0][0].kind == "reason" or "except" in piece.cues:
        return False
    fresh = weigh(term for term in piece.terms if term.name not in rule.names)
    if is_ban(piece) != is_ban(rule) or piece.cues & CHANGES:
        kinds = {term.kind for term in rule.select("value")}
        return fresh >= 2 and not any(term.kind in kinds for term in piece.select("value"))
    return fresh >= 1.5
