import pytest

from tests.claude import Claude
from tests.service import Service


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("clients") / "home", SOLOPUP_CAPTURE="manual") as service:
        yield service


@pytest.fixture
def claude(service, tmp_path):
    return Claude(service, tmp_path / "shop")


@pytest.fixture
def dsh(service, tmp_path):
    """Another agent in the same project."""
    return service.agent(tmp_path / "shop")
