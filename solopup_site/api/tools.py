"""One route for each tool."""

from typing import Any

from ninja import Router
from ninja.errors import HttpError

from solopup_site.api.auth import ApiRequest
from solopup_site.api.requests import ToolCall
from solopup_site.tools.catalogue import TOOLS, Tool
from solopup_site.tools.context import Context

router = Router(tags=["tools"])


def _add_route(tool: Tool) -> None:
    def run(request: ApiRequest, body: ToolCall[Any]) -> dict[str, Any]:
        context = Context(request.auth.seat(body), body.call_id, [seen.read() for seen in body.observations])
        return tool.run(context, body.arguments)

    run.__annotations__["body"] = ToolCall[tool.arguments]  # type: ignore[name-defined]
    router.post(f"/tools/{tool.name}", operation_id=tool.name, summary=tool.name, description=tool.description)(run)


for _tool in TOOLS:
    _add_route(_tool)


@router.post("/tools/{name}", include_in_schema=False)
def refuse_unknown_tool(request: ApiRequest, name: str) -> None:
    raise HttpError(404, f"name: the tools are {', '.join(tool.name for tool in TOOLS)}.")
