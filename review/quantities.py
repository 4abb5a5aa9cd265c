"""Read numbers, times and weekdays, however they are spelt in English or Chinese."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from ledger.words import Span, either

WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu(?:rs?)?|fri)"
ZH_WEEKDAY = r"(?:周|星期|礼拜)[一二三四五六日天]"
MONTH = either("""
    jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?
    nov(?:ember)?|dec(?:ember)?
""")

_UP_TO_NINETEEN = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_DIGITS = {
    **{word: value for value, word in enumerate(_UP_TO_NINETEEN.split())},
    **{word: value * 10 for value, word in enumerate(_TENS.split(), 2)},
    **{char: value for value, char in enumerate("零一二三四五六七八九")},
    **{"〇": 0, "两": 2, "俩": 2},
}
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8, "k": 1000, "w": 10**4}
_SCALES |= {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
# Words that can stand for a number, but are too common to be held against a statement.
_LOOSE = {word: value for value, word in enumerate(_ORDINALS.split(), 1)}
_LOOSE |= {"a": 1, "an": 1, "once": 1, "single": 1, "每": 1, "both": 2, "double": 2, "couple": 2, "双": 2, "no": 0}

_WORD = either("|".join(f"{_UP_TO_NINETEEN} {_TENS} dozen hundred thousand million billion".split()))
_ZH_DIGIT = "[零〇一二两俩三四五六七八九十]"
NUMBER = either(rf"""
    \d{{1,30}}(?:,\d\d\d\b){{0,9}}(?:\.\d{{1,30}})?(?: ?(?:[百千万亿]{{1,2}}|(?:k|w|thousand|million|billion)\b))?
    \b{_WORD}\b(?:(?:[ -]|(?<=hundred) and ){_WORD}\b){{0,6}}
    {_ZH_DIGIT}[零〇一二两三四五六七八九十百千万亿]{{0,15}}(?:点[零一二三四五六七八九]{{1,4}}(?![十刻分]))?
""")

# Each unit with its dimension and its size in that dimension.
_UNITS = [
    (r"ms|milliseconds?|毫秒", "time", "0.001"),
    (r"s|secs?|seconds?|秒", "time", "1"),
    (r"mins?|minutes?|分钟", "time", "60"),
    (r"h|hrs?|hours?|小时|钟头", "time", "3600"),
    (r"days?|天", "time", "86400"),
    (r"weeks?|周|星期|礼拜", "time", "604800"),
    (r"months?|(?<=个)月", "months", "1"),
    (r"years?|年", "months", "12"),
    (r"ki?b", "bytes", "1"),
    (r"mi?b|兆", "bytes", "1024"),
    (r"gi?b|g", "bytes", "1048576"),
    (r"% off|percent off|% discount", "discount", "1"),
    (r"%|percent|per cent", "percent", "1"),
    (r"成(?![功本员为])", "percent", "10"),
]
_UNIT = "|".join(f"(?P<unit{index}>{pattern})" for index, (pattern, _, _) in enumerate(_UNITS))
_HOUR = rf"(?:\d\d?|{_ZH_DIGIT}{{1,3}}|\b{_WORD})"
_QUANTITY = re.compile(
    rf"""(?P<idiom>十分(?![钟之])|万一|第三方|[二八]进制|十六进制|四舍五入|三思|零[碎散件售食]|一五一十|third[ -]party)
    |(?P<version>\d{{1,9}}(?:\.\d{{1,9}}){{2,9}})
    |(?P<weekday>\b{WEEKDAY}(?=s?\b)|{ZH_WEEKDAY}(?![次个])|(?<=周.[到至、])[二三四五六日])
    |\b(?P<month>(?!may(?!\ \d)){MONTH})\b
    |(?P<noon>\bnoon\b|中午(?![\ \d十一]))
    |(?P<part>[上下中]午|[早晚]上|[今每]?[早晚]|凌晨|傍晚)?\ ?(?P<hour>{_HOUR})
        (?=:\d\d|\ ?[ap]\.?m\b|\ o'clock|\ ?点(?![一二三四五六七八九](?![十刻分])))
        (?::(?P<minute>\d\d)(?::00)?|\ ?点(?P<zh_minute>半|[一三]刻|\ ?\d\d?
            |{_ZH_DIGIT}{{2,3}})?)?(?:\ ?(?P<meridiem>[ap])\.?m\b)?
    |(?P<tenths>\d\d?(?:\.\d)?|{_ZH_DIGIT}{{1,2}})\ ?折
    |(?P<percent>百分之\ ?)?(?:(?P<number>{NUMBER}|(?<=之)百)|(?P<half>半|\bhalf(?:\ an?)?\b)|(?P<twice>\btwice\b)
        |(?P<loose>\b(?:{"|".join(filter(str.isascii, _LOOSE))})\b|双|每(?!个?{ZH_WEEKDAY})))
        (?:[ -]?个?(?P<and_half>半)?(?-x:{_UNIT})(?![a-z]))?""",
    re.ASCII | re.VERBOSE,
)


class Reading(NamedTuple):
    value: Decimal | str
    dimension: str = ""


class Quantity(NamedTuple):
    span: Span
    readings: set[Reading]
    # The bare figures, for comparing with a mention that has no unit.
    figures: set[Decimal | str]
    is_firm: bool = True


def read_number(words: str) -> Decimal:
    """Return the value of flattened text that matches `NUMBER`."""
    words, _, decimals = words.replace(",", "").partition("点")
    total = group = last = Decimal(0)
    scale = 1
    previous = ""
    for token in re.findall(r"[\d.]+|[a-z]+|\S", words.replace("-", " ").replace(" and ", " ")):
        if token in _SCALES:
            scale = _SCALES[token]
            if scale >= 10**4 or token == "thousand":
                total, group = total + (group + last or 1) * scale, Decimal(0)
            else:
                group += (last or 1) * scale
            last = Decimal(0)
        else:
            # Chinese digits in a row are read by place (二〇二七), English ones are added (twenty five).
            last = (last if token.isascii() else last * 10) + Decimal(_DIGITS.get(token, token))
            scale = scale if previous in _SCALES and last and not token.isascii() else 1
        previous = token
    # A digit straight after a scale takes the next scale down: 一万五 is 15,000.
    fraction = Decimal("0." + "".join(str(_DIGITS[char]) for char in decimals))
    return total + group + last * max(scale // 10, 1) + fraction


def read_weekday(words: str) -> int:
    """Return 0 for Monday to 6 for Sunday."""
    if words.isascii():
        return [day[:3] for day in WEEKDAYS].index(words[:3])
    return min("一二三四五六日天".index(words[-1]), 6)


def find_quantities(flat: str) -> Iterator[Quantity]:
    """Yield each number, time, weekday and month in flattened text, with everything that it may mean."""
    for match in _QUANTITY.finditer(flat):
        span = match.span()
        if version := match["version"]:
            yield Quantity(span, {Reading(version)}, {version, Decimal(".".join(version.split(".")[:2]))})
        elif match["weekday"]:
            yield Quantity(span, {Reading(Decimal(read_weekday(match["weekday"])), "weekday")}, set())
        elif match["month"]:
            month = Decimal(MONTHS.index(match["month"][:3]) + 1)
            yield Quantity(span, {Reading(month)}, {month})
        elif match["noon"]:
            yield Quantity(span, {Reading(Decimal(12 * 60), "clock")}, set())
        elif match["hour"]:
            yield _read_clock(match)
        elif match["tenths"]:
            tenths = read_number(match["tenths"])
            paid = tenths if tenths > 10 else tenths * 10
            yield Quantity(span, {Reading(paid, "percent"), Reading(100 - paid, "discount")}, set())
        elif not match["idiom"]:
            yield _read_amount(match)


def _read_clock(match: re.Match[str]) -> Quantity:
    hour = read_number(match["hour"])
    spoken = (match["minute"] or match["zh_minute"] or "0").strip()
    minute = {"半": 30, "一刻": 15, "三刻": 45}.get(spoken) or read_number(spoken)
    part = match["meridiem"] or match["part"] or ""
    if part == "中午":
        hours = {hour if hour > 10 else hour + 12}
    elif part:
        hours = {hour % 12 + (12 if part in ("p", "下午") or "晚" in part else 0)}
    else:
        hours = {hour, hour + 12} if hour < 12 and not match["hour"].startswith("0") else {hour}
    readings = {Reading(each * 60 + minute, "clock") for each in hours}
    # 一点 is far more often "a little" than one o'clock.
    return Quantity(match.span(), readings, set() if minute else {hour}, is_firm=match[0].strip() != "一点")


def _read_amount(match: re.Match[str]) -> Quantity:
    number = match["number"]
    if number:
        value = read_number(number)
    else:
        value = Decimal("0.5" if match["half"] else 2 if match["twice"] else _LOOSE[match["loose"]])
    value += Decimal("0.5") if match["and_half"] else 0
    unit = next((unit for index, unit in enumerate(_UNITS) if match[f"unit{index}"]), None)
    if unit or match["percent"]:
        _, dimension, size = unit or ("", "percent", "1")
        readings = {Reading(value * Decimal(size), dimension)}
        return Quantity(match.span(), readings, {value}, is_firm=not match["loose"])
    if number and re.fullmatch(r"\d+\.\d+0", number):
        # Python 3.10 is not Python 3.1.
        return Quantity(match.span(), {Reading(number)}, {number})
    is_firm = bool(match["twice"] or number) and number not in ("一", "one")
    return Quantity(match.span(), {Reading(value)}, {value}, is_firm)
