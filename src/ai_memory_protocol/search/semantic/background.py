"""Asking for new memories to be embedded, so that no read or write waits for that.

Each workspace leaves a request in the model's folder, and one worker for the whole machine takes
them in turn. So a text that several checkouts share is embedded once.
"""

import json
import os
import time
import zlib
from contextlib import suppress
from typing import NamedTuple

from ...model.errors import StorageError
from ...textfile import read_bytes, replace_file
from ..index import FILE
from . import installed
from .installed import Model

# The worker renews its claim after every few memories. One that has not for this long is dead.
_CLAIM_SECONDS = 60
_REQUEST_PREFIX, _REQUEST_SUFFIX = "embedding-", ".json"


class Request(NamedTuple):
    """A workspace with memories to embed, and the index file to read them from."""

    root: str
    index_file: str


def start(root: str, index: str = "") -> None:
    """Have a workspace's new memories embedded, if a model is in use. Never waits or fails.

    ``index`` is the file to read them from, if that is not the workspace's own index.
    """
    request = json.dumps(Request(root, index or os.path.join(root, FILE))).encode()
    with suppress(OSError, StorageError):
        if not (model := installed.active()):
            return
        name = f"{_REQUEST_PREFIX}{zlib.crc32(request):08x}{_REQUEST_SUFFIX}"
        replace_file(model.path(name), request)
        if claim(model):
            from .. import detached

            detached.start(f"{__package__}.worker", model.name, model.folder)


def claim_file(model: Model) -> str:
    """Return the file whose presence says that a worker is running."""
    return model.path("embedding-worker")


def claim(model: Model) -> bool:
    """Reserve the place of the one worker. Return False if another process has it."""
    path = claim_file(model)
    with suppress(OSError):
        if abs(time.time() - os.path.getmtime(path)) > _CLAIM_SECONDS:
            os.remove(path)
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    except OSError:
        return False
    return True


def waiting(model: Model) -> list[str]:
    """Return the file names of the requests that have not been taken."""
    names = sorted(os.listdir(model.folder))
    return [n for n in names if n.startswith(_REQUEST_PREFIX) and n.endswith(_REQUEST_SUFFIX)]


def take(model: Model, name: str) -> Request | None:
    """Remove a request and return it, or ``None`` if it is damaged. A later write asks again."""
    data = read_bytes(model.folder, name) or b""
    os.remove(model.path(name))
    try:
        return Request(*json.loads(data))
    except (ValueError, TypeError):
        return None
