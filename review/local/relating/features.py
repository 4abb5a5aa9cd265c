"""Describe a pair of texts by how their terms line up. No feature names a subject, so any trade reads alike."""

from collections.abc import Iterable
from math import log1p

from review.local.relating.comparing import (
    OPEN_KINDS,
    differ_in_scope,
    drop_reasons,
    find_narrowed,
    find_rival_kinds,
    find_unmatched,
    find_withdrawn,
    focus,
    get_family,
    is_ban,
    offers_successor,
    weigh,
)
from review.local.relating.meaning import ALIKE
from review.local.relating.reading import ANNOUNCES, CHANGES, Reading, Term

_CUES = """changed change swap drop dropped allow now standing always correction addition repeat when except passing
    pointing unsettled others past task done new trouble everywhere only excess""".split()  # noqa: SIM905
_NEARBY_CUES = (
    "addition",
    "now",
    "standing",
    "correction",
    "repeat",
    "passing",
    "unsettled",
    "others",
    "past",
    "trouble",
    "task",
    "new",
)


def describe_pair(old: Reading, said: Reading, around: Reading, likeness: float | None) -> dict[str, float]:
    """`around` is what was said together with its neighbouring sentences."""
    old, new = drop_reasons(old), focus(old, said)
    lost, added = find_unmatched(old, new), find_unmatched(new, old)
    return (
        _describe_topics(old, new, lost, added)
        | {
            "has likeness": float(likeness is not None),
            "likeness": 0.0 if likeness is None else (likeness - ALIKE) * 5,
        }
        | _describe_areas(old, new, said)
        | _describe_values(old, new, lost, added)
        | _describe_stance(old, new, around)
        | {f"cue {cue}": float(cue in new.cues) for cue in _CUES}
        | {f"nearby {cue}": float(cue in around.cues - new.cues) for cue in _NEARBY_CUES}
        | _describe_announcement(old, new, around, likeness)
        | {"nearby change": float(bool(CHANGES & (around.cues - new.cues))), "old when": float("when" in old.cues)}
    )


def _share(part: Iterable[Term], whole: Iterable[Term]) -> float:
    return weigh(part) / (weigh(whole) + 0.25)


def _describe_announcement(old: Reading, new: Reading, around: Reading, likeness: float | None) -> dict[str, float]:
    """A word of change says more when the two texts have a choice or a meaning in common."""
    announces = bool(around.cues & ANNOUNCES)
    recalled = any({term.name, term.alias} & around.names for term in old.select("value") if not term.rejected)
    offered = any(term.role == "value" and not term.rejected for term in find_unmatched(around, old))
    return {
        "any change": float(announces),
        "announces rival": float(announces and bool(find_rival_kinds(old, new))),
        "announces alike": announces * max(0.0, (likeness or 0) - ALIKE / 2) * 4,
        "old and new value": float(offers_successor(old, around)),
        "announces with old value": float(announces and recalled),
        "old value in excess": float("excess" in around.cues and recalled),
        "withdrawn for another": float(offered and any(t.role == "value" for t in find_withdrawn(old, around))),
        "past alone": float("past" in new.cues and not announces),
    }


def _describe_topics(old: Reading, new: Reading, lost: list[Term], added: list[Term]) -> dict[str, float]:
    old_topic, new_topic = (text.select("topic", "word", "scope") for text in (old, new))
    shared = [term for term in old_topic if term.name in new.names]
    old_subject, new_subject = ([term for term in text.terms if term.subject] for text in (old, new))
    lost_subject, added_subject = (weigh(t for t in terms if t.subject and not t.rejected) for terms in (lost, added))
    lost_rest, added_rest = (weigh(t for t in terms if not t.subject and t.role != "value") for terms in (lost, added))
    old_modified, new_modified = find_narrowed(old, new), find_narrowed(new, old)
    return {
        "shared topic": log1p(weigh(shared)),
        "any shared topic": min(weigh(shared), 1),
        "old topic covered": _share(shared, old_topic),
        "new topic covered": _share(shared, new_topic),
        "old covered": 1 - _share(lost, old.terms),
        "new covered": 1 - _share(added, new.terms),
        "old subject covered": _share((t for t in old_subject if t.name in new.names), old_subject),
        "new subject covered": _share((t for t in new_subject if t.name in old.names), new_subject),
        "old has no topic": float(not old_topic),
        "new has no topic": float(not new_topic),
        "lost subject": log1p(lost_subject),
        "added subject": log1p(added_subject),
        "other subject": min(lost_subject, added_subject, 1),
        "same subject": float(bool(old_subject) and not lost_subject and not added_subject),
        "same frame": float(bool(shared and lost and added) and not any(t.subject for t in (*lost, *added))),
        "lost rest": log1p(lost_rest),
        "added rest": log1p(added_rest),
        "other rest": min(lost_rest, added_rest, 1),
        "other topic": float(all(any(term.role == "topic" for term in terms) for terms in (lost, added))),
        "added topic": log1p(weigh(term for term in added if term.role == "topic")),
        "other head": float(bool(find_narrowed(old, new, step=-1) & find_narrowed(new, old, step=-1))),
        "old modifier": float(bool(old_modified)),
        "new modifier": float(bool(new_modified)),
        "other modifier": float(bool(old_modified & new_modified)),
        "other scope": float(differ_in_scope(old, new)),
        "lost scope": float(any(term.role == "scope" and term.kind != "bound" for term in lost)),
        "added scope": float(any(term.role == "scope" and term.kind != "bound" for term in added)),
    }


def _describe_areas(old: Reading, new: Reading, said: Reading) -> dict[str, float]:
    shared = old.areas & said.areas
    return {
        "shared area": float(bool(shared)),
        "shared areas": log1p(len(shared)),
        "old areas covered": len(shared) / (len(old.areas) + 0.25),
        "new areas covered": len(shared & new.areas) / (len(new.areas) + 0.25),
        "other area": float(bool(old.areas - said.areas and new.areas - old.areas)),
    }


def _describe_values(old: Reading, new: Reading, lost: list[Term], added: list[Term]) -> dict[str, float]:
    rivals = find_rival_kinds(old, new)
    gone, come = ([term for term in terms if term.role == "value" and not term.rejected] for terms in (lost, added))
    picked = {term.name for term in new.terms if not term.rejected}
    kept = [term for term in old.select("value") if term.name in picked and not term.rejected]
    return {
        "rival": float(bool(rivals)),
        "rival choice": float(bool(rivals - {"number", *OPEN_KINDS})),
        "rival number": float("number" in rivals),
        "rival measure": float(any(" " in kind for kind in {t.kind for t in gone} & {t.kind for t in come})),
        "rival name": float(bool(rivals & {"name", "literal"})),
        "several rivals": float(len(rivals) > 1),
        "rival subject": float(all(any(t.subject and t.kind in OPEN_KINDS for t in ts) for ts in (gone, come))),
        "lost value": float(bool(gone)),
        "added value": float(bool(come)),
        "other value": float(bool(gone and come)),
        "added values": log1p(len(come)),
        "unmatched kind": float(any(get_family(term) not in rivals for term in come)),
        "kept value": float(bool(kept)),
        "kept every value": float(bool(kept) and not gone),
        "old has no value": float(not old.select("value")),
    }


def _describe_stance(old: Reading, new: Reading, around: Reading) -> dict[str, float]:
    withdrawn = find_withdrawn(old, around)
    restored = find_withdrawn(new, old)
    flipped = _share([*withdrawn, *restored], old.terms)
    return {
        "named aside": _share((t for t in find_unmatched(old, new) if {t.name, t.alias} & around.names), old.terms),
        "value named aside": float(any(t.name in around.names - new.names for t in old.select("value"))),
        "reversed": flipped * (is_ban(old) != is_ban(new)),
        "withdrawn value": float(any(term.role == "value" for term in withdrawn)),
        "withdrawn": _share(withdrawn, old.terms),
        "restored": _share(restored, (term for term in old.terms if term.rejected)),
        "withdrew another": float(any(t.rejected and t.name not in old.names for t in new.select("value"))),
        "both ban": float(is_ban(old) and is_ban(new)),
        "only old bans": float(is_ban(old) and not is_ban(new)),
        "only new bans": float(is_ban(new) and not is_ban(old)),
    }
