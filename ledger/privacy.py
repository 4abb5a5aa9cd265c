"""Find the clauses that say something private about a person."""

import re
from collections.abc import Iterator

from ledger import private_words as words
from ledger.words import Span, flatten, split_clauses, split_sentences

_TAG = re.compile(r"[\[【](?:private|confidential|私密|隐私|保密)(?::[^\]】\n]{0,40})?[\]】](?!\()")
_NUMBER = re.compile(
    r"""(?=[\d+(])(?<![\w./#=+-])(?:
        (?:\+?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}                               # mainland mobile
      | 09\d\d[ -]?\d{3}[ -]?\d{3} | 07\d{3}\ ?\d{6}                              # Taiwanese and British mobiles
      | (?:1[ -])?(?!8(?:00|88|77|66))(?:\([2-9]\d\d\)\ ?|[2-9]\d\d[.-])\d{3}[.-]\d{4}  # North American, not toll-free
      | \+[1-9](?:[ ()-]{0,2}\d){9,13}                                            # international
      | [1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dx]
          | \d{3}-\d\d-\d{4}           # mainland identity, US social security
      | [3-6]\d{3}(?P<gap>[ -])\d{4}(?P=gap)\d{4}(?P=gap)\d{4}(?:\ \d{3})?        # bank card in groups
      | (?P<card>[3-6]\d{14,18})
    )(?![\w-]|\.\d)""",
    re.ASCII | re.VERBOSE,
)
_PAPERS = re.compile(
    r"""\b(?:[a-z][12]\d{8}\b | [a-z]\d{6}\([\da]\)                               # Taiwanese and Hong Kong identity
      | (?:gb|de|fr|es|it|nl|ch|ie|be|at)\d\d(?:\ [a-z\d]{4})(?:\ \d{4}){2,}      # IBAN
      | \d{1,5}[a-z]?\ (?:(?!(?:the|a|of|on|in|to|per|for|down|lane)\ )[a-z]+\ ){1,2}
        (?:street|st|avenue|ave|road|rd|boulevard|blvd|terrace|crescent
            |(?:lane|drive|court|way)(?=,\ (?:apt|flat|unit)))\b)
      | (?:[路街道巷弄]|胡同)(?:[一二三四五]段)?\ ?\d{1,4}\ ?号 | [栋幢]\ ?\d{1,2}\ ?单元 | [栋幢楼元]\ ?\d{3,4}\ ?室
      | (?:\b(?:call|text|reach|ring)\ me\ (?:on\ \w{1,10}\ )?(?:at|on)
          |手机号?码?|电话号?码?|身[份分]证号?码?|护照号码?|银行卡号?)
        [是为:\ ]{0,3}[a-z+(]?\d[\d\ )-]{6}""",
    re.ASCII | re.VERBOSE,
)
_EMAIL = re.compile(
    rf"(?<![\w.+:/-])(?<!ssh )(?!{words.ROLE_MAILBOX}[@+._-]|[\w.]{{1,30}}-(?:team|bot|list|alerts|support|ops|dev)@)"
    r"[\w.+-]{1,64}+@(?!\dx\.)(?:[a-z\d-]{1,63}+\.){1,4}(?!local|internal|service)[a-z]{2,10}+(?![\w-]|:\S|\.\w)",
    re.ASCII,
)
_OWN = re.compile(r"\b(?:my|me|personal|home)\b|我(?!们)|[私个]人|家", re.ASCII)
# An address or a date runs on past its commas.
_RUNS_ON = re.compile(r"address|\blives? |street|avenue|road|\b(?:st|ave|rd|born|dob)\b|birth|[住地]址|住在|家住|生日")
_DETAIL = re.compile(r"(?!(?:so|and|but|use|please)\b)(?:[!-~]++ ?){1,3}|.{0,20}\d.{0,10}")


def private_spans(text: str) -> list[Span]:
    """Return the private clauses as code point offsets, in order and without overlap."""
    flat = flatten(text)
    if words.MARKED.search(flat):
        # "This" may point back or ahead, so the request covers the message.
        return [(0, len(text))]
    sentences = split_sentences(flat)
    spans: list[Span] = []
    tagged_from = len(text)
    if tag := _TAG.search(flat):
        # A tag covers all that follows it, or the whole message when it comes last.
        closes = not any(char.isalnum() for char in flat[tag.end() :].partition("\n")[0])
        tagged_from = 0 if closes else max(start for start, _ in sentences if start <= tag.start())
    for start, end in sentences:
        if start >= tagged_from:
            return [*spans, (start, len(text))]
        spans += [(start + left, start + right) for left, right in _find_in_sentence(flat[start:end])]
    return spans


def is_private(text: str) -> bool:
    """Tell whether any part of the text is private."""
    return bool(private_spans(text))


def _find_in_sentence(sentence: str) -> Iterator[Span]:
    about_work: bool | None = None
    runs_on = False
    for start, end in split_clauses(sentence):
        clause = sentence[start:end]
        runs_on = runs_on and bool(_DETAIL.fullmatch(clause))
        if runs_on:
            yield start, end
        elif words.PERSONAL.search(clause) or _holds_contact(clause):
            runs_on = bool(_RUNS_ON.search(clause))
            yield start, end
        elif words.CONDITION.search(clause) and not words.WORK.search(clause):
            if about_work is None:
                about_work = bool(words.WORK.search(sentence))
            if words.PERSON.search(clause) or not (about_work or words.RULE.search(clause)):
                yield start, end


def _holds_contact(clause: str) -> bool:
    found = (
        any(not number["card"] or _passes_luhn(number["card"]) for number in _NUMBER.finditer(clause))
        or _PAPERS.search(clause)
        or ("@" in clause and _EMAIL.search(clause))
    )
    return bool(found and (_OWN.search(clause) or not words.SHARED.search(clause)))


def _passes_luhn(digits: str) -> bool:
    return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(digits[::-1])) % 10 == 0
