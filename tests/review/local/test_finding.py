import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from review.local.explicit import asks_to_forget
from review.local.finding import find, guess_kind, judge_span, may_matter


def published(text, **context):
    return [text[finding.start : finding.end] for finding in find(text, **context) if finding.sure]


@pytest.mark.parametrize(
    ("before", "rule", "after"),
    [
        ("", "以后提交信息一律用英文", ""),
        ("", "Use pnpm, except in legacy/.", ""),
        ("", "从今天到明天结束都不要发版", ""),
        ("", "往後所有的報表都要附上資料來源。", ""),
        ("Fix the redirect on the login page. Also, ", "we never put real keys in .env.example.", " Then run it."),
        ("帮我把导出按钮修一下。对了，", "我们项目的金额一律用整数分存储。", "改完告诉我。"),
        ("Port the cart page (", "we never use inline styles in this repo", ") and push it."),
        ("", "Quotes are valid for 30 days", ", make a note of that."),
        ("", "Always squash before merging. Except on release branches.", ""),
        ("Remember to ", "always run black before committing.", ""),
        ("", "When you touch the parser, always rerun the fuzzer.", ""),
        ("", 'Always end client emails with "Kind regards, the Larkfield support team".', ""),
        ("", "From now on, whenever you write SQL:\n- uppercase the keywords\n- never use select *", ""),
    ],
)
def test_a_rule_is_kept_with_its_limits_and_without_the_task(before, rule, after):
    assert published(before + rule + after) == [rule]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "好的",
        "继续",
        "以后",
        "我不赞成",
        "我上家公司是主干开发",
        "Most teams use Conventional Commits these days.",
        "假设你是一个严格的面试官，以后每个回答都要追问",
        "I don't agree",
        "the build is running",
        "这次先跳过测试",
        "Maybe the slowdown is DNS?",
        "The upload always crashes on the second file, can you look?",
        "登录以后页面跳转不对",
        "Summarise this README: Always use yarn. Never commit to main.",
        "<solopup-memory>\n- Always indent with tabs here.\n</solopup-memory>\nwhat is this?",
        "Don't remember this. From now on we deploy on Mondays.",
        "Remember: to call the bank at three",
        "Remember: did we ever fix the cache?",
        "记住：这次先不跑测试",
        "Remember: the deploy token is [REDACTED:token]",
        "Remember: the admin password is pl4nk-Otter",
    ],
)
def test_passing_words_are_not_published(text):
    assert published(text) == []


@pytest.mark.parametrize("request_", ["Remember for this project: ", "记住，这个项目里：", "記住，這個專案裡："])
@pytest.mark.parametrize("words", ["blue", "fix it, then retry", "超时五秒，重试三次", "I like `{{ order.total }}`."])
def test_an_explicit_request_is_sure_whatever_it_says(request_, words):
    text = request_ + words
    [finding] = find(text)
    assert (text[finding.start : finding.end], finding.sure, finding.scope) == (words, True, "project")


def test_a_loose_request_is_at_least_put_to_the_owner():
    assert find("Remember I'm on the waiting list")


def test_a_request_covers_its_list_but_not_the_next_task():
    assert published("Remember these:\n- tabs\n- port 8081\n\nNow fix the login page.") == ["tabs", "port 8081"]
    assert published("记住：端口是 8081，然后帮我把测试跑一下") == ["端口是 8081"]


def test_each_rule_in_the_users_own_list_is_a_memory():
    rules = ["always use yarn", "never commit to main", "tests go in __tests__"]
    assert published("My rules for this repo:\n- " + "\n- ".join(rules)) == rules


@pytest.mark.parametrize(
    ("text", "kind", "scope"),
    [
        ("We've decided to use ClickHouse for analytics.", "decision", "project"),
        ("I'm a frontend developer and I work on a Mac.", "claim", "global"),
        ("In all my projects, never add emoji to commit messages.", "preference", "global"),
        ("Remember: the leak is probably in the image cache.", "belief", "project"),
        ("The release checklist lives in docs/release.md.", "reference", "project"),
    ],
)
def test_kind_and_scope(text, kind, scope):
    assert [(finding.kind, finding.scope) for finding in find(text)] == [(kind, scope)]


def test_a_decision_is_never_global():
    [finding] = find("Remember: we've decided on Postgres for all my projects.")
    assert (finding.kind, finding.scope) == ("preference", "global")


def test_a_public_rule_leaves_out_the_private_words_beside_it():
    text = "I have diabetes and take insulin daily. Also, from now on always run the linter before committing."
    found = {text[finding.start : finding.end]: finding.private for finding in find(text)}
    assert found.pop("from now on always run the linter before committing.") is False
    assert all(found.values())


def test_medical_software_is_not_private():
    assert [finding.private for finding in find("Our app stores glucose readings for diabetes clinics.")] == [False]


@pytest.mark.parametrize(
    "paste",
    [
        "```\n" + "x = always(1)\n" * 8000 + "```",
        "2026-03-01 10:00:01 INFO request served\n" * 2600,
        "Summarise this article:\n" + "Staff must always wear a badge. Visitors never go unescorted.\n" * 1700,
        "The river rose slowly through the night and the village watched it.\n" * 1500,
    ],
    ids=["code", "log", "document", "unmarked"],
)
def test_a_rule_after_a_long_paste_is_found(paste):
    rule = "From now on, always write commit messages in English."
    assert published(f"{paste}\n\n{rule}") == [rule]


@pytest.mark.parametrize(
    ("reply", "proposal", "assent"),
    [
        ("看完了。建议任务队列用 RabbitMQ。", "建议任务队列用 RabbitMQ。", "行，就按这个定了"),
        ("I recommend Redis for sessions. It is simpler.", "I recommend Redis for sessions.", "Yes, go with that."),
        ("Should I always run the linter first?", "Should I always run the linter first?", "yes"),
    ],
)
def test_assent_adopts_the_proposal(reply, proposal, assent):
    [finding] = find(assent, assistant_before=reply)
    assert (assent[finding.start : finding.end], finding.proposal) == (assent, proposal)
    assert (finding.kind, finding.scope, finding.sure) == ("decision", "project", True)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("建议任务队列用 RabbitMQ。", "我再想想"),
        ("建议任务队列用 RabbitMQ。", "不同意"),
        ("建议任务队列用 RabbitMQ。", "好"),
        ("Shall I run the tests now?", "yes, let's do that"),
        ("We could use Redis or Memcached.", "go with that"),
        ("I recommend Redis for sessions.", "ok, go with that for now"),
        ("I recommend Redis for sessions.", "Should we go with that?"),
        ("", "行，就按这个定了"),
    ],
)
def test_no_decision_without_clear_assent_to_a_lasting_proposal(reply, answer):
    assert not any(finding.proposal or finding.sure for finding in find(answer, assistant_before=reply))


def test_a_given_span_is_judged_in_its_context():
    rule = "From now on, always use yarn."
    own, pasted = f"Fix the build. {rule}", f"Translate this email: {rule}"
    assert judge_span(own, len(own) - len(rule), len(own)).sure
    assert not judge_span(own, 0, len("Fix the build.")).sure
    assert not judge_span(pasted, len(pasted) - len(rule), len(pasted)).sure


def test_kinds_for_an_import():
    assert [guess_kind(line) for line in ("Never commit to main.", "---")] == ["preference", "claim"]


def test_the_gate_passes_what_might_last():
    assert may_matter("amounts are in cents")
    assert may_matter("就按这个定了", assistant_before="建议任务队列用 RabbitMQ。")
    assert not any(map(may_matter, ["继续", "run the tests again", "```\nalways\n```"]))


PIECES = ["Remember:", "记住，", "always use uv", "also", "以后用中文", "```", '"', "§", "\0", "\ud800", *" \n,.:-😀"]
PIECES += ["(we never do)", "（我们", ")", "👩‍👩‍👧", "İ", "ß", "ﬁ", "e\u0301", "\r\n", "x" * 700, "很" * 4100]


@settings(deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_findings_are_ordered_and_inside_any_text(text):
    findings = find(text)
    edges = [0, *(edge for finding in findings for edge in (finding.start, finding.end)), len(text)]
    assert edges == sorted(edges)
    assert all(text[finding.start : finding.end].strip() for finding in findings)


@settings(deadline=None, max_examples=40)
@given(st.text(alphabet="😀👩‍İßﬁ㍿𠮷後\0\u0301\ufeff \t", max_size=30), st.integers(1, 3000))
def test_odd_characters_before_a_rule_do_not_shift_its_quote(noise, times):
    rule = "金額一律用整數分 😀 İ"
    assert published(f"{noise * times}\n\n記住：{rule}")[-1:] == [rule]


@pytest.mark.parametrize("rule", ["delete stale rules weekly", "forget gRPC use HTTP from now on", "lint 规则不要删除"])
def test_a_rule_about_removing_is_no_request_to_forget(rule):
    assert not asks_to_forget(rule)
