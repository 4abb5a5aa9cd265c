"""Find the parts of a message that are not the user's own voice."""

import re
from collections.abc import Iterator

_BLOCKS = re.compile(
    r"""(?P<fence>```|~~~|\"\"\") .*? (?:(?P=fence)|\Z)
      | <(?P<tag>solopup-memory|system[-_]reminder|document|instructions)\b[^<>\n]{0,200}> .*? (?:</(?P=tag)>|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTATION = re.compile(r'"[^"]{1,2000}"|“[^“”]{1,2000}”|「[^「」]{1,2000}」|(?<!\w)\'[^\'\n]{1,300}\'(?!\w)')
_WORD = re.compile(r"[一-鿿]{1,2}|[^\s一-鿿]+")
_LONGEST_TERM = 5  # words; anything longer between quotation marks is somebody's sentence
_MACHINE_LINE = re.compile(
    r"""^[ \t]{0,40}(?:
        > | \$\  | // | /\* | @@ | \+\+\+ | \| | [{}]
      | \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:\d\d | \[\d\d?:\d\d | \d\d:\d\d:\d\d
      | \[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAILED|FAIL|PASS)\b | npm\ (?:ERR|WARN)
      | Traceback\ \( | File\ " | at\ [\w.$<>]{1,200}\ ?\( | [\w.]{0,80}(?:Error|Exception|Warning): | (?:error|warning|fatal)[:\[]
      | (?:def|class|function|func|fn)\ \w{1,80}[(:] | (?:const|let|var)\ \w{1,80}\ = | [^\n]{0,200}(?:\{|\);)\r?$
    )[^\n]*""",
    re.VERBOSE | re.MULTILINE,
)

# A request to work on a text, or words that present one as somebody else's.
_HANDLING = r"""
    \b(?:summari[sz]e|translate|proofread|rewrite|reword|rephrase|polish|shorten|critique|tl;?dr)\b
  | [总總][结結] | 概括 | 翻[译譯成] | [润潤]色 | 改[写寫] | 校[对對] | 摘要 | 提[炼煉]
"""
_DOCUMENT = r"""
    \b(?:readme|contributing|e-?mail|article|blog|post|docs?|document|policy|guide|guidelines|handbook|wiki|transcript
       |thread|memo|excerpt|paragraph|passage|draft|prompt|contract|announcement|message|text|page|comment|notes)\b
  | 文[档檔章案件] | [邮郵]件 | 公告 | 通知 | [规規][范範] | 手[册冊] | [记紀記][录錄要] | 合同 | 提示[词詞] | 帖子 | [这這]段 | 原文
"""
_PRESENTING = r"""
    \b(?:here(?:'s|\ is|\ are)|this|these|below|following|pasted?|pasting|from|got|sent|says?|wrote|their)\b
  | 下面 | 以下 | 如下 | [这這][是段份篇封个個] | [发發][来來的] | 收到 | 看看 | 看一?下
"""
_FLAGS = re.VERBOSE | re.IGNORECASE
_HANDLES, _NAMES_DOCUMENT, _PRESENTS = (re.compile(p, _FLAGS) for p in (_HANDLING, _DOCUMENT, _PRESENTING))
_OWN_RULES = re.compile(
    r"""\b(?:remember|from\ now\ on|going\ forward|in\ (?:the\ )?future|always|never|whenever|when\ (?:you|I)|every|follow
          |(?:my|our)\ (?:\w{1,20}\ )?(?:rules|conventions|preferences))\b
      | [记記][住下] | 以[后後] | 今[后後] | 每次 | 一律 | 遵守 | 我[们們]?的[规規]""",
    _FLAGS,
)
_OWN_AGAIN = re.compile(
    r"""(?:anyway|also|btw|by\ the\ way|oh|ok|okay|and|unrelated|separately|one\ more\ thing|p\.?s|remember)\b
      | 另外 | [对對]了 | [顺順]便 | [还還]有 | [记記]住
      | [^\n]{0,120}?(?:\b(?:from\ now\ on|going\ forward|in\ (?:the\ )?future)\b | 以[后後] | 今[后後])""",
    _FLAGS,
)
_POINTS_BACK = re.compile(r"\b(?:above|this|that|it)\b|上面|以上|上述|[这這][段份篇封]", re.IGNORECASE)
_INTRODUCTION_END = re.compile(r"：|:(?=\s)|\n")
_HEADING = re.compile(r"^(?:#{1,3} \S|(?:From|Subject|[发發]件人|主[题題])[:：])", re.MULTILINE)
_LONGEST_REMARK = 400  # characters of the user's own before or after a paste


def foreign_spans(text: str) -> list[tuple[int, int]]:
    """Code, logs, quotations and pasted documents, in order and without overlap."""
    blocks = [match.span() for match in _BLOCKS.finditer(text)]
    rest = _BLOCKS.sub(lambda match: "\0" * len(match[0]), text)
    lines = [match.span() for match in _MACHINE_LINE.finditer(rest)]
    quotations = [match.span() for match in _QUOTATION.finditer(rest) if len(_WORD.findall(match[0])) > _LONGEST_TERM]
    marked = sorted(blocks + lines + quotations)
    merged: list[tuple[int, int]] = []
    for start, end in sorted([*marked, *_documents(rest.rstrip(), {start for start, _ in marked})]):
        if merged and (start <= merged[-1][1] or text[merged[-1][1] : start].isspace()):
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _documents(text: str, marked: set[int]) -> Iterator[tuple[int, int]]:
    """A paste with no fence around it: it runs from its introduction to the end, or to the user's closing remark."""
    last_line = text.rfind("\n") + 1
    closing = text[last_line:].lstrip() if len(text) - last_line <= _LONGEST_REMARK else ""
    asks_about_it = bool(_HANDLES.search(closing) and _POINTS_BACK.search(closing))
    start = _find_document_start(text, marked)
    if start is not None:
        resumes = last_line > start and (asks_about_it or _OWN_AGAIN.match(closing))
        yield start, len(text[:last_line].rstrip()) if resumes else len(text)
    elif last_line and asks_about_it and not _INTRODUCTION_END.search(closing):
        yield 0, len(text[:last_line].rstrip())


def _find_document_start(text: str, marked: set[int]) -> int | None:
    opening = 0
    for stop in _INTRODUCTION_END.finditer(text, 0, _LONGEST_REMARK):
        introduction = re.split(r"[.!。！] ?(?=\S{2})(?<![.!])", text[opening : stop.start()])[-1]
        opening = stop.end()
        start = len(text) - len(text[opening:].lstrip())
        presents = _NAMES_DOCUMENT.search(introduction) and _PRESENTS.search(introduction)
        if (presents or _HANDLES.search(introduction)) and not _OWN_RULES.search(introduction):
            # A fence, a quotation or a log line shows where the paste ends better than a guess does.
            return None if start in marked or start == len(text) else start
    heading = _HEADING.search(text)
    if heading and not _OWN_RULES.search(text, 0, text.find("\n", heading.start())):
        return heading.start()
    return None
