"""Describe a passage and its clauses as weighted features for the word model."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from review.local.cues import CUES
from review.local.passages import Passage

Features = dict[str, float]

_TOKEN = re.compile(r"[a-z]+(?:'[a-z]+)?|\d+|\S")
_GRAMMAR = frozenset(
    """a an the is are was were be been get gets got go goes in on at to for of with by from as and or but not so then
    than into over under via through has have had do does did will can could would you your it its there
    的 了 是 在 用 就 都 也 还 把 被 给 让 得 着 过 吧 啊 呢 嘛 和 跟 从 到 对 按 不 没 有 这 那 个 些
    会 能 先 再 才 最 很 太 上 下 里 前 后 时 你""".split()  # noqa: SIM905
)
_ENDING = re.compile(r"(?:ing|ed|(?<!s)s)$")


@dataclass(frozen=True)
class _Wording:
    words: set[str]
    pairs: set[str]
    fragments: set[str]
    shape: list[str]
    cues: set[str]


def describe(passage: Passage) -> tuple[Features, list[Features]]:
    """The features of the passage as a whole, and those of each clause among its neighbours."""
    wordings = [_read_wording(clause.words) for clause in passage]
    own = [
        {
            "w": wording.words | wording.pairs,
            "f": wording.fragments,
            "s": _make_grams(wording.shape, (1, 2, 3)),
            "c": wording.cues | {"+".join(pair) for pair in combinations(sorted(wording.cues), 2)},
            "l": _describe_layout(passage, at),
        }
        for at, wording in enumerate(wordings)
    ]
    whole = {group: _unite(clause[group] for clause in own) for group in own[0]}
    in_context = [groups | _describe_context(passage, wordings, at) for at, groups in enumerate(own)]
    return (
        _weigh(whole, {"w": 1.5, "f": 0.7, "c": 0.8, "l": 0.5}),
        [_weigh(groups, {"f": 0.5, "sentence": 0.5, "rest": 0.4, "beside": 0.5}) for groups in in_context],
    )


def _read_wording(clause: str) -> _Wording:
    clause = clause.rstrip(",.;。:")
    tokens = _TOKEN.findall(clause)
    shape: list[str] = []
    cues, position = set(), 0
    for cue in CUES.finditer(clause):
        shape += [*_blank_content(clause[position : cue.start()]), str(cue.lastgroup)]
        cues.add(shape[-1])
        position = cue.end()
    shape += _blank_content(clause[position:])
    fragments = {f"<{token}>"[at : at + 4] for token in tokens if len(token) > 3 for at in range(len(token) - 1)}
    return _Wording(set(tokens), _make_grams(tokens, (2,)), fragments, shape, cues)


def _blank_content(words: str) -> list[str]:
    """Keep the grammar and blank the topic: "amounts are stored in cents" becomes "Xs are Xed in Xs"."""
    shape: list[str] = []
    for token in _TOKEN.findall(words):
        if token.isalnum() and token not in _GRAMMAR:
            ending = _ENDING.search(token[-4:])
            token = "0" if token.isdigit() else "H" if not token.isascii() else f"X{ending[0] if ending else ''}"
        if shape[-1:] != [token]:
            shape.append(token)
    return shape


def _describe_layout(passage: Passage, at: int) -> set[str]:
    clause = passage[at]
    last = [other for other in passage if other.sentence == clause.sentence][-1]
    return {
        f"of {min(len(passage), 5)}",
        f"place {min(at, 2)}",
        f"left {min(len(passage) - at, 3)}",
        f"length {min(len(_TOKEN.findall(clause.words)) // 3, 7)} {clause.words.isascii()}",
        f"ends {_get_mark(clause.words)}",
        f"follows {_get_mark(passage[at - 1].words) if at else ''}",
        f"asks {last.words.endswith('?')}",
        f"paste {clause.after_paste} {clause.before_paste}",
    }


def _describe_context(passage: Passage, wordings: list[_Wording], at: int) -> dict[str, set[str]]:
    others = [(i, passage[i].sentence == passage[at].sentence) for i in range(len(passage)) if i != at]
    return {
        "sentence": _unite(wordings[i].words for i, same in others if same),
        "rest": _unite(wordings[i].words for i, same in others if not same),
        "around": {f"{i < at:d}{same:d}{cue}" for i, same in others for cue in wordings[i].cues},
        "beside": {
            f"{i - at} {gram}" for i, _ in others if abs(i - at) == 1 for gram in _make_grams(wordings[i].shape, (1, 2))
        },
    }


def _get_mark(words: str) -> str:
    return "" if words[-1].isalnum() else words[-1]


def _make_grams(tokens: Sequence[str], sizes: Sequence[int]) -> set[str]:
    padded = ["^", *tokens, "$"]
    return {" ".join(padded[at : at + size]) for size in sizes for at in range(len(padded) - size + 1)}


def _unite(sets: Iterable[set[str]]) -> set[str]:
    return set().union(*sets)


def _weigh(groups: dict[str, set[str]], weights: dict[str, float]) -> Features:
    """Each group counts the same however many members it has, so that length alone proves nothing."""
    features: Features = {}
    for group, members in groups.items():
        value = weights.get(group, 1.0) / max(len(members), 4) ** 0.5
        features.update((f"{group}:{member}", value) for member in members)
    return features
