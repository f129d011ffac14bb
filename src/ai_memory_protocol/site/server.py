"""An HTTP server that shows a built site to this machine alone."""

import errno
import hashlib
import json
import mimetypes
import os
import re
import secrets
import socketserver
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..model.errors import InvalidInputError
from ..store.location import contains
from . import reload

_ADDRESS = "127.0.0.1"
# Any other name is a page elsewhere that has pointed its own domain at this machine.
_LOCAL_HOST = re.compile(r"(?i)(?:127\.0\.0\.1|localhost)(?::\d+)?")
# The system's own table can be wrong about these, as it often is on Windows.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}


class SiteServer(socketserver.ThreadingTCPServer):
    """Serves a folder, and tells its open pages how the last build went."""

    daemon_threads = True
    request_queue_size = 64
    # On Windows, this would let two servers share a port.
    allow_reuse_address = os.name != "nt"

    def __init__(self, folder: str, port: int) -> None:
        """Take the port, or any free one for 0."""
        self.folder = folder
        #: Differs after each build that finishes.
        self.build = secrets.token_hex(8)
        #: Why the last build stopped, if it did.
        self.failure = ""
        #: What the last build objected to, each with its file and line.
        self.problems: list[str] = []
        if not 0 <= port <= 65535:
            raise InvalidInputError(f"There is no port {port}. Give one from 0 to 65535.")
        try:
            super().__init__((_ADDRESS, port), _Handler)
        except OSError as error:
            cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
            raise InvalidInputError(
                f"Cannot serve on port {port}: {cause}. "
                "Name another with --port, or any free one with --port 0."
            ) from error

    @property
    def url(self) -> str:
        """The address of the front page."""
        return f"http://{_ADDRESS}:{self.server_address[1]}/"

    def announce(self, failure: str, problems: list[str]) -> None:
        """Have the open pages show how a build went and, unless it failed, load again."""
        self.failure, self.problems = failure, problems
        if not failure:
            self.build = secrets.token_hex(8)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Pass over a browser that left in the middle of a reply."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: SiteServer

    def do_GET(self) -> None:
        path = unquote(self.path.partition("?")[0])
        # Read before the file, so that a page never carries a newer build's mark than its own.
        build = self.server.build
        if not _LOCAL_HOST.fullmatch(self.headers.get("Host", "")):
            self._reply(HTTPStatus.FORBIDDEN, "text/plain", f"Use {self.server.url}\n".encode())
        elif path == reload.STATE_PATH:
            state = {
                "build": build,
                "failure": self.server.failure,
                "problems": self.server.problems,
            }
            self._reply(HTTPStatus.OK, "application/json", json.dumps(state).encode())
        elif found := self._read(path):
            kind, data = found
            page = reload.watching(data, build) if kind == "text/html" else data
            self._reply(HTTPStatus.OK, kind, page)
        else:
            _, data = self._read("/404.html") or ("", reload.NO_PAGE)
            page = reload.watching(data, build)
            self._reply(HTTPStatus.NOT_FOUND, "text/html", page)

    def do_HEAD(self) -> None:
        self.do_GET()

    def _read(self, path: str) -> tuple[str, bytes] | None:
        # A backslash or a colon would name another drive or machine on Windows.
        if os.name == "nt" and re.search(r"[\\:]", path):
            return None
        file = Path(self.server.folder, path.lstrip("/"))
        if path.endswith("/"):
            file /= "index.html"
        kind = _TYPES.get(file.suffix) or mimetypes.guess_type(file.name)[0]
        try:
            if contains(self.server.folder, str(file)):
                return kind or "application/octet-stream", file.read_bytes()
        except (OSError, ValueError):
            pass
        return None

    def _reply(self, status: HTTPStatus, kind: str, data: bytes) -> None:
        tag = f'"{hashlib.sha256(data).hexdigest()[:32]}"'
        if status == HTTPStatus.OK and self.headers.get("If-None-Match") == tag:
            status = HTTPStatus.NOT_MODIFIED
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8" if "text/" in kind else kind)
        self.send_header("Content-Length", str(len(data)))
        # With no-store, a browser would not keep a page as it was for Back.
        self.send_header("Cache-Control", "no-cache")
        self.send_header("ETag", tag)
        self.send_header("X-Content-Type-Options", "nosniff")
        # The memories are in a script, which any other site could otherwise load and read.
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.end_headers()
        if self.command != "HEAD" and status != HTTPStatus.NOT_MODIFIED:
            self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep requests off the terminal."""
