"""What the doctor says of the hooks."""

import time
from collections.abc import Iterator

from ...git import tracking
from ...git.checkout import project_top
from ...model.errors import MemoryProtocolError
from ...model.outcomes import ADVICE, OK, Finding
from .. import project
from ..client import CALL, COMPACT, SUBAGENT_STOP
from ..connection import Connections
from . import state

_IDS_SHOWN = 3


def examine_hooks(root: str) -> Iterator[Finding]:
    """Yield what is in the way of each client, and when its hooks last ran and delivered."""
    try:
        top = project.top_for(root)
    except MemoryProtocolError:
        top = project_top(root)
    fired, delivered = _activity(root)
    connections = Connections(top, root)
    clients = connections.connected()
    for notice in tracking.ignore_notices(top, connections.files_of(clients)):
        yield Finding("setup", ADVICE, f"{notice.message}.", notice.remedy)
    for client in clients:
        for warning in connections.obstacles_for(client):
            yield Finding("setup", ADVICE, warning)
        events = connections.hooked_events(client)
        if client.hooks and len(events) < len(client.hooks.events):
            missing = ", ".join(event for event in client.hooks.events if event not in events)
            message = f"{client.label} lacks these hooks: {missing}."
            yield Finding("hooks", ADVICE, message, f"memory setup {client.name}")
        for event in events:
            hook, name = f"{client.name} {event}", f"The {event} hook of {client.label}"
            if hook in fired:
                message = f"{name} last ran {_moment(fired[hook])}"
                yield Finding("hooks", OK, f"{message}{_delivery(event, delivered.get(hook))}.")
            elif any(other.startswith(f"{client.name} ") for other in fired):
                yield Finding("hooks", OK, f"{name} has not run yet.")
            else:
                remedy = f"{client.next_step}; it must find memory on its PATH"
                message = f"No hook of {client.label} has run in this checkout."
                yield Finding("hooks", ADVICE, message, remedy)
                break


def _activity(root: str) -> tuple[dict[str, str], dict[str, str]]:
    if not state.exists(root, state.ACTIVITY):
        return {}, {}
    try:
        with state.opened(root, state.ACTIVITY) as activity:
            return activity.get(state.FIRED), activity.get(state.DELIVERED)
    except (MemoryProtocolError, OSError):
        return {}, {}


def _delivery(event: str, record: str | None) -> str:
    if event in (CALL, COMPACT, SUBAGENT_STOP):
        return ""
    if not record:
        return ", and has had nothing to say"
    when, *memory_ids = record.split(" ")
    listed = ", ".join(memory_ids[:_IDS_SHOWN])
    more = f" and {len(memory_ids) - _IDS_SHOWN} more" if len(memory_ids) > _IDS_SHOWN else ""
    return f", and delivered {listed}{more} {_moment(when)}"


def _moment(seconds: str) -> str:
    return time.strftime("on %Y-%m-%d at %H:%M", time.localtime(float(seconds)))
