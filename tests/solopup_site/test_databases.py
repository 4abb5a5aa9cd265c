import socket
import sys

import pytest
from django.core.exceptions import ImproperlyConfigured

from solopup_site.databases import configure_databases
from solopup_site.queue import configure_queue
from tests.service import POSTGRES, Service, create_database, needs_postgres, run_sql

TABLES = "SELECT table_schema FROM information_schema.tables WHERE table_name = '{}'"


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def test_a_url_keeps_its_escapes_and_options(monkeypatch, tmp_path):
    monkeypatch.setenv("SOLOPUP_DATABASE_URL", "postgres://ann:p%40ss@db.example.com:6543/memory?sslmode=verify-full")
    store = configure_databases(tmp_path)["default"]
    assert (store["PASSWORD"], store["PORT"], store["NAME"]) == ("p@ss", "6543", "memory")
    assert store["OPTIONS"]["sslmode"] == "verify-full"


@pytest.mark.parametrize(
    ("setting", "url"),
    [
        ("SOLOPUP_DATABASE_URL", "mysql://ann:hunter2@db/memory"),
        ("SOLOPUP_DATABASE_URL", "postgresql://ann:hunter2@db"),
        ("SOLOPUP_DATABASE_URL", "postgresql://ann:hunter2%@db/memory"),
        ("SOLOPUP_DATABASE_URL", "postgresql://ann:x@hunter2@db/memory"),
        ("SOLOPUP_DATABASE_URL", "postgresql://ann:hunter2/x@db/memory"),
        ("SOLOPUP_REDIS_URL", "redis://:hunter2/x@queue"),
        ("SOLOPUP_REDIS_URL", "queue:6379"),
    ],
)
def test_a_bad_url_is_named_without_its_password(monkeypatch, tmp_path, setting, url):
    monkeypatch.setenv(setting, url)
    with pytest.raises(ImproperlyConfigured, match=f"{setting} must look like") as raised:
        configure_databases(tmp_path), configure_queue(tmp_path)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("module", "setting", "url"),
    [("psycopg", "SOLOPUP_DATABASE_URL", "postgresql://db/memory"), ("redis", "SOLOPUP_REDIS_URL", "redis://queue")],
)
def test_a_missing_extra_is_named(monkeypatch, tmp_path, module, setting, url):
    monkeypatch.setenv(setting, url)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImproperlyConfigured, match=f"{setting} needs the `postgres` extra"):
        configure_databases(tmp_path), configure_queue(tmp_path)


@pytest.mark.parametrize(
    ("command", "setting", "url"),
    [
        ("status", "SOLOPUP_DATABASE_URL", "postgresql://ann:hunter2@127.0.0.1:{}/memory"),
        ("worker", "SOLOPUP_REDIS_URL", "redis://:hunter2@127.0.0.1:{}"),
    ],
)
def test_an_unreachable_server_is_named(tmp_path, closed_port, command, setting, url):
    settings = {"SOLOPUP_DATABASE_URL": "", setting: url.format(closed_port)}
    done = Service(tmp_path / "home", **settings).run(command, check=False)
    assert done.returncode == 1 and setting in done.stderr
    assert "hunter2" not in done.stderr and "Traceback" not in done.stderr


@needs_postgres
def test_the_control_tables_can_have_a_database_of_their_own(tmp_path):
    store, control = create_database(tmp_path / "home"), create_database(tmp_path / "control")
    Service(tmp_path / "home", SOLOPUP_CONTROL_DATABASE_URL=control).run("status")
    assert run_sql(store, TABLES.format("ledger_barrier")) == []
    assert run_sql(control, TABLES.format("ledger_barrier")) == [("solopup_control",)]


@needs_postgres
def test_a_database_that_cannot_hold_chinese_is_refused(tmp_path):
    url = create_database(tmp_path)
    name = url.rsplit("/", 1)[1]
    run_sql(POSTGRES, f"DROP DATABASE {name}")
    run_sql(POSTGRES, f"CREATE DATABASE {name} TEMPLATE template0 ENCODING LATIN1 LOCALE 'C'")
    assert "UTF8" in Service(tmp_path / "home", SOLOPUP_DATABASE_URL=url).run("status", check=False).stderr
