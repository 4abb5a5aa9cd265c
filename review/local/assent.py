"""Recognise a message that adopts what the assistant has just proposed."""

import re

from review.local.splitting import Span, foreign_spans, sentences

_FLAGS = re.VERBOSE | re.IGNORECASE
# Words that settle a matter, against a bare "ok" that only lets the assistant carry on.
_SETTLES = re.compile(
    r"""\b(?: (?:go|going|stick|run)\ with\ (?:that|it|this|your\ \w{1,20}) | agreed | (?:that's|it's)\ (?:settled|decided)
           | (?:make|adopt)\ (?:that|it|this)\ (?:as\ )?(?:the|our|a)\ (?:rule|default|standard|convention)
           | let's\ (?:do|use|adopt)\ (?:that|it|this) | lock\ (?:it|that)\ in | (?:do\ that|that\ way)\ from\ now\ on )\b
      | 就?(?:按|照)(?:[这這]个|這個|你[说說]的|你的(?:方案|建[议議]))(?:定|[来來办辦]|做)? | 就[这這][么麼样樣](?:定|[办辦])
      | 就(?:用|[选選])(?:它|[这這][个個]) | 就定[这這][个個] | [听聽]你的 | 同意 | [采採][纳納]""",
    _FLAGS,
)
_AGREES = re.compile(
    r"(?:yes|yeah|yep|ok|okay|sure|sounds\ good|good\ idea|please\ do)\b | 好 | 行 | 可以 | [对對] | 嗯 | [没沒][问問][题題]",
    _FLAGS,
)
_HOLDS_BACK = re.compile(
    r"""[?？] | n't\b | \b(?:no|not|never|but|maybe|if|unless|except|instead|think|later|try|for\ now|this\ time|today)\b
      | [不别別吗嗎但先] | 想想 | 考[虑慮] | 再[说說看] | 如果 | 除了 | [暂暫][时時] | [这這]次 | 今天 | [试試]""",
    _FLAGS,
)
_PROPOSES = re.compile(
    r"""\b(?:suggest|recommend|propose|how\ about|(?:should|shall|could)\ (?:we|I)|we\ (?:should|could)|let's|I'd\ (?:go|use)
          |want\ me\ to|like\ me\ to)\b | 建[议議] | 推[荐薦] | 提[议議] | 不如 | 要不要? | 可以 | 是否""",
    _FLAGS,
)
_STANDING = re.compile(
    r"""\b(?:from\ now\ on|going\ forward|always|never|standardi[sz]e|convention|by\ default|as\ the\ default|policy)\b
      | 以[后後] | 今[后後] | 一律 | [统統]一 | [约約]定""",
    _FLAGS,
)
_CHOOSES = re.compile(
    r"\b(?:us(?:e|ing)|adopt(?:ing)?|go(?:ing)?\ with|switch(?:ing)?\ to|stor(?:e|ing)|keep(?:ing)?)\b"
    r"| \b(?:recommend|suggest)\ (?!\w{1,20}ing\b)\S{1,40}\ (?:for|as|over)\b | 用 | [选選] | 定[为為在]",
    _FLAGS,
)
_NEXT_STEP = re.compile(
    r"""\b(?:now|next|first|this\ time|temporar\w{1,3}|here|this\ (?:function|line|test|file|loop|bug))\b(?!\ on)
      | 先 | [现現]在 | 接下[来來] | [这這][次里裡] | [临臨暂暫][时時] | 一下""",
    _FLAGS,
)
_ALTERNATIVES = re.compile(r"\b(?:or|either|alternatively)\b|[还還]是|或", re.IGNORECASE)
_LONGEST_ASSENT = 80


def find_assent(text: str, assistant_before: str) -> tuple[Span, str] | None:
    """The user's words of assent and the assistant's sentence, if they adopt one definite, lasting proposal."""
    if not assistant_before or not (said := sentences(text[: 4 * _LONGEST_ASSENT])[:2]):
        return None
    settling = [end for start, end in said if _SETTLES.search(text, start, end)]
    start, end = said[0][0], settling[0] if settling else said[0][1]
    bare = not settling and len(text.strip()) <= 20 and _AGREES.match(text, start)
    if not (settling or bare) or end > _LONGEST_ASSENT or _HOLDS_BACK.search(text, start, said[-1][1] if bare else end):
        return None
    if len(said) > 1 and said[1][0] >= end and re.match(r"but\b|但|不[过過]", text[said[1][0] :], re.IGNORECASE):
        return None
    proposals = _find_proposals(assistant_before)
    lasting = [p for p in proposals if _STANDING.search(p) or (settling and _CHOOSES.search(p))]
    # A bare "yes" answers the last thing asked, which may be a mere next step.
    if len(lasting) != 1 or _ALTERNATIVES.search(lasting[0]) or _NEXT_STEP.search(lasting[0]):
        return None
    return None if bare and lasting[0] != proposals[-1] else ((start, end), lasting[0])


def _find_proposals(reply: str) -> list[str]:
    foreign = foreign_spans(reply)
    own = (reply[start:end] for start, end in sentences(reply) if not any(a <= start < b for a, b in foreign))
    return [sentence for sentence in own if _PROPOSES.search(sentence)]
