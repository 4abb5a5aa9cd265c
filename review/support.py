"""Check a statement against the words that it cites."""

import re

from ledger.words import HAN, flatten

_TOKEN = re.compile(rf"[a-z0-9]+|[{HAN}]")
_NEGATION = re.compile(r"\b(?:not|never|no)\b|n't|[不别勿]|禁止")


def find_unsupported(statement: str, cited: str, *, inherited: str = "") -> list[str]:
    """Return the reasons why the cited words do not support the statement."""
    said, known = flatten(statement), flatten(f"{cited}\n{inherited}")
    reasons = [f'The cited words lack the number "{n}".' for n in re.findall(r"\d+", said) if n not in known]
    if _NEGATION.search(said) and not _NEGATION.search(known):
        reasons.append("The statement adds a negation.")
    return reasons


def is_own_words(statement: str, cited: str) -> bool:
    """Tell whether the statement is a run of the cited words."""
    run, whole = (" ".join(_TOKEN.findall(flatten(text))) for text in (statement, cited))
    before, found, _ = f" {whole} ".partition(f" {run} ")
    return bool(run and found) and not _NEGATION.search(before[-12:])
