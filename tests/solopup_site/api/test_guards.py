import re

import pytest
from django.conf import settings
from django.contrib.staticfiles import finders
from django.test import Client

from ledger.models import Event, Source
from solopup_site.tools.catalogue import PLUGIN_COPY, render_catalogue

MESSAGE = {"id": "m1", "text": "Use tabs.", "at": "2026-12-01T09:00:00+08:00"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"authorization": ""}, 401),
        ({"authorization": "Bearer wrong"}, 401),
        ({"origin": "https://elsewhere.example"}, 403),
        ({"origin": "http://127.0.0.1:3000"}, 403),
        ({"host": "elsewhere.example"}, 403),
    ],
)
def test_strangers_are_refused_and_change_nothing(agent, headers, status):
    client = Client(headers={"host": "127.0.0.1", "authorization": f"Bearer {settings.SOLOPUP_TOKEN}"} | headers)
    body = {"session": "s", "cwd": agent.cwd, "message": MESSAGE}
    assert client.post("/api/v1/turns", body, content_type="application/json").status_code == status
    assert not Event.objects.exists()


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/turns", {"message": MESSAGE | {"at": "2026-12-01T09:00:00"}}, "message.at"),
        ("/turns", {"message": MESSAGE | {"text": "字" * 90_000}}, "message.text: longer than the limit of 256 KiB"),
        ("/turns", {"cwd": "relative/path"}, "cwd"),
        ("/turns", {"session": ""}, "session"),
        ("/turns", {"session": "a\ud800"}, "session"),
        ("/sources", {"messages": [MESSAGE, {"id": "m2"}]}, "messages.1.text"),
        ("/sources", {"messages": [MESSAGE] * 501}, "messages"),
        ("/tools/memory_search", {"callId": "c", "arguments": {"query": "x", "veiw": "history"}}, "arguments.veiw"),
        ("/tools/memory_write", {"callId": "c", "arguments": {"summary": "x"}}, "arguments.meaning"),
        ("/tools/memory_forget", {"callId": "c", "arguments": {}}, "match"),
    ],
)
def test_bad_input_names_the_field_and_changes_nothing(agent, path, body, field):
    response = agent.request(path, **body)
    assert response.status_code in (400, 422)
    assert field in response.json()["detail"]
    assert not Event.objects.exists()


def test_a_message_at_the_limit_is_taken(agent):
    agent.hear("x " * 128 * 1024)
    assert len(Source.objects.get().text) == 256 * 1024


def test_health_and_docs_need_no_token_and_no_other_site(store):
    client = Client(headers={"host": "localhost"})
    assert client.get("/api/v1/health").json().keys() == {"version", "semantic", "indexing"}
    assert "/api/v1/tools/memory_write" in client.get("/api/v1/openapi.json").json()["paths"]
    page = client.get("/api/v1/docs").content.decode()
    files = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert files and all(finders.find(file.removeprefix("/static/")) for file in files)


def test_status_returns_no_key(agent, settings):
    settings.SOLOPUP_LLM_KEY = "sk-scripted-key"
    status = str(agent.tool("memory_status", scope="both"))
    assert "sk-scripted-key" not in status and settings.SOLOPUP_TOKEN not in status and not settings.DEBUG


def test_listings_are_paged(agent):
    for text in "Use tabs.", "Write commit messages in English.", "Deploy on Tuesdays.":
        agent.remember(text)
    page = agent.client.get("/api/v1/memories", {"cwd": agent.cwd, "limit": 2, "offset": 2}).json()
    assert (page["count"], [item["text"] for item in page["items"]]) == (3, ["Deploy on Tuesdays."])


def test_the_plugins_copy_of_the_tools_is_current():
    assert PLUGIN_COPY.read_text(encoding="utf-8") == render_catalogue(), "run `solopup write_tools`"
