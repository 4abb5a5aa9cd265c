"""Two web processes and two workers on one PostgreSQL and one Redis."""

import json
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import psycopg
import pytest

from tests.service import POSTGRES, REDIS, Service, create_database, needs_postgres, run_sql

pytestmark = needs_postgres
RULE = "Always use pnpm in this project."
STUCK = "SELECT application_name FROM pg_stat_activity WHERE wait_event = 'relation' AND datname = current_database()"
HOLD_FOLDER = """
import django; django.setup()
from solopup_site.locking import hold_folder
with hold_folder():
    print("held", flush=True); input()
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.url, self.running = folder, create_database(folder), ExitStack()

    def node(self, name, *, home=None, **settings):
        settings = {
            "SOLOPUP_DATABASE_URL": f"{self.url}?application_name={name}",
            "SOLOPUP_REDIS_URL": REDIS,
        } | settings
        node = Service(self.folder / (home or name), **settings)
        node.log = self.folder / f"{name}.log"
        self.running.callback(node.stop)
        return node

    def sql(self, statement):
        return run_sql(self.url, statement)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """All four start at once on an empty database."""
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    with cluster.running:
        cluster.webs = [cluster.node(f"web{n}").launch("serve", "--port", "0", "--no-worker") for n in (1, 2)]
        cluster.workers = {name: cluster.node(name).launch("worker") for name in ("worker1", "worker2")}
        for web in cluster.webs:
            web.wait_for_address()
        for worker in cluster.workers.values():
            worker.wait_for_log("worker is running")
        yield cluster


@pytest.fixture
def agents(cluster, tmp_path):
    """One project, through each web process."""
    return [web.agent(tmp_path / "shop") for web in cluster.webs]


@pytest.fixture
def empty(tmp_path):
    cluster = Cluster(tmp_path)
    with cluster.running:
        yield cluster


@contextmanager
def hold_folder(node):
    env = node.env | {"DJANGO_SETTINGS_MODULE": "solopup_site.settings"}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", HOLD_FOLDER], env=env, text=True, **pipes) as holder:
        yield holder.stdout.readline().strip() or holder.stderr.read()


def test_first_starts_migrate_once_and_keep_the_control_tables_apart(cluster):
    assert cluster.sql("SELECT app FROM solopup.django_migrations GROUP BY app, name HAVING COUNT(*) > 1") == []
    assert cluster.sql("SELECT COUNT(*) FROM solopup.auth_user") == [(1,)]
    tables = dict(cluster.sql("SELECT tablename, schemaname FROM pg_tables"))
    assert tables["ledger_source"] == "solopup"
    assert tables["ledger_barrier"] == tables["solopup_site_device"] == "solopup_control"


def test_a_write_on_one_is_found_on_the_other_at_once(agents):
    one, other = agents
    assert other.search("pnpm") == []
    uid = one.remember(RULE)
    assert [hit["id"] for hit in other.search("pnpm")] == [uid]
    assert RULE in other.hear("Hello")
    other.tool("memory_forget", match=uid)
    assert one.search("pnpm") == []


def test_a_call_repeated_on_both_at_once_writes_once(agents):
    agents[1].session = agents[0].session
    agents[0].hear(RULE)
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda agent: agent.write(RULE, call="same"), agents * 3))
    assert len({result["id"] for result in results}) == 1
    assert agents[0].texts() == [RULE]


def test_an_erase_leaves_both_indexes(cluster, agents):
    uid = agents[0].remember("Always deploy to the quokka cluster.")
    views = ("current", "history", "sources")
    assert all(agent.search("quokka", view=view) for agent in agents for view in views)
    run = cluster.workers["worker1"].run
    run("erase", uid, "--apply", "--reviewed", json.loads(run("erase", uid, "--json").stdout)["review"])
    assert not any(agent.search("quokka", view=view) for agent in agents for view in views)


def test_killing_a_worker_loses_and_doubles_nothing(cluster, tmp_path):
    agents = [cluster.webs[number % 2].agent(tmp_path / f"project{number}") for number in range(6)]
    for agent in agents:
        agent.hear("Remember: always use pnpm in this project.")
    with psycopg.connect(cluster.url) as blocker:
        # Stops one worker in the middle of publishing, with the write lock held and its candidate uncommitted.
        blocker.execute("LOCK TABLE solopup.memory_revision IN SHARE MODE")
        agents[0].post("/turns/end")
        [(name,)] = cluster.webs[0].wait_for(lambda: cluster.sql(STUCK))
        cluster.workers[name].kill()
    for agent in agents[1:]:
        agent.post("/turns/end")
    cluster.webs[0].wait_for(lambda: all(agent.texts() for agent in agents[1:]))
    cluster.workers[name].launch("worker")  # its first sweep saves waiting for the survivor's next tick
    cluster.webs[0].wait_for(agents[0].texts)
    for agent in agents:
        agent.post("/flush")
        [memory] = agent.listed()
        assert len(memory["evidence"]) == 1 and agent.texts("candidates") == []


def test_nodes_outlive_their_connections_and_still_keep_a_restore_out(cluster, agents):
    agents[0].remember(RULE)
    name = cluster.url.rsplit("/", 1)[1]
    run_sql(POSTGRES, f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    run_sql(POSTGRES, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'")
    refused = agents[0].request("/turns")
    run_sql(POSTGRES, f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert refused.status_code == 503
    assert all(agent.search("pnpm") for agent in agents * 6)
    cluster.webs[0].wait_for_log("PostgreSQL is back")
    with hold_folder(cluster.node("restorer")) as outcome:
        assert "Stop every node" in outcome
    agents[1].hear("Remember: always write commit messages in English.")
    agents[1].post("/turns/end")
    cluster.webs[0].wait_for(lambda: len(agents[0].texts()) == 2)


def test_a_restore_and_a_node_exclude_each_other(empty):
    worker = empty.node("worker").launch("worker")
    worker.wait_for_log("worker is running")
    with hold_folder(empty.node("restorer")) as outcome:
        assert "Stop every node" in outcome
    worker.kill()
    with hold_folder(empty.node("restorer")) as outcome:
        assert outcome == "held"
        assert "A restore is running" in worker.run("serve", "--port", 0, check=False).stderr


def test_nodes_may_share_a_data_folder(cluster):
    first = cluster.webs[0]
    second = cluster.node("web3", home="web1").launch("serve", "--port", "0", "--no-worker")
    second.wait_for_log("is running at")
    second.stop()
    assert first.url in first.run("status").stdout


def test_nodes_on_two_machines_share_a_repository_and_no_plain_folder(cluster, agents, tmp_path):
    laptop = cluster.node("laptop")
    laptop.home.mkdir()
    (laptop.home / "machine").write_text("laptop\n")
    laptop.start("--no-worker")
    agents[0].remember(RULE)
    assert laptop.agent(agents[0].folder).texts() == []
    for clone in tmp_path / "here", tmp_path / "there":
        subprocess.run(["git", "init", "-q", clone], check=True)
        subprocess.run(["git", "-C", clone, "remote", "add", "origin", "git@example.com:acme/shop.git"], check=True)
    cluster.webs[0].agent(tmp_path / "here").remember(RULE)
    assert laptop.agent(tmp_path / "there").texts() == [RULE]


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs a Redis of its own to stop")
def test_a_redis_outage_fails_no_request(empty, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    @contextmanager
    def redis():
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as server:
            try:
                assert any(b"Ready to accept" in line for line in server.stdout)
                yield
            finally:
                server.kill()

    with redis():
        node = empty.node("node", SOLOPUP_REDIS_URL=f"redis://127.0.0.1:{port}").start()
    agent = node.agent(tmp_path / "shop")
    agent.hear("Remember: always use pnpm in this project.")
    agent.post("/turns/end")
    with redis():
        agent.hear("Remember: always write commit messages in English.")
        agent.post("/turns/end")
        node.wait_for(lambda: len(agent.texts()) == 2)
    assert "until Redis is back" in node.log.read_text() and "Traceback" not in node.log.read_text()
