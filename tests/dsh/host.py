"""Runs the real DSH on a scratch home, in each of its three profiles."""

import json
import os
import re
import subprocess
import time
import uuid
from contextlib import contextmanager

import httpx
from deepseek_harness import DeepSeekHarness
from deepseek_harness_runtime import bundled_runtime_path

from solopup_site.dsh_install import PLUGIN_FOLDER
from tests.dsh.model import texts

# These rows would race the chat, or reach beyond the scripted model.
OFF = [
    "session-title-llm",
    "session-telemetry-otel",
    "session-log-deepseek",
    "web-search-deepseek",
    "web-deepseek-api",
    "deepseek-account",
    "llm-deepseek-account",
]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


class Host:
    def __init__(self, folder, model):
        self.folder = folder
        self.home = folder / "dsh"
        self.model = model
        self.project = self.make_project("shop")
        self.rows = [{"id": row, "disabled": True} for row in OFF]
        self.env = {
            "DSH_HOME": str(self.home),
            "DSH_TELEMETRY_DISABLED": "1",
            "DEEPSEEK_BASE_URL": model.url,
            "DEEPSEEK_API_KEY": "key-of-the-host",
            "HOME": str(folder),
            "SOLOPUP_HOME": str(folder / "data"),
            "SOLOPUP_EMBEDDING": "off",
            # A service that the plugin starts must not open the test run's own database.
            "SOLOPUP_DATABASE_URL": "",
            "SOLOPUP_REDIS_URL": "",
        }

    def make_project(self, name):
        (self.folder / name / ".git").mkdir(parents=True)
        return self.folder / name

    def add_plugin(self, **config):
        """A busy test machine can miss the usual 300 ms, so only a test of that limit keeps it."""
        self.add_row("solopup", PLUGIN_FOLDER / "index.mjs", **{"waitMs": 10_000} | config)

    def add_row(self, name, module, **config):
        config = {key: value for key, value in config.items() if value is not None}
        self.rows.append({"insert": [{"id": name, "name": str(module), "config": config}]})

    def add_module(self, name, source):
        (self.folder / f"{name}.mjs").write_text(source, encoding="utf-8")
        self.add_row(name, self.folder / f"{name}.mjs")

    def write_patch(self):
        path = self.folder / f"patch-{uuid.uuid4().hex}.yml"
        path.write_text(json.dumps(self.rows), encoding="utf-8")
        return str(path)

    def run(self, *arguments):
        options = {"cwd": self.project, "env": os.environ | self.env, "encoding": "utf-8", "timeout": 120}
        return subprocess.run([bundled_runtime_path(), *arguments], capture_output=True, input="", **options)

    def headless(self, text, *script):
        self.model.script = list(script)
        done = self.run("--profile", "headless", "--patch", self.write_patch(), text)
        assert done.returncode == 0, done.stderr
        return done

    @contextmanager
    def sdk(self):
        options = {"cwd": str(self.project), "env": self.env, "patches": (self.write_patch(),)}
        options["shutdown_timeout_seconds"] = 10
        with DeepSeekHarness(dsh_home=str(self.home), model="deepseek-flash", **options) as harness:
            yield Sdk(harness, self.model)

    @contextmanager
    def web(self):
        log = self.folder / "web.log"
        command = [
            bundled_runtime_path(),
            "--profile",
            "web",
            "--patch",
            self.write_patch(),
            "--no-open",
            "--port",
            "0",
        ]
        with log.open("wb") as output, httpx.Client(trust_env=False, follow_redirects=True, timeout=60) as client:
            options = {"cwd": self.project, "env": os.environ | self.env, "stdin": subprocess.DEVNULL}
            process = subprocess.Popen(command, stdout=output, stderr=output, **options)
            try:
                address = wait_for(lambda: re.search(r"(http://127\.0\.0\.1:\d+)\S*(?=\s)", log.read_text("utf-8")))
                client.get(address[0])
                client.base_url = address[1]
                yield Web(client, self.model, self.project)
            finally:
                process.terminate()
                process.wait(30)


class Chat:
    def __init__(self, model, session):
        self.model = model
        self.id = session

    @property
    def requests(self):
        return [request for request in self.model.chats if request["session"] == self.id]

    def say(self, text, *script):
        """Run one turn, with the model's replies scripted. Returns the turn's first request."""
        start = len(self.requests)
        self.model.script = list(script)
        self.run_turn(text)
        return self.requests[start]

    def use(self, text, tool, **arguments):
        """Run a turn in which the model calls one tool. Returns its result, or the text of its error."""
        self.say(text, (tool, arguments))
        return last_result(self.requests[-1])

    def write(self, text, summary=None, **arguments):
        return self.use(
            text, "memory_write", **{"summary": summary or text, "meaning": {"kind": "preference"}} | arguments
        )

    def remember(self, text, summary=None, **arguments):
        result = self.write(text, summary, **arguments)
        assert result["status"] == "recorded", result
        return result["id"]

    def search(self, query, **arguments):
        return self.use("Look it up.", "memory_search", query=query, **arguments)["hits"]


def last_result(request):
    blocks = [block for message in request["messages"] for block in message["content"]]
    result = [block for block in blocks if block["type"] == "tool_result"][-1]
    [text] = texts({"messages": [result]})
    return text if result.get("is_error") else json.loads(text)


class Sdk:
    def __init__(self, harness, model):
        self.harness = harness
        self.model = model

    def chat(self, folder=None):
        session = self.harness.start_session()
        if folder:
            session.set_working_directory(str(folder))
        return SdkChat(self.model, session)

    def resume(self, chat):
        return SdkChat(self.model, self.harness.resume_session(chat.id))

    @property
    def notices(self):
        return [line for line in self.harness.client._stderr_lines if line.startswith("solopup:")]


class SdkChat(Chat):
    def __init__(self, model, session):
        super().__init__(model, session.id)
        self.session = session

    def run_turn(self, text):
        assert self.session.run(text).finish_reason == "completed"


class Web:
    def __init__(self, client, model, project):
        self.client = client
        self.model = model
        self.project = project

    def call(self, method, **arguments):
        body = {"type": "client-request", "rpcId": uuid.uuid4().hex, "method": method, "payload": {"args": arguments}}
        result = self.client.post(f"/api/{method}", json=body).json()["result"]
        assert result["ok"], result
        return result.get("value")

    def chat(self, folder=None):
        return WebChat(self, self.call("session/create", request={"cwd": str(folder or self.project)})["sessionId"])


class WebChat(Chat):
    def __init__(self, web, session):
        super().__init__(web.model, session)
        self.web = web

    def run_turn(self, text):
        before = len(self.requests)
        request = {"sessionId": self.id, "requestId": str(uuid.uuid4()), "mode": "queue"}
        content = [{"type": "text", "text": text}]
        self.web.call("session/prompt", request=request | {"content": content, "clientTimeZone": "Asia/Kathmandu"})
        wait_for(lambda: len(self.requests) > before and not self.running())

    def running(self):
        return any(item["running"] for item in self.web.call("session/list", _request={})["items"])

    def command(self, line):
        return self.web.call("commands/execute", agentId=self.id, line=line, submittedAttachments=[])["result"]

    def fork(self):
        return WebChat(self.web, self.web.call("session/fork", request={"sessionId": self.id})["sessionId"])
