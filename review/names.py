"""Find the names in a statement that its source does not have."""

import re
from collections.abc import Iterator

from ledger.words import HAN, Span, either, flatten
from memory.recall.tokens import tokenize
from review.quantities import MONTH, WEEKDAY

_WORD = re.compile(r"(?<![a-z\d])[a-z_][a-z\d_]*+(?:[-./\\:@]{1,3}[a-z\d_]++)*+(?:\+\+|#)?|(?<![\w-])--?[a-z][a-z-]*+")
_PIECE = re.compile(r"[a-z]+(?:\+\+|#)?|\d+")
# Tools that are written in lower case, so that nothing else marks them as names.
_TOOL = re.compile(
    either("""
    p?npm|yarn|bun|deno|node|npx|pipx?|uv|poetry|conda|pdm|cargo|maven|gradle|bazel|cmake|homebrew|webpack|vite|esbuild
    rollup|eslint|prettier|biome|ruff|mypy|pyright|pylint|isort|pytest|unittest|tox|jest|vitest|mocha|cypress|playwright
    selenium|python|java|javascript|typescript|rust|golang|ruby|php|kotlin|scala|perl|bash|zsh|powershell|vue|angular
    svelte|django|flask|fastapi|tailwind|pandas|polars|numpy|pytorch|tensorflow|postgres(?:ql)?|mysql|mariadb|sqlite
    mongo(?:db)?|redis|memcached|kafka|rabbitmq|celery|elasticsearch|nginx|apache|docker|podman|kubernetes|terraform
    ansible|jenkins|github|gitlab|jira|figma|vim|neovim|emacs|linux|macos|ubuntu|debian|aws|azure|gcp|json|yaml|toml|xml
    csv|graphql|grpc
    """)
)
_ALIASES = {
    "postgresql": "postgres", "pg": "postgres", "js": "javascript", "ts": "typescript", "py": "python", "golang": "go",
    "k8s": "kubernetes", "mongodb": "mongo", "nodejs": "node", "node.js": "node", "db": "database", "yml": "yaml",
    "pr": "pull request", "prs": "pull request", "mr": "merge request", "md": "markdown", "prod": "production",
    "gh": "github", "接口": "api", "数据库": "database",
}  # fmt: skip
_LATIN_ALIAS = "|".join(re.escape(word) for word in _ALIASES if word.isascii())
_ALIAS = re.compile(rf"(?<![a-z\d_./-])(?:{_LATIN_ALIAS})(?![a-z\d_/-]|\.[a-z])")
_NO_NAME = re.compile(rf"i|user|ok|am|pm|[ap]\.m|e\.g|i\.e|and/or|v\d[\d.]*|[kmg]i?b|ms|{WEEKDAY}s?|{MONTH}")
_CHOSEN = re.compile(r"\b(?:uses?|using|install|via|(?:switch|migrate)(?:ed|es)? to) \Z")
_STANDS_ALONE = re.compile(r"(?<!ing)(?<!ion)(?<!ity)(?<!ly)(?:[.,;]|\Z| (?:for|in|to|as|not|instead|here|when)\b)")
_ACTS = re.compile(r"'s\b| (?:owns|approves|handles|reviews|leads|manages|maintains|signs|said|is (?:the|our|my))\b")

_SURNAME = (
    "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩冯邓曹彭曾肖萧田董袁潘蒋蔡余杜叶程苏魏吕丁沈姚卢姜崔钟谭陆汪范"
    "廖贾夏韦邹孟熊秦邱江尹薛闫雷侯龙史陶黎贺顾毛郝龚邵钱严赖洪武莫孔汤]"
)
_ZH_NAME = re.compile(
    either(rf"""
    (?:人是|人为|经理是|主管是|名叫|叫做?|[找问由]|联系|通知|抄送|[发交]给|^
        (?<=[,。:;]))(?P<full>{_SURNAME}[{HAN}]{{1,2}}?)(?=负责|审[批核]|确认|对接|签字|是.{{0,8}}[人理管]\b)
    (?:人是|人为|经理是|主管是|名叫|我叫|找|联系|通知|抄送|[发交]给)(?P<last>{_SURNAME}[{HAN}]{{1,2}})(?![{HAN}])
    (?P<titled>(?<![流课工过日教主任如几提最很较更每本上下这一]){_SURNAME}(?:老师|经理
        总(?![是结共计体量数和])|先生|女士|医生|律师|主任|[姐哥])|[老小][王李张刘陈杨赵吴孙郭林郑])
    (?P<firm>(?![的该本个家们这那各到给在是和从由])[{HAN}][^\W的该本个家们这那各到给在是和从由a-z\d](?:公司
        集团|科技|物流|银行|证券|传媒))
    """)
)
_NO_ZH_NAME = re.compile("高层|周[报会末期一二三四五六日]|程序|马上|严格|许可|何时|范围|余额|高级|陆续|黄色")


def spell_out(flat: str) -> str:
    """One spelling for `js` and `javascript`, and the like."""
    return _ALIAS.sub(lambda alias: _ALIASES[alias[0]], flat)


def find_new_names(statement: str, known: str, *, in_chinese: bool) -> list[str]:
    """Return the names in the statement that `known` lacks. In Chinese, every Latin word is taken for a name."""
    flat, source = flatten(statement), flatten(known)
    words = [*_WORD.findall(source), *(word for word in _ALIASES if not word.isascii() and word in source)]
    spelt = _spell(" ".join([source, *(_ALIASES.get(word, "") for word in words)]))
    terms = set(tokenize(source))
    names = []
    for start, end in _find_latin_names(statement, flat, in_chinese=in_chinese):
        name = flat[start:end]
        has_stem = name.isalpha() and terms.issuperset(tokenize(name))
        full = _spell(_ALIASES.get(name, name))
        if not (has_stem or any(form in spelt for form in (_spell(name), full, f"{full.rstrip()}s "))):
            names.append(statement[start:end])
    for match in _ZH_NAME.finditer(flat):
        start, end = match.span(match.lastgroup or 0)
        # The part that tells one firm or titled person from another comes first.
        core = flat[start:end][: 2 if match["firm"] else None]
        if core not in source and not _NO_ZH_NAME.match(core):
            names.append(statement[start:end])
    return list(dict.fromkeys(names))


def _spell(flat: str) -> str:
    """Spell text so that `redis7`, `Redis 7` and `redis-7` are alike, and `npm` is no part of `pnpm`."""
    return f" {' '.join(_PIECE.findall(flat))} "


def _find_latin_names(statement: str, flat: str, *, in_chinese: bool) -> Iterator[Span]:
    for word in _WORD.finditer(flat):
        start, end = word.span()
        if _NO_NAME.fullmatch(word[0]):
            continue
        written = statement[start:end]
        before = flat[max(0, start - 20) : start]
        opens_sentence = before.rstrip(" \"'(*-")[-1:] in ".!?:;\n"
        if (
            in_chinese
            or _TOOL.fullmatch(word[0])
            or re.search(r"[\d_./\\:@+#]|^-", word[0])
            or before.endswith("`")
            or flat.startswith("/", end)
            or written[1:] != written[1:].lower()
            or (written[0].isupper() and (not opens_sentence or _ACTS.match(flat, end)))
            or (_CHOSEN.search(before) and _STANDS_ALONE.match(flat, end))
        ):
            yield start, end
