"""Check a statement against the words that it cites. These checks can veto any vote."""

import re

from ledger.words import HAN, flatten
from review.names import find_new_names
from review.negation import find_changed_negations, read_stance
from review.quantities import find_quantities

_HAN = re.compile(f"[{HAN}]")
_LATIN_WORD = re.compile("[a-z]+")
_ENGLISH = re.compile(r"\b(?:the|an?|is|are|to|for|in|of|with|and|not|use|our|my|we|always|never)\b", re.ASCII)
# Words, numbers, Chinese characters and the marks that carry meaning, such as those in `-1`, `5%`, `.env` and `a/`.
_TOKEN = re.compile(
    rf"[{HAN}]|\d+(?:[.,:]\d+)*|[^\W\d_{HAN}]+(?:'[a-z]+)?|\.(?=[a-z])|(?<![^\W{HAN}])--?(?=\w)|!(?==)"
    r"""|[^\s\w.,;:!'"`*()\[\]。、「」『』《》【】—…-]"""
)
_JOINED = re.compile(r"[a-z\d][-_./]?[a-z\d]|[一二两三四五六七八九十百千万]{2}|\d[%万千]|[-<>]\d|[a-z][+#]")
_QUESTION = re.compile(r"[^,.。;!\n]{0,200}?(?:\?|吗)")


def find_unsupported(statement: str, cited: str, *, inherited: str = "") -> list[str]:
    """Return the reasons why the cited words do not support the statement, or none.

    In a revision, `inherited` is the earlier memory's text, whose names and numbers may be used again.
    """
    known = f"{cited}\n{inherited}"
    said, source, earlier = flatten(statement), flatten(cited), flatten(inherited)
    if _is_translated(said, source) and (not inherited or _is_translated(said, earlier)):
        return ["The statement is not in the language of the cited words."]
    names = find_new_names(statement, known, in_chinese=_is_chinese(said))
    return [
        *(f'The cited words do not have "{number}".' for number in _find_new_numbers(statement, known)),
        *(f'The cited words do not name "{name}".' for name in names),
        *find_changed_negations(said, source, earlier),
    ]


def is_own_words(statement: str, cited: str) -> bool:
    """Tell whether the statement is a run of the cited words that means there what it means alone."""
    said, source = flatten(statement), flatten(cited)
    run = _TOKEN.findall(said)
    if not any(token[0].isalnum() for token in run):
        return False
    if said == source:
        return True
    tokens = list(_TOKEN.finditer(source))
    whole = f" {' '.join(token[0] for token in tokens)} "
    at = whole.find(f" {' '.join(run)} ")
    if at < 0:
        return False
    first = whole.count(" ", 0, at)
    start, end = tokens[first].start(), tokens[first + len(run) - 1].end()
    if (
        _cuts_word(source, start)
        or _cuts_word(source, end)
        or ("?" not in run and "吗" not in run and _QUESTION.match(source, end))
    ):
        return False
    for denial in read_stance(source).denials:
        if start < denial.scope[1] and end > denial.scope[0] and not start <= denial.word[0] < denial.word[1] <= end:
            return False
    # Punctuation can carry the meaning after all: "不，用 yarn" is not "不用 yarn".
    return not find_changed_negations(said, source[start:end])


def _cuts_word(flat: str, at: int) -> bool:
    joins = (_JOINED.match(flat, start) for start in range(max(0, at - 2), at))
    return any(join and join.end() > at for join in joins)


def _is_chinese(flat: str) -> bool:
    return len(_HAN.findall(flat)) > 3 * len(_ENGLISH.findall(flat))


def _is_translated(said: str, source: str) -> bool:
    if _is_chinese(said) == _is_chinese(source):
        return bool(_HAN.search(said)) and not _HAN.search(source)
    # Mixed text may be cut down to its part in one language, so what tells is the share of new words.
    script = _HAN if _is_chinese(said) else _LATIN_WORD
    words = set(script.findall(said))
    return 3 * len(words - set(script.findall(source))) > len(words)


def _find_new_numbers(statement: str, known: str) -> list[str]:
    given = list(find_quantities(flatten(known)))
    readings = {reading for quantity in given for reading in quantity.readings}
    figures = {figure for quantity in given for figure in quantity.figures}
    bare = {reading.value for reading in readings if not reading.dimension}
    flat = flatten(statement)
    new = []
    for quantity in find_quantities(flat):
        start, end = quantity.span
        # The digits of `k8s` or `utf8` are checked with the name.
        in_name = re.fullmatch(r"[a-uw-z]\d", flat[max(0, start - 1) : start + 1])
        has_unit = any(reading.dimension for reading in quantity.readings)
        # A unit may be added or left out, but not changed.
        if quantity.readings & readings or (
            quantity.figures & bare if has_unit else {r.value for r in quantity.readings} & figures
        ):
            continue
        if quantity.is_firm and not in_name:
            new.append(statement[start:end].strip())
    return list(dict.fromkeys(new))
