"""Find the last day on which a statement holds."""

import re
from calendar import monthrange
from datetime import date, datetime, timedelta

from ledger.words import compile_phrases, flatten, split_clauses, split_sentences
from review.quantities import MONTH, MONTHS, NUMBER, WEEKDAY, ZH_WEEKDAY, read_number, read_weekday

_DAYS_AHEAD = {
    "today": 0, "tonight": 0, "eod": 0, "day": 0, "tomorrow": 1, "day after tomorrow": 2,
    "今天": 0, "今日": 0, "今晚": 0, "明天": 1, "明日": 1, "明早": 1, "明晚": 1, "后天": 2, "大后天": 3,
}  # fmt: skip
_MONTHS_IN = {"month": 1, "月": 1, "quarter": 3, "季度": 3, "季": 3, "year": 12, "年": 12}
_DAYS_IN = {"day": 1, "天": 1, "日": 1, "week": 7, "周": 7, "星期": 7, "礼拜": 7, "fortnight": 14}

_SMALL = r"(?:\d\d?|[一二三四五六七八九十]{1,3})"
_NTH = r"(?:st|nd|rd|th)"
# The ways to name a day or a period, the more exact first.
_TIMES = [
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
    rf"(?:{WEEKDAY},? )?\b(?P<month>{MONTH})\.? (?:the )?(?P<day>\d\d?){_NTH}?\b(?:,? (?P<year>\d{{4}}))?",
    rf"(?:{WEEKDAY},? )?(?P<day>\d\d?){_NTH}? (?:of )?(?P<month>{MONTH})\b(?:,? (?P<year>\d{{4}}))?",
    rf"(?:(?P<year>\d{{4}}) ?年 ?|(?P<next_year>明年) ?"
    rf"|今年 ?)?(?P<month>{_SMALL}) ?月份?(?: ?(?P<day>{_SMALL})(?: ?[日号])?)?",
    r"(?P<month>\d\d?)/(?P<day>\d\d?)(?:/(?P<year>\d{4}))?(?![\d/]| of)",
    rf"(?:(?P<next>下)个?月 ?|[本这]个?月 ?)?(?P<day>{_SMALL})(?: ?[日号]"
    rf"|{_NTH}\b(?! [a-z]+(?<!inclusive)(?<!please)))",
    rf"\b(?P<month>{MONTH})\b(?: (?P<year>\d{{4}}))?",
    rf"(?:\b(?P<next>next) |\bthis (?:coming )?)?\b(?P<weekday>{WEEKDAY})\b(?P<next_week> next week)?",
    rf"(?:(?P<next>下下?)个?|[本这]个?)?(?P<weekday>{ZH_WEEKDAY})",
    r"(?P<near>\b(?:day after tomorrow|today|tonight|tomorrow|eod|(?<=of )day|(?<=of the )day)\b"
    r"|大?后天|[今明][天日晚早])",
    r"(?:\b(?P<next>next) |\bthis |(?<=the )|(?<=end of ))(?P<period>week|month|quarter|year)(?:end)?\b",
    r"(?:(?P<next>下下?|明)|[本这今]一?|(?=.[底末]|季度[底末]))个?(?P<period>周|星期|礼拜|月|季度?|年)",
    r"\bq(?P<quarter>[1-4])\b(?: (?P<year>\d{4}))?",
    r"(?<![\d.])(?P<year>20\d\d)(?: ?年|(?= ?[,.]|$))",
]
_TIME_FORMS = [re.compile(form, re.ASCII) for form in _TIMES]
_TIME = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", form) for form in _TIMES), re.ASCII)

_CLOCK = r"(?:\d\d?(?::\d\d)? ?(?:[ap]m)?|noon|midnight) (?:on )?"
_UNTIL = re.compile(
    rf"\b(?P<word>until|till?|through|thru|before|(?:expires?|ends)(?: on)?|for the (?:rest|remainder) of"
    rf"|(?:from|between) [\w ,-]{{3,20}} (?:to"
    rf"|and))(?: and including)? (?:{_CLOCK})?(?:the )?(?P<end>(?:end of|after) (?:the )?)?\Z"
)
_ZH_UNTIL = re.compile(
    r"(?:直到|截[止至]到?|(?:持续|有效期?|暂停|冻结|保持|维持|封版|休假|请假|出差|一直[^,]{0,8}|[用停])[到至]"
    r"|(?:^|即日起|现在起?|[天日号起]|开始)\s?[到至]) ?\Z"
)
_ZH_AFTER = re.compile(
    r" ?(?P<end>[底末]|结束)?(?:[上中下]午|[早晚]上|下班)?(?: ?[\d一二三四五六七八九十:]{1,5} ?点?半?)? ?"
    r"(?:(?P<before>[之以]?前(?![端台]))|(?P<until>为止|截止|到期|过期))?"
)
_SPAN_OF_TIME = re.compile(
    rf"(?:(?P<ahead>\b(?:for|over|during|in) the (?:next|coming) |\bfor another "
    rf"|接下来的?|未来|今后|往后|这|(?:今天|现在|即日)(?:起|开始)的?)|\bfor )?"
    rf" ?(?P<count>{NUMBER}|\ba |\bcouple of |半|(?<=next )|(?<=coming ))[ 个]{{0,2}}"
    r"(?P<unit>(?:day|week|fortnight|month|year|hour)(?=s?\b)|[天日周月年]|星期|礼拜|小时)(?P<within>[之以]?内)?",
    re.ASCII,
)

_RECURRING = compile_phrases(
    rf"""
    (?:every|each) (?:other )?(?:day|week|month|quarter|year|sprint|{WEEKDAY})|{WEEKDAY}s|of (?:each|every|the) month
    daily|weekly|monthly|(?:mon|tues?|wed)\w* (?:through|thru|to|until) (?:thu|fri|sat|sun)\w*
    """,
    f"每个?[天日周月年季逢]|每个?(?:星期|礼拜)|(?<![本这下]){ZH_WEEKDAY} ?[到至]|[当次]月",
)
_HABIT = compile_phrases("always|never|usually|normally", "总是|通常|一般|从不|永远")
_LASTING = compile_phrases(
    r"""
    from (?:now|today|tomorrow|this|next)|starting|beginning|as of|since|effective|onwards?|going forward|always|never
    (?:i|we|they|he|she)(?:'ve| have| just)? (?:\w+[^e]ed|agreed|made|chose
        went|had|got|found|met|broke|did|said|learnt)|decided|was|were
    """,
    "[天日周月年]起|开始|[以今往]后|决定|[敲商确]定|定[了下的]|刚|发现|学到|知道|说[了过]|[换改迁][^,]{0,12}了|已经",
)
_PAST = compile_phrases(
    r"was|were|had|didn't|(?:i|we|they|it) (?:used|ran|\w+[^e]ed)|last|ago",
    "去年|上个?[周月]|之前一直|以前是|曾经|原来",
)
_RESTRICTS = compile_phrases(
    """
    no|not|don'?t|avoid|only|just|skip|hold|pause[ds]?|freeze|frozen
    stop|away|out|off|on (?:call|leave|vacation|holiday)
    """,
    "不(?![错同过])|[别勿先只仅暂]|禁止|冻结|封版|停|[请休]假|出差|值班",
)
_AFTER_EVENT = compile_phrases("after|once|when|whenever|if|cache|retain|keep", "[后时]|如果|一旦|保留|缓存")
# A report on the next 30 days looks ahead whenever it is run.
_SHOWS = compile_phrases(
    r"shows?|lists?|displays?|forecasts?|includes?|covers?|due|expir\w+", "[显展]示|预[测报]|统计|列出|到期|过期"
)
_NAMES_A_PERIOD = re.compile(r"(?:\b(?:to|of|from|about|as|shows?) |[显展]示|默认[是为]?)\Z")
_NOT_A_LIMIT = re.compile("'s|的|是|[起开]| ?[之以]?后")


def find_expiry(text: str, said_at: datetime) -> date | None:
    """Return the last day on which the statement holds, counted from the speaker's own date.

    A wrong expiry silently retires a standing rule, so in doubt there is none.
    """
    flat = flatten(text)
    days = []
    for start, end in split_sentences(flat):
        # A limit stands close to its rule, so a long run of text is read clause by clause.
        for left, right in [(start, end)] if end - start <= 300 else split_clauses(flat, start, end):
            days += _find_last_days(flat[left : min(right, left + 300)], said_at)
    return max(days, default=None)


def _find_last_days(sentence: str, said_at: datetime) -> list[date]:
    days = []
    for pattern, read in ((_TIME, _read_limit), (_SPAN_OF_TIME, _read_duration)):
        for match in pattern.finditer(sentence):
            try:
                day = read(match, said_at)
            except (ValueError, OverflowError):  # No such date, as in "until February 30".
                continue
            if day:
                days.append(day)
    return [] if days and _PAST.search(sentence) and not _RESTRICTS.search(sentence) else days


def _read_limit(match: re.Match[str], said_at: datetime) -> date | None:
    sentence, today = match.string, said_at.date()
    parts = next(found for form in _TIME_FORMS if (found := form.match(sentence, match.start()))).groupdict()
    until = _UNTIL.search(sentence, max(0, match.start() - 60), match.start())
    after = _ZH_AFTER.match(sentence, match.end())
    assert after  # Every part of the pattern is optional.
    word = until["word"] if until else "之前" if after["before"] else ""
    is_open_ended = not (word or after["until"] or _ZH_UNTIL.search(sentence[: match.start()]))
    if is_open_ended and not _limits_by_itself(match, parts):
        return None
    if word in ("before", "之前") and not _holds_back(match, after.end()):
        return None
    if _SHOWS.search(sentence) and word == "through":
        return None
    could_recur = (parts.get("weekday") or parts.get("day") or after["end"]) and not parts.get("month")
    if could_recur and not parts.get("next") and (_RECURRING.search(sentence) or _HABIT.search(sentence)):
        return None
    if re.search(r"\b(?:every|each) year|每年", sentence):
        return None
    first, last = _read_period(parts, today)
    # On March 11, "before March 1" looks back, and not ahead to next year.
    if last < today or (word in ("before", "之前") and not parts.get("year") and (first - today).days > 270):
        return None
    to_the_end = after["end"] or (until and until["end"]) or "weekend" in match[0]
    stops_short = word == "before" or (word in ("until", "till", "til", "之前") and first != last)
    return first - timedelta(days=1) if stops_short and not to_the_end and first > today else last


def _holds_back(match: re.Match[str], end: int) -> bool:
    """Tell "don't merge before Friday" from a deadline, a time of day and "orders from before March"."""
    sentence = match.string
    if sentence.startswith("的", end) or re.search(rf"before {_CLOCK}\Z", sentence[: match.start()]):
        return False
    return bool(_RESTRICTS.search(sentence)) or "都" in sentence[end:]


def _limits_by_itself(match: re.Match[str], parts: dict[str, str | None]) -> bool:
    """Tell "no deploys this week" from "we chose Postgres this week"."""
    sentence = match.string
    if not (parts.get("near") or parts.get("period") or re.match("this |next |[本这下]", match[0])):
        return False
    if match[0].startswith(("week", "month", "quarter", "year", "day", "周", "月", "季", "年")):
        return False
    if _NOT_A_LIMIT.match(sentence, match.end()) or _LASTING.search(sentence):
        return False
    is_current = parts.get("period") in ("week", "month", "周", "星期", "礼拜", "月") and not parts.get("next")
    start, end = next(span for span in split_clauses(sentence) if span[1] > match.start())
    clause = sentence if sentence[start:end] == match[0] else sentence[start:end]
    # "Default to this week" and 本周完成的工作 name a period without ending with it.
    is_named = _NAMES_A_PERIOD.search(sentence, 0, match.start()) or re.match("[^,]{1,4}的", sentence[match.end() :])
    return bool((is_current and not is_named) or _RESTRICTS.search(clause))


def _read_period(parts: dict[str, str | None], today: date) -> tuple[date, date]:
    """Return the first and last day of the named time, taking the next one where it is not said which."""
    steps = 2 if parts.get("next") == "下下" else int(bool(parts.get("next") or parts.get("next_week")))
    monday = today - timedelta(days=today.weekday())
    if near := parts.get("near"):
        day = today + timedelta(days=_DAYS_AHEAD[near])
    elif weekday := parts.get("weekday"):
        day = monday + timedelta(days=read_weekday(weekday), weeks=steps)
        day += timedelta(weeks=day < today)
    elif (period := parts.get("period")) in _DAYS_IN:
        return monday + timedelta(weeks=steps), monday + timedelta(days=6, weeks=steps)
    elif period:
        size = _MONTHS_IN[period]
        return _span_months(today.year, (today.month - 1) // size * size + 1 + steps * size, size)
    else:
        return _read_calendar(parts, today, steps)
    return day, day


def _read_calendar(parts: dict[str, str | None], today: date, steps: int) -> tuple[date, date]:
    named, quarter = parts.get("month"), parts.get("quarter")
    day = int(read_number(number)) if (number := parts.get("day")) else None
    year = int(parts.get("year") or today.year + bool(parts.get("next_year")))
    if named:
        month, size = MONTHS.index(named[:3]) + 1 if named[:3] in MONTHS else int(read_number(named)), 1
        if day and month > 12:
            month, day = day, month
        date(year, month, 1)  # Refuses a month that does not exist.
    elif day:
        month, size = today.month + (steps or day < today.day), 1
    else:
        month, size = (int(quarter) * 3 - 2, 3) if quarter else (1, 12)
    first, last = _span_months(year, month, size)
    if day:
        first = last = first.replace(day=day)
    if last < today and not parts.get("year"):
        return _read_calendar({**parts, "year": str(year + 1)}, today, steps)
    return first, last


def _span_months(year: int, month: int, count: int) -> tuple[date, date]:
    first = _add_months(date(year, 1, 1), month - 1)
    return first, _add_months(first, count) - timedelta(days=1)


def _add_months(day: date, count: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _read_duration(match: re.Match[str], said_at: datetime) -> date | None:
    sentence, unit, count = match.string, match["unit"], match["count"].strip()
    if _SHOWS.search(sentence):
        return None
    if not match["ahead"]:
        # "No deploys for two weeks" starts now; "keep logs for 30 days" is a standing rule.
        is_span = match["within"] or match[0].startswith("for")
        if not is_span or not _RESTRICTS.search(sentence) or _AFTER_EVENT.search(sentence) or _HABIT.search(sentence):
            return None
    elif match["ahead"] == "这" and (count == "一" or _LASTING.search(sentence)):
        return None
    amount = {"": 1, "a": 1, "couple of": 2, "半": 0.5}.get(count) or float(read_number(count))
    if unit in ("hour", "小时"):
        return (said_at + timedelta(hours=amount)).date()
    if unit in _DAYS_IN:
        return said_at.date() + timedelta(days=amount * _DAYS_IN[unit])
    months, rest = divmod(amount * _MONTHS_IN[unit], 1)
    return _add_months(said_at.date(), int(months)) + timedelta(days=rest * 30)
