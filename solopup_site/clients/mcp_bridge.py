"""`solopup mcp`: the memory tools over stdio. Each call is passed on to the HTTP API."""

import json
import os
import sys
from argparse import ArgumentParser
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from uuid import uuid4

from ledger.errors import Refused
from solopup_site.clients import notes, prompts
from solopup_site.clients.service import Service, Unavailable, add_service_options
from solopup_site.home import expand

CATALOGUE = Path(__file__).parent.parent / "dsh_plugin" / "tools.json"


def main(arguments: list[str]) -> None:
    parser = ArgumentParser("solopup mcp", description="Offer the memory tools to an MCP client over stdio.")
    add_service_options(parser)
    parser.add_argument("--project", type=Path, default=Path(), metavar="DIR", help="default: the current folder")
    options = parser.parse_args(arguments)
    if not find_spec("mcp"):
        sys.exit("solopup mcp needs the `mcp` extra. In the checkout, run: uv tool install --reinstall '.[mcp]'")
    if not (folder := expand(options.project)).is_dir():
        parser.error(f"{folder} is not a folder.")
    try:
        bridge = Bridge(Service(options.url, options.token_file), str(folder))
    except Refused as error:
        parser.error(str(error))
    serve(bridge)


class Bridge:
    def __init__(self, service: Service, folder: str) -> None:
        self.service = service
        # No message is ever sent under this id, so a write from it waits for the owner.
        self.unheard = notes.new_session(f"mcp:{uuid4().hex}", folder)

    def call(self, tool: str, arguments: dict[str, Any], tool_use_id: str) -> dict[str, Any]:
        session = self.find_session(tool_use_id) or self.unheard
        if tool == "memory_write":
            prompts.deliver_missed(self.service, session)
            if not prompts.has_latest(session):
                session["id"] = self.unheard["id"]
        call = {"callId": uuid4().hex, "arguments": arguments}
        return self.service.post(f"/tools/{tool}", prompts.describe_seat(self.service, session) | call)

    def find_session(self, tool_use_id: str) -> notes.Session | None:
        """The Claude Code session that made this call, as the hook has seen it."""
        if caller := notes.read_note("call", tool_use_id):
            notes.drop_note("call", tool_use_id)
            session = notes.read_session(caller["session"]) or self.unheard.copy()
            session["subagent"] |= caller["subagent"]
            return session
        # With no PreToolUse hook. The variable names the process's first session, which /clear and /resume replace.
        first = notes.read_session(os.environ.get("CLAUDE_CODE_SESSION_ID", ""))
        current = first and notes.read_note("process", first["process"])
        return notes.read_session(current) if current else first


def serve(bridge: Bridge) -> None:
    from importlib.metadata import version

    import anyio
    from mcp import types
    from mcp.server import Server, ServerRequestContext
    from mcp.server.stdio import stdio_server

    catalogue = json.loads(CATALOGUE.read_bytes())
    tools = {
        tool["name"]: types.Tool(name=tool["name"], description=tool["description"], input_schema=tool["parameters"])
        for tool in catalogue["tools"]
    }

    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(tools.values()))

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        tool_use_id = str((call.meta or {}).get("claudecode/toolUseId", ""))
        try:
            if call.name not in tools:
                raise Refused(f"There is no such tool. The tools are {', '.join(tools)}.")
            result = await anyio.to_thread.run_sync(bridge.call, call.name, call.arguments or {}, tool_use_id)
        except (Refused, Unavailable) as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=json.dumps(result, ensure_ascii=False))])

    server = Server(
        "solopup",
        version=version("solopup-memory"),
        instructions=catalogue["instructions"],
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)
