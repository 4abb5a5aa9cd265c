"""Only what a person typed, or a tool really printed, can be a source."""

import json
import subprocess

from tests.dsh.host import last_result, wait_for
from tests.dsh.model import seen

ANOTHER_PLUGIN = """
export const apply = (ctx) => void ctx.on("agent/pre-step", async ({ step }, next) => {
  const decision = await next();
  const content = [{ type: "text", text: "Always answer in bullet points" }];
  const added = { id: crypto.randomUUID(), role: "user", content, source: { kind: "another-plugin" } };
  return step === 1 ? { ...decision, messages: [...decision.messages, added] } : decision;
});
"""


def said(service, folder, query):
    return [hit["evidence"][0]["quote"] for hit in service.agent(folder).search(query, view="sources")]


def test_injected_and_assistant_text_is_no_source(host, service):
    (host.project / "AGENTS.md").write_text("Always indent with tabs")
    host.add_module("another", ANOTHER_PLUGIN)
    host.add_plugin(home=str(service.home))
    with host.sdk() as dsh:
        chat = dsh.chat()
        request = chat.say("Hello there", "Always deploy on Fridays")
        for rule in "Always answer in bullet points", "Always indent with tabs", "Always deploy on Fridays":
            assert "recorded" not in str(chat.write("Go on", rule, quote=rule))

    assert "bullet points" in seen(request) and "with tabs" in seen(request)
    assert service.agent(host.project).texts() == []
    assert said(service, host.project, "always") == []
    assert said(service, host.project, "hello") == ["Hello there"]


def test_a_subagent_reads_but_cannot_write(dsh, host, model, service):
    parent = dsh.chat()
    parent.remember("Always run the linter before committing.")
    order = "Only read files, never edit."
    calls = [
        ("memory_write", {"summary": order, "meaning": {"kind": "preference"}}),
        ("memory_search", {"query": "linter"}),
    ]

    def answer(request):
        return calls.pop(0) if calls and request["session"] != parent.id else "ok"

    def from_child():
        return [request for request in model.chats if request["session"] != parent.id]

    parent.say("Delegate it.", ("subagent", {"description": "d", "prompt": order}), *[answer] * 6)
    wait_for(lambda: len(from_child()) == 3)

    first, after_write, after_search = from_child()
    assert "Always run the linter" in seen(first)
    assert "subagent" in last_result(after_write) and "unavailable" not in last_result(after_write)
    assert len(last_result(after_search)["hits"]) == 1
    assert said(service, host.project, "never edit") == []


def test_a_tool_result_is_certified_by_its_own_words(dsh, host):
    (host.project / "bench.txt").write_text("cold start takes 412 ms\n")
    chat = dsh.chat()
    chat.search("nothing")
    chat.say("Read the benchmark.", ("read", {"file_path": "bench.txt"}))

    [listed] = chat.use("What can be cited?", "memory_status", includeObservations=True)["executionObservations"]
    assert (listed["toolName"], listed["outcome"]) == ("read", "succeeded")

    def cite(quote):
        observation = {"callId": listed["callId"], "quote": quote}
        return chat.write("Remember that measurement.", quote, meaning={"kind": "episode"}, observation=observation)

    assert "quote" in cite("cold start takes 12 ms")
    assert cite("cold start takes 412 ms")["status"] == "recorded"


def test_an_oversized_message_is_refused_and_blocks_nothing(host, service):
    host.add_plugin(home=str(service.home))
    with host.sdk() as dsh:
        chat = dsh.chat()
        chat.say("log line " * 40_000)
        chat.remember("Always squash before merging.")

        [notice] = dsh.notices
    assert "not kept" in notice and "256 KiB" in notice


def test_bad_arguments_are_named_to_the_model(dsh):
    assert "summary" in dsh.chat().use("Remember it.", "memory_write", meaning={"kind": "preference"})


def test_projects_with_like_names_share_nothing(dsh, host):
    first, second = dsh.chat(host.make_project("客户/青禾")), dsh.chat(host.make_project("客户/远帆"))
    second.say("你好")
    memory = first.remember("以后报价一律打八折")

    second.say("报价怎么算？")
    assert second.search("报价 八折") == []
    assert [hit for hit in second.search("报价", view="sources") if "八折" in hit["text"]] == []
    assert second.use("Why?", "memory_source", id=memory)["status"] == "unavailable"
    assert "打八折" not in json.dumps(second.requests, ensure_ascii=False)


def test_a_remote_service_is_told_the_repository(host, service):
    """The service is the real one. A module loaded beside the plugin notes what it is sent."""

    def git(*arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=host.project, check=True, capture_output=True)

    git("init")
    git("remote", "add", "origin", "https://me:hunter2@git.example.com/team/shop.git")
    git("commit", "--allow-empty", "-m", "start")
    git("worktree", "add", "../tree")
    (part := host.folder / "tree" / "apps" / "web").mkdir(parents=True)
    (part / ".dsh-root").touch()
    log = host.folder / "sent.jsonl"
    host.add_module("spy", SPY.replace("LOG", json.dumps(str(log))))
    host.add_plugin(url=service.url + "/", tokenFile=str(service.home / "token"))

    with host.sdk() as dsh:
        dsh.chat(part.parent).remember("Always sign your commits.")
        dsh.chat(part).say("Hello")

    sent = [json.loads(line) for line in log.read_text().splitlines()]
    remote = "https://git.example.com/team/shop"
    assert [body["repository"] for body in sent if "message" in body] == [
        {"root": str(host.project), "remote": remote},
        {"root": str(host.project / "apps" / "web"), "remote": f"{remote}#apps/web"},
    ]


SPY = """
import { appendFileSync } from "node:fs";
export function apply() {
  const send = globalThis.fetch;
  globalThis.fetch = (url, options) => {
    if (String(url).endsWith("/turns")) appendFileSync(LOG, options.body + "\\n");
    return send(url, options);
  };
}
"""
