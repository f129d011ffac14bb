"""JSON-RPC over standard input and output, one message to a line.

The official SDK takes over a second to import, and Codex and Claude Code send their first request
without the tools of a server that is not up by then. The tests hold this to the SDK's client.
"""

import json
import os
import sys
import threading
from collections.abc import Callable
from itertools import count
from typing import Any

Json = dict[str, Any]
PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND = -32700, -32600, -32601
INVALID_PARAMS, INTERNAL_ERROR = -32602, -32603


class ProtocolError(Exception):
    """A request that gets an error instead of a result."""

    def __init__(self, code: int, message: str, data: object = None) -> None:
        super().__init__(message)
        self.error: Json = {"code": code, "message": message}
        if data is not None:
            self.error["data"] = data


class Connection:
    """The line to the client. Each request is answered in a thread, so none holds up another."""

    def __init__(self) -> None:
        # The protocol keeps the two streams to itself: a stray print goes to standard error, and
        # a child process reads nothing.
        self._input = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
        self._output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
        self._sending = threading.Lock()
        self._numbers = count(1)
        #: The client's requests that are neither answered nor cancelled.
        self._open_requests: set[str | int] = set()
        self._on_result: dict[str | int, Callable[[Json], None]] = {}

    def serve(
        self, answer: Callable[[str, Json], Json], notice: Callable[[str, Json], None]
    ) -> None:
        """Pass requests to ``answer`` and notifications to ``notice``, until the input ends."""
        for line in self._input:
            if not line.strip():
                continue
            try:
                message = json.loads(line)
            except (ValueError, RecursionError):
                self._refuse(None, ProtocolError(PARSE_ERROR, "The message is not valid JSON."))
            else:
                self._receive(message if isinstance(message, dict) else {}, answer, notice)

    def ask(self, method: str, on_result: Callable[[Json], None]) -> None:
        """Send a request to the client. If it answers with an error, the result is empty."""
        request_id = f"memory-{next(self._numbers)}"
        self._on_result[request_id] = on_result
        self._send({"id": request_id, "method": method})

    def cancel(self, request_id: object) -> None:
        """Send no answer to a request. Its work still finishes, so no write is left half done."""
        if isinstance(request_id, str | int):
            self._open_requests.discard(request_id)

    def _receive(
        self,
        message: Json,
        answer: Callable[[str, Json], Json],
        notice: Callable[[str, Json], None],
    ) -> None:
        method, parameters = message.get("method"), message.get("params") or {}
        request_id = message.get("id") if isinstance(message.get("id"), str | int) else None
        if "result" in message or "error" in message:
            if request_id in self._on_result:
                result = message.get("result")
                self._on_result.pop(request_id)(result if isinstance(result, dict) else {})
        elif not isinstance(method, str) or not isinstance(parameters, dict):
            cause = "A request is an object with a method, and with named parameters."
            self._refuse(request_id, ProtocolError(INVALID_REQUEST, cause))
        elif request_id is None:
            notice(method, parameters)
        else:
            self._open_requests.add(request_id)
            arguments = (request_id, lambda: answer(method, parameters))
            if method == "initialize":  # What follows depends on it.
                self._reply(*arguments)
            else:
                threading.Thread(target=self._reply, args=arguments).start()

    def _reply(self, request_id: str | int, work: Callable[[], Json]) -> None:
        try:
            reply = {"result": work()}
        except ProtocolError as refusal:
            reply = {"error": refusal.error}
        except Exception as error:  # A fault of ours ends one request, and not the server.
            sys.excepthook(type(error), error, error.__traceback__)
            reply = {"error": ProtocolError(INTERNAL_ERROR, f"Internal error: {error!r}").error}
        if request_id in self._open_requests:
            self._open_requests.discard(request_id)
            self._send({"id": request_id, **reply})

    def _refuse(self, request_id: str | int | None, refusal: ProtocolError) -> None:
        self._send({"id": request_id, "error": refusal.error})

    def _send(self, message: Json) -> None:
        text = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False, separators=(",", ":"))
        with self._sending:
            try:
                self._output.write(text.encode("utf-8", "replace") + b"\n")
                self._output.flush()
            except OSError:
                return  # The client has left, so the input ends too.
