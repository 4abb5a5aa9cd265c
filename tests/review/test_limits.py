import pytest

from review.limits import find_conditions, find_exceptions, is_hedged, is_task_limited, stated_scope


def rows(table):
    """Each line is a text, then ` => ` before each thing to be found in it."""
    return [(text, found) for text, *found in (line.split(" => ") for line in table.strip().splitlines())]


CONDITIONS = """
In code reviews, be blunt => In code reviews
Be blunt in code reviews. => in code reviews
Use CTEs when writing SQL => when writing SQL
When writing SQL use CTEs => When writing SQL
When I say ship it, open a PR => When I say ship it
If the build fails, tell me first => If the build fails
When reviewing my code, focus on bugs => When reviewing my code
Whenever you touch the schema add a migration => Whenever you touch the schema
代码评审中直接指出问题 => 代码评审中
For Python files, indent by four => For Python files
Never deploy on Fridays => on Fridays
Use mocks only in unit tests => in unit tests
写周报的时候用要点 => 写周报的时候
記住：以後寫週報的時候，用條列 => 寫週報的時候
在写 SQL 时关键字大写 => 写 SQL 时
如果测试失败就先告诉我 => 测试失败
Use pnpm in this repo
Write comments in English
Keep it short if possible
Check if the file exists
Use tabs even when the file has spaces
Use pnpm except when offline
Use pnpm, except in tests
接口超时设为五秒
时间一律用 UTC
缓存两小时
有时候会很慢
同时更新文档
如果可以的话用中文
"""
EXCEPTIONS = """
Use pnpm, except in legacy/. => legacy/
Use pnpm (except for the docs site) => the docs site
No comments unless I ask => I ask
Unless I ask, don't add tests => I ask
Use tabs, but not in YAML files => YAML files
Squash everything; release branches are the exception => release branches
Lint everything except vendor/, unless it is a hotfix => vendor/ => it is a hotfix
Use pnpm except in legacy/, docs/ and tools/ => legacy/, docs/ and tools/
这个项目用 pnpm，legacy 目录除外 => legacy 目录
用 pnpm（legacy 目錄除外） => legacy 目錄
除了 legacy 目录，都用 pnpm => legacy 目录
用 pnpm 但 legacy 目录除外 => legacy 目录
除测试代码以外都要写注释 => 测试代码
不要加注释，除非我要求 => 我要求
都用英文，周报例外 => 周报
Never use a bare except clause
Wrap it in try/except blocks
The exception is logged
No exceptions
除了单测，还要写集成测试
删除了外部依赖
一律用英文，没有例外
Apart from tests, we also need docs
"""


@pytest.mark.parametrize(("text", "found"), rows(CONDITIONS))
def test_conditions(text, found):
    assert find_conditions(text) == found


@pytest.mark.parametrize(("text", "found"), rows(EXCEPTIONS))
def test_exceptions(text, found):
    assert find_exceptions(text) == found


def test_terms_are_few_and_short():
    assert find_exceptions(", ".join(f"unless case {n}" for n in range(9))) == [f"case {n}" for n in range(4)]
    assert find_conditions("when " + "very " * 30 + "late") == []


TASK = """
Skip the tests just this once => yes
For this PR, don't squash => yes
use print for now => yes
这次先跳过测试 => yes
這次先不用寫文件 => yes
暂时用 mock => yes
Use this time zone
Always squash
Not just this time, always squash
这次错了，以后都要先跑测试
临时文件放在 tmp
每次提交前先跑测试
"""
HEDGES = """
Maybe the slowdown is DNS? => yes
I suspect the cache => yes
It could be a race => yes
可能是缓存的问题 => yes
我猜是 DNS => yes
也許是網路 => yes
You may use any library
I think we should always squash
尽可能用标准库
不要猜，先问我
The release is in May
"""
SCOPES = """
Use pnpm in this repo => project
这个项目用 pnpm => project
這個專案用 pnpm => project
Only in this project, not in all my projects => project
All repos in this workspace use uv => project
In all my projects, answer briefly => global
For all my new projects, use uv => global
Do it across projects => global
Not just in this repo: answer briefly => global
不管哪个项目都用中文 => global
所有專案都用 uv => global
不只是这个项目，都这样 => global
Always answer in Chinese
Never install packages globally
不要用全局变量
Format all project files
Use tabs everywhere
"""


@pytest.mark.parametrize(("text", "found"), rows(TASK))
def test_task_limits(text, found):
    assert is_task_limited(text) is bool(found)


@pytest.mark.parametrize(("text", "found"), rows(HEDGES))
def test_hedges(text, found):
    assert is_hedged(text) is bool(found)


@pytest.mark.parametrize(("text", "found"), rows(SCOPES))
def test_stated_scope(text, found):
    assert stated_scope(text) == (found[0] if found else None)
