import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from review.local.relating import Relation, find_change, relate

OTHERS = [
    "Never commit secrets.",
    "The design review is on Wednesdays.",
    "Image uploads are limited to 8 MB.",
    "Ask before running migrations.",
    "邮件模板里的金额保留两位小数",
    "回滚之前先通知值班同事",
]
TARGET = len(OTHERS)

CHANGES = [
    ("The export job times out after 20 seconds.", "The export job times out after 90 seconds now."),
    ("We install packages with yarn.", "We've switched to pnpm."),
    ("Osric approves the invoices.", "Maud has taken over invoice approval from Osric."),
    ("Never use inline styles.", "Inline styles are allowed now."),
    ("包管理器用 pnpm", "不用 pnpm 了，换 bun"),
    ("对账每周二做", "对账改到周五了"),
    ("報表用 MySQL", "報表已經換成 ClickHouse 了"),
    ("The cache is Memcached.", "缓存改用 Redis 了"),
    ("不用 pnpm 了，换 bun", "还是换回 pnpm 吧"),
]


@pytest.mark.parametrize(("memory", "message"), CHANGES)
def test_a_change_of_mind_replaces_its_memory_among_others(memory, message):
    relation = relate(message, [*OTHERS, memory], message=message)
    assert (relation.verdict, relation.index) == ("replaces", TARGET)
    assert find_change(message, [*OTHERS, memory]) == (0, len(message), relation)


@pytest.mark.parametrize("message", [message for _, message in CHANGES])
def test_a_change_leaves_unrelated_memories_alone(message):
    assert relate(message, OTHERS).verdict == "separate"
    assert find_change(message, OTHERS) is None


@pytest.mark.parametrize(
    ("memory", "statement"),
    [
        ("Production runs PostgreSQL.", "Unit tests run on SQLite."),
        ("The upload API times out after 60 seconds.", "The login API times out after 5 seconds."),
        ("Backups run nightly.", "Backups must also be encrypted."),
        ("前端用 TypeScript", "后端用 Java"),
        ("正式環境的日誌保留九十天", "測試環境的日誌保留三天"),
    ],
)
def test_rules_that_both_hold_stay_separate(memory, statement):
    assert relate(statement, [*OTHERS, memory]) == Relation("separate")


@pytest.mark.parametrize(
    ("memory", "statement"),
    [
        ("Indent with tabs here.", "indent with tabs here"),
        ("Logs are kept for 14 days.", "Remember, logs are kept for two weeks."),
        ("Write tests with pytest.", "Tests use pytest, not unittest."),
        ("接口超时设为五秒", "接口超时是 5 秒"),
        ("数据库用 PostgreSQL", "資料庫用 Postgres"),
    ],
)
def test_saying_it_again_is_the_same(memory, statement):
    assert relate(statement, [*OTHERS, memory]) == Relation("same", TARGET)


@pytest.mark.parametrize(
    ("memory", "statement"),
    [
        ("Deploy on Fridays.", "Never deploy on Fridays."),
        ("Use pnpm.", "Use pnpm, except in legacy/."),
        ("Use pnpm in production.", "Use pnpm."),
        ("Use pnpm.", "Use pnpm and commit the lock file."),
        ("Use pnpm, not npm.", "Use npm, not pnpm."),
        ("The timeout is 5 seconds.", "The timeout is 5 minutes."),
        ("Target Python 3.1.", "Target Python 3.10."),
        ("The fee is $50.", "The fee is €50."),
        ("Require django>=5.", "Require django<=5."),
        ("Round totals down.", "Round totals up."),
        ("I write the changelog.", "You write the changelog."),
        ("Run lint before merging.", "Run lint after merging."),
        ("Tabs in Python and spaces in YAML.", "Spaces in Python and tabs in YAML."),
        ("先解释再给代码", "先给代码再解释"),
        ("金额向下取整", "金额向上取整"),
        ("报销找张总", "报销找王总"),
    ],
)
def test_a_different_value_limit_or_stance_is_never_the_same(memory, statement):
    assert relate(statement, [memory]).verdict != "same"


def test_a_memory_with_several_rules_is_not_replaced_for_one_of_them():
    memory = "Use pnpm, indent with two spaces and never commit to main."
    assert relate("We switched from pnpm to bun.", [memory]) == Relation("unsure", 0)


def test_the_owner_is_asked_when_two_memories_fit():
    memories = ["The upload timeout is 10 seconds.", "The search timeout is 10 seconds."]
    assert relate("The timeout is 30 seconds now.", memories).verdict == "unsure"


def test_a_bare_number_does_not_replace_a_memory_that_it_does_not_name():
    assert relate("Make that 30 seconds.", ["The upload timeout is 10 seconds."]).verdict == "unsure"


def test_a_passing_value_does_not_replace_a_lasting_one():
    assert (
        relate("The dev server is on port 4000 until Friday.", ["The dev server is on port 3000."]).verdict == "unsure"
    )


@pytest.mark.parametrize(
    ("statement", "mode"),
    [
        ("We've switched from yarn to pnpm.", "value"),
        ("We've switched from yarn to pnpm everywhere.", "replace"),
        ("We've switched from yarn to pnpm, except in docs/.", "replace"),
    ],
)
def test_limits_carry_over_unless_the_words_change_them(statement, mode):
    assert relate(statement, ["Use yarn, except in legacy/."]) == Relation("replaces", 0, mode)


@pytest.mark.parametrize(
    "message",
    [
        "Should we switch from yarn to pnpm?",
        "should we switch from yarn to pnpm",
        "Use pnpm instead of yarn just this once.",
        "Maybe we'll switch from yarn to pnpm.",
        'Their README says "we have switched from yarn to pnpm for all packages".',
        "Summarise this post:\nWe switched from yarn to pnpm.",
        "```\nWe switched from yarn to pnpm.\n```",
        "这次先换成 pnpm",
        "yarn 換成 pnpm 好嗎",
    ],
)
def test_no_change_is_read_from_questions_pastes_or_one_offs(message):
    assert find_change(message, ["We install packages with yarn."]) is None


@pytest.mark.parametrize(
    ("message", "span"),
    [
        ("Fix the login test. By the way, we switched from yarn to pnpm.", "we switched from yarn to pnpm."),
        ("We switched from yarn to pnpm, can you update the README?", "We switched from yarn to pnpm"),
        ("We dropped yarn. It's pnpm from now on. Thanks!", "We dropped yarn. It's pnpm from now on."),
        ("🙂 yarn 换成 pnpm 了，顺便帮我看看报错", "🙂 yarn 换成 pnpm 了"),
    ],
)
def test_the_span_holds_the_change_without_the_task(message, span):
    start, end, relation = find_change(message, ["We install packages with yarn."])
    assert (message[start:end], relation.verdict) == (span, "replaces")


def test_a_change_is_found_after_a_long_paste():
    message = "The build printed a warning. " * 9000 + "We switched from yarn to pnpm."
    start, end, _ = find_change(message, ["We install packages with yarn."])
    assert message[start:end] == "We switched from yarn to pnpm."


def test_a_memory_too_long_to_read_whole_is_not_replaced():
    memory = "We install packages with yarn " + "very " * 200 + "and never deploy on Fridays."
    assert relate("We switched from yarn to pnpm.", [memory]).verdict != "replaces"


WORDS = [
    "use",
    "pnpm",
    "yarn",
    "not",
    "now",
    "5",
    "秒",
    "改成",
    "十",
    "半",
    "，",
    ". ",
    "?",
    "\n",
    "and",
    "²",
    "“",
    "的",
]
TEXTS = st.one_of(st.text(max_size=40), st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join))


@settings(deadline=None)
@given(TEXTS, st.lists(TEXTS, max_size=3))
def test_any_text_gets_a_well_formed_answer(message, memories):
    relation = relate(message, memories, message=message)
    assert relation.index is None if relation.verdict == "separate" else relation.index in range(len(memories))
    if change := find_change(message, memories):
        assert 0 <= change[0] < change[1] <= len(message)
        assert change[2].index in range(len(memories))


@pytest.mark.parametrize(
    ("template", "old", "new"),
    [
        ("service-{0} listens on port 80{0}", 12, 13),
        ("Service {0} listens on port 80{0}.", 12, 13),
        ("worker-{0} needs a GPU", 1, 2),
        ("{0} 号仓库的门禁码是 77{0}", 3, 4),
    ],
)
def test_one_wording_about_two_items_stays_separate(template, old, new):
    assert relate(template.format(new), [template.format(old)]) == Relation("separate")


@pytest.mark.parametrize(
    ("memory", "statement"),
    [
        ("Use pnpm for installing packages.", "actually use bun"),
        ("Use Hilt for dependency injection.", "actually use koin"),
        ("每周二发版", "换成周四"),
        ("快递发中通", "改成极兔"),
    ],
)
def test_a_terse_change_is_tied_to_the_one_memory_at_hand(memory, statement):
    relation = relate(statement, [memory])
    assert (relation.index, relation.stated) == (0, True)


def test_a_new_value_with_no_word_of_change_is_not_stated():
    relation = relate("The main database is MariaDB.", ["The main database is SQLite."])
    assert (relation.verdict, relation.stated) == ("replaces", False)


@pytest.mark.parametrize(
    ("statement", "parallel"),
    [
        ("Staging logs are kept for 7 days.", True),
        ("Show me the staging logs for 7 days.", False),
        ("The office is on the third floor.", False),
    ],
)
def test_the_same_choice_for_another_subject_is_parallel(statement, parallel):
    relation = relate(statement, [*OTHERS, "Production logs are kept for 90 days."])
    assert (relation.verdict, relation.parallel) == ("separate", parallel)
