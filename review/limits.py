"""Read the limits that a person put on a rule: where, when and how surely it holds."""

import re
from typing import Literal

from ledger.words import compile_phrases, flatten

_CONDITION = re.compile(r"\b(when [^,.;]{1,90})|([^,。;:]{1,30}的时候)")
_EXCEPTION = re.compile(r"\b(?:except(?: in| for)?|unless) ([^,.;]{1,100})|([^,。;:]{1,30})除外")
_TASK = compile_phrases("just this once|this time|for this (?:pr|task)", "这次|本次")
_HEDGE = compile_phrases("maybe|perhaps|probably|i suspect|might", "(?<![尽不])可能|我猜|也许|我怀疑")
_PROJECT = compile_phrases("this (?:repo|project|repository|codebase)", "(?:这个|本)(?:项目|仓库|专案)")
_GLOBAL = compile_phrases("(?:all|every)(?: my)? projects?", "(?:所有|不管哪个)(?:项目|专案)")


def find_conditions(text: str) -> list[str]:
    return [text[slice(*m.span(m.lastindex or 0))].strip() for m in _CONDITION.finditer(flatten(text))][:4]


def find_exceptions(text: str) -> list[str]:
    return [text[slice(*m.span(m.lastindex or 0))].strip() for m in _EXCEPTION.finditer(flatten(text))][:4]


def is_task_limited(text: str) -> bool:
    return bool(_TASK.search(flatten(text)))


def is_hedged(text: str) -> bool:
    return bool(_HEDGE.search(flatten(text)))


def stated_scope(text: str) -> Literal["project", "global"] | None:
    flat = flatten(text)
    return "global" if _GLOBAL.search(flat) else "project" if _PROJECT.search(flat) else None
