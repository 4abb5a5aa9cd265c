"""How long `solopup hook` holds a prompt, from the start of its process to its exit.

python -m benchmarks.hook
"""

import json
import subprocess
import time
from uuid import uuid4

from benchmarks.recall_service import COMMAND, Service, run_service
from benchmarks.recall_suite import Doc, measure_times

MEMORIES, PROMPTS = 1000, 100


def time_prompts(service: Service, cwd: str) -> dict[str, float]:
    seconds, session = [], uuid4().hex
    for number in range(PROMPTS):
        prompt = f"Why does service-{number} not answer on its port?"
        event = {"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": cwd, "prompt": prompt}
        start = time.perf_counter()
        subprocess.run(
            [COMMAND, "hook"], input=json.dumps(event).encode(), env=service.environment, capture_output=True
        )
        seconds.append(time.perf_counter() - start)
    return measure_times(seconds)


def main() -> None:
    with run_service() as service:
        cwd = service.add_project()
        rules = [f"service-{number} listens on port {8000 + number}." for number in range(MEMORIES)]
        service.add_memories(cwd, [Doc(id=rule, session="", at="", text=rule) for rule in rules])
        service.settle()
        running = time_prompts(service, cwd)
        service.stop()
        print(json.dumps({"running": running, "stopped": time_prompts(service, cwd)}))


if __name__ == "__main__":
    main()
