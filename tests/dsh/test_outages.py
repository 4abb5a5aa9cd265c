"""Memory never breaks the agent, and an outage loses no message."""

import json
import os
import socket

import pytest

from tests.dsh.model import seen

NOTICE = "SoloPup Memory has not answered"
CANNOT_START = ["no-such-program"]


def said(agent):
    return sorted(hit["text"] for hit in agent.search("walrus", view="sources", limit=20))


def test_a_listener_that_never_answers_does_not_hold_up_the_chat(host, own_service):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        own_service.home.mkdir()
        (own_service.home / "token").write_text("token")
        address = {"url": f"http://127.0.0.1:{listener.getsockname()[1]}", "pid": os.getpid()}
        (own_service.home / "service.json").write_text(json.dumps(address))
        host.add_plugin(home=str(own_service.home), waitMs=None)
        with host.sdk() as dsh:
            chat = dsh.chat()
            chat.say("Hello")
            chat.say("Still there?")
            assert dsh.notices == [], "both turns ended before the first request had even timed out"

            assert "not saved" in chat.write("记住用 uv")
            assert len(dsh.notices) == 1
    assert seen(chat.requests[-1]).count(NOTICE) == 1


def test_missed_messages_and_the_opening_arrive_once_the_service_is_back(host, own_service):
    agent = own_service.start().agent(host.project)
    agent.remember("Always run the linter before committing.")
    own_service.kill()
    host.add_plugin(home=str(own_service.home), command=CANNOT_START)

    with host.sdk() as dsh:
        closed = dsh.chat()
        closed.say("walrus one")
        closed.say("walrus two")
    with host.sdk() as dsh:
        kept_open = dsh.chat()
        kept_open.say("walrus three")
        kept_open.say("walrus " * 40_000)
        assert "not saved" in kept_open.write("walrus four")
        assert "install-dsh" in dsh.notices[0] and len(dsh.notices) == 1

        own_service.start()
        assert "Always run the linter" in seen(kept_open.say("walrus five"))
        assert said(agent) == ["walrus five", "walrus four", "walrus three"]
        dsh.resume(closed).say("Back again")

    assert said(agent) == ["walrus five", "walrus four", "walrus one", "walrus three", "walrus two"]


def test_a_late_briefing_joins_the_next_step(host, service):
    agent = service.agent(host.project)
    agent.remember("Always run the linter before committing.")
    host.add_plugin(home=str(service.home), waitMs=0)

    with host.sdk() as dsh:
        chat = dsh.chat()
        first = chat.say("Hello", ("memory_status", {}))

    assert "linter" not in seen(first)
    assert seen(chat.requests[-1]).count("<solopup-memory>") == 1


@pytest.mark.parametrize("config", [{"hom": "typo"}, {"command": "solopup"}])
def test_bad_settings_are_named_and_the_chat_goes_on(host, config):
    host.add_plugin(**config)

    done = host.headless("Hello")

    assert done.stdout == "ok\n"
    assert f"solopup: {'unknown setting hom' if 'hom' in config else 'command must be a list'}" in done.stderr
