"""Lets a command ask the running service, which has the index and the embedding model loaded."""

import json
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from django.conf import settings

from solopup_site.locking import running_address


def ask_service(tool: str, cwd: str, **arguments: Any) -> dict[str, Any] | None:
    """The tool's result, or None when no service answers."""
    if not (address := running_address()):
        return None
    body = {"session": "command-line", "cwd": cwd, "callId": "read", "arguments": arguments}
    headers = {"Authorization": f"Bearer {settings.SOLOPUP_TOKEN}", "Content-Type": "application/json"}
    request = Request(f"{address}/api/v1/tools/{tool}", json.dumps(body).encode(), headers)
    try:
        with build_opener(ProxyHandler({})).open(request, timeout=10) as reply:
            return dict(json.load(reply))
    except OSError:
        return None
