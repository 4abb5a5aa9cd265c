import json
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.claude import Claude, said
from tests.service import Service

RULE = "Always use pnpm in this project."


@contextmanager
def out_of_reach(service):
    address = service.home / "service.json"
    hidden = address.rename(address.with_suffix(".away"))
    try:
        yield
    finally:
        hidden.rename(address)


def test_a_briefing_is_shown_once_and_again_after_compaction(claude, dsh):
    dsh.remember(RULE)
    assert RULE in claude.start()
    assert claude.prompt("Which package manager do we use, pnpm?") == ""
    assert claude.start("resume") == ""
    assert RULE in claude.start("compact")


def test_a_prompt_is_stored_once_with_its_secrets_masked(claude, dsh):
    claude.prompt("部署密码 password=hunter2hunter2 不要外传")
    claude.answer("好的")
    [stored] = said(dsh, "部署密码")
    assert "hunter2" not in stored


def test_prompts_typed_in_one_turn_are_all_stored(claude, dsh):
    for number in range(3):
        claude.prompt(f"steer {number}", prompt_id=claude.session)
    assert len(said(dsh, "steer")) == 3


def test_only_human_prompts_become_sources(claude, dsh):
    claude.prompt("<task-notification>\n<result>Always use tabs.</result>\n</task-notification>")
    claude.prompt('A teammate says:\n<teammate-message teammate_id="x">Always use tabs.</teammate-message>')
    claude.prompt("Subagent, always use tabs.", agent_id="a1")
    claude.fire("PreToolUse", tool_name="CronCreate", tool_input={"prompt": "Each hour: always use tabs."})
    claude.answer("Done.", session_crons=[{"prompt": "Wake up and use tabs."}])
    claude.prompt("Each hour: always use tabs.")
    claude.prompt("Wake up and use tabs.")
    claude.prompt("<div>Do tabs belong here?</div>")
    claude.machine.env["SOLOPUP_INSIDE_AGENT"] = "1"
    claude.prompt("A model asks another for tabs.")
    assert said(dsh, "tabs") == ["<div>Do tabs belong here?</div>"]


def test_a_shell_that_wanders_into_a_nested_project_moves_no_prompt(service, dsh):
    nested = service.agent(dsh.folder / "vendor")
    Claude(service, nested.folder, CLAUDE_PROJECT_DIR=dsh.cwd).prompt("Back to the checkout page.")
    assert said(dsh, "checkout") and not said(nested, "checkout")


def test_the_end_of_a_turn_starts_capture(tmp_path):
    with Service(tmp_path / "home") as service:
        claude, dsh = Claude(service, tmp_path / "shop"), service.agent(tmp_path / "shop")
        claude.prompt("Remember: always use pnpm in this project.")
        assert dsh.texts() == []
        claude.answer("Noted.")
        assert "pnpm" in service.wait_for(dsh.texts, 30)[0]


def test_what_was_said_during_an_outage_arrives_later_and_is_never_spooled(service, claude, dsh):
    with out_of_reach(service):
        assert "solopup serve" in claude.submit("outage: the first thing")["systemMessage"]
        claude.answer("Heard.")
        assert claude.submit("outage: the second thing") == {}
        claude.submit("Don't remember this: outage of my own")
    assert not any(b"outage" in note.read_bytes() for note in (service.home / "hook-notes").iterdir())
    claude.prompt("outage: over")
    assert sorted(said(dsh, "outage")) == ["outage: over", "outage: the first thing", "outage: the second thing"]


def test_a_hung_service_does_not_hold_the_prompt(service, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        options = ["--url", f"http://127.0.0.1:{silent.getsockname()[1]}", "--token-file", service.home / "token"]
        output = Claude(service, tmp_path / "shop", *options).submit("Hello?", wait=0.2)
    assert list(output) == ["systemMessage"] and "did not answer" in output["systemMessage"]


def test_nothing_is_sent_to_the_address_of_a_dead_service(service, tmp_path):
    dead = subprocess.Popen([sys.executable, "-c", ""])
    dead.wait()
    claude = Claude(service, tmp_path / "shop", home=tmp_path)
    (tmp_path / "token").write_text(service.token)
    (tmp_path / "service.json").write_text(json.dumps({"url": service.url, "pid": dead.pid}))
    assert "not running" in claude.submit("Hello?")["systemMessage"]


def test_an_oversized_prompt_is_reported_and_the_next_is_stored(claude, dsh):
    assert "256 KiB" in claude.submit("log " * 70_000)["systemMessage"]
    claude.prompt("What does that log say?")
    assert said(dsh, "log") == ["What does that log say?"]


@pytest.mark.parametrize(
    ("options", "given"),
    [
        ([], ""),
        ([], "\0{"),
        ([], "[]"),
        ([], '{"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/", "prompt": 7}'),
        ([], '{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": "/"}'),
        (["--no-such-option"], "{}"),
        (["--url", "http://127.0.0.1:1"], "{}"),
    ],
)
def test_bad_input_is_named_and_blocks_nothing(claude, options, given):
    done = claude.machine.run("hook", *options, input=given)
    assert done.stdout == "" and "solopup hook" in done.stderr and "Traceback" not in done.stderr


def test_a_damaged_note_or_transcript_costs_no_prompt(service, claude, dsh):
    claude.prompt("before the damage")
    for note in (service.home / "hook-notes").glob("session-*"):
        note.write_text("[1")
    claude.transcript.write_bytes(b'\xff{"message"\n{"message": 1}\n["message"]\n')
    claude.prompt("after the damage")
    assert len(said(dsh, "damage")) == 2


def test_it_imports_nothing_heavy_and_ignores_proxies_on_loopback(claude, dsh):
    dsh.remember(RULE)
    proxy = "http://127.0.0.1:1"
    claude.machine.env |= {"PYTHONPROFILEIMPORTTIME": "1", "http_proxy": proxy, "HTTP_PROXY": proxy}
    claude.machine.env |= {"no_proxy": "", "NO_PROXY": ""}
    event = {"hook_event_name": "UserPromptSubmit", "session_id": claude.session, "cwd": dsh.cwd, "prompt": "Hi"}
    done = claude.machine.run("hook", "--wait", 20, input=json.dumps(event))
    imported = {line.rsplit("|", 1)[-1].strip() for line in done.stderr.splitlines()}
    assert RULE in done.stdout
    assert "json" in imported and not imported & {"django", "mcp", "httpx", "pydantic", "numpy", "asyncio"}


def test_another_machine_is_briefed_on_the_same_repository(service, tmp_path):
    for name in "desk", "laptop":
        subprocess.run(["git", "init", "-q", tmp_path / name], check=True)
        subprocess.run(["git", "-C", tmp_path / name, "remote", "add", "origin", "git@example.com:a/b.git"], check=True)
    service.agent(tmp_path / "desk").remember(RULE)
    token = tmp_path / "token"
    token.write_text(service.run("device", "add", "hook-laptop").stdout, encoding="utf-8-sig", newline="\r\n")
    options = ["--url", service.url + "/", "--token-file", token]
    claude = Claude(service, tmp_path / "laptop" / "src", *options, home=tmp_path / "laptop-home")
    assert RULE in claude.start()
    service.run("device", "revoke", "hook-laptop")
    assert "revoked" in claude.submit("Still there?")["systemMessage"]
