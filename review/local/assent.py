"""Recognise a message that adopts what the assistant has just proposed."""

from ledger.words import Span, compile_phrases, flatten
from review.local.splitting import foreign_spans, sentences

# Words that settle a matter, against a bare "ok" that only lets the assistant carry on.
_SETTLES = compile_phrases(
    r"""(?:go|going|stick|run) with (?:that|it|this|your \w{1,20})|agreed|(?:that's|it's) (?:settled|decided)
    (?:make|adopt) (?:that|it|this) (?:as )?(?:the|our|a) (?:rule|default|standard|convention)
    let's (?:do|use|adopt) (?:that|it|this)|lock (?:it|that) in|(?:do that|that way) from now on""",
    """[按照](?:这个?|你说的|你的(?:方案|建议))|就这[么样](?:定|办)|就[用选定](?:它|这个)
    听你的|同意|采纳|以后[就都]这[么样]""",
)
_AGREES = compile_phrases("yes|yeah|yep|ok|okay|sure|sounds good|good idea|please do", "好|行|可以|对|嗯|没问题")
_HOLDS_BACK = compile_phrases(
    r"\w{1,10}n't|no|not|never|but|maybe|if|unless|except|instead|think|later|try|for now|this time|today",
    "不(?!错)|[别吗但先试]|想想|考虑|再[说看]|如果|除了|暂时|这次|今天",
)
_OBJECTS = compile_phrases("but|except|unless|only|actually|wait", "但|不过|除了|等等|算了")
_PROPOSES = compile_phrases(
    """suggest(?:ion)?|recommend(?:ation)?|propose|how about|(?:should|shall|could) (?:we|i)|we (?:should|could)|let's
    i(?:'d| would) (?:go|use)|(?:want|like) me to""",
    "建议|推荐|提议|不如|要不要?|可以|是否",
)
_STANDING = compile_phrases(
    "from now on|going forward|always|never|standardi[sz](?:e|ing)|convention|by default|as the default|policy",
    "以后|今后|一律|统一|约定",
)
_CHOOSES = compile_phrases(
    r"""us(?:e|ing)|adopt(?:ing)?|go(?:ing)? with|(?:switch|mov)(?:e|ing)? to|stor(?:e|ing)
    (?:recommend|suggest) (?!\w{1,20}ing\b)\S{1,40} (?:for|as|over)""",
    "用|选|定[为在]",
)
_NEXT_STEP = compile_phrases(
    r"now(?! on)|next|first|this time|temporar\w{1,3}|here|this (?:function|line|test|file|loop|bug)",
    "先|现在|接下来|这[次里]|临时|暂时|一下",
)
_ALTERNATIVES = compile_phrases("or|either|alternatively", "还是|或")
_LONGEST_ASSENT, _LONGEST_BARE_ASSENT = 80, 20


def find_assent(text: str, assistant_before: str) -> tuple[Span, str] | None:
    """The user's words of assent and the assistant's sentence, if they adopt one definite, lasting proposal."""
    opening = text[: 4 * _LONGEST_ASSENT]
    if not assistant_before or not (said := sentences(opening)[:2]) or any(a == 0 for a, _ in foreign_spans(opening)):
        return None
    flat = flatten(opening)
    settled = next((end for start, end in said if _SETTLES.search(flat, start, end)), None)
    start, end = said[0][0], settled or said[-1][1]
    is_bare = len(text.strip()) <= _LONGEST_BARE_ASSENT and _AGREES.match(flat, start)
    if not (settled or is_bare) or end > _LONGEST_ASSENT:
        return None
    if "?" in flat[:end] or _HOLDS_BACK.search(flat, start, end) or _OBJECTS.match(flat[end:].lstrip()):
        return None
    proposals = _find_proposals(assistant_before)
    lasting = [each for each in proposals if _is_lasting(flatten(each), settled=bool(settled))]
    # A bare "yes" answers the last thing asked, which may be a mere next step.
    if len(lasting) != 1 or (not settled and lasting[0] != proposals[-1]):
        return None
    return (start, end), lasting[0]


def _find_proposals(reply: str) -> list[str]:
    foreign = foreign_spans(reply)
    own = (reply[start:end] for start, end in sentences(reply) if not any(a <= start < b for a, b in foreign))
    return [sentence for sentence in own if _PROPOSES.search(flatten(sentence))]


def _is_lasting(proposal: str, *, settled: bool) -> bool:
    is_choice = settled and _CHOOSES.search(proposal) and not _NEXT_STEP.search(proposal)
    return bool(is_choice or _STANDING.search(proposal)) and not _ALTERNATIVES.search(proposal)
