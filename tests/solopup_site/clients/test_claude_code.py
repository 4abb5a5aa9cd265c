"""The real Claude Code, set up as the docs say, with a scripted model on loopback."""

import json
import os
import shlex
import subprocess

import pytest

from tests.claude import said
from tests.dsh.model import Model
from tests.service import SOLOPUP

CLAUDE = os.environ.get("SOLOPUP_TEST_CLAUDE")
pytestmark = pytest.mark.skipif(not CLAUDE, reason="SOLOPUP_TEST_CLAUDE does not name a Claude Code executable")
RULE = "Always use pnpm in this project."


def write(summary):
    return "mcp__solopup__memory_write", {"summary": summary, "meaning": {"kind": "preference"}}


class ClaudeModel(Model):
    """Runs the script for the main conversation. An agent whose prompt holds DELEGATED tries one write."""

    def reply(self, request, headers):
        messages = json.dumps(request.get("messages", []))
        if "DELEGATED" in json.dumps(request.get("messages", [])[:1]):
            self.relayed.append(messages)
            return "done" if "tool_result" in messages else write(RULE)
        self.chats.append(messages)
        return self.script.pop(0) if self.script and request.get("tools") else "<summary>ok</summary>"


class ClaudeCode:
    def __init__(self, service, folder, home):
        self.model = ClaudeModel()
        # Nothing is inherited, so no credential or setting of this machine is in reach.
        env = {
            "PATH": os.defpath,
            "HOME": str(home),
            "TMPDIR": str(home),
            "CLAUDE_CONFIG_DIR": str(home),
            "SOLOPUP_HOME": str(service.home),
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": self.model.url,
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        home.mkdir()
        settings = json.loads(service.run("hook", "--settings", "--wait", 8).stdout)
        settings["permissions"] = {"allow": ["mcp__solopup", "Bash", "Agent"], "defaultMode": "default"}
        (home / "settings.json").write_text(json.dumps(settings))
        add = [CLAUDE, "mcp", "add", "--scope", "user", "solopup", "--", SOLOPUP, "mcp"]
        subprocess.run(add, env=env, cwd=folder, check=True, capture_output=True)
        command = [CLAUDE, "-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.process = subprocess.Popen(command, env=env, cwd=folder, **pipes)

    def say(self, text, *script):
        """Returns all that the model saw in its last request."""
        self.model.script[:] = script
        message = {"type": "user", "message": {"role": "user", "content": text}}
        print(json.dumps(message), file=self.process.stdin, flush=True)
        return self.finish_turn()

    def finish_turn(self):
        next(line for line in self.process.stdout if json.loads(line)["type"] == "result")
        return self.model.chats[-1]


@pytest.fixture
def claude(service, dsh, tmp_path):
    claude = ClaudeCode(service, dsh.folder, tmp_path / "claude")
    yield claude
    claude.process.terminate()
    claude.process.communicate()
    claude.model.shutdown()


def test_what_is_saved_returns_after_compaction_and_after_clear(claude, dsh):
    assert "Saved." in claude.say(RULE, write(RULE), "Noted.")
    assert dsh.listed()[0]["evidence"][0]["quote"] in RULE
    claude.say("Now fix the build.", "Fixed.")
    claude.say("/compact")
    after = claude.say("Carry on.")
    assert RULE in after and "Now fix the build." not in after

    claude.say("Always indent with tabs here.")
    claude.say("/clear")
    english = "Always write commit messages in English."
    after = claude.say(english, write(english), write("Always indent with tabs here."), "Noted.")
    assert RULE in after and "Carry on." not in after
    assert dsh.texts() == [RULE, english]


def test_the_reply_before_a_prompt_is_kept_as_its_context(claude, dsh):
    claude.say("Which package manager?", "I suggest pnpm workspaces.")
    uid = claude.say(RULE, write(RULE), "Noted.") and dsh.listed()[0]["id"]
    assert "I suggest pnpm workspaces." in json.dumps(dsh.tool("memory_source", id=uid))


def test_no_prompt_that_a_model_wrote_is_stored_and_no_subagent_writes(claude, dsh):
    nested = f"ANTHROPIC_API_KEY=dummy {shlex.quote(CLAUDE)} -p 'DELEGATED by shell: {RULE}' </dev/null"
    claude.say("Ask another Claude.", ("Bash", {"command": nested}))
    task = {"description": "look", "prompt": f"DELEGATED: {RULE}", "subagent_type": "general-purpose"}
    seen = claude.say(RULE, ("Agent", task))
    while "<task-id>" not in seen:
        seen = claude.finish_turn()
    assert sum("A subagent may read memory but not change it" in request for request in claude.model.relayed) == 2
    assert said(dsh, "DELEGATED") == said(dsh, "task-id") == dsh.texts() == []
    assert said(dsh, "pnpm") == [RULE]
