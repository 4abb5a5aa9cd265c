"""Saved means saved: under concurrent writers, sudden death and a full disk."""

import os
import random
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import httpx
import pytest
from django.db import connection, connections

from memory.models import Memory
from memory.publishing import revise_memory
from solopup_site.operations.verifying import check_store
from tests.agent import MODEL
from tests.factories import ProjectFactory, make_entry, make_memory
from tests.reviving import Reviving
from tests.service import sqlite_only

KILLS = int(os.environ.get("SOLOPUP_TEST_KILLS", "3"))  # benchmarks/durability.py asks for 200
WRITERS, EACH_AT_LEAST = 8, 25


@pytest.mark.skipif(sys.platform == "win32", reason="forks")
def test_every_acknowledged_write_is_there_once_after_kills(tmp_path):
    chance, up, stopping = random.Random(5), threading.Event(), threading.Event()
    acknowledged, cut_off = [], []

    def persist(request, *arguments, **options):
        """Like a host, repeat a request with the same ids until it is answered."""
        while up.wait(120):
            try:
                return request(*arguments, **options)
            except httpx.TransportError as error:
                cut_off.append(error)
                assert service.process.poll() is None, service.log.read_text()
        raise TimeoutError

    def write(agent, name):
        for number in count():
            text, key = f"Service {name}-{number} listens on port {number + 1000}", f"{name}-{number}"
            persist(agent.hear, f"Remember: {text}", id=key)
            assert persist(agent.write, text, call=key)["status"] == "recorded"
            acknowledged.append((text, key))
            if stopping.is_set() and number + 1 >= EACH_AT_LEAST:
                return

    with Reviving(tmp_path / "home") as service, ThreadPoolExecutor(WRITERS) as pool:
        # A model call stays open throughout, and must hold nobody up.
        waiting = service.agent(tmp_path / "slow", model=MODEL)
        waiting.capture("From now on, always write commit messages in English.")
        assert waiting.post("/calls/lease", provider=MODEL["provider"])["calls"]
        agents = [service.agent(tmp_path / f"project-{number}") for number in range(WRITERS)]
        writers = [pool.submit(write, agent, f"w{number}") for number, agent in enumerate(agents)]
        up.set()
        try:
            for kills in range(1, KILLS + 1):
                # However slow the machine, each kill comes while writes are going through.
                before = len(acknowledged)
                service.wait_for(lambda n=before: len(acknowledged) > n or any(w.done() for w in writers))
                time.sleep(chance.uniform(0, 0.3))
                up.clear()
                service.kill()
                up.set()
                print(f"{kills} kills, {len(cut_off)} requests cut off, {len(acknowledged)} writes acknowledged")
        finally:
            stopping.set()
        for writer in writers:
            writer.result()
        stored = []
        for agent in agents:
            for offset in count(0, 100):
                if not (page := agent.listed(limit=100, offset=offset)):
                    break
                stored += [(m["text"], evidence["messageId"]) for m in page for evidence in m["evidence"]]
        print(f"{len(acknowledged)} writes acknowledged, {len(stored)} stored")
        assert cut_off and Counter(stored) == Counter(acknowledged)
        service.run("status", "--check")


def test_simultaneous_revisions_leave_one_current_value(store):
    project = ProjectFactory()
    memory = make_memory("Deploy on day 0", project)
    entries = [make_entry(f"Deploy on day {day}", project) for day in range(1, 9)]
    together = threading.Barrier(len(entries))

    def revise(entry):
        stale = Memory.objects.get(pk=memory.pk)
        together.wait()
        revise_memory(stale, entry, actor="user")
        connections.close_all()

    with ThreadPoolExecutor(len(entries)) as pool:
        list(pool.map(revise, entries))

    memory.refresh_from_db()
    assert (memory.value.text, memory.revisions.count(), check_store()) == ("Deploy on day 8", 9, [])


@sqlite_only
def test_on_a_full_disk_a_message_is_refused_and_not_half_saved(agent):
    agent.remember("Always deploy on Tuesdays")
    message = {"id": "long", "text": "A long message. " * 16000, "at": "2026-03-11T00:30:00+08:00"}
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")  # no page beyond those in use
        try:
            refused = agent.request("/turns", message=message)
        finally:
            cursor.execute("PRAGMA max_page_count = 1000000000")
    assert refused.status_code == 503 and "disk is full" in refused.json()["detail"]
    assert (check_store(), agent.search("long message", view="sources")) == ([], [])
    agent.post("/turns", message=message)
    assert agent.search("long message", view="sources")
