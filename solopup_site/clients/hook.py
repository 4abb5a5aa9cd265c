"""`solopup hook`: Claude Code's prompts go in and briefings come out. Whatever happens, it exits with 0, and soon."""

import json
import os
import sys
import threading
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from ledger.errors import Refused
from ledger.keys import new_uid
from solopup_site.clients import notes, prompts
from solopup_site.clients.service import Service, Unavailable, add_service_options
from solopup_site.clients.transcript import Said, read_last_reply

Json = dict[str, Any]
EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "SessionEnd")
SCHEDULING_TOOLS = ("CronCreate", "ScheduleWakeup")
# Exported to the agent's shell. A Claude Code that is started there was prompted by a model.
INSIDE_AGENT = "SOLOPUP_INSIDE_AGENT"
LOCAL_WAIT, REMOTE_WAIT = 0.3, 1.0
MOST_MISSED, MOST_SHOWN = 100, 5000


def main(arguments: list[str]) -> None:
    parser = ArgumentParser("solopup hook", description="Pass a Claude Code prompt in and its briefing out.")
    add_service_options(parser)
    waits = f"default: {LOCAL_WAIT}, or {REMOTE_WAIT} with --url"
    parser.add_argument("--wait", type=float, metavar="SECONDS", help=f"how long to wait for the service; {waits}")
    parser.add_argument("--settings", action="store_true", help="print the hooks to put in Claude Code's settings")
    # Not even a wrong option may exit with 2, which makes Claude Code drop the prompt.
    with suppress(SystemExit):
        options = parser.parse_args(arguments)
        try:
            service = Service(options.url, options.token_file)
            if options.settings:
                print(json.dumps(describe_settings(service, options.wait), indent=2))
            elif sys.stdin.isatty():
                parser.print_help()
            elif event := read_event():
                hook = Hook(event, service, options.wait or (REMOTE_WAIT if service.url else LOCAL_WAIT))
                if output := hook.run():
                    print(json.dumps(output))
        except Exception as error:
            # An unexpected message could hold the prompt, which no log may keep.
            reason = error if isinstance(error, Refused | OSError) else type(error).__name__
            print(f"solopup hook: {reason}", file=sys.stderr)


def describe_settings(service: Service, wait: float | None) -> Json:
    import shlex

    # Claude Code runs hooks in a POSIX shell, Git Bash on Windows. -P keeps the project's modules off the path.
    words = [Path(sys.executable).as_posix(), "-P", "-m", "solopup_site", "hook"]
    words += ["--url", service.url, "--token-file", service.token_file.as_posix()] if service.url else []
    words += ["--wait", str(wait)] if wait else []
    # Python too exits with 2 for some faults of its own.
    hooks = [{"type": "command", "command": f"{shlex.join(words)} || true", "timeout": 10}]
    tools = "|".join(["mcp__.*__memory_(write|search|forget|status|source)", *SCHEDULING_TOOLS])
    return {
        "hooks": {name: [{"hooks": hooks} | ({"matcher": tools} if name == "PreToolUse" else {})] for name in EVENTS}
    }


def read_event() -> Json | None:
    try:
        event = json.loads(sys.stdin.buffer.read())
        name, texts = event["hook_event_name"], [event["session_id"], event["cwd"], event.get("prompt", "")]
    except (ValueError, LookupError, TypeError):
        texts = [None]
    if not all(isinstance(text, str) for text in texts):
        raise Refused("the input must be a hook event in JSON, with hook_event_name, session_id and cwd.")
    return event if name in EVENTS else None


class Hook:
    def __init__(self, event: Json, service: Service, wait: float) -> None:
        self.event, self.service, self.wait = event, service, wait
        self.name = event["hook_event_name"]
        self.session = notes.read_session(event["session_id"]) or notes.new_session(event["session_id"], self.folder)
        self.session["transcript"] = event.get("transcript_path") or ""
        self.session["subagent"] = INSIDE_AGENT in os.environ

    @property
    def folder(self) -> str:
        """Where the user opened Claude Code, and not the submodule that its shell has since wandered into."""
        cwd, opened = self.event["cwd"], os.environ.get("CLAUDE_PROJECT_DIR")
        return str(opened if opened and Path(cwd).is_relative_to(opened) else cwd)

    def run(self) -> Json | None:
        if self.name == "PreToolUse":
            self.note_call()
        elif self.event.get("agent_id"):
            pass  # a subagent's prompt was written by a model, and its context is not the conversation's
        elif self.name == "SessionStart":
            return self.start_session()
        elif self.name == "UserPromptSubmit":
            return self.take_prompt(self.event.get("prompt", ""))
        else:
            self.end_turn()
        return None

    def note_call(self) -> None:
        """An MCP call names only its own id. This tells the bridge whose call that is."""
        if self.event["tool_name"] not in SCHEDULING_TOOLS:
            caller = {"session": self.session["id"], "subagent": bool(self.event.get("agent_id"))}
            notes.write_note("call", self.event["tool_use_id"], caller)
        elif prompt := self.event["tool_input"].get("prompt"):
            prompts.note_scheduled(prompt)

    def start_session(self) -> Json | None:
        if exports := os.environ.get("CLAUDE_ENV_FILE"):
            with suppress(OSError), Path(exports).open("a", encoding="utf-8", newline="\n") as file:
                file.write(f"\nexport {INSIDE_AGENT}=1\n")
        if self.event.get("source") != "resume":  # after compaction, the model sees no earlier briefing
            self.session["shown"] = []
        notes.drop_old_notes()
        return self.brief(self.request_turn)

    def take_prompt(self, text: str) -> Json | None:
        if not text.strip() or not prompts.is_human(text):
            return None
        prompt_id = self.event.get("prompt_id") or new_uid()
        if self.session["latest"].startswith(prompt_id):  # typed in mid-turn, it has the id of the running turn
            prompt_id += f":{new_uid()}"
        now = datetime.now().astimezone().isoformat()
        prompt = notes.Prompt(id=prompt_id, at=now, folder=self.folder, length=len(text))
        earlier = self.session.copy()
        self.session["latest"], self.session["missed"] = prompt_id, [*earlier["missed"][-MOST_MISSED:], prompt]

        def send() -> Json:
            prompts.deliver_missed(self.service, earlier)
            reply = read_last_reply(self.session["transcript"]) if prompts.has_latest(earlier) else ""
            turn = self.request_turn(prompts.describe_message(prompt, Said(text, reply)))
            self.session["missed"] = []  # what could not be sent by now would arrive out of order
            return turn

        return self.brief(send)

    def request_turn(self, message: Json | None = None) -> Json:
        turn = {"message": message, "visible": self.session["shown"], "reportsEnd": True}
        return self.service.post("/turns", prompts.describe_seat(self.service, self.session) | turn)

    def brief(self, request: Callable[[], Json]) -> Json | None:
        session = self.session
        session["folder"], session["process"] = self.folder, os.environ.get("CLAUDE_PID", "")
        if session["process"]:
            notes.write_note("process", session["process"], session["id"])
        try:
            turn = within(self.wait, request)
        except (Refused, Unavailable) as problem:
            quiet, session["warned"] = session["warned"] and isinstance(problem, Unavailable), True
            return None if quiet else {"systemMessage": f"Going on without memory. {problem}"}
        else:
            shown = [uid for uid in (*session["shown"], turn["briefingId"]) if uid and uid not in turn["blank"]]
            session["shown"], session["warned"] = shown[-MOST_SHOWN:], False
        finally:
            notes.write_note("session", session["id"], session)
        if not turn["briefing"]:
            return None
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": turn["briefing"]}}

    def end_turn(self) -> None:
        for scheduled in self.event.get("session_crons", ()):
            prompts.note_scheduled(scheduled["prompt"])

        def report() -> Json:
            prompts.deliver_missed(self.service, self.session)
            return self.service.post("/turns/end" if self.name == "Stop" else "/flush", {"session": self.session["id"]})

        missed = bool(self.session["missed"])
        with suppress(Unavailable):  # the service finishes what it has received, waited for or not
            within(self.wait, report)
        if missed:
            notes.write_note("session", self.session["id"], self.session)


def within(seconds: float, work: Callable[[], Json]) -> Json:
    """A socket's timeout would cover neither a name look-up nor a reply that trickles in."""
    outcome: list[Json | Exception] = []

    def run() -> None:
        try:
            outcome.append(work())
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    result = outcome[0] if outcome else Unavailable(f"SoloPup Memory did not answer within {seconds:g} s.")
    if isinstance(result, Exception):
        raise result
    return result
