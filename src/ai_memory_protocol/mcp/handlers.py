"""Our tools, prompts and briefing as a server of the SDK. Errors become replies here.

It is the SDK's low-level server, since we write the tools' schemas and read their arguments
ourselves: the first must be short, and the second forgiving.
"""

import threading
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

from anyio import to_thread
from mcp import MCPError, types
from mcp.server import Server

from .. import load_model
from ..model.errors import MemoryProtocolError, one_of, shown
from ..render.text import inert
from ..version import __version__
from .prompts import INSTRUCTIONS, PROMPTS
from .roots import Context, Roots
from .toolset import Tool
from .workspaces import Request, Workspaces

T = TypeVar("T")
#: Claude Code holds a server's other tools back until the agent searches for them.
_ALWAYS_LOADED = ("memory_recall", "memory_get", "memory_add", "memory_update")
_BRIEFING = types.Resource(
    uri="memory://briefing",
    name="briefing",
    description=PROMPTS["prime"].description,
    mime_type="text/markdown",
)


def build_server(tools: Mapping[str, Tool], workspaces: Workspaces) -> Server[Any]:
    """Return a server that offers these tools."""
    roots = Roots()
    handlers = _Handlers(tools, workspaces, roots)
    server: Server[Any] = Server(
        "memory",
        version=__version__,
        instructions=INSTRUCTIONS if "memory_recall" in tools else None,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_resource_templates,
        on_read_resource=handlers.read_resource,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
    )
    server.add_notification_handler(
        "notifications/roots/list_changed", types.NotificationParams, roots.forget
    )
    return server


class _Handlers:
    """One method for each method of the protocol that we offer."""

    def __init__(self, tools: Mapping[str, Tool], workspaces: Workspaces, roots: Roots) -> None:
        self._tools, self._workspaces, self._roots = tools, workspaces, roots

    async def list_tools(self, _context: Context, _params: object) -> types.ListToolsResult:
        listed = [types.Tool(**tool.describe(name)) for name, tool in self._tools.items()]
        for tool in listed:
            if tool.name in _ALWAYS_LOADED:
                tool.meta = {"anthropic/alwaysLoad": True}
        _load_model_soon()
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        name = _known("tool", params.name, self._tools)
        tool, arguments = self._tools[name], params.arguments or {}
        roots = await self._roots_of(context, params)
        if isinstance(roots, types.InputRequiredResult):
            return roots
        request = Request(roots, tool=name, arguments=arguments, writes=tool.effect != "reads")
        try:
            reply = await self._run(request, lambda: tool.call(arguments))
            failed = False
        except (MemoryProtocolError, OSError) as error:
            reply, failed = str(error), True
        _load_model_soon()
        texts = [reply] if isinstance(reply, str) else reply
        return types.CallToolResult(content=[_content(text) for text in texts], is_error=failed)

    async def list_resources(self, _context: Context, _params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[_BRIEFING])

    async def list_resource_templates(
        self, _context: Context, _params: object
    ) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult | types.InputRequiredResult:
        if params.uri != _BRIEFING.uri:
            message = f"There is no {shown(params.uri)}. Ask for {_BRIEFING.uri}."
            raise MCPError(types.INVALID_PARAMS, message)
        text = await self._prompt_text("prime", {}, context, params)
        if isinstance(text, types.InputRequiredResult):
            return text
        briefing = types.TextResourceContents(
            uri=_BRIEFING.uri, mime_type=_BRIEFING.mime_type, text=_safe(text)
        )
        return types.ReadResourceResult(contents=[briefing])

    async def list_prompts(self, _context: Context, _params: object) -> types.ListPromptsResult:
        listed = []
        for name, prompt in PROMPTS.items():
            arguments = [
                types.PromptArgument(name=argument, description=description)
                for argument, description in prompt.arguments.items()
            ]
            listed.append(
                types.Prompt(name=name, description=prompt.description, arguments=arguments or None)
            )
        return types.ListPromptsResult(prompts=listed)

    async def get_prompt(
        self, context: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult | types.InputRequiredResult:
        name = _known("prompt", params.name, PROMPTS)
        text = await self._prompt_text(name, params.arguments or {}, context, params)
        if isinstance(text, types.InputRequiredResult):
            return text
        message = types.PromptMessage(role="user", content=_content(text))
        return types.GetPromptResult(messages=[message])

    async def _prompt_text(
        self,
        name: str,
        arguments: Mapping[str, str],
        context: Context,
        params: types.InputResponseRequestParams,
    ) -> str | types.InputRequiredResult:
        roots = await self._roots_of(context, params)
        if isinstance(roots, types.InputRequiredResult):
            return roots
        try:
            return await self._run(
                Request(roots), lambda: PROMPTS[name].text(self._workspaces.current(), arguments)
            )
        except (MemoryProtocolError, OSError) as error:
            raise MCPError(types.INVALID_PARAMS, _safe(str(error))) from error

    async def _roots_of(
        self, context: Context, params: types.InputResponseRequestParams
    ) -> list[str] | types.InputRequiredResult | None:
        if self._workspaces.directory:
            return []
        return await self._roots.of(context, params.input_responses)

    async def _run(self, request: Request, work: Callable[[], T]) -> T:
        """Work in a thread, so that no request holds up another. A cancelled one still finishes."""
        return await to_thread.run_sync(self._workspaces.run, request, work)


def _known(kind: str, name: str, known: Mapping[str, object]) -> str:
    try:
        return one_of(kind, name, known)
    except MemoryProtocolError as error:
        raise MCPError(types.INVALID_PARAMS, str(error)) from error


def _content(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=_safe(text))


def _safe(text: str) -> str:
    """Spell out what a reviewer could not see, and the bytes of a file name that is not UTF-8."""
    return inert(text).encode("utf-8", "backslashreplace").decode()


@cache
def _load_model_soon() -> None:
    """Load the encoder once, in the background, after the reply that is being made."""
    timer = threading.Timer(0.1, load_model)
    timer.daemon = True
    timer.start()
