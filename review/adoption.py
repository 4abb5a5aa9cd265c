"""Whether the user made words their own: a paste, the assistant's proposal, or something that they report."""

from ledger.words import compile_phrases, flatten
from memory.models import Span
from review.local.explicit import is_closing_request, match_request
from review.local.splitting import clauses, foreign_spans, sentences

NEARBY = 300

# "Remember that for all projects" points at other words; "remember that we use tabs" brings its own.
_POINTS = compile_phrases(
    r"(?:remember|memori[sz]e|note|save) (?:that|this|it|these|those)"
    r"(?= ?(?:[.,!]|$)| (?:for|in|please|too|globally)\b)",
    r"记(?:住|下来?|一下)(?:这一?[个些点条]|它)[了吧]?(?=[。,!]|$)",
)
_REFUSES = compile_phrases(r"^(?:no|nope|nah)", "^(?:不[行要用好对]?|别)(?=[,。!])")
_REPORTS = compile_phrases(
    r"(?<!\bi )(?<!we )(?:says?|said|thinks|claims?|suggests|suggested|wants|told me)|according to|used to",
    "(?<![我咱])(?<![我咱]们)(?:说(?![明话一])|认为|主张)|据说|[以之]前是?(?=[^,]{0,12}$)|原来|曾经",
)
_RETRACTS = compile_phrases(
    r"i disagree|i don't agree|no,? wait|wait,? no|scratch that|actually,? no|never mind|just kidding",
    "我不同意|我不赞成|不对[,。!]|说错了|算了|开玩笑",
)


def is_pasted(span: Span) -> bool:
    pasted = foreign_spans(span.source.text)
    return sum(max(0, min(end, span.end) - max(start, span.start)) for start, end in pasted) > len(span.quote) / 2


def asks_to_remember(text: str) -> bool:
    return any(_is_request(text, start, end) for start, end in _list_own_clauses(text))


def asks_to_remember_that(text: str) -> bool:
    """Whether it asks to keep words other than its own."""
    own = [text[start:end] for start, end in _list_own_clauses(text)]
    points = any(is_closing_request(clause) or _POINTS.search(flatten(clause)) for clause in own)
    return points and not _REFUSES.match(flatten(text[:NEARBY]))


def adopts_paste(span: Span) -> bool:
    """A request elsewhere in the message is about something else."""
    text = span.source.text
    opens = min((start for start, end in foreign_spans(text) if span.start < end), default=span.start)
    lead = text[max(0, opens - NEARBY) : opens]
    return asks_to_remember_that(text) or any(asks_to_remember(lead[start:]) for start, _ in sentences(lead)[-1:])


def is_disowned(span: Span, statement: str) -> bool:
    """Whether the message only reports the statement, or takes it back."""
    text = span.source.text
    start = span.start + max(0, flatten(span.quote).find(flatten(statement)))
    before = text[max(0, start - NEARBY) : start]
    lead = before[sentences(before + "x")[-1][0] :]
    return bool(_REPORTS.search(flatten(lead)) or _RETRACTS.search(flatten(text[span.end : span.end + 40])))


def _list_own_clauses(text: str) -> list[tuple[int, int]]:
    pasted = foreign_spans(text)
    return [(start, end) for start, end in clauses(text) if not any(first <= start < last for first, last in pasted)]


def _is_request(text: str, start: int, end: int) -> bool:
    return match_request(text, start) is not None or is_closing_request(text[start:end])
