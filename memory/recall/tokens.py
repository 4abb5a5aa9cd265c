"""Turn text into the terms that keyword search compares, in Chinese and English alike."""

import re
import unicodedata
from functools import cache, lru_cache

import opencc
import Stemmer

# Scripts that are written without spaces: Han, kana, Hangul and Thai.
_UNSPACED = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af\u3041-\u30fa\u30fc\uac00-\ud7a3\u0e01-\u0e4e"
_RUN = re.compile(f"[{_UNSPACED}]+")
_LETTERS = f"[^\\W_{_UNSPACED}]++"
# A word, or several joined as in a path, version or identifier. The ending keeps C++ and C# apart from C.
_COMPOUND = re.compile(rf"{_LETTERS}(?:[-_./\\:@]{{1,3}}{_LETTERS})*+(?:\+\+|#(?!\w))?")
_WORD = re.compile(_LETTERS)
_PART = re.compile(r"[A-Z]{2,}+(?![a-z]{2})|[A-Z]+?(?=[A-Z][a-z])|[A-Z]?[a-z]+|[A-Z]|[0-9]+")
# A hash has no parts: the 9 in 9d41be07 must not match "Android 9".
_HASH = re.compile(r"(?![a-f]+\d*$)[0-9a-f]{7,}", re.IGNORECASE)
_CONTRACTION = re.compile(r"\b(?:ca|wo|sha|ai)n['’]t\b|(?<=[a-z])(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b", re.IGNORECASE)
_LONGEST_TERM = 64
FRAGMENT = 0.3

_STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can could did do
    does doing during each for from further had has have having he her here hers herself him himself his how i if in
    into is it its itself just me might more most my myself no nor not of on once only or other our ours ourselves
    over own please same shall she should so some such than that the their theirs them themselves then there these
    they this those through to too until us very was we were what when where which while who whom whose why will with
    would you your yours yourself yourselves
    的 了 吗 呢 吧 啊 呀 哦 嗯 嘛 么 是 在 和 与 及 或 也 都 就 还 又 很 把 被 给
    让 着 我 你 您 他 她 它 们 这 那 哪 个 些 什 怎 啥 我们 你们 他们 咱们
    这个 那个 哪个 这些 那些 哪些 什么 怎么 怎样 如何 一下 一个 是不 不是 有没 没有 可以 帮我 请问 我的 你的
    """.split()  # noqa: SIM905
)


def fold(text: str) -> str:
    """One spelling for width, case and script, so that 資料庫 compares equal to 数据库."""
    return fold_script(text).casefold()


def fold_script(text: str) -> str:
    """Like `fold`, but case is kept."""
    return _simplify(unicodedata.normalize("NFKC", text))[-1]


def tokenize(text: str) -> list[str]:
    """Content terms, with repeats: word stems, identifiers whole and in parts, Han characters and their pairs."""
    spellings = _simplify(unicodedata.normalize("NFKC", text))
    terms: list[str] = []
    for compound in _COMPOUND.findall(_CONTRACTION.sub("", spellings[0])):
        terms += _split_compound(compound[: _LONGEST_TERM * 4])
    terms += _split_runs(spellings[0])
    if len(spellings) > 1:
        known = set(terms)
        terms += (term for term in _split_runs(spellings[1]) if term not in known)
    return terms


def weigh(term: str, *, known: bool = True) -> float:
    """How much of a word a term is. A Chinese word yields two characters and a pair, and must not count thrice.

    Most pairs that the store does not know are no words, but the end of one and the start of the next.
    """
    if not _RUN.match(term):
        return 1.0
    return 2 * FRAGMENT if known and len(term) > 1 and _STOP_WORDS.isdisjoint(term) else FRAGMENT


def is_unspaced(text: str) -> bool:
    """Whether it holds Chinese, or another script that shares no words with English."""
    return _RUN.search(text) is not None


def _simplify(text: str) -> list[str]:
    """The text in Simplified characters and, if it was Traditional, also in mainland vocabulary.

    The vocabulary map must not touch Simplified text: it would turn 程序 (program) into 进程 (process).
    """
    if text.isascii():
        return [text]
    plain = _convert(text, "t2s")
    return [text] if plain == text else [plain, _convert(text, "tw2sp")]


def _convert(text: str, table: str) -> str:
    converter = _load_converter(table)
    return _RUN.sub(lambda run: converter.convert(run[0]), text)


@cache
def _load_converter(table: str) -> opencc.OpenCC:
    return opencc.OpenCC(table)


def _split_runs(text: str) -> list[str]:
    grams = (run[at : at + n] for run in _RUN.findall(text) for n in (1, 2) for at in range(len(run) - n + 1))
    return [gram for gram in grams if gram not in _STOP_WORDS]


@lru_cache(maxsize=20_000)
def _split_compound(compound: str) -> tuple[str, ...]:
    pieces = [compound]
    for word in _WORD.findall(compound):
        pieces.append(word)
        if not _HASH.fullmatch(word):
            pieces += _PART.findall(word) if word.isascii() else [_strip_accents(word)]
    # A stemmer holds state, so threads cannot share one; making one is cheap.
    stemmer = Stemmer.Stemmer("english", 0)
    words = (piece.casefold()[:_LONGEST_TERM] for piece in pieces)
    stems = (stemmer.stemWord(word) if word.isalpha() else word for word in words if word not in _STOP_WORDS)
    return tuple(dict.fromkeys(stems))


def _strip_accents(word: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter)) or word
