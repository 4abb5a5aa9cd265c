"""Claude Code's side of the hook: the events that it sends, and the transcript that it keeps."""

import json
from uuid import uuid4

from tests.service import Service


class Claude:
    def __init__(self, service, folder, *options, home=None, **env):
        """With `home`, it runs on another machine, whose data folder that is."""
        folder.mkdir(parents=True, exist_ok=True)
        self.machine = Service(home or service.home, SOLOPUP_DATABASE_URL="")
        self.machine.env = {name: value for name, value in self.machine.env.items() if "CLAUDE" not in name} | env
        self.machine.env.pop("SOLOPUP_INSIDE_AGENT", None)
        self.folder, self.options, self.session = folder, [*map(str, options)], str(uuid4())
        self.transcript = folder / f"{self.session}.jsonl"

    def fire(self, name, *, wait=20, **fields):
        event = {"session_id": self.session, "cwd": str(self.folder), "transcript_path": str(self.transcript)}
        event |= {"hook_event_name": name, **fields}
        done = self.machine.run("hook", "--wait", wait, *self.options, input=json.dumps(event))
        assert not done.stderr
        return json.loads(done.stdout or "{}")

    def start(self, source="startup"):
        return briefing_in(self.fire("SessionStart", source=source))

    def submit(self, text, **fields):
        fields = {"prompt_id": str(uuid4())} | fields
        output = self.fire("UserPromptSubmit", prompt=text, **fields)
        self.write(type="user", promptId=fields["prompt_id"], message={"role": "user", "content": text})
        return output

    def prompt(self, text, **fields):
        return briefing_in(self.submit(text, **fields))

    def answer(self, text, **fields):
        self.write(type="assistant", message={"role": "assistant", "content": [{"type": "text", "text": text}]})
        self.fire("Stop", **fields)

    def announce_call(self, **fields):
        """What Claude Code then sends with the call itself."""
        call = uuid4().hex
        self.fire("PreToolUse", tool_name="mcp__solopup__memory_write", tool_use_id=call, **fields)
        return {"claudecode/toolUseId": call}

    def write(self, **row):
        with self.transcript.open("a", encoding="utf-8") as file:
            file.write(json.dumps(row) + "\n")


def briefing_in(output):
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


def said(agent, words):
    """The stored messages of the agent's project that hold these words."""
    return [hit["text"] for hit in agent.search(words, view="sources", mode="exact", limit=20, includePrivate=True)]
