"""``memory hook``, which a client runs at moments of a conversation."""

import os
import sys
from _thread import LockType, allocate_lock, start_new_thread
from typing import Annotated

from ... import Agents
from ...model import limits
from .. import session
from ..parser import Argument, Option

#: A payload may quote a whole file, but one larger than this is not worth parsing.
_LARGEST_PAYLOAD = 16 * 2**20
_INPUT_SECONDS = 2
_ANSWER_SECONDS = 20


def hook(
    client: Annotated[str, Argument(help="The client that runs it.", complete=Agents.clients)],
    event: Annotated[
        str, Argument(help="The moment, such as start, prompt, before, tool or stop.")
    ],
    budget: Annotated[
        int, Option(metavar="TOKENS", help="The briefing's size; 0 for all.")
    ] = limits.BRIEFING,
) -> None:
    """Answer a client's hook, whose JSON is on standard input. memory setup writes these calls.

    Examples:
    memory hook claude start --budget 500
    """
    working = allocate_lock()
    with working:
        start_new_thread(_leave_when_overdue, (working,))
        payload = _payload()
        if payload is None:
            return
        directory = session.named_directory()
        reply = Agents.answer_hook(client, event, payload, directory=directory, budget=budget)
    if reply:
        print(reply)


def _leave_when_overdue(working: LockType) -> None:
    """End the process quietly, before a client would report a hook that hangs."""
    if not working.acquire(timeout=_ANSWER_SECONDS):
        os._exit(0)


def _payload() -> bytes | None:
    """Return standard input, or ``None`` if it is too large. It need not ever be closed."""
    if not sys.stdin or sys.stdin.isatty():
        return b""
    chunks: list[bytes] = []
    size = 0
    # The rest of a huge payload is read too, or the client would meet a broken pipe.
    while _has_input() and (chunk := os.read(sys.stdin.fileno(), 2**16)):
        size += len(chunk)
        if size <= _LARGEST_PAYLOAD:
            chunks.append(chunk)
    return b"".join(chunks) if size <= _LARGEST_PAYLOAD else None


def _has_input() -> bool:
    if sys.platform == "win32":  # There, select takes only sockets.
        return True
    from select import select

    return bool(select([sys.stdin], [], [], _INPUT_SECONDS)[0])
