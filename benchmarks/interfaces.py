"""Median times of each route, tool and everyday command, and what the plugin adds to a turn in real DSH."""

import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import count
from typing import Any
from urllib.parse import quote
from uuid import uuid4

from benchmarks.recall_service import COMMAND, Service
from tests.dsh.host import Host
from tests.dsh.model import Model

PASTE = "2027-01-04 12:00:{:02} ERROR worker-{} could not reach the queue, retrying\n"
Figures = dict[str, float]


def median(action: Callable[[], object], repeats: int = 15, *, after: Callable[[], object] = lambda: None) -> float:
    """In milliseconds. Each run comes `after` a step that is not timed."""
    times = []
    for _ in range(repeats):
        after()
        start = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


class Visit:
    """One conversation, with the suite's questions for things to say."""

    def __init__(self, service: Service, cwd: str, texts: Iterator[str]) -> None:
        self.service, self.cwd, self.texts, self.session, self.numbers = service, cwd, texts, uuid4().hex, count(1)

    def post(self, path: str, **body: Any) -> Any:
        return self.service.call(path, session=self.session, cwd=self.cwd, **body)

    def tool(self, name: str, **arguments: Any) -> Any:
        return self.post(f"/tools/memory_{name}", callId=uuid4().hex, arguments=arguments)

    def message(self, text: str = "") -> dict[str, str]:
        return {"id": uuid4().hex, "text": text or next(self.texts), "at": datetime.now(UTC).isoformat()}

    def say(self, text: str = "") -> Any:
        return self.post("/turns", message=self.message(text), reportsEnd=True)

    def state_rule(self) -> None:
        number = next(self.numbers)
        self.rule = f"always deploy billing-{number} from the branch release-{number}"
        self.say(f"Remember: {self.rule}")

    def write_rule(self) -> str:
        return str(self.tool("write", summary=self.rule, meaning={"kind": "preference"})["id"])

    def command(self, *arguments: str) -> None:
        subprocess.run(
            [COMMAND, *arguments], env=self.service.environment, cwd=self.cwd, capture_output=True, check=True
        )


def time_routes(visit: Visit) -> Figures:
    service, cwd, texts = visit.service, visit.cwd, visit.texts
    paste = "".join(PASTE.format(line % 60, line) for line in range(1400))
    return {
        "First turn of a conversation": median(lambda: Visit(service, cwd, texts).say()),
        "End of a turn": median(lambda: visit.post("/turns/end"), after=visit.say),
        "Capturing a rule (`/flush`)": median(lambda: visit.post("/flush"), after=visit.state_rule),
        "`GET /health`": median(lambda: service.call("/health")),
        "`GET /memories`": median(lambda: service.call(f"/memories?cwd={quote(cwd)}")),
        "`GET /candidates`": median(lambda: service.call(f"/candidates?cwd={quote(cwd)}")),
        "`/memory`": median(lambda: visit.post("/command", input="")),
        **time_tools(visit),
        "Turn with a 100 KB paste": median(lambda: visit.say(f"{paste}Why?"), 3),
        "`POST /sources`, 500 messages": median(
            lambda: visit.post("/sources", messages=[visit.message() for _ in range(500)]), 1
        ),
    }


def time_tools(visit: Visit) -> Figures:
    ids: list[str] = []

    def search(**arguments: str) -> float:
        return median(lambda: visit.tool("search", query=next(visit.texts), **arguments))

    return {
        "`memory_write`": median(lambda: ids.append(visit.write_rule()), after=visit.state_rule),
        **{f"`memory_search`, {view}": search(view=view) for view in ("current", "history", "sources")},
        "`memory_search`, exact, sources": search(view="sources", mode="exact"),
        "`memory_source`": median(lambda: visit.tool("source", id=ids[0])),
        "`memory_status`": median(lambda: visit.tool("status")),
        "`memory_forget`": median(lambda: visit.tool("forget", match=ids.pop())),
    }


def time_commands(visit: Visit) -> Figures:
    visit.state_rule()
    memory = visit.write_rule()
    visit.service.settle()
    commands = ["--help", "status", "search deploy", "search deploy --all", "why ID", "open --print"]
    figures = {
        f"`solopup {line}`": median(partial(visit.command, *line.replace("ID", memory).split()), 3) for line in commands
    }
    return figures | {"`solopup forget ID`": median(lambda: visit.command("forget", memory), 1)}


def time_plugin(visit: Visit) -> Figures:
    """The median turn with a scripted model that answers at once, less the same without the plugin."""

    def time_turns(host: Host) -> float:
        with host.sdk() as dsh:
            chat = dsh.chat(visit.cwd)
            # The pause is the user's reading, in which the end of the turn is reported.
            return median(lambda: chat.say(next(visit.texts)), 40, after=lambda: time.sleep(0.2))

    with Model() as model:
        host = Host(visit.service.root / uuid4().hex, model)
        without = time_turns(host)
        host.add_plugin(home=visit.service.environment["SOLOPUP_HOME"])
        added = time_turns(host) - without
        model.shutdown()
    return {"The plugin's share of a DSH turn": added}


def time_interfaces(service: Service, cwd: str, texts: Iterator[str]) -> Figures:
    visit = Visit(service, cwd, texts)
    return time_plugin(visit) | time_commands(visit) | time_routes(visit)
