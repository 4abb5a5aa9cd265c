"""Read the limits that a person put on a rule: where, when and how surely it holds."""

import re
from typing import Literal

from ledger.words import compile_phrases, either, flatten, split_listings

MOST_TERMS = 4
LONGEST_TERM = 100

_OCCASION = either("""
    (?:code |pr |design )?reviews?|(?:unit |integration |e2e )?tests|commit messages|pull requests|prs|e-?mails|reports
    docs|documentation|meetings|presentations|slides|production|prod|staging|ci|scripts|migrations|hotfixes|releases
    (?:[\\w.-]+ ){1,2}(?:files|code|scripts|tests|e-?mails|reports|docs|documents)
    (?:[\\w.-]+ ){1,2}(?:projects|branches|builds|clients|customers)
""")
_ZH_OCCASION = "(?:代码评审|代码审查|程式码审查|周报|日报|邮件|会议|单元测试|集成测试)"
_DAYS = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun|week|holi)days|weekends)"
_COMMAND = r"(?<!\bto )(?<!\bi )(?<!you )(?<!we )(?<!and )(?<!\bor )(?<!the )(?:use|add|keep|ask|tell|prefer)"
_MAIN_CLAUSE = rf"(?= (?:always|never|please|then|don't|do not|make sure|you (?:should|must)|{_COMMAND})\b|$)"
_OPENING = r"^(?:(?:and|but|also|so|only|remember|note|from now on):? )*"
_ZH_OPENING = (
    r"^(?:记住|记得|注意|另外|还有|但是?|以后|今后|请|只有|只在|仅在|凡是|每次|每当|当(?![前天])|在(?!线)|[: ])*+"
)

# Each pattern reads one clause, and its group holds the user's words.
_CONDITIONS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"{_OPENING}((?:when(?:ever)?|while|if|during) .+?){_MAIN_CLAUSE}",
        rf"{_OPENING}((?:in|for|on) (?:the )?{_OCCASION}|on {_DAYS})\b",
        # Not "check if", "let me know when" or "even if".
        r"(?<!except)(?<!even)(?<!know)(?<!\bme)(?<!ask)(?<!check)"
        r"(?<!see)(?<!\bas)(?<!sure)(?<!wonder)(?<!\bsay)(?<!hate it)"
        r" ((?:when(?:ever)?|if|during|while(?= \w+ing)) .+?)"
        r"(?= (?:but|except|unless|because|and (?:always|never|use))\b|$)",
        rf"(?<!except)(?<!not) (in {_OCCASION}|on {_DAYS})(?: only)?(?= (?:but|except|unless)\b|$)",
        rf"\bonly ((?:in|for|on) .+?){_MAIN_CLAUSE}",
        # 时 means "when" only outside words such as 超时 and 时间.
        rf"{_ZH_OPENING}((?:(?!除).){{2,40}}?(?:的时候|的情况下|期间"
        rf"|(?<![小同及暂临随平超按准定有当实耗延计限即过工课那这届顿])时(?![间区候长段钟效序刻机代期差限])))",
        rf"{_ZH_OPENING}({_ZH_OCCASION}[中里]|(?<=在)(?:生产|测试|开发|线上|正式)环境)",
        rf"{_ZH_OPENING}(?:如果|要是|假如|若是?|一旦|只要(?=.*就))是?(.{{2,40}}?)(?:的话|就|则|请|$)",
    )
]
_EMPTY_CONDITION = re.compile(
    r"(?:when(?:ever)?|if) (?:possible|needed|necessary|so|not|any|ever|you (?:can|could|like|want|don't mind))$"
    r"|when (?:i|we) (?:was|were|wrote|had|did|\w+[^e]ed)\b|in (?:docs|tests|scripts)$"
    r"|(?:in|for|on) (?:this|that|these|those|my|your|all|any|every|our) (?:\w+ )?(?:code|projects)$"
    r"|可以|可能|方便|必要|有的?时候|[这那到有小]个?时候"
)
_EXCEPTIONS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(?<!try/)(?<!bare )(?<!`)\b(?:except(?! (?:\w*(?:error|exception)|blocks?|clauses?)\b)"
        r"|excluding|with the exception of"
        r"|(?:apart|aside) from|other than|unless|but not(?= (?:in|for|on|when)\b)|(?:does not|doesn't) apply to)"
        rf"(?: (?:in|for|on|when|if|under|inside|within|that))? (.+?)(?:(?= (?:where|which|because|but)\b)"
        rf"|{_MAIN_CLAUSE})",
        r"\bexceptions?(?: is| are|(?<=^exception):) (?!(?:\w+ed|thrown|caught|not|fine|ok)\b)(.+)",
        r"^(?:but |only )?(.+?) (?:is|are) (?:exempt|(?:the|an) (?:only |one )?exception)\b",
        r"^(?:但是?|不过|只有|唯独)?(?:.*(?:\(|但是?|不过|用 ?[!-~]++ (?=[!-~])))?(?:除了?)?(.{1,60}?) ?(?:除外"
        r"|(?<![有无没不一])是?个?例外(?![是:情处])|不在此[列限]|不受此限|不适用$)",
        # 除 also ends verbs such as 删除.
        r"除(?:了|(?![非外]))(?<![删排清移去解消免扣]除)"
        r"(?<![删排清移去解消免扣]除了)(.{1,60}?)[之以]?(?<![例额另海国意])外",
        r"(?<![删排清移去解消免扣])除了(?!.*外)(.{1,60}?)(?:其[他余它]|都|一律|$)",
        r"除非是?(.{1,60}?)(?:否则|不然|才|$)",
        r"(?:例外[是:]|不适用于)(.+)",
    )
]
# "Apart from X, we also need Y" adds to X and excepts nothing.
_ADDITION = re.compile(r"[^。.\n]{0,12}?(?:\balso\b|还[要有得需会能]|也[要得需])")

_TASK = compile_phrases(
    r"""
    (?:just )?this once|just (?:for )?(?:now|today)|this time(?! (?:zone|of|format|series|limit))
    for (?:now|the moment|the time being)
    (?:for|in|on|during) this (?:one )?(?:pr|pull request|mr|task|commit|run|ticket|fix|change|draft)
    (?:for|in|on|during) this (?:one )?(?:session|chat|conversation|reply|answer|question|message|turn)
    for this one(?! \w+(?<!only)(?<!just)(?<!use)(?<!skip))|as a one-off|one[ -]time only|temporarily
    """,
    r"""
    [这本此]一?[次回轮](?![事答复到滚调归询])|就这一?[次回]|仅此一次|暂时|暂且
    临时(?![文目表变工分])|先(?:别|不[要用管]|跳过|这样|凑合)|眼下
    (?:这个|本|当前) ?(?:pr|mr|任务|会话|对话|提交|工单)(?![队调系])
    """,
)
_BEYOND_TASK = compile_phrases(
    r"from now on|going forward|in (?:the )?future|every time|not (?:just|only) (?:this|for)|for now and",
    "[以今往]后(?!再)|从今|每次|下次也|不[只止仅光]是?这",
)
_HEDGE = compile_phrases(
    r"""
    maybe|perhaps|probably|possibly|presumably|apparently|(?:un)?likely|might
    (?:may|could) (?:well )?(?:be|have) (?:\w+ing|an?|the|why|due|because|related|caused)
    i (?:suspect|guess|reckon|wonder|bet|doubt|assume)|suspects
    i(?:'m| am) (?:guessing|not (?:sure|certain))|not (?:\w+ )?sure|unsure
    i (?:think|believe|feel like)(?! (?:we|you) (?:should|must|need))|my (?:guess|hunch|theory|hypothesis|suspicion|gut)
    seems?|appears to|looks like|iirc|afaik|as far as i (?:know|can tell)|if i (?:remember|recall)
    """,
    r"""
    (?<![尽不])可能(?!的话|性)|也许|或许|大概(?! ?[\d一二两三四五六七八九十])
    (?<!不要)(?<!别)猜|怀疑|估计|恐怕|似乎|好像|貌似|看起来|说不定|没准|搞不好
    八成是|多半|不太?确定|应该是|我感觉|感觉[是像]|推测|印象中|我觉得[^,。]{0,12}(?:是|因为|导致)
    """,
)

_PLACE = r"(?:projects?|repos?|repositor(?:y|ies)|code ?bases?|workspaces?|monorepo)"
_PART = "(?:files?|members?|managers?|docs|settings|root)"
_ZH_PLACE = "(?:项目|专案|仓库|代码库|工程(?!师)|工作区| ?repo)"
_GLOBAL = compile_phrases(
    rf"""
    (?:all|every|any|each)(?: of)?(?: my| our| the)?(?: other| future| new)? {_PLACE}(?! {_PART}\b)
    across (?:my |our )?{_PLACE}|(?:whatever|whichever|(?:no matter|regardless of)(?: what| which| the)?) {_PLACE}
    not (?:just|only) (?:in |for )?(?:this {_PLACE}|here)
    (?:remember|save|applies|apply) (?:this |that |it )?(?:globally|everywhere)
    global (?:preference|rule|memory)|^globally|everywhere i work
    """,
    rf"""
    (?:所有|全部|任何|每一?个|各个)的?{_ZH_PLACE}(?!成员|文件|经理)
    (?:不管|无论|不论)是?在?(?:做)?(?:哪一?个|什么|啥){_ZH_PLACE}|跨{_ZH_PLACE}(?:通用|生效|都)
    不[只止仅光]是?(?:限于)?(?:这个|本){_ZH_PLACE}|(?:其他|别的){_ZH_PLACE}也|全[局域](?:记住|生效|适用|偏好|规则|记忆)
    """,
)
_PROJECT = compile_phrases(
    rf"(?:this|the current) (?:\w+ )?{_PLACE}|(?:only|just) here|here only",
    rf"(?:这个?|(?<![版成基脚文样副])本|当前|此|(?<!应)该)的?{_ZH_PLACE}",
)
_CLIENT = compile_phrases(
    r"(?:this|that|the|our) (?:client|customer)|discounts?|contracts?|invoices?|pricing",
    "[这那][个家位]客户|甲方|报价|折扣|打[^,。]{1,3}折|合同|发票",
)
_FOR_GOOD = compile_phrases(
    "from now on|going forward|permanently|for good|indefinitely", "[以今往]后(?!再)|从今|永久|长期"
)
_DENIED = re.compile(
    r"(?:\b(?:not|unlike)(?: in| for)? |n't apply (?:\w+ )?to |(?:不是|并非|不适用于|不要用[到在]|不像))\Z"
)
_WITHIN = re.compile(
    rf"{_PLACE} (?:in|of|under) this |(?<!not )(?:only|just) (?:in |for )?this "
    rf"|{_ZH_PLACE}[里下中的]{{1,2}}(?:所有|每)|(?<!不)[只仅]"
)


def find_conditions(text: str) -> list[str]:
    """Return the user's words for each situation to which the rule is limited."""
    return [words for words in _find_terms(text, _CONDITIONS) if not _EMPTY_CONDITION.match(flatten(words))][
        :MOST_TERMS
    ]


def find_exceptions(text: str) -> list[str]:
    """Return the user's words for each case that the rule leaves out."""
    return _find_terms(text, _EXCEPTIONS)[:MOST_TERMS]


def is_task_limited(text: str) -> bool:
    """Tell whether the words end with the task at hand."""
    flat = flatten(text)
    return bool(_TASK.search(flat)) and not _BEYOND_TASK.search(flat)


def is_for_good(text: str) -> bool:
    return bool(_FOR_GOOD.search(flatten(text)))


def concerns_a_client(text: str) -> bool:
    """Such words must not reach other projects on a guess."""
    return bool(_CLIENT.search(flatten(text)))


def is_hedged(text: str) -> bool:
    """Tell whether the speaker is guessing."""
    return bool(_HEDGE.search(flatten(text)))


def stated_scope(text: str) -> Literal["project", "global"] | None:
    """Return the scope that the words name outright."""
    flat = flatten(text)
    everywhere, here = _find_affirmed(_GLOBAL, flat), _find_affirmed(_PROJECT, flat)
    if everywhere and here:
        # "All repos in this workspace" stays here; "in all my projects, not just this repo" does not.
        return "project" if _WITHIN.search(flat) else "global"
    return "global" if everywhere else "project" if here else None


def _find_affirmed(pattern: re.Pattern[str], flat: str) -> bool:
    return any(not _DENIED.search(flat, max(0, m.start() - 25), m.start()) for m in pattern.finditer(flat))


def _find_terms(text: str, patterns: list[re.Pattern[str]]) -> list[str]:
    flat = flatten(text)
    terms = []
    for start, end in split_listings(flat):
        # No limit is this long, and the patterns are slow on a clause without end.
        if end - start > 4 * LONGEST_TERM:
            continue
        taken = 0
        matches = (match for pattern in patterns for match in pattern.finditer(flat[start:end]))
        for match in sorted(matches, key=lambda match: match.start(1)):
            left, right = match.span(1)
            term = text[start + left : start + right].strip(" \t:：()（）")
            adds = re.search("除了|(?:apart|aside) from|other than", match[0]) and _ADDITION.match(
                flat, start + match.end()
            )
            if left >= taken and 0 < len(term) <= LONGEST_TERM and not adds:
                terms.append(term)
                taken = right
    return list(dict.fromkeys(terms))
