"""Tell when a message asks not to be remembered."""

from typing import Literal

from ledger.words import compile_phrases, either, flatten

_DO_NOT = r"(?:do not|don'?t|never|no need to|(?:don'?t|do not) (?:want|need) you to)"
_THIS = either("""
    (?:any of )?(?:this|that|it|these|the following|what follows)(?: (?:one|message|part|bit|conversation|chat))?
    (?:what|anything) i(?:'m| am)? (?:just said|said|say|about to say|about to tell you|tell you)(?: next| here)?
    anything(?: (?:from|in) this (?:message|conversation|chat))?
""")
_END = r"(?= ?(?:[^\w\s'/-]|-+ |\n|$|(?:please|but|though|ok|okay|for later|anywhere|i|my|we|it's|because)\b))"
# A program keeps things "in memory" too.
_MEMORY = r"(?:(?:your |long-term ){1,2}memory|(?<!in )(?<!into )memory|(?:your )?memories)"
# "I don't remember this" reports; only a clause with no subject, or with "you", asks.
_LEAD_INS = ["please", "pls", "but", "and", "so", "just", "btw", "also", "ok", "okay", "oh"]
_ASKING = either("|".join([r"(?<![\w'] )(?<![\w'])", *(rf"(?<=\b{word} )" for word in _LEAD_INS)]))
_OFF_THE_RECORD = "off[ -]the[ -]record(?! (?:type|class|field|table|mode|messaging))"

_BIE = r"(?:(?<![分特识区性类级个告])别|不要|不用|不必|无需|不需要|不许|不准|请勿|勿)"
_ZHE = r"(?:这|那|以下|下面|接下来|刚才|上面)(?:一?[条句段个些次件]|的)?(?:话|事情?|消息|讯息|内容|对话|信息)?"
_JI = "(?:帮我|给我)?(?:记住|记下来?|记忆|记着|记)"
_SAID = "我?(?:刚才|接下来|下面)?说的话?"
_ZH_END = r"(?=[了啊哦哈吧呀啦喔]?(?:[^\w\u3400-\u9fff]|$)|(?<=[个条事话句])我)"

_OPT_OUT = compile_phrases(
    rf"""
    (?:{_ASKING}|(?<=is )|(?<='s )|(?<=ly )|(?<=speaking )){_OFF_THE_RECORD}
    (?:(?:can|could|would) you (?:please )?not|rather you (?:didn'?t|not)) remember {_THIS}{_END}
    you (?:don'?t (?:need|have) to|needn't|shouldn't|should not) remember {_THIS}{_END}
    {_ASKING}{_DO_NOT} (?:remember|memori[sz]e|retain(?! it| that)|make a note of) {_THIS}{_END}
    {_ASKING}{_DO_NOT} (?:save|store|keep|record) (?=what i){_THIS}{_END}
    {_ASKING}{_DO_NOT} (?:save|store|keep|record) (?:any of )?this(?: (?:message|conversation|chat))?{_END}
    (?:don'?t|do not) want you to (?:remember|memori[sz]e) {_THIS}{_END}
    {_DO_NOT} (?:save|store|keep|put|add|write|commit) {_THIS} (?:to|in|into|as a) {_MEMORY}{_END}
    {_ASKING}{_DO_NOT} (?:put|save) this in(?:to)? memory{_END}
    this (?:shouldn't|should not|must not) be remembered{_END}
    (?:keep|leave) {_THIS} out of {_MEMORY}{_END}
    not (?:for (?:the record|{_MEMORY})|to be remembered){_END}
    forget (?:that )?i (?:ever )?(?:said|told you|mentioned) (?:this|that|it){_END}
    """,
    rf"""
    {_BIE}{_JI}(?:{_ZHE}|它|{_SAID}){_ZH_END}
    (?:(?<![\w\u3400-\u9fff])(?<!\w )|{_ZHE}|{_SAID}|但是?|不过)(?:[就请你也先都可]|千万){{0,3}}{_BIE}{_JI}{_ZH_END}
    {_BIE}(?:记录|保存)这一?(?:[条句段]话?|条消息|[段次]对话){_ZH_END}
    这一?(?:[条句段]话?|条消息|[段次]对话|件事)[就请你也先都]{{0,2}}{_BIE}(?:记录|保存|存)(?:下来)?{_ZH_END}
    {_BIE}(?:把{_ZHE})?(?:[记存写放加]|保存|记录)[进入到](?:你的|长期)?记忆(?![体卡棒])
    {_BIE}把{_ZHE}记(?:住|下来?){_ZH_END}
    (?:这|那)一?[条句段]话?[就请你也先都]{{0,2}}{_BIE}记(?![录错混反漏成得在到账号])
    就?当我没说过?{_ZH_END}
    """,
)
_BACK = compile_phrases("just said", "刚才")
_AHEAD = compile_phrases("about to|following|follows|next|off[ -]the[ -]record", "以下|下面|接下来")
# With no more letters than this beside the request, the message has nothing of its own to withhold.
_BARE = 6


def asks_not_to_remember(text: str) -> bool:
    """Tell whether the speaker asks for this message to be left out of memory."""
    return bool(_OPT_OUT.search(flatten(text)))


def find_reach(text: str) -> Literal["previous", "next"] | None:
    """The neighbouring message that a request not to remember is also about."""
    flat = flatten(text)
    if not (request := _OPT_OUT.search(flat)):
        return None
    rest = flat[: request.start()] + flat[request.end() :]
    is_bare = sum(1 if letter.isascii() else 2 for letter in rest if letter.isalnum()) <= _BARE
    if _AHEAD.search(request[0]):
        return "next" if is_bare else None
    return "previous" if is_bare or _BACK.search(request[0]) else None
