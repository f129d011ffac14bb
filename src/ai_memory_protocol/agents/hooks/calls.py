"""Telling the MCP server which worktree a call comes from.

A client that enters a worktree does not restart its servers, and tells only its hooks. So the hook
before a call leaves a note under a digest of that call, and the server picks it up.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from ...model import ids
from . import state

_KIND = "folder"


def announce(root: str, tool: str, arguments: Any, worktree: str | None) -> None:
    """Note the folder of a call from another worktree; ``None`` for one from the server's own."""
    if not worktree and not state.exists(root, state.CALLS):
        return
    key = _key(re.sub(r"^mcp__.*?__", "", tool), arguments)
    with state.opened(root, state.CALLS) as calls:
        calls.expire()
        if worktree:
            calls.put(_KIND, {key: worktree})
        else:
            calls.forget(_KIND, key)  # The same call may have been announced, and then refused.


def collect(root: str, tool: str, arguments: Mapping[str, Any]) -> str | None:
    """Return the folder that was noted for a call, and drop the note."""
    if not state.exists(root, state.CALLS):
        return None
    key = _key(tool, arguments)
    with state.opened(root, state.CALLS) as calls:
        if folder := calls.get(_KIND).get(key):
            calls.forget(_KIND, key)
    return folder


def _key(tool: str, arguments: Any) -> str:
    return ids.fingerprint(json.dumps([tool, arguments or {}], sort_keys=True))
