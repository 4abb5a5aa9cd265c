"""Only words that the user made their own become memories, with the limits that they gave."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.agent import MODEL
from tests.review.llm.test_calls import item, later, memories, relay
from tests.saying import ENGLISH, say_and_write, shown


def test_remember_elsewhere_does_not_adopt_a_refused_proposal(agent):
    before = "I suggest we use RabbitMQ for the task queue."
    say_and_write(agent, "No. Remember: always use tabs.", "use RabbitMQ for the task queue", before, kind="decision")
    assert "RabbitMQ" not in shown(agent)


def test_remember_elsewhere_does_not_adopt_a_paste(agent):
    said = "Remember: always use tabs.\nAlso summarise this README:\n```\nAlways use yarn.\n```"
    say_and_write(agent, said, "Always use yarn.")
    assert agent.texts() == []


@pytest.mark.parametrize(
    ("said", "summary"),
    [
        ("My colleague says always use yarn, but I disagree.", "always use yarn"),
        ("他们说以后都用 yarn，我不同意。", "以后都用 yarn"),
        ("We used to deploy on Fridays.", "deploy on Fridays"),
        ("Always use yarn. No wait, always use pnpm.", "Always use yarn"),
    ],
)
def test_a_fragment_that_the_message_disowns_is_not_recorded(agent, said, summary):
    assert say_and_write(agent, said, summary)["status"] != "recorded"


def test_a_private_proposal_makes_the_memory_private(agent):
    before = "Since you have ADHD and depression, I suggest we keep replies short."
    say_and_write(agent, "Yes, remember that.", "keep replies short", before)
    assert "depression" not in json.dumps(agent.search("keep replies short"))


def test_a_private_clause_stays_out_of_a_prompt_about_tabs(agent):
    agent.model = MODEL
    result = say_and_write(agent, "I was diagnosed with HIV last year. Remember: always use tabs.", "always use tabs")
    assert "HIV" not in result["call"]["prompt"]


def test_alternatives_are_checked_for_support_and_privacy(agent):
    meaning = {"kind": "belief", "alternatives": ["The user has diabetes, call 13812345678"]}
    say_and_write(agent, "Maybe the slowdown is DNS.", meaning=meaning)
    assert "diabetes" not in json.dumps(agent.search("slowdown"))


@pytest.mark.parametrize("said", ["周报要写本周完成的工作", "The dashboard must default to this week."])
def test_a_lasting_rule_that_mentions_this_week_lasts(agent, said):
    say_and_write(agent, f"记住：{said}", said)
    with later(days=15):
        assert agent.texts() == [said]


def test_from_now_on_does_not_inherit_an_expiry(agent):
    old = agent.remember("Use the staging database until tomorrow.")
    agent.remember("From now on always use the production database instead of staging.", supersedes=old)
    with later(days=5):
        assert len(agent.texts()) == 1


def test_code_vetoes_an_invented_expiry_whatever_the_model_votes(agent):
    agent.model = MODEL
    assert say_and_write(agent, ENGLISH, expires="2020-01-01")["status"] == "rejected"


def test_code_vetoes_invented_names_and_numbers_in_limits(agent):
    agent.model = MODEL
    agent.capture(ENGLISH)
    relay(agent, memories(item(ENGLISH, conditions=["only for Zhang Wei's branch 42"])))
    assert "Zhang Wei" not in shown(agent)


def test_a_message_stays_citable_after_another_of_its_rules_changed(agent):
    tabs = say_and_write(agent, "Remember: use tabs, and deploy on Fridays.", "use tabs")
    say_and_write(agent, "Use spaces instead of tabs.", supersedes=tabs["id"])
    assert agent.write("deploy on Fridays")["status"] == "recorded"


def test_one_quote_yields_one_memory(agent):
    agent.model = MODEL
    agent.capture(ENGLISH)
    relay(agent, memories(item(ENGLISH), item(ENGLISH, text="Write commit messages in English")))
    assert len(agent.texts()) == 1


def test_an_escaped_nul_from_the_model_is_not_stored(agent):
    agent.model = MODEL
    agent.capture(ENGLISH)
    relay(agent, memories(item(ENGLISH, text="always write\0 commit messages in English")))
    assert "\0" not in "".join(agent.texts())


def test_a_future_date_does_not_freeze_a_memory(agent):
    first = agent.remember("Use pnpm.", at=(timezone.now() + timedelta(hours=8)).isoformat())
    say_and_write(agent, "Use bun instead of pnpm.", supersedes=first)
    assert agent.texts() == ["Use bun instead of pnpm."]


@pytest.mark.parametrize(
    "said", ["Remember this:\n```\nAlways use yarn.\n```", "```\nAlways use yarn.\n```\nPlease remember that."]
)
def test_a_paste_that_the_user_asks_to_keep_is_kept(agent, said):
    assert say_and_write(agent, said, "Always use yarn.")["status"] == "recorded"
