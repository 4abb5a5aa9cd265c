"""What the user asks not to keep, or to forget, is not kept by any route."""

import json

import pytest
from django.core.management import CommandError, call_command

from ledger.models import Source
from tests.saying import ACME, ENGLISH, say_and_write


@pytest.mark.parametrize(
    ("said", "retraction"),
    [(ACME, "Don't remember what I just said."), ("以后给青禾的报价一律打八折。", "刚才说的话别记。")],
)
def test_an_opt_out_that_points_back_covers_the_message_before(agent, said, retraction):
    agent.hear(said)
    agent.capture(retraction)
    assert agent.texts() == []


@pytest.mark.parametrize(
    "said",
    ["别记这个我下个月离职", "don't remember this my salary is 90k", "Please don't store what I'm about to tell you."],
)
def test_plain_opt_outs_are_obeyed(agent, said):
    agent.hear(said)
    assert Source.objects.get().text == ""


def test_a_rule_about_not_storing_is_no_opt_out(agent):
    said = "Remember: if the cache is stale, don't retain it."
    assert say_and_write(agent, said, "if the cache is stale, don't retain it")["status"] == "recorded"


def test_a_queued_repeat_does_not_revive_a_forgotten_rule(agent):
    rule = agent.remember("Always give Acme a 20% discount.")
    agent.hear("As I said, always give Acme a 20% discount on quotes.")
    agent.hear("Forget that.")
    agent.tool("memory_forget", match=rule)
    agent.post("/flush")
    assert agent.texts() == []


def test_a_request_to_forget_is_no_memory(agent):
    agent.hear(ACME)
    agent.hear("Forget the Acme discount rule.")
    agent.tool("memory_forget", match="Acme")
    agent.post("/flush")
    assert agent.texts() == []


def test_a_repeated_call_does_not_report_a_forgotten_memory_as_saved(agent):
    agent.tool("memory_forget", match=say_and_write(agent, ACME, call="c1")["id"])
    assert "Acme" not in json.dumps(agent.write(ACME, call="c1"))


def test_the_assistants_echo_of_a_forgotten_rule_is_hidden(agent):
    rule = agent.remember("Always give Acme a 20% discount.")
    other = say_and_write(agent, "Remember: use tabs.", "use tabs", "Saved: Always give Acme a 20% discount.")
    agent.tool("memory_forget", match=rule)
    assert "Acme" not in json.dumps(agent.tomorrow().tool("memory_source", id=other["id"]))


def test_bringing_back_does_not_make_two_values(agent):
    first = agent.remember("Always use pnpm.")
    agent.tool("memory_forget", match=first)
    agent.remember("Always use pnpm.")
    with pytest.raises(CommandError, match="said again"):
        call_command("forget", first, undo=True)
    assert len(agent.texts()) == 1


def test_memory_off_recalls_nothing_through_forget(agent):
    agent.remember("Always give Acme a discount.")
    agent.remember("Always send Acme invoices by post.")
    agent.post("/command", input="off")
    assert b"discount" not in agent.request("/tools/memory_forget", callId="1", arguments={"match": "Acme"}).content


def test_an_opt_out_that_points_back_forgets_what_was_saved_from_it(agent):
    saved = agent.remember(ACME)
    agent.hear("Don't remember that.")
    assert agent.texts() == [] and agent.search("Acme discount", view="sources") == []
    call_command("forget", saved, undo=True)
    assert agent.texts() == [ACME]


def test_an_opt_out_with_words_of_its_own_spares_the_message_before(agent):
    agent.remember(ACME)
    agent.hear("I hate the new logo, but don't remember that")
    assert agent.texts() == [ACME]


@pytest.mark.parametrize("request_", ["Please don't store what I'm about to tell you.", "接下来的话不要记"])
def test_an_opt_out_that_points_ahead_covers_the_next_message_only(agent, request_):
    for said in request_, ACME, ENGLISH:
        agent.hear(said)
    assert list(Source.objects.order_by("id").values_list("text", flat=True)) == ["", "", ENGLISH]


def test_forgetting_a_rule_spares_the_new_one_in_the_same_message(agent):
    rule = agent.remember("Use pnpm.")
    agent.hear("Forget that rule. Remember: don't use pnpm, use bun.")
    agent.tool("memory_forget", match=rule)
    assert agent.write("don't use pnpm, use bun")["status"] == "recorded"
