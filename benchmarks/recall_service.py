"""A real service on a scratch data folder, driven over keep-alive HTTP as the plugin drives it."""

import http.client
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from benchmarks.recall_suite import Doc

COMMAND = str(Path(sys.executable).with_name("solopup"))
_SETTINGS_KEPT = {"SOLOPUP_EMBEDDING", "SOLOPUP_MODEL_CACHE"}


class Service:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("SOLOPUP_") or name in _SETTINGS_KEPT
        } | {"SOLOPUP_HOME": str(root / "home"), "SOLOPUP_CAPTURE": "manual"}

    def start(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.process = subprocess.Popen(
            [COMMAND, "serve", "--port", str(port)], env=self.environment, stdin=subprocess.DEVNULL, stdout=sys.stderr
        )
        while self.process.poll() is None:
            self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
            try:
                self.connection.connect()
            except ConnectionRefusedError:
                time.sleep(0.02)
            else:
                self.token = (self.root / "home" / "token").read_text().strip()
                return
        sys.exit("The service did not start.")

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def call(self, path: str, **body: Any) -> Any:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = json.dumps(body).encode() if body else None
        self.connection.request("POST" if body else "GET", f"/api/v1{path}", data, headers)
        reply = self.connection.getresponse()
        if reply.status != http.client.OK:
            sys.exit(f"{path} answered {reply.status}: {reply.read()[:200]!r}")
        return json.load(reply)

    def settle(self) -> None:
        """Wait until the model has loaded and every row has its vector."""
        while (health := self.call("/health"))["semantic"] == "loading" or health["indexing"]:
            time.sleep(0.5)

    def measure_megabytes(self) -> int:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])) // 1024

    def add_project(self) -> str:
        folder = self.root / uuid4().hex
        folder.mkdir()
        (folder / ".dsh-root").touch()
        return str(folder)

    def add_messages(self, cwd: str, docs: Sequence[Doc]) -> None:
        for session, group in groupby(docs, key=lambda doc: doc["session"]):
            messages = [{"id": f"{cwd}#{doc['id']}", "text": doc["text"], "at": doc["at"]} for doc in group]
            for start in range(0, len(messages), 500):
                self.call("/sources", session=f"{cwd}#{session}", cwd=cwd, messages=messages[start : start + 500])

    def add_memories(self, cwd: str, docs: Sequence[Doc]) -> None:
        file = Path(cwd, "MEMORY.md")
        file.write_text("".join(f"- {' '.join(doc['text'].split())}\n" for doc in docs), encoding="utf-8")
        command = [COMMAND, "import", "markdown", str(file), "--project", cwd, "--apply"]
        subprocess.run(command, env=self.environment, stdout=subprocess.DEVNULL, check=True)

    def search(self, cwd: str, query: str, view: str) -> Any:
        arguments = {"query": query, "view": view, "limit": 10, "includePrivate": True}
        return self.call("/tools/memory_search", session=cwd, cwd=cwd, callId=uuid4().hex, arguments=arguments)["hits"]

    def take_turn(self, cwd: str, session: str, text: str) -> Any:
        message = {"id": uuid4().hex, "text": text, "at": datetime.now(UTC).isoformat()}
        return self.call("/turns", session=session, cwd=cwd, message=message)["briefing"]


@contextmanager
def run_service() -> Iterator[Service]:
    with TemporaryDirectory() as folder:
        service = Service(Path(folder))
        service.start()
        try:
            yield service
        finally:
            service.stop()
