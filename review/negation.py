"""Work out what a text denies, and whether a statement keeps that as it was."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ledger.words import HAN, Span, compile_phrases, either, split_clauses, split_listings
from memory.recall.tokens import tokenize
from review.names import spell_out

# Phrases that look negative and deny nothing.
_HARMLESS = compile_phrases(
    """
    (?:don'?t|do not|never) (?:forget|hesitate|skip)|not (?:only|just|sure|bad)
    no (?:matter|problem|worries|exceptions?|wait)
    no other|nothing else|or not|why not|if not|without (?:fail|exception)|no(?=[,.!:]|$)
    """,
    r"""
    (?:不要|不能|不许|别)(?:忘[了记]?|跳过)|不[错同过管论仅但然断少久止]|不好意思
    差不多|对不起|要不(?![要得])|不得不|不对(?=[,。!]|$)|不(?=[,。!])
    (?P<asked>[是要能会可行对好用])不(?P=asked)|有没有|没[错事]|没问题
    没关系|无论|无一?例外|无状态|无障碍|未来|非常|[是除]非
    [特分识区性类级个告差派辨鉴]别|别[的人名处]
    """,
)
_AUXILIARIES = r"\bdo does \bdid \bis \bare \bwas \bam 'm 's 're must ould will \bmay \bcan"
_NO_AUXILIARY = "".join(f"(?<!{verb} )" for verb in _AUXILIARIES.split())
# These set one thing against another, so what stands before them is affirmed.
_CONTRAST = compile_phrases(
    rf"""
    instead of|rather than|as opposed to|in place of|(?:and|but) (?:not|never)
    {_NO_AUXILIARY}not
    """,
    "而不是|而非|而不",
)
_DENIAL = compile_phrases(
    r"""
    \w+n't|dont|doesnt|cant|wont|cannot|not|never|no longer|no(?!-)|none|nobody|nothing|neither|nor|avoid(?:s|ed|ing)?
    stop(?:ped|s)?(?= \w+ing)|refrain from|ban(?:ned|s)?|forbid(?:den|s)?
    prohibit(?:ed|s)?|disallow(?:ed|s)?|off[ -]limits
    """,
    "不再|不要|不能|不得|不许|不准|不可以?|不允许|不应该?|不需要|不必|不"
    "|别再?|[请切]?勿|没有?|无需|无须|禁止|严禁|禁用|避免|杜绝|甭",
)
_REFUSAL = compile_phrases(
    r"""
    skip(?:s|ping)?|hates?|dislikes?|ditch(?:ed)?|(?:stay|steer) (?:away|clear)
    (?:switch|mov|migrat)\w+ (?:away from|off)
    deprecated|abandon(?:ed)?
    """,
    "跳过|讨厌|放弃|弃用|停用|停止|拒绝|取代|代替",
)
# An exception may sum up a whole clause ("legacy/ stays on npm"), so adding one is no added negation.
_EXCEPTION = compile_phrases("except|excluding|other than|apart from|without", "除了|除外")
# These may stand for a denial, but have too many plain rewordings to be held to one.
_ABSENCE = compile_phrases(
    r"""
    remov\w+|drop\w*|omit\w*|exclud\w+|disabl\w+|off|out|stop\w*|quit|paus\w+|freeze|frozen|hold|free|optional|alone
    un(?!der|i|til|less)\w{4,}|non-\w+|read-only|less|few\w*|zero|against|wrong|bad|broken|fails?|done with|no-\w+|rid
    """,
    "[无未非免少]|去掉|删[掉除]|移除|关[闭掉]|取消|暂停|冻结|省略|排除|例外|以外|之外|只读|废弃|淘汰",
)
_REPLACED = re.compile(
    r"\b(?:over|(?:switch|mov|migrat|chang)\w{0,3} from|replac\w{1,3}"
    r"|swap\w{0,3})(?: (?!to |with |for )[\w./-]{1,40}){1,3}"
    r"|(?<![^,。;把从将])[^,。;把从将]{1,20}?(?=[换改][成为到]|替换|迁移?到)"
)
_PERMITS = compile_phrases(r"fine|ok|okay|allow\w*|can|may|lift\w*|go ahead", "可以|允许|没问题|解除|放开|取消")
# "Never push without asking" and "ask before pushing" say the same, as do "no more than 5" and "at most 5".
_PROVISO = compile_phrases(
    r"without|unless|until|before|except|but|other than"
    r"|(?:more|less|fewer|longer|later|larger) than|exceed\w*|over|above|below",
    "除非|除了|前|[没未不][^,]{1,12}[不别]|不经|超[过出]|[多少低高晚早大小]于",
)
_RESTRICTION = compile_phrases(
    r"before|first|only|after|once|until|wait|requires?|needs?|under|within"
    r"|at (?:most|least)|up to|max\w*|min(?:imum)?|limit\w*|cap\w*",
    "[先才只仅等须]|[之以]?[前后]|以[内下上]|之内|最[多少长大晚]|至[多少]|[上下]限|控制在|限制",
)
_BEFORE = re.compile(r"(?:before|until) \w+|[^之以](?=[之以]?前)")
_TURN = compile_phrases(
    r"but(?! not| never)|because|since|so|then|instead(?! of)"
    r"|and(?= (?:always|use|keep|just|prefer|run|write|do|don't|never)\b)",
    "而是|但是?|因为|所以|(?<![要能许准别不得止])(?:改用|改成|换成|换用|只用)|(?<=了)[换改用]",
)
_SETTING = compile_phrases("in|for|on|when|if|while|during|at|here", "在|对于|如果|[这本]")
_VERDICT = re.compile(
    r"\s*(?:(?:be )?(?:allowed|permitted|ok|okay|acceptable|an option|used|wanted|welcome|here|anymore|any more)\b\s*"
    r"|[行好对可以的了啦再用要许使适]\s*)*+\Z"
)
_FILLER = re.compile(
    r"\b(?:us(?:e[sd]?|ing)|users?|prefer\w*|wants?|likes?|write|give|always|ever"
    r"|must|need|anymore|remember|instead|allowed)\b|(?<=\d) ?[ap]m\b|"
    + either(
        "使用|采用|用户|记住|以后|今后|一律|统一|必须|应该|需要|可以|喜欢|允许|[用要再请的了吧啊都就也在把是我你]"
    ),
    re.ASCII,
)
_RUN = re.compile(f"[{HAN}]+")


@dataclass(frozen=True)
class Denial:
    """A negative word and the stretch of text that it governs."""

    word: Span
    scope: Span
    terms: list[str]
    is_exception: bool


@dataclass
class Stance:
    """What a text denies, what it affirms, and the terms that merely stand around a denial."""

    denials: list[Denial]
    affirmed: set[str]
    around: set[str]

    @property
    def denied(self) -> set[str]:
        return {term for denial in self.denials for term in denial.terms}


def read_stance(flat: str) -> Stance:
    """Split flattened text by what it denies."""
    flat = _HARMLESS.sub(lambda phrase: " " * len(phrase[0]), flat.replace("never, ever", "never  ever"))
    flat = flat.replace("(", ";").replace(")", ";")
    stance = Stance([], set(), set())
    for start, end in _split_claims(flat):
        words = _find_negative_words(flat, start, end)
        if not words:
            is_setting = _SETTING.match(flat, start, end)
            (stance.around if is_setting else stance.affirmed).update(_find_terms(flat[start:end]))
            continue
        lead: Span = (start, words[0].start())
        for word, stop in zip(words, [*(word.start() for word in words[1:]), end], strict=True):
            scope = (word.end(), stop)
            if word is words[0] and _VERDICT.match(flat, *scope):
                # "Yarn is not allowed", "yarn 不要用": what is denied comes first.
                scope, lead = (start, stop), (start, start)
            terms = _find_terms(f"{flat[scope[0] : word.start()]} {flat[word.end() : stop]}")
            stance.denials.append(Denial(word.span(), scope, terms, word.re is _EXCEPTION))
        (stance.around if words[0].re is _DENIAL else stance.affirmed).update(_find_terms(flat[slice(*lead)]))
    return stance


def find_changed_negations(statement: str, cited: str, inherited: str = "") -> list[str]:
    """Return how the statement departs from what the cited words deny. All three are flattened text."""
    said, source, earlier = read_stance(statement), read_stance(cited), read_stance(inherited)
    reasons = []
    if _adds(said, source, earlier, _find_absent(cited, statement)) and not _is_inverted(statement, cited):
        reasons.append("The statement denies something that the cited words do not.")
    if _drops(said, source, _find_absent(statement, cited)) and not _is_inverted(cited, statement):
        reasons.append("The statement affirms something that the cited words deny.")
    is_reopened = earlier.denied & source.affirmed or _PERMITS.search(cited)
    if not is_reopened and _drops(said, earlier, _find_absent(statement, inherited)):
        reasons.append("The statement affirms something that the earlier memory denies.")
    return reasons


def _adds(said: Stance, source: Stance, earlier: Stance, absent: set[str]) -> bool:
    denied = source.denied | earlier.denied | absent
    old_value = earlier.affirmed - source.affirmed
    for denial in said.denials:
        if denial.is_exception or not denial.terms or denied.intersection(denial.terms):
            continue
        # A revision may rule out the old value, and a denial may be put in other words.
        if source.affirmed.intersection(denial.terms) or not (source.denials or old_value.intersection(denial.terms)):
            return True
    return False


def _drops(said: Stance, source: Stance, absent: set[str]) -> bool:
    kept, stated = said.denied | absent, said.affirmed | said.around
    # "Don't write long answers" may become "keep answers short", in new words or with a cited alternative.
    offers_alternative = bool(said.affirmed & source.affirmed)
    has_new_words = bool(stated - source.denied - source.affirmed - source.around)
    has_exception = any(denial.is_exception for denial in said.denials)
    for denial in source.denials:
        ruled_out = set(denial.terms) - source.affirmed - source.around
        if said.affirmed and said.affirmed <= ruled_out and not (said.affirmed & kept or has_exception):
            return True
        if ruled_out & kept or not ruled_out & stated:
            continue
        if ruled_out <= stated or (not offers_alternative and (denial.terms[0] in stated or not has_new_words)):
            return True
    return False


def _split_claims(flat: str) -> Iterator[Span]:
    for start, end in split_listings(flat):
        yield from pairwise([start, *(turn.start() for turn in _TURN.finditer(flat, start + 1, end)), end])


def _find_negative_words(flat: str, start: int, end: int) -> list[re.Match[str]]:
    found = [word for kind in (_CONTRAST, _DENIAL, _REFUSAL, _EXCEPTION) for word in kind.finditer(flat, start, end)]
    words: list[re.Match[str]] = []
    for word in sorted(found, key=re.Match.start):
        if not words or word.start() >= words[-1].end():
            words.append(word)
    return words


def _find_absent(flat: str, other: str) -> set[str]:
    """Return what the text does away with, in words that the other text does not share."""
    shared = set(_ABSENCE.findall(other))
    clauses = [flat[start:end] for start, end in split_clauses(flat)]
    absent = [clause for clause in clauses if set(_ABSENCE.findall(clause)) - shared]
    return set(_find_terms(" ".join([*absent, *_REPLACED.findall(flat)])))


def _is_inverted(negative: str, positive: str) -> bool:
    """Tell whether one text forbids under a proviso what the other allows under a restriction."""
    if set(_BEFORE.findall(negative)) & set(_BEFORE.findall(positive)):
        return False
    return bool(_PROVISO.search(negative) and _RESTRICTION.search(positive))


def _find_terms(flat: str) -> list[str]:
    flat = _FILLER.sub(" ", flat)
    # One Chinese character says too little, unless it stands alone.
    alone = {run for run in _RUN.findall(flat) if len(run) == 1}
    return [term for term in tokenize(spell_out(flat)) if len(term) > 1 or term.isascii() or term in alone]
