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
    """Stand between the SDK's transport and its server, for two reasons.

    The SDK drops the requests in progress when the input ends, as it does at once for a script
    that pipes its calls in. So the server's input is kept open until they are answered.

    And the first request fixes a connection's protocol version. But a client that tires of waiting
    for ``server/discover``, as Copilot CLI does on a slow start, goes on with ``initialize``. So
    discovery has a connection of its own.
    """
    to_main, main_input = anyio.create_memory_object_stream[Incoming]()
    to_discovery, discovery_input = anyio.create_memory_object_stream[Incoming]()
    output, from_server = anyio.create_memory_object_stream[SessionMessage]()
    unanswered: set[str] = set()
    options = server.create_initialization_options()
    async with stdio_server() as (stdin, stdout), stdout, anyio.create_task_group() as tasks:
        tasks.start_soon(server.run, discovery_input, output.clone(), options)
        tasks.start_soon(server.run, main_input, output, options)
        tasks.start_soon(_pass_requests, stdin, to_main, to_discovery, unanswered)
        async for item in from_server:
            await stdout.send(item)
            if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                unanswered.discard(str(item.message.id))


async def _pass_requests(
    stdin: AsyncIterable[Incoming],
    to_main: ObjectSendStream[Incoming],
    to_discovery: ObjectSendStream[Incoming],
    unanswered: set[str],
) -> None:
    async with to_main, to_discovery:
        async for item in stdin:
            message = item.message if isinstance(item, SessionMessage) else None
            is_discovery = False
            match message:
                case types.JSONRPCRequest():
                    unanswered.add(str(message.id))
                    is_discovery = message.method == "server/discover"
                case types.JSONRPCNotification(
                    method="notifications/cancelled", params={"requestId": request_id}
                ):
                    unanswered.discard(str(request_id))
            await (to_discovery if is_discovery else to_main).send(item)
        while unanswered:
            await anyio.sleep(0.01)
