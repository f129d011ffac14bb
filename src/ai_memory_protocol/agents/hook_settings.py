"""Our hooks in a client's settings."""

import re
from collections.abc import Iterator

from .client import CALL, START, TOOL, Client, Hooks, Json, for_any_shell, for_powershell
from .jsonc import Path
from .settings import Settings

#: The server's name has this word, or else the tool's has.
_OUR_MCP_TOOLS = "mcp__.*memory.*"
#: What may stand before ``memory`` in a command that setup wrote.
_OPENINGS = ("", *(form("\0").partition("\0")[0] for form in (for_any_shell, for_powershell)))


def put(client: Client, hooks: Hooks, settings: Settings) -> None:
    """Add each hook after the others, unless it is there. An older start hook is replaced."""
    for key, value in hooks.header.items():
        if key not in settings.get():
            settings.put((key,), value)
    for event, name in hooks.events.items():
        command = f"memory hook {client.name} {event}"
        found = list(_handlers(client, settings, name))
        for place, handler in found:
            older = rf"memory prime --hook {client.name}( --budget[ =]\d+)?"
            if event == START and (match := re.fullmatch(older, _command(handler))):
                for key, value in hooks.handler(command + (match[1] or "")).items():
                    settings.put((*place, key), value)
        if not found:
            handler = hooks.handler(command)
            entry = {"hooks": [handler]} if hooks.is_grouped else handler
            place = ("hooks", name, len(settings.get("hooks", name, kind=list)))
            settings.put(place, {**_matcher(hooks, event), **entry})


def delete(client: Client, hooks: Hooks, settings: Settings) -> None:
    """Take the hooks out, and the file's header if nothing else needs it."""
    before = settings.text
    for name in reversed(list(hooks.events.values())):
        for place, handler in reversed(list(_handlers(client, settings, name))):
            if _command(handler).partition("memory ")[0] in _OPENINGS:
                entry = settings.get("hooks", name, kind=list)[place[2]]
                is_alone = entry == handler or len(entry["hooks"]) == 1
                settings.delete(place[:3] if is_alone else place)
    if settings.text != before and settings.get() == hooks.header:
        for key in hooks.header:
            settings.delete((key,))


def events_in(client: Client, hooks: Hooks, settings: Settings) -> list[str]:
    """Return the events for which the settings run a hook of ours."""
    return [event for event, name in hooks.events.items() if any(_handlers(client, settings, name))]


def _matcher(hooks: Hooks, event: str) -> Json:
    patterns = {TOOL: "|".join(hooks.tools), CALL: _OUR_MCP_TOOLS}
    return {"matcher": patterns[event]} if hooks.has_matchers and event in patterns else {}


def _command(handler: Json) -> str:
    return str(handler.get("command") or handler.get("bash"))


def _handlers(client: Client, settings: Settings, name: str) -> Iterator[tuple[Path, Json]]:
    """Yield each handler of an event that runs our hook, in whatever way, with its place."""
    ours = rf"\bmemory (hook|prime --hook) {client.name}(?![\w-])"
    for at, entry in enumerate(settings.get("hooks", name, kind=list)):
        group = entry.get("hooks") if isinstance(entry, dict) else None
        places: dict[Path, object] = {("hooks", name, at): entry}
        if isinstance(group, list):
            places = {("hooks", name, at, "hooks", n): inner for n, inner in enumerate(group)}
        for place, handler in places.items():
            if isinstance(handler, dict) and re.search(ours, _command(handler)):
                yield place, handler
