import pytest

from review.support import find_unsupported, is_own_words


def rows(table):
    """Each line is `cited => statement`."""
    return [line.split(" => ") for line in table.strip().splitlines()]


FAITHFUL = """
接口超时设为五秒 => 接口超时为 5 秒
retry five times => Retry 5 times
重试两次 => 重试 2 次
误差不能超过百分之五 => 误差不超过 5%
报价打八折 => 报价按 8 折
报价打八五折 => 报价按 85% 计
standup is at 3pm => Standup is at 15:00
下午三点半开会 => 15:30 开会
每週五不要發版 => 星期五不发版
no deploys on Fri => Never deploy on Fridays
预算一万五 => 预算 15,000
预算 2 万 => 预算两万
cap it at 10k rows => Cap at 10,000 rows
two hundred and fifty lines at most => At most 250 lines
timeout is half an hour => Timeout is 30 minutes
缓存一个半小时 => 缓存 90 分钟
keep backups for a week => Keep backups for 7 days
due on March 3 => Due on 3 March
提交信息用英文 => 提交信息一律统一用英文
we're on python 3.11.7 => The project uses Python 3.11
缓存用redis7 => 缓存用 Redis 7
we use postgres => The database is PostgreSQL
keep pull requests small => Keep PRs small
deploy on k8s => Deploy on Kubernetes
we use gh actions => We use GitHub Actions
接口超时是 30 秒 => API 超时为 30 秒
We chose Postgres over Mongo => Chose PostgreSQL instead of MongoDB
用 pnpm，legacy 目录除外 => 使用 pnpm；legacy 目录不适用
i like short answers => The user prefers concise answers
记住：这个项目用 pnpm，legacy 目录除外 => 本项目使用 pnpm（legacy 目录除外）
记住：这个项目用 pnpm，legacy 目录除外 => 这个项目用 pnpm
记住：青禾物流的对接人是林晚舟。 => 青禾物流对接人是林晚舟
记住：always use tabs => Always use tabs
不用 pnpm 了，换 bun => 用 bun
不用 pnpm 了，换 bun => 包管理器改用 bun，不再用 pnpm
不用pnpm了换bun => 用 bun
use pnpm instead of npm => use pnpm, not npm
use pnpm instead of npm => Use pnpm
I prefer tabs over spaces => Use tabs, not spaces
use tabs, not spaces => Prefers tabs over spaces
don't use yarn => Avoid yarn
don't use yarn => Yarn is not allowed
Secrets must not be committed => Never commit secrets
In this repo don't use yarn => Don't use yarn in this repo
日志里不要打印手机号 => 禁止在日志中打印手机号
yarn 别用了 => 不要用 yarn
Never push without asking => Ask before pushing
Ask me before running migrations => Don't run migrations without asking
没经过我确认不要推送 => 推送前先经过确认
函数不要超过 50 行 => 函数控制在 50 行以内
keep lines under 100 characters => Lines must not exceed 100 characters
Don't forget to run the tests => Run the tests
别忘了更新文档 => 要更新文档
I don't like long answers => Prefers short answers
Don't mock the database in integration tests => Integration tests use a real database
测试不通过不能合并 => 测试通过才能合并
no need to ask before running tests => Run tests without asking
No, use pnpm => Use pnpm
Don't write long answers, keep it short => Keep answers short
Don't write comments in Chinese, use English => Write comments in English
注释不要用中文，用英文 => 注释用英文
turn off telemetry => Do not enable telemetry
no emojis please => Replies should be free of emojis
Use pnpm, except in legacy/. => Use pnpm, but not in legacy/
不管哪个项目都用中文回答 => 所有项目都用中文回答
I can't stand semicolons => The user dislikes semicolons
We moved from Jest to Vitest => Use Vitest instead of Jest
Use uv because pip is not fast enough => Use uv
"""
UNFAITHFUL = """
接口超时设为五秒 => 接口超时为 50 秒 => 50 秒
接口超时设为五秒 => 接口超时为五分钟 => 五分钟
retry a few times => Retry three times => three
报价打八折 => 报价打七折 => 七折
give them 20% off => Give them 80% off => 80%
standup is at 3pm => Standup is at 3am => 3am
下午三点开会 => 16:00 开会 => 16:00
no deploys on Friday => No deploys on Monday => Monday
周五不发版 => 周四不发版 => 周四
use Python 3.10 => Use Python 3.1 => 3.1
use node 18.2.0 => Use node 18.2.1 => 18.2.1
due in March => Due in April => April
use pnpm => use npm => npm
use pnpm => use frobnik => frobnik
缓存用 redis7 => 缓存用 redis6 => redis6
put it in src/app => Put it in src/lib => src/lib
call it user_id => Call it account_id => account_id
ask Bob first => Ask Alice first => Alice
Bob owns billing => Alice owns billing => Alice
write it in C => Write it in C++ => C++
用包管理器装 => 用 pnpm 装 => pnpm
push with --force-with-lease => Push with --mirror => --mirror
对接人是林晚舟 => 对接人是林晓舟 => 林晓舟
青禾物流的报价打八折 => 远帆物流的报价打八折 => 远帆物流
合同找王总签 => 合同找李总签 => 李总
发版由张伟负责 => 发版由陈静负责 => 陈静
青禾物流的对接人是林晚舟 => The contact at Qinghe Logistics is Lin Wanzhou => language
这个项目用 pnpm => Use pnpm in this project => language
use pnpm here => 这里用 pnpm => language
use yarn => Don't use yarn => denies
用 yarn => 不要用 yarn => denies
use pnpm => Use pnpm, never commit lockfiles => denies
don't use yarn => use yarn => affirms
don’t use yarn => The user prefers yarn => affirms
不要用 yarn => 用 yarn => affirms
別在週五發版 => 周五发版 => affirms
yarn is not allowed => Use yarn => affirms
yarn 不要用 => 用 yarn => affirms
use pnpm instead of npm => use npm instead of pnpm => affirms
use pnpm, not npm => use npm, not pnpm => denies
不用 pnpm 了，换 bun => 用 pnpm => affirms
不用 pnpm 了，换 bun => 不用 bun => denies
don't use yarn, npm or bun => Use bun => affirms
don't use yarn or npm => Use npm, not yarn => affirms
Never push without asking => Push without asking => affirms
Never force-push to main => Force-push to main => affirms
In this repo, don't use yarn for installs => Use yarn in this repo => affirms
Use pnpm, except in legacy/ => Use pnpm in legacy/ => affirms
Don't use yarn for installs => Use yarn for packages => affirms
不要在日志里打印手机号 => 日志中打印手机号 => affirms
avoid mocks => Use mocks => affirms
函数不要超过 50 行 => 函数要超过 50 行 => affirms
Don't remove the comments => Remove the comments => affirms
Remove the comments => Don't remove the comments => denies
Never deploy before Tuesday => Deploy before Tuesday => affirms
Run tests before pushing => Don't run tests before pushing => denies
发版前先备份 => 发版前不用备份 => denies
周五之前不要发版 => 周五之前发版 => affirms
Don't skip the tests => Skip the tests => denies
Pull images from Docker Hub => Never pull images from Docker Hub => denies
"""


@pytest.mark.parametrize(("cited", "statement"), rows(FAITHFUL))
def test_faithful_statements_pass(cited, statement):
    assert find_unsupported(statement, cited) == []


@pytest.mark.parametrize(("cited", "statement", "reason"), rows(UNFAITHFUL))
def test_unfaithful_statements_are_vetoed(cited, statement, reason):
    assert reason in " ".join(find_unsupported(statement, cited))


@pytest.mark.parametrize(
    ("inherited", "cited", "statement", "passes"),
    [
        ("Redis 超时为 5 秒", "改成 10 秒", "Redis 超时为 10 秒", True),
        ("Redis 超时为 5 秒", "改成 10 秒", "Redis 超时为 20 秒", False),
        ("用 pnpm", "换 bun", "用 bun，不用 pnpm", True),
        ("用 pnpm 管理依赖", "换 bun", "不用 bun 管理依赖", False),
        ("Never deploy after 5pm", "make it 6pm", "Never deploy after 6pm", True),
        ("Never deploy after 5pm", "make it 6pm", "Deploy after 6pm", False),
        ("Never deploy on Fridays", "Deploying on Fridays is fine now", "Deploy on Fridays", True),
        ("The timeout is 5 seconds", "改成 10 秒", "The timeout is 10 seconds", True),
    ],
)
def test_a_revision_may_reuse_the_earlier_text(inherited, cited, statement, passes):
    assert (find_unsupported(statement, cited, inherited=inherited) == []) is passes


OWN_WORDS = """
记住：这个项目用 pnpm，legacy 目录除外 => 这个项目用pnpm, legacy目录除外。
Remember: ALWAYS use `uv`! => always use uv
用ＰＮＰＭ => 用 pnpm
please don’t use yarn => Don't use yarn.
不用 pnpm 了，换 bun => 换 bun
Don't use yarn. Use pnpm. => use pnpm
Don't forget to run the tests => run the tests
Use pnpm, ok? => Use pnpm
Use pnpm, except in legacy/. => Use pnpm, except in legacy/
"""
NOT_OWN_WORDS = """
don't use yarn => use yarn
never, ever use yarn => use yarn
不要用 yarn => 用 yarn
不要用 yarn => 要用 yarn
用 yarn 是不行的 => 用 yarn
Using yarn is not allowed => using yarn
I don't think we should use yarn => we should use yarn
don't use yarn, npm or bun => npm or bun
不，用 yarn => 不用 yarn
use pnpm => npm
use Python 3.11 => use Python 3
超时五十秒 => 十秒
set it to -1 => set it to 1
keep x < 5 => keep x > 5
write C++ => write C
should we use yarn? => use yarn
use pnpm => prefer pnpm
use pnpm => ...
"""


@pytest.mark.parametrize(("cited", "statement"), rows(OWN_WORDS))
def test_own_words(cited, statement):
    assert is_own_words(statement, cited)


@pytest.mark.parametrize(("cited", "statement"), rows(NOT_OWN_WORDS))
def test_not_own_words(cited, statement):
    assert not is_own_words(statement, cited)
