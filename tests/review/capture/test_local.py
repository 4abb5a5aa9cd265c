from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest
from django.utils import timezone

from ledger.models import Conversation, Source
from memory.models import Citation, Memory
from review import owner
from review.capture.consolidating import consolidate
from review.models import Candidate, ModelCall
from review.tidying import raise_rivals
from solopup_site.operations.capturing import consolidate_due
from tests.factories import make_memory

RULE = "以后提交信息一律用英文"


def test_a_long_session_yields_its_one_rule_and_a_replay_adds_none(agent):
    chatter = ["[timer] ping", "好的", "继续", "the build is running"] * 7
    for _ in range(2):
        for number, text in enumerate([*chatter[:14], RULE, *chatter[14:]]):
            agent.hear(text, id=f"m{number}")
        agent.post("/flush")
    [memory] = agent.listed()
    assert memory["evidence"] == [{"messageId": "m14", "quote": RULE}]
    assert agent.listed("candidates") == []


def test_a_memorys_own_echo_does_not_strengthen_it(agent):
    agent.remember("Indent with tabs here.")
    confirmed = Memory.objects.get().confirmed_at
    for _ in range(3):
        later = agent.tomorrow()
        briefing = later.hear("hi")
        later.capture("ok", before="As you asked: Indent with tabs here.")
    agent.tomorrow().capture(f"{briefing}\nwhat is this?")
    assert (Citation.objects.count(), Memory.objects.get().confirmed_at) == (1, confirmed)


def test_the_assistants_proposal_counts_only_with_assent(agent, outsider):
    proposal = "建议任务队列用 RabbitMQ。"
    outsider.capture("我再想想", before=proposal)
    agent.capture("行，就按这个定了", before=proposal)
    assert outsider.listed() == []
    [memory] = agent.listed()
    assert (memory["kind"], memory["assistantProposal"]) == ("decision", proposal)
    assert "就按这个定了" in memory["evidence"][0]["quote"]


@pytest.mark.parametrize(
    "text",
    [
        "这次先跳过测试",
        "Maybe the slowdown is DNS?",
        "Summarise this README:\n\n# Setup\n\nAlways use yarn. Never use npm.",
    ],
)
def test_what_was_not_meant_to_last_is_not_kept(agent, text):
    agent.capture(text)
    assert agent.listed() == []


def test_a_rule_carries_its_exception_through_a_change_of_value(agent):
    agent.capture("Use pnpm, except in legacy/.")
    assert agent.texts() == ["Use pnpm, except in legacy/."]
    agent.tomorrow().capture("We switched from pnpm to bun.")
    [memory] = agent.listed()
    assert "bun" in memory["text"] and "legacy" in memory["except"][0]["value"]


def test_expiry_follows_the_speakers_own_date(agent):
    def on(day, hour):
        return mock.patch("django.utils.timezone.now", return_value=datetime(2026, 3, day, hour, tzinfo=UTC))

    with on(12, 12):
        agent.capture("从今天到明天结束都不要发版", at="2026-03-11T00:30:00+08:00")
        assert "不要发版" in agent.tomorrow().hear("hi")
    with on(12, 16):  # midnight where it was said
        assert agent.tomorrow().hear("可以发版吗") == ""
        assert agent.search("发版", view="history")[0]["state"] == "expired"


def test_history_follows_when_a_thing_was_said(agent):
    agent.capture("Remember: the request timeout is 30 seconds.", at="2026-12-03T09:00:00Z")
    agent.tomorrow().capture("Remember: the request timeout is now 5 seconds.", at="2026-12-01T09:00:00Z")
    assert agent.texts() == ["the request timeout is 30 seconds."]


def test_a_rule_after_a_long_paste_is_found(agent):
    log = "2026-12-01 09:00:00 ERROR worker failed to connect, retrying\n" * 1700
    agent.capture(f"{log}\nFrom now on, always write commit messages in English.")
    assert agent.texts() == ["From now on, always write commit messages in English."]


def test_a_private_clause_stays_apart_from_the_public_rule_beside_it(agent):
    agent.capture("Remember that I have diabetes. From now on, always answer in English.")
    assert [memory["private"] for memory in agent.listed(includePrivate=True)] == [True, False]
    [public] = agent.listed()
    views = [agent.search("diabetes", view=view) for view in ("current", "history", "sources")]
    assert "diabetes" not in str([*views, agent.tool("memory_source", id=public["id"]), agent.tomorrow().hear("hi")])
    assert agent.search("diabetes", includePrivate=True)


def test_remember_this_yields_one_memory(agent):
    agent.hear("Remember: always squash before merging.")
    agent.write("always squash before merging")
    agent.post("/flush")
    assert Candidate.objects.count() == 1


@pytest.mark.parametrize(("mode", "waiting"), [("ask", [RULE]), ("manual", [])])
def test_capture_modes(agent, settings, mode, waiting):
    settings.SOLOPUP_CAPTURE = mode
    agent.capture(RULE)
    assert (agent.texts(), agent.texts("candidates")) == ([], waiting)


def test_a_rejected_candidate_does_not_come_back(agent, settings):
    settings.SOLOPUP_CAPTURE = "ask"
    agent.capture(RULE)
    owner.reject(Candidate.objects.get())
    agent.tomorrow().capture(RULE)
    assert agent.texts("candidates") == []


def test_capture_waits_for_the_end_of_the_turn(agent):
    agent.hear(RULE, reportsEnd=True)
    conversation = Conversation.objects.get()
    consolidate(conversation.pk)
    assert agent.texts() == []
    agent.post("/turns/end")
    consolidate_due()
    assert agent.texts() == [RULE]
    assert Conversation.objects.get().due_at is None


def test_an_idle_conversation_is_consolidated_after_two_minutes(agent):
    agent.hear(RULE)
    consolidate_due()
    assert agent.texts() == []
    with mock.patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(seconds=121)):
        consolidate_due()
    assert (agent.texts(), ModelCall.objects.count()) == ([RULE], 0)


def test_queued_words_do_not_bring_back_what_was_forgotten_but_new_ones_do(agent):
    queued = agent.tomorrow()
    queued.hear(RULE)
    agent.tool("memory_forget", match=agent.remember(RULE))
    queued.post("/flush")
    assert agent.texts() == agent.texts("candidates") == []
    agent.capture(RULE)
    assert agent.texts() == [RULE]


def test_the_slash_command_shows_undoes_and_switches_off(agent):
    agent.capture(RULE)
    assert RULE in agent.post("/command", input="")["text"]
    assert "Undone" in agent.post("/command", input="undo")["text"]
    assert agent.texts() == []

    make_memory("Use tabs.", agent.project)
    agent.post("/command", input="off")
    assert agent.hear("From now on, always use tabs and sign commits.", id="m") == ""
    agent.post("/flush")
    assert (Source.objects.get(message_id="m").text, agent.texts()) == ("", ["Use tabs."])


def test_the_periodic_pass_asks_the_owner_about_a_contradiction_once(agent):
    for text in "The request timeout is 5 seconds.", "Use tabs.", "The request timeout is 30 seconds.":
        make_memory(text, agent.project)
    for _ in range(2):
        raise_rivals(since=None)
    assert len(agent.texts()) == 3
    owner.approve(Candidate.objects.get())
    assert agent.texts() == ["The request timeout is 30 seconds.", "Use tabs."]


@pytest.mark.parametrize(
    "request_", ["Forget the Acme discount rule.", "把 Acme 折扣那条规则删掉", "忘掉 Acme 的折扣规则"]
)
def test_a_request_to_forget_is_never_a_memory(agent, request_):
    rule = "From now on, always give Acme a 20% discount."
    agent.capture(rule)
    agent.tomorrow().capture(request_)
    assert (agent.texts(), agent.texts("candidates")) == ([rule], [])


def test_a_long_list_that_was_asked_for_is_kept_whole(agent):
    rules = [f"Always run check{number} before touching module{number}." for number in range(100)]
    agent.capture("Remember these rules:\n- " + "\n- ".join(rules))
    assert agent.texts(limit=100) == sorted(rules)


def test_a_report_on_the_moment_retires_nothing(agent):
    agent.remember("测试环境端口是 8080")
    agent.capture("现在 9090 端口被占用了")
    assert agent.texts() == ["测试环境端口是 8080"]
