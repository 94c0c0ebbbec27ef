"""Puts the tools on the MCP SDK, and words every failure so that a model can mend its call in one try."""

import functools
import inspect
from collections.abc import Awaitable, Callable, Sequence
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, TextContent, Tool, ToolAnnotations
from pydantic import ValidationError

from forge_beliefs import ForgeError, aio
from forge_beliefs._text import plain
from forge_beliefs.mcp.reply import Reply
from forge_beliefs.mcp.schema import lean
from forge_beliefs.mcp.tools import INSTRUCTIONS, Tools

_MOST_MISTAKES = 5
# Gemini CLI adds this to every tool's schema for its own scheduling, and passes it on with the call.
_HOSTS_ARGUMENTS = ("wait_for_previous",)


class Server(MCPServer[None]):
    def __init__(self, session: aio.Session, current: Callable[[], Awaitable[aio.Session]] | None = None) -> None:
        """`current` gives the session for each call, if that can change."""
        super().__init__("forge", instructions=INSTRUCTIONS, version=version("forge-beliefs"), log_level="WARNING")
        self._parameters: dict[str, list[str]] = {}
        self._current = current
        self._tools = tools = Tools(session)
        loop = (tools.goal, tools.record, tools.settle)
        corrections = (tools.revise, tools.link, tools.retract, tools.restore, tools.resolve, tools.report)
        # Nothing is ever erased, and a repeated call changes nothing more, unless it adds a belief without an id.
        for write in (*loop, *corrections):
            self._add(write, read_only=False, idempotent=write not in (tools.record, tools.revise))
        for read in (tools.status, tools.recall, tools.names, tools.explain, tools.impact):
            self._add(read, read_only=True, idempotent=True)

    async def list_tools(self) -> list[Tool]:
        return [lean(tool) for tool in await super().list_tools()]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        # Models write null for what they leave out. The SDK would drop a misspelt argument in silence.
        given = {key: value for key, value in arguments.items() if value is not None and key not in _HOSTS_ARGUMENTS}
        known = self._parameters.get(name)
        if known and "ids" in known and "ids" not in given and "id" in given:
            given["ids"] = given.pop("id")
        if known is not None and (unknown := given.keys() - known):
            raise ToolError(f"{name} has no argument {min(unknown)!r}; it takes {', '.join(known) or 'none'}.")
        try:
            return await super().call_tool(name, given, context)
        except ToolError as error:
            if isinstance(error.__cause__, ValidationError):
                raise ToolError(_mistakes(error.__cause__)) from None
            raise

    def _add(self, tool: Callable[..., Awaitable[Reply]], *, read_only: bool, idempotent: bool) -> None:
        @functools.wraps(tool)
        async def run(**arguments: Any) -> CallToolResult:
            try:
                if self._current:
                    self._tools.move_to(await self._current())
                reply = await tool(**arguments)
            except ForgeError as error:
                return CallToolResult(content=[TextContent(type="text", text=_failure(error))], is_error=True)
            return CallToolResult(
                content=[TextContent(type="text", text=reply.as_text())],
                structured_content=reply.model_dump(exclude_defaults=True),
            )

        signature = inspect.signature(tool)
        run.__annotations__ = {**tool.__annotations__, "return": Annotated[CallToolResult, Reply]}
        run.__signature__ = signature.replace(return_annotation=run.__annotations__["return"])  # type: ignore[attr-defined]
        self._parameters[tool.__name__] = list(signature.parameters)
        hints = ToolAnnotations(
            read_only_hint=read_only, destructive_hint=False, idempotent_hint=idempotent, open_world_hint=False
        )
        self.add_tool(run, description=inspect.getdoc(tool), annotations=hints, structured_output=True)


def _failure(error: ForgeError) -> str:
    if error.reason == "session_not_found":
        return "Nothing has been recorded in this session yet. Begin with goal, then record."
    if error.field == "page_token":
        return "That cursor is not from this list. Pass the one in the previous reply, or none."
    if error.request_id:
        return f"{plain(str(error))} (the write may or may not have happened; see status before you repeat it)"
    return plain(str(error))


def _mistakes(error: ValidationError) -> str:
    found = error.errors()[:_MOST_MISTAKES]
    lines = (f"{_place(each['loc'])}: {each['msg'].removeprefix('Value error, ')}" for each in found)
    return "\n".join(["Nothing was changed.", *map(plain, lines)])


def _place(path: Sequence[int | str]) -> str:
    """Items count from 1, as in the daemon's errors."""
    return ", ".join(f"item {step + 1}" if isinstance(step, int) else step for step in path)
