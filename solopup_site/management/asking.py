"""Lets a command ask the running service, which has the index and the embedding model loaded."""

from typing import Any

from ledger.errors import Refused
from solopup_site.clients.service import Service, Unavailable
from solopup_site.locking import running_address


def ask_service(tool: str, cwd: str, **arguments: Any) -> dict[str, Any] | None:
    """The tool's result, or None when no service gives one."""
    if not running_address():
        return None
    body = {"session": "command-line", "cwd": cwd, "callId": "read", "arguments": arguments}
    try:
        return Service().post(f"/tools/{tool}", body, timeout=10)
    except (Refused, Unavailable):
        return None
