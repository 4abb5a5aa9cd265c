import sqlite3

import pytest

from ledger import barriers, changes
from ledger.installation import pair_databases
from memory.recall import indexer
from tests.agent import Agent


def pytest_report_header():
    return f"SQLite {sqlite3.sqlite_version}"


def pytest_collection_modifyitems(items):
    for item in items:
        if "store" in item.fixturenames:
            item.add_marker(pytest.mark.django_db(transaction=True, databases="__all__"))


def forget_caches():
    """Caches are dated by the change sequence, which starts again in each test."""
    barriers._cache.clear()
    indexer.reset()
    changes.clear_caches()


@pytest.fixture
def store(transactional_db):
    """An empty store with real commits."""
    forget_caches()
    pair_databases()


@pytest.fixture
def agent(store, tmp_path):
    return Agent(tmp_path / "shop")


@pytest.fixture
def outsider(store, tmp_path):
    """An agent in another project, which must never see the first one's words."""
    return Agent(tmp_path / "other" / "shop")
