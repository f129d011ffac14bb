"""Tool calls whose effect on the files is looked at in a later hook.

VS Code does not wait for the hook after a tool, and saves an edited file only some tenths of a
second later. So the hook before a tool notes the call here, and the next hook picks it up.
"""

import json
import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from ..client import EDITS, READS
from . import state
from .run import HookRun
from .state import HookState
from .touches import Touch

_FILES, _COMMAND = "pending files", "pending command"
#: How long the next hook waits for an edit to be saved. An edit that failed costs that much, once.
_SAVE_SECONDS = 2.0
_POLL_SECONDS = 0.02


class _Entry(NamedTuple):
    action: str
    #: The file's stamp before the call.
    stamp: str
    lines: list[int] | None
    #: Whether a hook should wait for the file to change.
    is_expected: bool


def add(kept: HookState, touched: Sequence[Touch], *, is_shell: bool, is_expected: bool) -> None:
    """Note a call. ``is_expected`` says that it has yet to run."""
    if is_shell:
        kept.put(_COMMAND, {"ran": ""})
    for touch in touched:
        if touch.action != READS:
            lines = touch.lines_of(touch.old_text)
            entry = _Entry(
                touch.action,
                state.file_stamp(touch.path),
                list(lines) if lines else None,
                is_expected=is_expected and touch.action == EDITS,
            )
            kept.put(_FILES, {touch.path: json.dumps(entry)})


def wait_for_saves(run: HookRun) -> bool:
    """Wait until the noted edits are on disk. Return whether there is anything to :func:`take`."""
    with run.conversation() as conversation:
        kept = conversation.state
        entries, has_command = _entries(kept), bool(kept.get(_COMMAND))
        expected = {path: entry for path, entry in entries.items() if entry.is_expected}
        for path, entry in expected.items():
            kept.put(_FILES, {path: json.dumps(entry._replace(is_expected=False))})
    deadline = time.monotonic() + _SAVE_SECONDS
    for path, entry in expected.items():
        while not _is_saved(path, entry) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
    return has_command or any(_has_happened(path, entry) for path, entry in entries.items())


def take(kept: HookState) -> tuple[list[Touch], bool]:
    """Return the files of the calls that have happened, and whether one was a shell command."""
    touched = []
    for path, entry in _entries(kept).items():
        if _has_happened(path, entry):
            kept.forget(_FILES, path)
            lines = (entry.lines[0], entry.lines[1]) if entry.lines else None
            touched.append(Touch(entry.action, path, lines=lines))
    if has_command := bool(kept.get(_COMMAND)):
        kept.forget(_COMMAND)
    return touched, has_command


def drop(kept: HookState) -> None:
    """Forget the calls, so that what the user does next is not put down to them."""
    kept.forget(_FILES)
    kept.forget(_COMMAND)


def _entries(kept: HookState) -> dict[str, _Entry]:
    return {path: _Entry(*json.loads(value)) for path, value in kept.get(_FILES).items()}


def _is_saved(path: str, entry: _Entry) -> bool:
    try:
        is_empty = os.path.getsize(path) == 0  # An editor makes or empties a file, then writes it.
    except OSError:
        is_empty = False
    return _has_happened(path, entry) and not is_empty


def _has_happened(path: str, entry: _Entry) -> bool:
    return entry.action != EDITS or state.file_stamp(path) != entry.stamp
