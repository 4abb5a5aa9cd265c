import pytest

from tests.dsh.host import Host
from tests.dsh.model import Model


@pytest.fixture
def model():
    with Model() as server:
        yield server
        server.shutdown()


@pytest.fixture
def host(tmp_path, model):
    """DSH without the plugin."""
    return Host(tmp_path, model)
