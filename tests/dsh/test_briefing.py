"""What the model is shown, and for how long."""

import re
from itertools import pairwise

from tests.dsh.model import seen, texts

PINNED = "Ask before running migrations."
PIN = f"""
from memory.curating import pin_memory
from memory.models import Memory
pin_memory(Memory.objects.get(current__text={PINNED!r}), pinned=True)
"""


def briefings(request):
    return [text for text in texts(request) if text.startswith("<solopup-memory>")]


def test_each_request_extends_the_one_before(dsh, host, service):
    chat, other = dsh.chat(), service.agent(host.project)
    for turn in range(1, 11):
        if turn == 4:
            memory = other.remember("Always indent with tabs.")
        if turn == 7:
            other.remember("Always indent with spaces now, not tabs.", supersedes=memory)
        chat.say(f"Step {turn}: fix the indent.")

    for earlier, later in pairwise(chat.requests):
        assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
        assert (later["system"], later["tools"]) == (earlier["system"], earlier["tools"])
    assert [len(briefings(request)) for request in chat.requests] == [0, 0, 0, 1, 1, 1, 2, 2, 2, 2]
    assert "CHANGED, now: Always indent with spaces" in briefings(chat.requests[-1])[1]


def test_double_braces_stay_literal(dsh):
    rule = "邮件模板里一律用 `{{ order.total }}`、{{}}、{{客户}} 和 {{cwd}}"
    dsh.chat().remember(rule)

    assert rule in seen(dsh.chat().say("写一封邮件"))


def test_a_pinned_rule_among_many_outlives_compaction(host, service):
    rules = [f"Always tag release train {number} before shipping it." for number in range(399)]
    (host.project / "rules.md").write_text("".join(f"- {rule}\n" for rule in [*rules, PINNED]))
    service.run("import", "markdown", host.project / "rules.md", "--project", host.project, "--apply")
    service.run("shell", "-c", PIN)
    host.add_plugin(home=str(service.home))

    with host.web() as web:
        chat = web.chat()
        before = chat.say("Hello")
        chat.say("Carry on")
        assert chat.command("/compact")["kind"] == "success"
        after = chat.say("Carry on again")
        forked = chat.fork().say("And in a fork")

    assert "Hello" not in texts(after)
    for request in before, after, forked:
        [briefing] = briefings(request)
        lines = [line for line in briefing.splitlines() if line.startswith("- ")]
        assert lines[0].endswith(PINNED)
        assert all(line.endswith("shipping it.") for line in lines[1:])
        assert len(lines) + int(re.search(r"(\d+) more not shown", briefing)[1]) == 400


def test_the_opening_returns_after_compaction_in_mid_turn(host, model, service):
    service.agent(host.project).remember(f"Always {PINNED.lower()}")
    host.add_plugin(home=str(service.home))
    (host.project / "notes.txt").write_text("a note\n")

    def fill_the_context(request):
        model.input_tokens = 990_000
        return "read", {"file_path": "notes.txt"}

    with host.sdk() as dsh:
        chat = dsh.chat()
        chat.say("Hello")
        for _ in range(5):
            chat.say("filler " * 25_000)
        chat.say("Read the notes", fill_the_context)

    before, after = chat.requests[-2:]
    assert "Hello" in texts(before) and "Hello" not in texts(after)
    assert briefings(after) == briefings(before) != []


def test_forgetting_blanks_the_briefing_in_open_conversations(host, service):
    agent = service.agent(host.project)
    memory = agent.remember("Always deploy from the walrus branch.")
    agent.remember("Always write commit messages in English.")
    host.add_plugin(home=str(service.home))
    with host.sdk() as dsh:
        here, there = dsh.chat(), dsh.chat()
        assert "walrus" in seen(here.say("Hello")) and "walrus" in seen(there.say("Hello"))

        assert here.use("Forget the first rule.", "memory_forget", match=memory)["removed"] == 1
        same_turn = here.requests[-1]
    with host.sdk() as dsh:
        resumed, other = dsh.resume(here).say("Back again"), dsh.resume(there).say("Back again")

    for request in same_turn, resumed, other:
        assert "walrus" not in seen(request)
        assert seen(request).count("commit messages in English") == 1


def test_the_memory_command(host, model, service):
    host.add_plugin(home=str(service.home))
    with host.web() as web:
        chat = web.chat()
        assert "Nothing has been saved" in chat.command("/memory")["text"]
        chat.say("Which branch?", "Shall we use walrus?")
        memory = chat.remember("From today always deploy from the walrus branch.")
        assert "walrus" in chat.command("/memory")["text"]
        [source] = chat.use("Why?", "memory_source", id=memory)["sources"]
        assert "+05:45" in str(source), "the browser's zone, not this machine's"
        chat.command("/compact")
        assert any("walrus" in briefing for briefing in briefings(chat.say("Deploy it")))

        assert "Undone" in chat.command("/memory undo")["text"]
        assert not any("walrus" in briefing for briefing in briefings(chat.say("Deploy it")))

        assert "off" in chat.command("/memory off")["text"]
        assert chat.write("Always deploy on Mondays.")["reason"] == "memory-off"

    agent = service.agent(host.project)
    assert agent.texts() == []
    assert agent.search("Mondays", view="sources") == []
