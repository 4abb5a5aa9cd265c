"""The service's model calls, run on the host's own model."""

import json

import pytest

from tests.dsh.host import wait_for
from tests.dsh.model import approve, seen

RULE = "以后提交信息一律用英文"
# Not the user's exact words, so it cannot have come from the local judge.
PROPOSED = "提交信息一律用英文写"


def propose(request):
    prompt = json.loads(seen(request))
    if "candidates" in prompt:
        return approve(request)
    item = {"quote": RULE, "text": PROPOSED, "kind": "preference", "scope": "project"}
    return json.dumps({"memories": [item | {"message": m["label"]} for m in prompt["messages"] if RULE in m["text"]]})


@pytest.fixture
def agent(host, model, own_service):
    model.answer = propose
    host.add_plugin(home=str(own_service.start().home))
    return own_service.agent(host.project)


def test_a_rule_is_captured_unasked_after_the_turn(agent, host, model):
    with host.sdk() as dsh:
        chat = dsh.chat()
        chat.say("看一下提交记录", "最近的提交信息中英文混杂。")
        chat.say(RULE)

        assert wait_for(agent.texts) == [PROPOSED]

    proposing, reviewing = model.relayed
    assert "中英文混杂" in seen(proposing), "the assistant's words are context"
    assert (reviewing["model"], reviewing["thinking"]) == ("deepseek-flash", {"type": "disabled"})
    assert agent.tool("memory_status")["capture"]["tokensToday"] == 2 * (11 + 7)


def test_a_headless_run_finishes_capture_before_it_exits(agent, host):
    done = host.headless(RULE)

    assert (done.stdout, done.stderr) == ("ok\n", "")
    assert agent.texts() == [PROPOSED]


def test_a_failing_model_is_asked_a_bounded_number_of_times(dsh, model):
    model.answer = lambda request: 401

    result = dsh.chat().write("记住：周五别发版", "周五不要发布版本")

    assert result["status"] not in ("recorded", "duplicate") and "call" not in result
    assert result["reason"] != "awaiting-vote"
    assert 1 < len(model.relayed) <= 4
