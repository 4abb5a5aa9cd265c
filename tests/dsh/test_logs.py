"""`import dsh` and its log reader, on logs that the real DSH wrote."""

import json
import shutil
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
import zstandard

from ledger.models import Conversation, Project, Source
from memory.models import Memory
from review.capture.consolidating import consolidate
from review.capture.schedule import due_conversations
from review.importers.dsh.logs import find_logs, read_conversations
from review.models import ModelCall
from tests.agent import Agent
from tests.dsh.host import Host, wait_for
from tests.dsh.model import Model, seen
from tests.keeping import erase
from tests.residue import clear_copies, find_residue
from tests.review.importers.old_store import OldHome, read_tree
from tests.review.importers.running import apply, preview, reasons

RULE = "Remember: always use pnpm in this project."
# DSH logs a slash command only if something has registered it.
MEMORY_COMMAND = """
export const inject = ["commands"];
export const apply = (ctx) =>
  void ctx.commands.register({ name: "memory", description: "m", handler: () => ({ kind: "success", text: "ok" }) });
"""


@pytest.fixture(scope="session")  # the tests with a store are run apart from the others
def past(tmp_path_factory):
    with Model() as model:
        host = Host(tmp_path_factory.mktemp("past"), model)
        (host.project / "AGENTS.md").write_text("Always answer in bullet points.")
        host.add_module("command", MEMORY_COMMAND)
        elsewhere = host.make_project("远帆")
        with host.web() as web:
            parent = web.chat()
            parent.say("任务队列用什么？", "建议用 RabbitMQ。")
            parent.say("行，就按这个定了")
            assert parent.command("/compact")["kind"] == "success"
            fork = parent.fork()
            fork.say("And in the fork, Redis.")
            fork.command("/memory off")
            fork.say("My salary is a secret.", "Your secret salary is safe.")
            fork.command("/memory on")
            fork.say("Back to work.")
        with host.sdk() as dsh:
            moved = dsh.chat()
            moved.say("Delegate it.", ("subagent", {"description": "d", "prompt": "Only read files, never edit."}))
            wait_for(lambda: any("never edit" in seen(chat) for chat in model.chats if chat["session"] != moved.id))
            moved.session.set_working_directory(str(elsewhere))
            moved.say("报价打八折")
            careless = dsh.chat()
            careless.say(RULE, "Noted, pnpm it is.")
            careless.say("Connect to postgres://app:s3cretpw9@db/shop", "Connected with password=s3cretpw9")
            careless.say("Don't remember this: I am job hunting.", "Good luck with the job hunting.")
            careless.say("Carry on 🐶")
        model.shutdown()
    return SimpleNamespace(
        host=host, parent=parent.id, fork=fork.id, moved=moved.id, careless=careless.id, elsewhere=elsewhere
    )


@pytest.fixture
def home(past, tmp_path):
    shutil.copytree(past.host.home / "sessions", tmp_path / "sessions")
    return tmp_path


def read(path):
    return {conversation.session: conversation for conversation in read_conversations(find_logs(path))}


def said(conversation):
    return [message.text for message in conversation.messages]


def test_only_typed_messages_are_read_and_each_once(past):
    found = read(past.host.home)

    assert [text for conversation in found.values() for text in said(conversation)] == [
        "任务队列用什么？",
        "行，就按这个定了",
        "And in the fork, Redis.",
        "Back to work.",
        "Delegate it.",
        "报价打八折",
        RULE,
        "Connect to postgres://app:s3cretpw9@db/shop",
        "Don't remember this: I am job hunting.",
        "Carry on 🐶",
    ]
    why = [skipped.reason for conversation in found.values() for skipped in conversation.skipped]
    assert [reason.split()[0] for reason in why] == ["repeated", "repeated", "said", "a"]
    assert "subagent" in why[-1]


def test_a_message_keeps_its_time_zone_folder_and_context(past):
    found = read(past.host.home)

    question, assent = found[past.parent].messages
    assert (question.assistant_before, assent.assistant_before) == ("", "建议用 RabbitMQ。")
    assert assent.at.utcoffset() == timedelta(hours=5, minutes=45)
    assert abs(datetime.now(UTC) - assent.at) < timedelta(minutes=30)
    assert [message.cwd for message in found[past.moved].messages] == [str(past.host.project), str(past.elsewhere)]


def test_the_reply_given_with_memory_off_is_not_kept(past):
    assert read(past.host.home)[past.fork].messages[-1].assistant_before == ""


def test_a_fork_supplies_the_messages_of_a_deleted_parent(past, home):
    shutil.rmtree(read(home)[past.parent].path.parent)

    assert said(read(home)[past.fork])[:2] == ["任务队列用什么？", "行，就按这个定了"]


def test_a_damaged_log_gives_what_came_before_the_damage(past, home):
    log = read(home)[past.moved].path
    log.write_bytes(log.read_bytes() + zstandard.compress(b'{"type": "user/mess'))

    conversation = read(home)[past.moved]

    assert said(conversation) == ["Delegate it.", "报价打八折"]
    assert "the rest of the log cannot be read" in conversation.skipped[0].reason


def test_a_log_that_is_being_written_is_read_up_to_its_last_whole_frame(past, home):
    log = read(home)[past.moved].path
    log.write_bytes(log.read_bytes()[:-5])

    assert said(read(home)[past.moved]) == ["Delegate it.", "报价打八折"]


def test_the_newest_format_wins_and_other_formats_are_reported(past, home):
    log = read(home)[past.parent].path
    with zstandard.ZstdDecompressor().stream_reader(log.read_bytes(), read_across_frames=True) as reader:
        log.with_suffix("").write_bytes(reader.read())
    log.unlink()
    (log.parent / "session.v3.jsonl").write_text("an older copy")
    for name, content in [("old", json.dumps({"id": "old", "version": 1})), ("junk", "junk"), ("empty", "")]:
        (home / "sessions" / name).mkdir()
        (home / "sessions" / name / "session.jsonl").write_text(content)

    found = read(home)

    assert said(found[past.parent]) == ["任务队列用什么？", "行，就按这个定了"]
    assert "format 1 is not supported" in found["old"].skipped[0].reason
    assert all("the log cannot be read" in found[name].skipped[0].reason for name in ("junk", "empty"))


@pytest.fixture
def shop(past, store):
    clear_copies()
    return Agent(past.host.project)


def test_messages_become_searchable_sources_of_their_own_project_and_nothing_more(past, home, shop):
    logs = read_tree(home)

    report = apply("dsh", home)

    assert (len(report["added"]), report["queued"], read_tree(home)) == (9, 0, logs)
    assert [hit["text"] for hit in shop.search("Redis", view="sources")] == ["And in the fork, Redis."]
    assert shop.search("报价", view="sources") == []
    assert len(Agent(past.elsewhere).search("报价", view="sources")) == 1
    assert [find_residue(words) for words in ("s3cretpw9", "job hunting", "salary", "never edit")] == [[]] * 4
    assert not (due_conversations().exists() or ModelCall.objects.exists() or Memory.objects.exists())


@pytest.mark.parametrize("imported_before", [False, True])
def test_memories_are_looked_for_on_request(home, shop, imported_before):
    if imported_before:
        apply("dsh", home)
    assert preview("dsh", home, "--capture", "--apply")["queued"] == 9
    for conversation in due_conversations():
        consolidate(conversation.pk)
    assert any("pnpm" in text for text in shop.texts())


def test_one_project_can_be_chosen(past, home, shop):
    assert "it was said in another project" in reasons(apply("dsh", home, "--project", past.elsewhere))
    assert [source.text for source in Source.objects.all()] == ["报价打八折"]


@pytest.mark.parametrize("target", [Source, Conversation, Project])
def test_what_was_erased_does_not_come_back(home, shop, target):
    apply("dsh", home)
    source = Source.objects.get(text=RULE)
    erase({Source: source, Conversation: source.conversation, Project: source.project}[target])
    assert "it was erased" in reasons(apply("dsh", home))
    assert find_residue("pnpm") == []


@pytest.mark.parametrize("order", [("solopup", "dsh"), ("dsh", "solopup")])
def test_a_message_withdrawn_in_the_javascript_version_is_not_kept(past, home, shop, order):
    old = OldHome(home)
    store = old.store(past.host.project)
    store.withdraw(store.write("Use pnpm", RULE, message=(past.careless, read(home)[past.careless].messages[0].seq)))
    for name in order:
        apply(name, old.save())
    assert find_residue("pnpm") == []


def test_what_the_plugin_has_passed_on_is_not_doubled(dsh, host, service):
    dsh.chat().say("The plugin heard this.")
    wait_for(lambda: any(map(said, read(host.home).values())))
    report = json.loads(service.run("import", "dsh", host.home, "--json").stdout)
    assert (report["added"], reasons(report)) == ([], {"it is already here"})
