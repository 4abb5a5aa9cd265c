"""A real `solopup serve`, and the commands beside it, on a scratch data folder."""

import atexit
import os
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import httpx
import psycopg
import pytest

from solopup_site.home import read_address
from tests.agent import Agent

SOLOPUP = str(Path(sys.executable).with_name("solopup"))

POSTGRES, REDIS = os.environ.get("SOLOPUP_TEST_DATABASE_URL"), os.environ.get("SOLOPUP_TEST_REDIS_URL")
needs_postgres = pytest.mark.skipif(not POSTGRES, reason="needs PostgreSQL and Redis: run it under .ci/databases")
sqlite_only = pytest.mark.skipif(bool(POSTGRES), reason="about SQLite's files")


@cache
def create_database(key):
    """The URL of a new database for each key. All are dropped when the tests end."""
    name = f"test_{uuid4().hex}"
    run_sql(POSTGRES, f"CREATE DATABASE {name}")
    atexit.register(run_sql, POSTGRES, f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
    return urlsplit(POSTGRES)._replace(path=name).geturl()


def run_sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


class Service:
    """Under `.ci/databases`, each data folder gets a PostgreSQL database. `SOLOPUP_DATABASE_URL=""` opts out."""

    def __init__(self, home, **settings):
        self.home, self.process, self.url = Path(home), None, None
        self.log = self.home.with_name(self.home.name + ".log")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("SOLOPUP_")}
        if POSTGRES and "SOLOPUP_DATABASE_URL" not in settings:
            settings = {"SOLOPUP_DATABASE_URL": create_database(self.home), "SOLOPUP_REDIS_URL": REDIS or ""} | settings
        self.env = inherited | {"SOLOPUP_HOME": str(home), "SOLOPUP_EMBEDDING": "off"} | settings

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def token(self):
        return (self.home / "token").read_text()

    def start(self, *arguments):
        (self.home / "service.json").unlink(missing_ok=True)
        return self.launch("serve", "--port", "0", *arguments).wait_for_address()

    def launch(self, *arguments):
        with self.log.open("ab") as log:
            command = [SOLOPUP, *arguments]
            self.process = subprocess.Popen(command, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        return self

    def wait_for_address(self):
        self.url = self.wait_for(lambda: read_address(self.home))
        return self

    def wait_for(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert self.process.poll() is None and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.05)
        return result

    def wait_for_log(self, words):
        return self.wait_for(lambda: words in self.log.read_text())

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def run(self, *arguments, check=True, **options):
        command = [SOLOPUP, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, capture_output=True, encoding="utf-8", **options)
        assert not check or done.returncode == 0, done.stderr
        return done

    def agent(self, folder, **options):
        return Agent(folder, client=HttpClient(self), **options)


class HttpClient:
    """Enough of Django's test client for `Agent`, over real HTTP. It follows the service across restarts."""

    def __init__(self, service, token=None):
        self.service = service
        headers = {"authorization": f"Bearer {token or service.token}"}
        self.http = httpx.Client(headers=headers, trust_env=False, timeout=120, verify=False)

    def get(self, path, query=None):
        return self.http.get(self.service.url + path, params=query)

    def post(self, path, body, content_type=None):
        return self.http.post(self.service.url + path, json=body)
