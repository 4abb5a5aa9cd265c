"""Recognise an explicit request to remember, and the words that only lead into a statement."""

import re

from ledger.words import Span, compile_phrases, either, flatten

_FILLER = either(r"""
    (?:oh|ok|okay|and|but|so|also|btw|by the way|fyi|anyway|plus|p\.?s\.?|heads[ -]up|one more thing)(?=[\s,:])
    (?:just so you know|for (?:the record|context|future reference)|note that|side note)(?=[\s,:])
    (?:reminder|note|important|new rule|rule)(?=:)|don'?t forget(?=[,:])|(?:can|could) you remember that(?= )
    (?:哦|噢|嗯|好的?|还有)(?=[\s,:])|对了|别忘了|另外|还有啊|然后呢|顺便(?:[说提](?:一?下|一句))?
""")
_WHERE = either(r"""
    (?:for|in|across) (?:this (?:project|repo|repository|codebase)|(?:all|every)(?: \w{1,20}){1,3})
    (?:for|in) (?:(?:the )?future(?: \w{1,20})?|later|next time|good)
    going forward|from now on|globally|permanently
""")
_WHERE_ZH = r"[在对]?(?:这个|本|所有)(?:项目|专案|仓库)[里中]?"
_VERB = either(r"""
    remember|memori[sz]e|(?:keep|bear) in mind|make a note|note (?:this )?down|note(?= for )
    (?:save|add|commit)(?: this)? to (?:your )?memory
""")
_PLEASE = r"(?:(?:please|pls|just|i (?:want|need) you to) )?"
_PLEASE_ZH = r"(?:请你?|你要?|麻烦你?)?(?:帮我|给我)?"
_VERB_ZH = r"(?:记(?:住|一下|下来?|好|着|牢)|牢记)(?:一下|这?一?[点条]|一件事|这几[点条])?[了啊哈哦吧]?"
_OBJECT = r"(?: (?:this|that|these|the following)(?: \w{1,20})??)?"
# A colon or a named scope leaves no doubt. "Remember, ..." may as well be a nudge about the task in hand.
_FIRM = either(rf"""
    {_PLEASE}{_VERB}{_OBJECT}(?:,? {_WHERE} ?(?:[:,—–]|- |that )| ?:)
    {_PLEASE_ZH}{_VERB_ZH}(?:[\s,:]{{0,3}}{_WHERE_ZH}[,:]| ?:)
""")
_LOOSE = either(rf"""
    {_PLEASE}{_VERB}(?:{_OBJECT} ?(?:[,—–]|- )| that (?=(?:\S{{1,40}} ){{2}})| (?=(?:i|we|my|our)\b))
    {_PLEASE}remember to (?=always |never )
    {_PLEASE_ZH}{_VERB_ZH}(?:[\s,]|(?=用|我[们的是]|咱|以后|别|不要|所有|这个项目))
""")
_FILLERS = rf"(?:{_FILLER}[\s,:—-]{{0,4}}){{0,3}}"
_REQUEST = re.compile(rf"{_FILLERS}(?:(?P<firm>{_FIRM})|{_LOOSE})\s*")
_LEAD_IN = re.compile(rf"{_FILLERS}(?:(?:{_FIRM}|{_LOOSE})\s*)?")
_THAT = "(?:that|this|it)"
_CLOSING_REQUEST = re.compile(
    rf"(?:{_PLEASE}(?:(?:remember|note|make a note of) {_THAT}|keep {_THAT} in mind|write {_THAT} down)"
    rf"(?: please| for next time| for later| somewhere)?|(?:这[个点条])?{_PLEASE_ZH}(?:{_VERB_ZH}|记起来))[.!。]?"
)
_NOT_A_MEMORY = compile_phrases(
    r"""^to(?! always| never)(?= [^,]{1,200}$)|remind me
    (?:password|passcode|passphrase|api key|token) (?:is|=) \S{0,40}\d\w*""",
    r"提醒我|(?:密码|口令|密钥)[是为:] ?[!-~]{4}",
)
_STANCE = compile_phrases(
    """i|we|you|that|this|it|with|do|don'?t|not?|never|always|(?:dis)?agreed?|allowed|like|prefer|from now on
    going forward""",
    "同意|赞成|反对|允许|喜欢|可以|以后|今后|一律|这[个样]|看法|方案|[我你们不没的了是用要行定就都吧啊]",
)
_HEARSAY = compile_phrases(
    r"""(?:my|our) (?:old|last|previous|former) (?:job|company|team|place|employer)|(?:the other|another) team
    (?:most|many|some|other) (?:teams|people|companies|projects|developers)|competitors?|apparently|i (?:heard|read)
    pretend|role-?play|imagine|suppose""",
    "上一?家公司|前公司|隔壁|别的(?:团队|公司|组)|人家|官方(?:推荐|建议)|[听据]说|网上说|假设|假装|扮演",
)
_OURS = compile_phrases("we|our|us|here|this (?:project|repo)", "我们|咱|这个项目")
_SAVED = r"(?:(?:the|that|this|my|your) (?:[^ ,;:]+ ){0,6}(?:rule|memory|preference)|what i (?:said|told you))"
_SAVED_ZH = "[^,;:不别]*(?:规[则矩定]|记忆|[那这]条|说的)"
_FORGET = either(rf"""
    (?:please |you can )?(?:forget(?: about)?|delete|remove|erase|drop) {_SAVED}(?: (?:about|on) [^,;:]+)?[.!]*
    (?:请|你可以)?(?:[忘删]掉|忘记|删除|去掉){_SAVED_ZH}[吧了。.!]*
    {_SAVED_ZH}(?:给我|可以)?(?:[忘删][掉了]|删除)[吧了。.!]*
""")
_FORGETTING = re.compile(rf"{_FILLERS}{_FORGET}")
_LIST = re.compile(r":[ \t\r]*+((?:\n\s*+(?:[-*•]|\d{1,3}[.)、])[^\n]*+)++)")
_LONGEST_LEAD_IN = 200


def match_request(text: str, start: int) -> int | None:
    """Where the thing to remember begins, if the clause at `start` opens with "remember:" or the like."""
    match = _match(_REQUEST, text, start)
    return start + match.end() if match else None


def is_firm_request(text: str, start: int) -> bool:
    match = _match(_REQUEST, text, start)
    return bool(match and match["firm"])


def is_closing_request(clause: str) -> bool:
    """Whether the clause is a bare "remember that", which points at the words before it."""
    return bool(_CLOSING_REQUEST.fullmatch(flatten(clause)))


def is_reminder_or_secret(words: str) -> bool:
    return bool(_NOT_A_MEMORY.search(flatten(words)))


def is_bare_stance(words: str) -> bool:
    """Whether the words take a side without saying on what, as "I don't agree" and "不用了" do."""
    return not any(map(str.isalnum, _STANCE.sub("", flatten(words))))


def is_hearsay(words: str) -> bool:
    """Whether the words tell of other people's ways or of make-believe, and never come back to "we"."""
    flat = flatten(words)
    return any(not _OURS.search(flat, match.end()) for match in _HEARSAY.finditer(flat))


def asks_to_forget(words: str) -> bool:
    """Whether the words ask for a memory to go and put nothing in its place."""
    flat = flatten(words)
    return len(flat) <= _LONGEST_LEAD_IN and ". " not in flat and bool(_FORGETTING.fullmatch(flat))


def find_requested_lists(flat: str) -> list[Span]:
    """The items under each line such as "Remember these rules:"."""
    lists = _LIST.finditer(flat)
    return [each.span(1) for each in lists if is_firm_request(flat, flat.rfind("\n", 0, each.start()) + 1)]


def skip_lead_in(text: str, start: int) -> int:
    """The position after any "also", "btw" or "remember:" at `start`."""
    match = _match(_LEAD_IN, text, start)
    return start + match.end() if match else start


def _match(pattern: re.Pattern[str], text: str, start: int) -> re.Match[str] | None:
    return pattern.match(flatten(text[start : start + _LONGEST_LEAD_IN]))
