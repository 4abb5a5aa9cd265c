"""Classes of words that play the same part in a sentence. The classifier learns what each class is worth.

They let a wording that the training set never used share the evidence of those that it did, in both languages.
Where two classes match at one place, the earlier wins.
"""

import re

from ledger.words import HAN, either

_CLASSES = {
    "RETRACT": (
        """scratch that|never ?mind|ignore (?:that|me)|forget (?:that|it|i said)|just kidding|jk|kidding|joking|lol|haha
        on second thoughts?|actually,? no|wait,? no|no,? wait|yeah,? right|take that back|disregard""",
        "算了|当我没说|开玩笑|哈哈|收回|逗你|才怪|说着玩|不对",
    ),
    "UNDECIDED": (
        """what if|suppose|supposing|imagine|hypothetically|thinking (?:about|of|out loud)|considering|wonder(?:ing)?
        toying with|tempted|(?:not|haven't|hasn't|nothing) (?:\\w+ )?(?:decided|sure|settled)
        someday|one day|undecided""",
        "假如|假设|假使|万一|要不要?|考虑|在想|纠结|还?没(?:想好|定|决定)|再说|再看|哪天|说不定|犹豫",
    ),
    "FUTURE": (
        """from (?:now|here|today|this point|next \\w+)(?: on(?:wards?| out)?| forward)?|(?:going|moving) forward
        in (?:the )?future|henceforth|next time|for good|any ?more|no longer|as of|starting (?:today|now|next)
        permanently|for (?:the )?future|future""",
        "(?<![^\\W以那你我但请得说住们是])(?:以后|之后|后面|后续)|今后|往后|从(?:现在|今天|今|此|下.)(?:开始|起)?|即日起|下次|下回|不再",
    ),
    "PROJECT": (
        """(?:this|our|the whole) (?:repo|repository|project|codebase|team|company|client|shop|lab|firm|monorepo)
        around here|(?:project|repo|team|company)-wide|house style""",
        "(?:这个|本|整个|咱们|我们)(?:项目|仓库|专案|团队|公司|组)|我们这边?|项目里|全站|全项目",
    ),
    "EVERYWHERE": (
        """(?:all|any|every|whatever|whichever)(?: of)?(?: my| our)? (?:projects?|repos?|codebases?|languages?)
        everywhere|across (?:the board|projects)|globally|in general|regardless of|no matter""",
        "(?:所有|任何|每个|哪个|什么|全部)的?(?:项目|仓库|专案)|不管|无论|不论|全局",
    ),
    "NOW": (
        """for now|(?:this|that) (?:time|once|one|pr|task|run|session|chat|commit|branch|ticket|morning|afternoon|round)
        right now|today|tonight|tomorrow|at the moment|temporar(?:y|ily)|quick(?:ly)?|yesterday|asap
        just now|one-off""",
        "这一?[次回轮版遍]|本次|暂时|暂且|临时|今[天晚早]|明[天早]|昨[天晚]|刚[才刚]|等[会下]|待会|一会|马上|赶紧|[上下]午|目前",
    ),
    "PAST": (
        "used to|back (?:in|when|then)|(?:old|last|previous) (?:job|company|team|place|employer)|years ago|previously",
        "以前|之前|原来|当年|曾经|上一?家|前公司|那时候?|过去",
    ),
    "ALWAYS": (
        """always|never|ever|whenever|(?:every|each|any) ?time|by default|as a rule|under no circumstances|at all times
        without exception|no exceptions|strictly|exclusively""",
        "一律|一概|统一|永远|始终|每次|每回|凡是?|但凡|从来不?|从不|默认|绝[不对]|一向|向来|一贯|固定|任何时候",
    ),
    "ALL": (
        "all|every|each|any|anything|everything|nothing|nobody|everyone|anyone|only|usually|normally|generally",
        "所有|任何|全部|每|都|只|一般|通常|平时",
    ),
    "RULE": (
        "rules?|conventions?|policy|standard|habit|house|norm|guidelines?|mandatory|non-negotiable|principle",
        "规矩|规范|规定|约定|惯例|原则|铁律|红线|底线|规则|习惯|口径",
    ),
    "DECIDED": (
        """decided|decision|settled|agreed|going with|go with|chose|picked|final|locked|official(?:ly)?|signed off
        standardi[sz]\\w+|sticking with|(?:switched|moved|migrated)""",
        "决定|定了|定下来?|敲定|拍板|说好|确定|定为|定的|最终|结论|选定|就定",
    ),
    "LIKE": (
        "prefer\\w*|rather|hate|dislike|can't stand|(?<=i )(?:like|love)|don't like|fan of|allergic|annoys?|pet peeve",
        "喜欢|偏好|讨厌|受不了|反感|倾向|宁[可愿]|最烦|不爱",
    ),
    "VALUE": ("matters?|cares?|values?|important|priority|beats|trumps", "看重|在乎|在意|重要|优先|第一位"),
    "AGAIN": (
        "stop|quit|again|keep (?=\\w+ing)|told you|(?:second|third|fourth|many) times?",
        "别再|不要再|别老|别总|老是|总是|又|说过|说了|多少[遍次]|第[二三四几][遍次回]",
    ),
    "MUST": ("must|ha(?:ve|s) to|needs? to|required?s?|mandatory|should|shall", "必须|务必|一定|应该|需要|得|要"),
    "BAN": (
        "don'?t|do not|avoid|forbidden|banned|not allowed|off[- ]limits|no",
        "不要|不许|不准|禁止|严禁|不能|不得|不可以?|不允许|不用|别",
    ),
    "UNTIL": ("until|till|through the end", "直到|为止|期间|截止"),
    "EXCEPT": ("except|unless|exceptions?|apart from|other than|exempt|otherwise", "除了|除非|除外|例外|否则|不然"),
    "WHEN": ("when|if|before|after|once", "如果|要是|的时候|的话|遇到|涉及|只要"),
    "HEDGE": (
        "maybe|perhaps|probably|might|suspect|guess|hunch|theory|seems?|i think|i reckon|i believe|likely|could be",
        "可能|也许|或许|大概|估计|怀疑|我猜|感觉|觉得|好像|似乎|多半|八成",
    ),
    "REPORT": (
        """says?|said|claims?|according to|heard|apparently|recommends?|suggest(?:s|ed)|thinks|insists?|reckons|swears
        blog|article|they|their|he|she|someone|some people|friend|colleague|coworker""",
        "听说|据说|他们|她们|人家|别人|隔壁|网上|文章|博客|朋友|同事|有人|建议|他|她",
    ),
    "TROUBLE": (
        """crash\\w*|fail\\w*|broken?|breaks|errors?|bugs?|throws?|hangs?|stuck|wrong|slow|flaky|times? out|timing out
        freez\\w+|blank|missing|weird|doesn'?t work|not working|isn'?t|won'?t""",
        "报错|崩溃?|闪退|失败|挂了|卡[住死顿]|超时|异常|不生效|没反应|打不开|白屏|有问题|错了|不了|乱码",
    ),
    "ASK": (
        "(?:can|could|would|will) you|help me|(?:show|give|tell|send|get) me|i need|let's|let me|go ahead|please|pls",
        "帮我|帮忙|给我|麻烦|一下|看看|看下|试试|请",
    ),
    "DO": (
        """fix|add|write|make|create|update|change|rename|remove|delete|refactor|implement|build|run|rerun|check|look
        find|draft|generate|convert|move|bump|try|explain|summari[sz]e|translate|review|rewrite|debug|investigate|open
        revert|replace|finish|continue|compare|list|figure out|set up|wire|clean|pull|plot|split|extract|swap""",
        "改成|改为|换成|修复|重构|实现|生成|翻译|总结|排查|检查|整理|润色|继续|删掉|去掉|加上|[写加做画建弄搞来起出列]一?[个份篇张段]|[查跑改修写补]下|把",
    ),
    "QUESTION": ("why|how|what|which|where|who|whether", "为什么|为啥|怎么|如何|什么|是不是|有没有|能不能|哪|吗|呢|啥"),
    "REMEMBER": (
        "remember|memori[sz]e|keep in mind|bear in mind|note|forget|remind",
        "记住|记得|记一下|记下|记着|忘|提醒",
    ),
    "ASIDE": ("btw|by the way|fyi|also|heads up|for the record|ps", "对了|另外|顺便|还有|顺带"),
    "PLACE": (
        "lives?|documented|kept|wiki|confluence|notion|source of truth|runbooks?|docs",
        "放在|都在|为准|文档|语雀|飞书",
    ),
    "HEALTH": (
        """diabet\\w+|adhd|autis\\w+|dyslexi\\w+|asthma|cancer|chemo|depress\\w+|anxiety|migraines?|pregnan\\w+|surgery
        medication|meds|therap\\w+|diagnos\\w+|colou?r-?blind|insomnia|rsi|epilep\\w+|chronic|birthday|born""",
        "糖尿病|抑郁|焦虑|失眠|怀孕|手术|化疗|确诊|过敏|色[盲弱]|吃药|高血压|哮喘|头痛|腱鞘炎|生日|出生|病|症",
    ),
    "KIN": (
        "wife|husband|partner|girlfriend|boyfriend|fianc\\w+|son|daughter|kids?|mum|mom|dad|mother|father|divorce\\w*",
        "老婆|老公|妻子|丈夫|太太|[男女]朋?友|儿子|女儿|孩子|妈妈?|爸爸?|父亲|母亲|离婚",
    ),
    "WE": ("we(?:'re|'ve|'ll)?|our|ours|us", "我们|咱们?"),
    "ME": ("i(?:'m|'ve|'d|'ll)?|im|my|me", "我"),
    "THIS": ("this|these|that|those|it(?:'s)?|them|here", "这[个些段里张份篇条行]?|那[个些段里张份篇条行]?|它"),
}

CUES = re.compile(
    "|".join(
        rf"(?P<{name}>(?<![a-z0-9_']){either(english)}(?![a-z0-9_'])|(?=[{HAN}]){either(chinese)})"
        for name, (english, chinese) in _CLASSES.items()
    )
)
