import json
import os
import signal
from contextlib import suppress

import pytest

from tests.dsh.host import Host, wait_for
from tests.dsh.model import Model
from tests.service import Service


@pytest.fixture
def model():
    with Model() as server:
        yield server
        server.shutdown()


@pytest.fixture
def host(tmp_path, model):
    """DSH, as yet without the plugin."""
    return Host(tmp_path, model)


@pytest.fixture
def own_service(tmp_path):
    """Not running yet: the test starts it, or has the plugin do so."""
    service = Service(tmp_path / "data")
    yield service
    service.stop()
    address = service.home / "service.json"
    with suppress(FileNotFoundError, ProcessLookupError):
        if (pid := json.loads(address.read_text())["pid"]) not in (os.getpid(), getattr(service.process, "pid", None)):
            os.kill(pid, signal.SIGTERM)
            wait_for(lambda: os.name == "nt" or not address.exists())


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    """Shared by the tests that neither stop it nor save anything global. It saves only what the model writes."""
    with Service(tmp_path_factory.mktemp("shared") / "data", SOLOPUP_CAPTURE="manual") as running:
        yield running


@pytest.fixture
def dsh(host, service):
    host.add_plugin(home=str(service.home))
    with host.sdk() as running:
        yield running
        assert running.notices == []
