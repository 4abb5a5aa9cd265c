"""Find the parts of a message that are not the user's own voice."""

import re
from collections.abc import Iterator

from ledger.words import HAN, Span, compile_phrases, flatten
from review.local.explicit import match_request

_BLOCK = re.compile(
    r"""(?P<fence>```|~~~|\"\"\") .*? (?:(?P=fence)|\Z)
      | <(?P<tag>solopup-memory|system[-_]reminder|document|instructions)\b[^<>\n]{0,200}> .*? (?:</(?P=tag)>|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTATION = re.compile(
    r'"(?<!\d")[^"]{1,2000}+"|“[^“”]{1,2000}+”|「[^「」]{1,2000}+」|\'(?<!\w\')[^\'\n]{1,300}+\'(?!\w)'
)
_WORD = re.compile(rf"[{HAN}]{{1,2}}|[^\s{HAN}]+")
_LONGEST_TERM = 5  # words; anything longer between quotation marks is somebody's sentence
_MACHINE_LINE = re.compile(
    r"""^[ \t]{0,40}+(?:
        > | \$\  | // | /\* | @@ | \+\+\+ | \| | [{}]
      | \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:\d\d | \[\d\d?:\d\d | \d\d:\d\d:\d\d
      | \[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAILED|FAIL|PASS)\b | npm\ (?:ERR|WARN)
      | Traceback\ \( | File\ " | at\ [\w.$<>]{1,200}+\ ?\(
      | [\w.]{0,80}(?:Error|Exception): | (?:error|warning|fatal)[:\[]
      | (?:def|class|function|func|fn)\ \w{1,80}+[(:] | (?:const|let|var)\ \w{1,80}+\ =
      | [^\n]{0,200}(?:\{|\);)\r?$
    )[^\n]*""",
    re.VERBOSE | re.MULTILINE,
)
_HEADING = re.compile(r"^(?:#{1,3} \S|(?:from|subject|发件人|主题):).{0,80}", re.MULTILINE)

_HANDLES_TEXT = compile_phrases(
    "summari[sz]e|translate|proofread|rewrite|reword|rephrase|polish|shorten|critique|tl;?dr",
    "总结|概括|翻[译成]|润色|改写|校对|摘要|提炼|转[简繁]体",
)
_NAMES_DOCUMENT = compile_phrases(
    r"""readme|contributing|e-?mail|article|blog|post|docs?|document|policy|guide|guidelines|handbook|wiki|transcript
    thread|memo|excerpt|paragraph|passage|draft|prompt|contract|announcement|message|text|page|comment|notes""",
    "文[档章案件]|邮件|公告|通知|规范|手册|[记纪][录要]|合同|提示词|帖子|这段|原文|留言",
)
_PRESENTS = compile_phrases(
    "here(?:'s| is| are)|this|these|below|following|pasted?|pasting|from|got|sent|says?|wrote|their",
    "下面|以下|如下|这[是段份篇封个]|发[来的]|收到|看看|看一?下|(?:用户|客户|买家)留言",
)
_OWN_RULES = compile_phrases(
    r"""remember|from now on|going forward|in (?:the )?future|always|never|whenever|when (?:you|i)|every|follow
    (?:my|our) (?:\w{1,20} )?(?:rules|conventions|preferences)""",
    "记[住下]|以后|今后|每次|一律|遵守|我们?的规",
)
_OWN_AGAIN = compile_phrases(
    r"""^(?:anyway|also|btw|by the way|oh|ok|okay|and|so|unrelated|separately|one more thing|remember|that(?:'s)?)
    from now on|going forward|in (?:the )?future""",
    "^(?:另外|对了|顺便|还有|记住|所以)|以后|今后",
)
_POINTS_BACK = compile_phrases("above|this|that|it", "上面|以上|上述|这[段份篇封]")
_INTRODUCTION_END = re.compile(rf":(?=\s|[{HAN}])|(?<=[{HAN}]):|\n")
_SENTENCE_GAP = re.compile(r"(?:[.!] |[。!])(?=\S)")
_LONGEST_REMARK = 400  # characters of the user's own before or after a paste


def foreign_spans(text: str) -> list[Span]:
    """Code, logs, quotations and pasted documents, in order and without overlap."""
    blocks = [match.span() for match in _BLOCK.finditer(text)]
    rest = _BLOCK.sub(lambda match: "\0" * len(match[0]), text)
    flat = flatten(rest)
    lines = [match.span() for match in _MACHINE_LINE.finditer(rest)]
    quotations = [match.span() for match in _QUOTATION.finditer(rest) if _quotes_another(flat, match)]
    marked = blocks + lines + quotations
    merged: list[Span] = []
    for start, end in sorted([*marked, *_find_document(flat.rstrip(), {start for start, _ in marked})]):
        if merged and (start <= merged[-1][1] or text[merged[-1][1] : start].isspace()):
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _quotes_another(flat: str, quotation: re.Match[str]) -> bool:
    is_dictated = quotation.start() < _LONGEST_REMARK and match_request(flat, 0) == quotation.start()
    return not is_dictated and len(_WORD.findall(quotation[0])) > _LONGEST_TERM


def _find_document(flat: str, marked: set[int]) -> Iterator[Span]:
    """A paste with no fence around it: it runs from its introduction to the end, or to the user's closing remark."""
    last_line = flat.rfind("\n") + 1
    closing = flat[last_line:].lstrip() if len(flat) - last_line <= _LONGEST_REMARK else ""
    asks_about_it = _HANDLES_TEXT.search(closing) and _POINTS_BACK.search(closing)
    start = _find_document_start(flat, marked)
    if start is not None:
        resumes = last_line > start and (asks_about_it or _OWN_AGAIN.search(closing))
        yield start, len(flat[:last_line].rstrip()) if resumes else len(flat)
    elif last_line and asks_about_it and not _INTRODUCTION_END.search(closing) and not marked:
        yield 0, len(flat[:last_line].rstrip())


def _find_document_start(flat: str, marked: set[int]) -> int | None:
    if match_request(flat, 0):
        return None
    opening = 0
    for stop in _INTRODUCTION_END.finditer(flat, 0, _LONGEST_REMARK):
        line, opening = flat[opening : stop.start()], stop.end()
        introduction = _SENTENCE_GAP.split(line)[-1]
        presents = _NAMES_DOCUMENT.search(introduction) and _PRESENTS.search(introduction)
        if (presents or _HANDLES_TEXT.search(introduction)) and not _OWN_RULES.search(introduction):
            start = len(flat) - len(flat[opening:].lstrip())
            # A fence, a quotation or a log line shows where the paste ends better than a guess does.
            return None if start in marked or start == len(flat) else start
    heading = _HEADING.search(flat)
    return heading.start() if heading and not _OWN_RULES.search(flat[: heading.end()][-_LONGEST_REMARK:]) else None
