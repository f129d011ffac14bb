"""A model server that follows a script and records each request, in four vendors' wire formats."""

import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import MappingProxyType
from typing import Any, NamedTuple

Json = dict[str, Any]
_DONE = "Done."
_FULL_CONTEXT = 900_000


class Call(NamedTuple):
    """A tool call, or with no tool the text that ends a turn.

    Clients put their own prefix before an MCP tool, so the end of its name is enough.
    """

    tool: str = ""
    arguments: Mapping[str, Any] = MappingProxyType({})
    #: Whether the reply reports a context so full that the client compacts it.
    fills_context: bool = False


class Model(ThreadingHTTPServer):
    """Answers each request of the agent with the next call, and after the last with text."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script: Sequence[Call] = ()
        #: The agent's own requests. Side requests, such as for a title, offer no tools.
        self.requests: list[Json] = []

    @property
    def url(self) -> str:
        """Where the server listens."""
        return f"http://127.0.0.1:{self.server_port}"

    def follow(self, script: Sequence[Call]) -> None:
        """Begin a new conversation."""
        self.script, self.requests = script, []

    def next_call(self, request: Json) -> Call:
        """Record a request, and return the call that answers it."""
        if not request.get("tools"):
            return Call()
        self.requests.append(request)
        if len(self.requests) > len(self.script):
            return Call()
        call = self.script[len(self.requests) - 1]
        names = (name for name in tool_names(request) if call.tool and name.endswith(call.tool))
        return call._replace(tool=min(names, key=len, default=call.tool))


@contextmanager
def serving() -> Iterator[Model]:
    """Serve for the length of a ``with`` block."""
    with Model() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()


def tool_names(request: Json) -> list[str]:
    """Return the tools that a request offers. One in a namespace is ``namespace/name``."""
    names = []
    for tool in request["tools"]:
        if tool.get("type") == "namespace":
            names += [f"{tool['name']}/{inner['name']}" for inner in tool["tools"]]
        elif "functionDeclarations" in tool:
            names += [inner["name"] for inner in tool["functionDeclarations"]]
        elif not tool.get("defer_loading"):
            names.append(tool.get(tool.get("type"), tool).get("name", ""))
    return names


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        wire = next((wire for end, wire in _WIRES.items() if path.endswith(end)), None)
        if path.endswith(":generateContent"):  # Gemini CLI asks for a summary without streaming.
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(next(_gemini(Call(), ""))).encode())
            return
        if not wire:
            self.send_error(404)
            return
        call = self.server.next_call(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in wire(call, f"call_{len(self.server.requests)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *arguments: object) -> None:
        """Keep the benchmark's output free of the access log."""


def _used(call: Call) -> int:
    return _FULL_CONTEXT if call.fills_context else 1


def _responses(call: Call, call_id: str) -> Iterator[Json]:
    item: Json = {"type": "message", "role": "assistant"}
    item["content"] = [{"type": "output_text", "text": _DONE}]
    if call.tool:
        namespace, _, name = call.tool.rpartition("/")
        item = {"type": "function_call", "call_id": call_id, "name": name}
        item |= {"namespace": namespace or None, "arguments": json.dumps(call.arguments)}
    yield {"type": "response.created", "response": {"id": call_id}}
    yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": _used(call), "output_tokens": 0, "total_tokens": _used(call)}
    yield {"type": "response.completed", "response": {"id": call_id, "usage": usage}}


def _gemini(call: Call, call_id: str) -> Iterator[Json]:
    part: Json = {"text": _DONE}
    if call.tool:
        part = {"functionCall": {"name": call.tool, "args": call.arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": {"promptTokenCount": _used(call)}}


def _messages(call: Call, call_id: str) -> Iterator[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": _DONE}
    if call.tool:
        block = {"type": "tool_use", "id": call_id, "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    message = {"id": f"msg_{call_id}", "role": "assistant", "content": [], "usage": usage}
    yield {"type": "message_start", "message": {**message, "type": "message", "model": "scripted"}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "tool_use" if call.tool else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _chat(call: Call, call_id: str) -> Iterator[Json]:
    delta: Json = {"role": "assistant", "content": _DONE}
    if call.tool:
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        calls = [{"index": 0, "id": call_id, "type": "function", "function": function}]
        delta = {"role": "assistant", "tool_calls": calls}
    chunk = {"id": call_id, "object": "chat.completion.chunk", "model": "scripted", "created": 0}
    yield {**chunk, "choices": [{"index": 0, "delta": delta}]}
    reason = "tool_calls" if call.tool else "stop"
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


_WIRES = {
    "/responses": _responses,
    ":streamGenerateContent": _gemini,
    "/messages": _messages,
    "/chat/completions": _chat,
}
