"""Schemathesis drives every route of a real service with generated requests, valid and not."""

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from schemathesis.checks import not_a_server_error

from tests.service import Service


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("fuzz") / "home") as running:
        running.folder = tmp_path_factory.mktemp("project")
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def spec(service):
    return schemathesis.openapi.from_dict(httpx.get(f"{service.url}/api/v1/openapi.json", trust_env=False).json())


schema = schemathesis.pytest.from_fixture("spec")


@schema.parametrize()
@settings(max_examples=25, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
def test_no_request_is_a_server_error(case, service):
    # A generated folder is hardly ever absolute, and the request would get no further.
    for part in case.body, case.query:
        if isinstance(part, dict) and isinstance(part.get("cwd"), str):
            part["cwd"] = f"{service.folder}/{part['cwd']}"
    response = case.call(base_url=service.url, headers={"Authorization": f"Bearer {service.token}"})
    case.validate_response(response, checks=[not_a_server_error])
