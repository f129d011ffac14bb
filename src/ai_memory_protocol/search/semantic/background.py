"""Starting the process that embeds new memories, so that no read or write waits for that."""

from __future__ import annotations

import os
import sys
import time
import zlib
from contextlib import suppress
from typing import TYPE_CHECKING

from ..index import FILE
from . import installed
from .installed import Model

if TYPE_CHECKING:
    from subprocess import Popen

# A worker renews its claim after every few memories. One that has not for this long is dead.
_CLAIM_SECONDS = 60
#: The workers that this process started. They are kept so that their exit can be collected.
_workers: list[Popen[bytes]] = []


def claim_file(model: Model, index: str) -> str:
    """Return the file whose presence says that an index's memories are being embedded."""
    return model.path(f"embedding-{zlib.crc32(os.fsencode(index)):08x}")


def claim(model: Model, index: str) -> bool:
    """Take on the embedding of an index's memories. Return False if another process has."""
    path = claim_file(model, index)
    with suppress(OSError):
        if abs(time.time() - os.path.getmtime(path)) > _CLAIM_SECONDS:
            os.remove(path)
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    except OSError:
        return False
    return True


def start(root: str, index: str = "") -> None:
    """Have a workspace's new memories embedded, if a model is in use. Never waits or fails.

    ``index`` is the file to read them from, if that is not the workspace's own index.
    """
    index = index or os.path.join(root, FILE)
    with suppress(OSError, installed.UnusableModelError):
        model = installed.active()
        if model and claim(model, index):
            _spawn([model.name, model.folder, root, index])


def _spawn(arguments: list[str]) -> None:
    import subprocess

    _workers[:] = [worker for worker in _workers if worker.poll() is None]
    # -P keeps the current folder's modules out. Open streams would make a hook's caller wait.
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.worker", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=os.path.dirname(sys.executable),
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    _workers.append(worker)
