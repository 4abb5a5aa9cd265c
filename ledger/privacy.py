"""Find the clauses that say something private about a person."""

import re

from ledger.words import Span, compile_phrases, flatten, split_clauses

_PRIVATE = compile_phrases(
    """
    my (?:birthday|wife|husband|girlfriend|boyfriend|home address|phone|therapist|doctor|medication)|allergic to
    diagnosed with|i was born|i live at|i(?:'m| am) (?:pregnant|diabetic|gay|a woman|a man)|keep this confidential
    i have (?:diabetes|adhd|asthma|cancer|depression)
    """,
    "我的?(?:生日|老婆|老公|女朋友|男朋友|手机号|身份证|家住)|过敏|确诊|怀孕|离婚|我有.{0,4}[病症]|保密",
)
_SHAPE = re.compile(r"\[private|(?<!\d)1[3-9]\d{9}(?!\d)|@(?:gmail|qq|163|outlook)\.com")


def private_spans(text: str) -> list[Span]:
    """Return the private clauses as code point offsets, in order and without overlap."""
    flat = flatten(text)
    return [(a, b) for a, b in split_clauses(flat) if _PRIVATE.search(flat, a, b) or _SHAPE.search(flat, a, b)]


def is_private(text: str) -> bool:
    return bool(private_spans(text))
