"""Schemathesis drives every route of a real service with generated requests, valid and not."""

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings

from solopup_site.api.root import api
from tests.service import Service


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("fuzz") / "home") as running:
        running.folder = tmp_path_factory.mktemp("project")
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
@pytest.mark.parametrize("path", api.get_openapi_schema()["paths"])
def test_no_request_is_a_server_error(service, path, mode):
    spec = schemathesis.openapi.from_dict(httpx.get(f"{service.url}/api/v1/openapi.json", trust_env=False).json())
    [operation] = spec[path].values()
    valid = mode.value == "positive" or path.endswith("/health")

    @given(operation.as_strategy() if valid else operation.as_strategy(generation_mode=mode))
    @settings(max_examples=25, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
    def check(case):
        # A generated folder is hardly ever absolute, and the request would get no further.
        for part in case.body, case.query:
            if isinstance(part, dict) and isinstance(part.get("cwd"), str):
                part["cwd"] = f"{service.folder}/{part['cwd']}"
        response = case.call(base_url=service.url, headers={"Authorization": f"Bearer {service.token}"})
        assert response.status_code < 500

    check()
