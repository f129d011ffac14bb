"""The files and settings that keep a client from loading what setup wrote.

They are often one user's own, so setup names them and changes none.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..model.errors import MemoryProtocolError
from . import instruction_files
from .client import HOOKS, Client, Switch
from .config.settings import OpenFiles


def find(client: Client, homes: Sequence[str], files: OpenFiles) -> list[str]:
    """Return a warning for each obstacle, given the files that hold our instructions."""
    warnings = []
    if client.hooks:
        warnings += [
            f"{client.label} runs no hooks, because of {_place(switch)}. Take that setting out."
            for switch in client.switches
            if switch.subject == HOOKS and _is_off(switch, files)
        ]
    by_home = [list(_in_the_way_of(name, client, files)) for name in homes]
    if all(by_home):  # One file that is read is enough.
        warnings += [warning for found in by_home for warning in found]
    return warnings


def _in_the_way_of(name: str, client: Client, files: OpenFiles) -> Iterator[str]:
    unread = f"{client.label} does not read {name}, which holds our instructions,"
    if instruction_files.is_imported(client, name, files.text):
        return
    for other in _overrides(name, client, files):
        remedy = (
            f"Add the line @{name} to the project's {os.path.basename(other)}."
            if client.follows_imports
            else "Copy our block into it, or remove it."
        )
        yield f"{unread} while {other} exists. {remedy}"
    for switch in client.switches:
        if switch.subject == name and _is_off(switch, files):
            yield f"{unread} because of {_place(switch)}. Change that setting."


def _overrides(name: str, client: Client, files: OpenFiles) -> list[str]:
    """Return the files that a client reads in place of another."""
    others = client.overrides.get(name, ())
    found = [other for other in others if files.text(other) is not None]
    if client.reads_parent_folders:
        above = (folder / other for folder in Path(files.top).parents for other in others)
        found += [str(path) for path in above if os.path.isfile(path)]
    return found


def _is_off(switch: Switch, files: OpenFiles) -> bool:
    try:
        settings = files.open(os.path.expanduser(switch.file))
        values = settings.get(*switch.keys[:-1])
    except MemoryProtocolError:  # The client reports a broken file of its own.
        return False
    return switch.keys[-1] in values and switch.is_off(values[switch.keys[-1]])


def _place(switch: Switch) -> str:
    return f"{'.'.join(switch.keys)} in {switch.file}"
