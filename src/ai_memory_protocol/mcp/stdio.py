"""Running the SDK's server over standard input and output."""

import os
import signal
from collections.abc import AsyncIterable
from typing import Any

import anyio
from anyio.abc import ObjectSendStream
from mcp import stdio_server, types
from mcp.server import Server
from mcp.shared.message import SessionMessage

Incoming = SessionMessage | Exception


def serve(server: Server[Any]) -> None:
    """Serve until the input has ended and each request is answered."""
    # The SDK reads in a thread that Ctrl-C cannot wake. The journal completes an interrupted write.
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    anyio.run(_serve, server)


async def _serve(server: Server[Any]) -> None:
    # The SDK drops the requests in progress when the input ends, as it does at once for a script
    # that pipes its calls in. So the server's input is kept open until they are answered.
    to_server, server_input = anyio.create_memory_object_stream[Incoming]()
    server_output, from_server = anyio.create_memory_object_stream[SessionMessage]()
    unanswered: set[str] = set()
    async with stdio_server() as (stdin, stdout), stdout, anyio.create_task_group() as tasks:
        tasks.start_soon(_pass_requests, stdin, to_server, unanswered)
        options = server.create_initialization_options()
        tasks.start_soon(server.run, server_input, server_output, options)
        async for item in from_server:
            await stdout.send(item)
            if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                unanswered.discard(str(item.message.id))


async def _pass_requests(
    stdin: AsyncIterable[Incoming], to_server: ObjectSendStream[Incoming], unanswered: set[str]
) -> None:
    async with to_server:
        async for item in stdin:
            match item:
                case SessionMessage(message=types.JSONRPCRequest(id=request_id)):
                    unanswered.add(str(request_id))
                case SessionMessage(
                    message=types.JSONRPCNotification(
                        method="notifications/cancelled", params={"requestId": request_id}
                    )
                ):
                    unanswered.discard(str(request_id))
            await to_server.send(item)
        while unanswered:
            await anyio.sleep(0.01)
