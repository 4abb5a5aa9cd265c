"""Cut a message into sentences and clauses, and tell the user's own voice from what they pasted."""

import re

from ledger.words import HAN, Span
from review.local.pasted import foreign_spans

__all__ = ["Span", "clauses", "foreign_spans", "sentences"]

# Matched first, so that punctuation inside them cuts nothing. The last is the break in a hard-wrapped line.
_UNBROKEN = r"""
    `[^`\n]{1,200}` | https?://[!-~]{0,500}[a-z0-9/] | \b(?:e\.g|i\.e|vs|cf|approx|incl|mrs?|dr|prof)\.
  | \b(?:etc|inc|ltd|[ap]\.m)\.(?=\ (?-i:[a-z])) | ^[ \t]{0,8}\d{1,2}\.(?=\ ) | \[REDACTED:[^\]\n]{0,60}\]
  | "[^"\n]{0,300}[^"\n.!?]" | “[^“”\n]{0,300}[^“”\n。！？.!?]” | 「[^「」\n]{1,300}」 | (?<!\w)'[^'\n]{1,120}'(?!\w)
  | \([^()\n]{1,80}\) | （[^（）\n]{1,40}）
  | \n(?<=[^\n]{60}[a-z,]\n)(?=(?-i:[a-z])) | \r\n(?<=[^\n]{60}[a-z,]\r\n)(?=(?-i:[a-z]))
"""
_SENTENCE_END = rf"""
    "[^"\n]{{1,300}}" | “[^“”\n]{{1,300}}” | [。！？]+ | (?<![.!?…])[.!?…]++(?=[\s{HAN}]|$) | (?<=[{HAN}])[!?]+ | \n
"""
_CLAUSE_END = rf"""
    [，；：] | [,;:](?=[\s{HAN}]) | (?<=[{HAN}])[,;:] | —+ | \ (?:--?|–)\  | (?<=[{HAN}])[ 　](?=[{HAN}])
  | \ (?=(?:oh|and)\ (?:and|also|btw|remember|from\ now|going\ forward|in\ (?:the\ )?future)\b)
  | \ (?=and\ (?:by\ the\ way|just\ so\ you\ know|oh)\b)
  | (?<=[{HAN}]{{4}})(?=[还還]有啊|然[后後]呢|[对對]了[{HAN}]{{4}}|另外[{HAN}]{{4}})
"""
# A remark on how "we" do things is a clause of its own; other brackets belong to the words before them.
_ASIDE = r"[(（](?:we\b|our\b|我[们們]|咱)[^()（）\n]{1,200}[)）]"
_FLAGS = re.VERBOSE | re.IGNORECASE | re.MULTILINE
_SENTENCES = re.compile(f"{_UNBROKEN} | (?P<cut>{_SENTENCE_END})", _FLAGS)
_CLAUSES = re.compile(f"(?P<aside>{_ASIDE}) | {_UNBROKEN} | (?P<cut>{_SENTENCE_END} | {_CLAUSE_END})", _FLAGS)
_OPENING = re.compile(r"[\s\ufeff]*(?:[-*•]\s+|\d{1,2}(?:[.)]\s+|[、）]\s*))?")
_LETTER = re.compile(r"\w")


def sentences(text: str) -> list[Span]:
    """Each sentence with its closing punctuation, without surrounding space or a list marker."""
    return _split(text, _SENTENCES)


def clauses(text: str) -> list[Span]:
    """Like `sentences`, but also cut at commas, colons, dashes and the spaces that stand for them in Chinese."""
    return _split(text, _CLAUSES)


def _split(text: str, pattern: re.Pattern[str]) -> list[Span]:
    cuts: list[int] = []
    for match in pattern.finditer(text):
        if match.lastgroup:
            cuts += match.span() if match.lastgroup == "aside" else [match.end()]
    spans = []
    for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True):
        if opening := _OPENING.match(text, start, end):
            start = opening.end()
        if _LETTER.search(text, start, end):
            spans.append((start, start + len(text[start:end].rstrip())))
    return spans
