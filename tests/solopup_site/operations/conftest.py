import pytest

from tests.residue import clear_copies


@pytest.fixture(autouse=True)
def no_copies():
    clear_copies()
    yield
    clear_copies()
