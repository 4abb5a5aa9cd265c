"""The days that a query names, such as "in March 2026", "3月5日" or "last week"."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = "|".join(f"{name}|{name[:3]}" for name in _MONTHS)
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
# Most precise first. A month's name needs a number or a preposition beside it, as "may" is also a verb.
_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"\b{_YEAR}[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?\b",
        rf"(?:{_YEAR} ?年 ?)?(?<!\d)(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日号])?",
        rf"\b{_DAY} (?:of )?(?P<month>{_MONTH})\b(?:,? ?{_YEAR})?",
        rf"\b(?P<month>{_MONTH})\.? {_DAY}\b(?:,? ?{_YEAR})?",
        rf"\b(?P<month>{_MONTH}),? (?:of )?{_YEAR}",
        rf"\b(?:in|of|during|since|last|early|late|mid)[ -](?P<month>{_MONTH})\b",
        rf"\b(?:in|of|during) {_YEAR}\b",
        rf"\b{_YEAR} ?年",
    )
]
_HAN_MONTHS = {name: str(at) for at, name in enumerate([*"一二三四五六七八九十", "十一", "十二"], start=1)}
_HAN_MONTH = re.compile("(?:十[一二]?|[一二三四五六七八九])(?=月)")


def find_periods(folded_query: str, *, today: date, years: range) -> list[tuple[date, date]]:
    """The first and last day of each period meant. A date without a year is meant in each of `years`."""
    query = _HAN_MONTH.sub(lambda name: _HAN_MONTHS[name[0]], folded_query)
    for pattern in _DATES:
        if found := pattern.search(query):
            return list(_spell_out(found.groupdict(), years))
    return [period for words, period in _list_recent_periods(today) if re.search(words, query)][:1]


def _spell_out(parts: dict[str, str | None], years: range) -> Iterator[tuple[date, date]]:
    named_year, month, day = (parts.get(name) for name in ("year", "month", "day"))
    for year in [int(named_year)] if named_year else years:
        with suppress(ValueError):  # no such date
            if not month:
                yield date(year, 1, 1), date(year, 12, 31)
                continue
            number = int(month) if month.isdigit() else [name[:3] for name in _MONTHS].index(month[:3]) + 1
            last = int(day) if day else calendar.monthrange(year, number)[1]
            yield date(year, number, int(day or 1)), date(year, number, last)


def _list_recent_periods(today: date) -> list[tuple[str, tuple[date, date]]]:
    day = timedelta(days=1)
    monday, first = today - today.weekday() * day, today.replace(day=1)
    return [
        ("day before yesterday|前天", (today - 2 * day, today - 2 * day)),
        ("yesterday|last night|昨[天晚日]", (today - day, today - day)),
        ("today|this morning|今[天早日]", (today, today)),
        ("last week|上个?(?:周|星期|礼拜)", (monday - 7 * day, monday - day)),
        ("this week|[这本]个?(?:周|星期|礼拜)", (monday, today)),
        ("last month|上个?月", ((first - day).replace(day=1), first - day)),
        ("this month|[这本]个?月", (first, today)),
    ]
