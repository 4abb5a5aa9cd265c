"""Find the parts of a message that are not the user's own voice."""

import re

from ledger.words import HAN, Span, compile_phrases, flatten
from review.local.explicit import match_request

_BLANK = "\0"
_BLANKED = re.compile(r"\0++(?:\s++\0++)*+")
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
_HEADING = re.compile(
    r"^(?:(?P<title>#{1,3} \S.{0,80})|(?:from|subject|fwd|发件人|主题|主旨):"
    r"|(?:hi|hello|dear) (?:all|team|everyone),\r?$|各位同[事仁])",
    re.MULTILINE,
)

_HANDLES_TEXT = compile_phrases(
    "summari[sz]e|translate|proofread|rewrite|reword|rephrase|polish|shorten|critique|tl;?dr",
    "总结|概括|翻[译成]|润色|改写|校对|摘要|提炼|归纳|浓缩|抓重点|转[简繁]体",
)
_NAMES_DOCUMENT = compile_phrases(
    r"""readme|contributing|e-?mail|article|blog|post|docs?|document|policy|guide|guidelines|handbook|wiki|transcript
    thread|memo|excerpt|paragraph|passage|draft|prompt|contract|announcement|message|text|page|comment|notes
    job ad|ticket|issue|prd|feedback|review|minutes|clause|section""",
    "文[档章案件]|邮件|公告|通知|规范|手册|[记纪][录要]|合同|提示词|帖子|这段|原文|留言|作文|对话|逐字稿|须知|条款",
)
_PRESENTS = compile_phrases(
    "here(?:'s| is| are)|this|these|below|following|pasted?|pasting|from|got|sent|says?|wrote|their",
    "下面|以下|如下|这[是段份篇封个]|发[来的]|收到|看看|看一?下|(?:用户|客户|买家)留言",
)
_PASSES_ON = compile_phrases(
    "(?:got|found|copied|received) this|(?:sent|wrote|posted|forwarded)(?: me| us)? (?:this|the following)",
    "[发传寄]来的?$|[发传]这个来|[抄扒摘]来?的",
)
_OWN_RULES = compile_phrases(
    r"""remember|from now on|going forward|in (?:the )?future|always|never|whenever|when (?:you|i)|every|follow
    (?:my|our) (?:\w{1,20} )?(?:rules|conventions|preferences)""",
    "记[住下]|以后|今后|每次|一律|遵守|我们?的规",
)
_OWN_AGAIN = compile_phrases("^(?:anyway|btw|by the way|oh|unrelated|separately|that(?:'s)?)", "^(?:对了|顺便)")
# Documents say these too, so they count only in a paragraph of their own or after a long paste.
_PERHAPS_OWN_AGAIN = compile_phrases(
    "^(?:also|ok|okay|and|so|one more thing|remember)|from now on|going forward|in (?:the )?future",
    "^(?:另外|还有|记住|所以)|以后|今后",
)
_POINTS_BACK = compile_phrases("above|this|that|it", "上面|以上|上述|这[段份篇封]")
_INTRODUCTION_END = re.compile(rf":(?=\s|[{HAN}])|(?<=[{HAN}]):|\n")
_SENTENCE_GAP = re.compile(r"(?:[.!] |[。!])(?=\S)")
_LONGEST_REMARK = 400  # characters of the user's own before or after a paste


def foreign_spans(text: str) -> list[Span]:
    """Code, logs, quotations and pasted documents, in order and without overlap."""
    rest = _BLOCK.sub(_blank, text.replace(_BLANK, " "))
    rest = _MACHINE_LINE.sub(_blank, rest)
    rest = _QUOTATION.sub(lambda match: _blank(match) if _quotes_another(match) else match[0], rest)
    if document := _find_document(flatten(rest).rstrip()):
        start, end = document
        rest = rest[:start] + _BLANK * (end - start) + rest[end:]
    return [match.span() for match in _BLANKED.finditer(rest)]


def _blank(match: re.Match[str]) -> str:
    return _BLANK * len(match[0])


def _quotes_another(quotation: re.Match[str]) -> bool:
    is_dictated = quotation.start() < _LONGEST_REMARK and match_request(quotation.string, 0) == quotation.start()
    return not is_dictated and len(_WORD.findall(quotation[0])) > _LONGEST_TERM


def _find_document(flat: str) -> Span | None:
    """A paste with no fence around it: it runs from its introduction to the end, or to the user's closing remark."""
    if match_request(flat, 0):
        return None
    last_line = flat.rfind("\n") + 1
    closing = flat[last_line:].lstrip() if len(flat) - last_line <= _LONGEST_REMARK else ""
    before_closing = len(flat[:last_line].rstrip())
    asks_about_it = _HANDLES_TEXT.search(closing) and _POINTS_BACK.search(closing)
    start = _find_introduced(flat) or _find_heading(flat)
    if start is None:
        is_bare = before_closing and asks_about_it and _BLANK not in flat and ":" not in closing
        return (0, before_closing) if is_bare else None
    stands_apart = flat.count("\n", before_closing, last_line) > 1 or before_closing - start > _LONGEST_REMARK
    has_no_body = start >= last_line > 0 and not flat[:before_closing].endswith(":")
    resumes = _OWN_AGAIN.search(closing) or ((stands_apart or has_no_body) and _PERHAPS_OWN_AGAIN.search(closing))
    if resumes and has_no_body:
        return None
    return start, before_closing if (resumes or asks_about_it) and last_line > start else len(flat)


def _find_introduced(flat: str) -> int | None:
    opening = 0
    for stop in _INTRODUCTION_END.finditer(flat, 0, _LONGEST_REMARK):
        line, opening = flat[opening : stop.start()], stop.end()
        introduction = _SENTENCE_GAP.split(line)[-1]
        handles, names = _HANDLES_TEXT.search(introduction), _NAMES_DOCUMENT.search(introduction)
        presents = (handles or names) and _PRESENTS.search(introduction)
        introduces = presents or (handles and stop[0] == ":") or _PASSES_ON.search(introduction)
        if introduces and not _OWN_RULES.search(introduction):
            body = flat[opening:].lstrip()
            # A fence, a quotation or a log line shows where the paste ends better than a guess does.
            return len(flat) - len(body) if body and not body.startswith(_BLANK) else None
    return None


def _find_heading(flat: str) -> int | None:
    heading = _HEADING.search(flat)
    if not heading or (heading["title"] and _OWN_RULES.search(flat[: heading.end()][-_LONGEST_REMARK:])):
        return None
    return heading.start()
