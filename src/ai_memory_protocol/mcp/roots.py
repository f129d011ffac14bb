"""Asking the client which folders it works in: its "roots", in the protocol's words."""

import os
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp import MCPError, RequestTimeoutError, types
from mcp.server import ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

Context = ServerRequestContext[Any]
_WAIT_SECONDS = 2
_KEY = "roots"


class Roots:
    """The client's folders, in the protocol versions with a handshake and in those without."""

    def __init__(self) -> None:
        self._known: list[str] | None = None
        self._asking = anyio.Lock()

    async def forget(self, _context: Context, _params: types.NotificationParams) -> None:
        """Handle the client's notice that its folders have changed."""
        async with self._asking:
            self._known = None

    async def of(
        self, context: Context, responses: types.InputResponses | None
    ) -> list[str] | types.InputRequiredResult | None:
        """Return a request's folders; ``None`` if the client has some and does not say which.

        Without a handshake a server cannot send requests, and is told of no change. So there it
        answers each request with a question, and the client repeats the request with ``responses``.
        """
        capabilities = context.session.client_capabilities
        if capabilities is None or capabilities.roots is None:
            return []
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            return await self._ask(context)
        if not responses or _KEY not in responses:
            return types.InputRequiredResult(input_requests={_KEY: types.ListRootsRequest()})
        answer = responses[_KEY]
        return _folders(answer) if isinstance(answer, types.ListRootsResult) else None

    async def _ask(self, context: Context) -> list[str] | None:
        async with self._asking:
            if self._known is None:
                try:
                    answer = await context.session.send_request(
                        types.ListRootsRequest(), types.ListRootsResult, _WAIT_SECONDS
                    )
                except (RequestTimeoutError, ValidationError):
                    return None
                except MCPError:
                    answer = types.ListRootsResult(roots=[])  # It has none after all.
                self._known = _folders(answer)
            return self._known


def _folders(answer: types.ListRootsResult) -> list[str]:
    """Return the roots that are folders on this machine."""
    addresses = [urlsplit(str(root.uri)) for root in answer.roots]
    # A host stands for a Windows share, as in file://server/share.
    paths = [
        url2pathname(f"//{url.netloc}{url.path}" if url.netloc else url.path) for url in addresses
    ]
    return [path for path in paths if os.path.isdir(path)]
