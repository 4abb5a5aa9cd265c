import asyncio
import json
import subprocess
import sys

from mcp import Client, StdioServerParameters

from solopup_site.tools.catalogue import TOOLS
from tests.claude import Claude
from tests.service import SOLOPUP

RULE = "Always use pnpm in this project."
WRITE = {"summary": RULE, "meaning": {"kind": "preference"}}


def connect(claude, **env):
    env = claude.machine.env | env
    return Client(StdioServerParameters(command=SOLOPUP, args=["mcp", *claude.options], env=env, cwd=claude.folder))


def call(claude, *calls, **env):
    """The result of each (tool, arguments, meta), or its error as text."""

    async def run():
        async with connect(claude, **env) as client:
            return [await client.call_tool(tool, arguments, meta=meta) for tool, arguments, meta in calls]

    return [r.content[0].text if r.is_error else json.loads(r.content[0].text) for r in asyncio.run(run())]


def test_it_offers_the_same_tools_and_instructions(claude):
    async def run():
        async with connect(claude) as client:
            return client.instructions, (await client.list_tools()).tools

    instructions, tools = asyncio.run(run())
    assert "memory_write" in instructions
    assert [(tool.name, tool.description) for tool in tools] == [(tool.name, tool.description) for tool in TOOLS]
    assert tools[0].input_schema["required"] == ["summary", "meaning"]


def test_a_write_cites_the_prompt_of_its_own_session(claude, dsh):
    claude.prompt(RULE, prompt_id="p-own")
    written, found = call(
        claude, ("memory_write", WRITE, claude.announce_call()), ("memory_search", {"query": "pnpm"}, None)
    )
    assert written["status"] == "recorded"
    assert found["hits"][0]["evidence"][0]["messageId"] == "p-own"
    assert dsh.texts() == [RULE]


def test_a_client_without_the_hook_borrows_no_other_sessions_prompt(claude, dsh):
    claude.prompt(RULE)
    [written] = call(claude, ("memory_write", WRITE, None))
    assert written["status"] == "pending-review"
    assert (dsh.texts(), dsh.texts("candidates")) == ([], [RULE])


def test_without_pretooluse_the_session_is_followed_through_clear(service, dsh):
    first, cleared = (Claude(service, dsh.folder, CLAUDE_PID="4242") for _ in range(2))
    first.prompt(RULE)
    cleared.start("clear")
    cleared.prompt("Always write commit messages in English.")
    english = WRITE | {"summary": "Always write commit messages in English."}
    writes = [("memory_write", arguments, None) for arguments in (WRITE, english)]
    call(first, *writes, CLAUDE_CODE_SESSION_ID=first.session)
    assert dsh.texts() == [english["summary"]]


def test_a_subagent_may_read_but_not_write(claude, dsh):
    claude.prompt(RULE)
    written, found = call(
        claude,
        ("memory_write", WRITE, claude.announce_call(agent_id="a1")),
        ("memory_search", {"query": "pnpm", "view": "sources"}, claude.announce_call(agent_id="a1")),
    )
    assert "subagent" in written and found["hits"]
    assert dsh.texts() == dsh.texts("candidates") == []


def test_a_write_first_delivers_a_prompt_that_was_missed(claude, dsh):
    assert "systemMessage" in claude.submit(RULE, wait=1e-9)
    assert call(claude, ("memory_write", WRITE, claude.announce_call()))[0]["status"] == "recorded"


def test_a_write_waits_for_the_owner_when_the_latest_prompt_was_not_stored(claude, dsh):
    claude.prompt(RULE)
    claude.submit("Forget that. " * 30_000)
    assert call(claude, ("memory_write", WRITE, claude.announce_call()))[0]["status"] == "pending-review"


def test_another_machine_writes_with_its_device_token(service, tmp_path):
    (tmp_path / "token").write_text(service.run("device", "add", "mcp-laptop").stdout)
    options = ["--url", service.url, "--token-file", tmp_path / "token"]
    claude = Claude(service, tmp_path / "shop", *options, home=tmp_path / "laptop-home")
    claude.prompt(RULE)
    assert call(claude, ("memory_write", WRITE, claude.announce_call()))[0]["status"] == "recorded"


def test_failures_reach_the_model_as_sentences(service, claude, tmp_path):
    invalid, unknown = call(claude, ("memory_write", {"summary": RULE}, None), ("../flush", {}, None))
    assert "meaning" in invalid and "no such tool" in unknown
    [down] = call(Claude(service, tmp_path / "shop", home=tmp_path / "empty"), ("memory_status", {}, None))
    assert "solopup serve" in down


def test_a_missing_extra_is_named(claude):
    script = "import sys; sys.modules['mcp'] = None; from solopup_site.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "mcp"], env=claude.machine.env, capture_output=True, text=True)
    assert done.returncode == 1 and "`mcp` extra" in done.stderr and "Traceback" not in done.stderr
