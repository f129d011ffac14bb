"""Our hooks in a client's settings."""

import re
from collections.abc import Iterator

from ..client import (
    BEFORE,
    CALL,
    FAILURE,
    RUNS,
    START,
    TOOL,
    Client,
    Hooks,
    Json,
    for_any_shell,
    for_posix,
    for_powershell,
)
from .jsonc import Path
from .settings import Settings

#: The server's name has this word, or else the tool's has.
_OUR_MCP_TOOLS = "mcp__.*memory.*"
#: The keys under which a handler may hold a command.
_COMMAND_KEYS = ("command", "bash", "powershell", "windows", "commandWindows")
#: In a file that clients share, this variable of the start hook lists those that are set up.
_SET_UP_FOR = "MEMORY_SET_UP_FOR"
_BUDGET = r"(?: --budget[ =]\d+)?"


def put(client: Client, hooks: Hooks, settings: Settings) -> None:
    """Add each hook after the others, or bring the one that setup wrote up to date."""
    users = sorted({client.name, *set_up_for(client, hooks, settings)})
    for key, value in hooks.header.items():
        if key not in settings.get():
            settings.put((key,), value)
    for event, name in hooks.events.items():
        command = f"memory hook {hooks.shared_as or client.name} {event}"
        found = list(_handlers(client, hooks, settings, event))
        for place, handler in found:
            if _is_written_by_setup(handler):
                budget = re.search(r" --budget[ =]\d+", _commands(handler)[0])
                wanted = hooks.handler(command + budget[0] if budget else command)
                _replace_commands(settings, place, handler, wanted)
        if not found:
            handler = hooks.handler(command)
            entry = {"hooks": [handler]} if hooks.is_grouped else handler
            place = ("hooks", name, len(settings.get("hooks", name, kind=list)))
            settings.put(place, {**_matcher(hooks, event), **entry})
    for name, value in hooks.variables.items():
        if name not in settings.get("env"):
            settings.put(("env", name), value)
    _record_users(client, hooks, settings, users)


def delete(client: Client, hooks: Hooks, settings: Settings) -> None:
    """Take out the hooks that setup wrote, unless another client is set up with them too."""
    if others := sorted(set_up_for(client, hooks, settings) - {client.name}):
        if client.name in set_up_for(client, hooks, settings):
            _record_users(client, hooks, settings, others)
        return
    for name, value in hooks.variables.items():
        if settings.get("env").get(name) == value:
            settings.delete(("env", name))
    for event in reversed(list(hooks.events)):
        for place, handler in reversed(list(_handlers(client, hooks, settings, event))):
            if _is_written_by_setup(handler):
                _delete_handler(hooks, settings, place)


def move(client: Client, hooks: Hooks, source: Settings, target: Settings) -> None:
    """Move our hooks to another file, with what the user has changed in them."""
    users = set_up_for(client, hooks, source) | set_up_for(client, hooks, target)
    before = source.text
    for event, name in hooks.events.items():
        for place, handler in reversed(list(_handlers(client, hooks, source, event))):
            is_there = any(_handlers(client, hooks, target, event))
            if not is_there or not _is_written_by_setup(handler):
                target.put(("hooks", name, len(target.get("hooks", name, kind=list))), handler)
            _delete_handler(hooks, source, place)
    if source.text != before:
        _record_users(client, hooks, target, sorted(users))


def _delete_handler(hooks: Hooks, settings: Settings, place: Path) -> None:
    """Take out a handler, its group if that is left empty, and a header that is left alone."""
    entry_place = place[:3]
    _, name, at = entry_place
    entry = settings.get("hooks", str(name), kind=list)[at]
    is_alone = place == entry_place or len(entry["hooks"]) == 1
    settings.delete(entry_place if is_alone else place)
    if settings.get() == hooks.header:
        for key in hooks.header:
            settings.delete((key,))


def events_in(client: Client, hooks: Hooks, settings: Settings) -> list[str]:
    """Return the events for which the settings run a hook that was set up for this client."""
    if hooks.shared_as and client.name not in set_up_for(client, hooks, settings):
        return []
    return [event for event in hooks.events if any(_handlers(client, hooks, settings, event))]


def set_up_for(client: Client, hooks: Hooks, settings: Settings) -> set[str]:
    """Return the names of the clients for which a shared file's hooks were set up."""
    if not hooks.shared_as:
        return set()
    named = set()
    for event in hooks.events:
        for _, handler in _handlers(client, hooks, settings, event):
            if listed := _variables(handler).get(_SET_UP_FOR):
                return set(str(listed).split())
            named.update(re.findall(r"hook (\w+)", _commands(handler)[0])[:1])
    return named


def _record_users(client: Client, hooks: Hooks, settings: Settings, users: list[str]) -> None:
    if not hooks.shared_as:
        return
    for place, handler in _handlers(client, hooks, settings, START):
        if _variables(handler).get(_SET_UP_FOR) != " ".join(users):
            settings.put((*place, "env", _SET_UP_FOR), " ".join(users))


def _variables(handler: Json) -> Json:
    variables = handler.get("env")
    return variables if isinstance(variables, dict) else {}


def _replace_commands(settings: Settings, place: Path, handler: Json, wanted: Json) -> None:
    """Change a handler's commands. Its other keys, such as a timeout, stay."""
    for key, value in wanted.items():
        if handler.get(key) != value:
            settings.put((*place, key), value)
    for key in _COMMAND_KEYS:
        if key in handler and key not in wanted:
            settings.delete((*place, key))


def _matcher(hooks: Hooks, event: str) -> Json:
    shells = "|".join(name for name, tool in hooks.tools.items() if tool.action == RUNS)
    patterns = {BEFORE: shells, TOOL: "|".join(hooks.tools), FAILURE: shells, CALL: _OUR_MCP_TOOLS}
    return {"matcher": patterns[event]} if hooks.has_matchers and event in patterns else {}


def _commands(handler: Json) -> list[str]:
    return [str(handler[key]) for key in _COMMAND_KEYS if key in handler]


def _is_written_by_setup(handler: Json) -> bool:
    """Whether a handler runs our hook and nothing else, in a form that some release wrote."""

    def is_usual(text: str) -> bool:
        found = re.search(rf"memory (?:hook [\w-]+ [\w-]+|prime --hook [\w-]+){_BUDGET}", text)
        if not found:
            return False
        call = found[0]
        older = (call, f"exec 2>/dev/null; {call}; exit 0")
        return text in (*older, for_posix(call), for_powershell(call), for_any_shell(call))

    return all(map(is_usual, _commands(handler)))


def _handlers(
    client: Client, hooks: Hooks, settings: Settings, event: str
) -> Iterator[tuple[Path, Json]]:
    """Yield each handler that runs our hook for an event, in whatever way, with its place."""
    who = r"\w+" if hooks.shared_as else client.name
    older = f"|prime --hook {who}" if event == START else ""
    ours = rf"\bmemory(?:\.exe)?[\"']? (?:hook {who} {event}{older})(?![\w-])"
    name = hooks.events[event]
    for at, entry in enumerate(settings.get("hooks", name, kind=list)):
        group = entry.get("hooks") if isinstance(entry, dict) else None
        places: dict[Path, object] = {("hooks", name, at): entry}
        if isinstance(group, list):
            places = {("hooks", name, at, "hooks", n): inner for n, inner in enumerate(group)}
        for place, handler in places.items():
            if isinstance(handler, dict) and re.search(ours, "\n".join(_commands(handler))):
                yield place, handler
