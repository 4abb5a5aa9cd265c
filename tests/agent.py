"""A host's side of the API."""

from uuid import uuid4

from django.conf import settings
from django.test import Client
from django.utils import timezone

from ledger.folders import identify
from ledger.projects import ensure_project

MODEL = {"provider": "deepseek-official", "model": "deepseek-flash"}


class Agent:
    def __init__(self, folder, *, model=None, client=None):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".dsh-root").touch()
        self.folder, self.cwd, self.model, self.session = folder, str(folder), model, uuid4().hex
        headers = {"host": "127.0.0.1", "authorization": f"Bearer {settings.SOLOPUP_TOKEN}"}
        self.client = client or Client(headers=headers)

    @property
    def project(self):
        return ensure_project(identify(self.cwd))

    def tomorrow(self):
        """A new conversation in the same folder."""
        return Agent(self.folder, model=self.model, client=self.client)

    def request(self, path, **body):
        body = {"session": self.session, "cwd": self.cwd, "model": self.model} | body
        return self.client.post(f"/api/v1{path}", body, content_type="application/json")

    def post(self, path, **body):
        response = self.request(path, **body)
        assert response.status_code == 200, response.content
        return response.json()

    def turn(self, text, *, id=None, at=None, before="", **body):
        at = at or timezone.now().isoformat()
        message = {"id": id or uuid4().hex, "text": text, "at": at, "assistantBefore": before}
        return self.post("/turns", message=message, **body)

    def hear(self, text, **options):
        """Pass on a user's message, and return the briefing."""
        return self.turn(text, **options)["briefing"] or ""

    def capture(self, text, **options):
        self.hear(text, **options)
        return self.post("/flush")

    def tool(self, name, *, call=None, **arguments):
        return self.post(f"/tools/{name}", callId=call or uuid4().hex, arguments=arguments)

    def write(self, summary, *, kind="preference", **arguments):
        return self.tool("memory_write", summary=summary, **{"meaning": {"kind": kind}} | arguments)

    def remember(self, text, *, at=None, **arguments):
        """The user says it and the agent saves their words. Returns the memory's id."""
        self.hear(text, at=at)
        result = self.write(text, **arguments)
        assert result["status"] == "recorded", result
        return result["id"]

    def search(self, query, **arguments):
        return self.tool("memory_search", query=query, **arguments)["hits"]

    def listed(self, route="memories", **query):
        return self.client.get(f"/api/v1/{route}", {"cwd": self.cwd} | query).json()["items"]

    def texts(self, route="memories", **query):
        return sorted(item["text"] for item in self.listed(route, **query))
