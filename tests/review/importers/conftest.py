import pytest

from tests.residue import clear_copies
from tests.review.importers.old_store import OldHome


@pytest.fixture(autouse=True)
def no_copies():
    clear_copies()
    yield
    clear_copies()


@pytest.fixture
def old(tmp_path):
    return OldHome(tmp_path / "dsh")
