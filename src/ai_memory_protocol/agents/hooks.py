"""``memory prime`` as a client's start hook."""

import json

from ..model.errors import InvalidInputError
from .client import Client, Hook
from .jsonc import Path
from .settings import Settings


def put(client: Client, hook: Hook, settings: Settings) -> None:
    """Add the hook after the others, unless it is there."""
    if _find(client, hook, settings):
        return
    for key, value in hook.header.items():
        if key not in settings.get():
            settings.put((key,), value)
    handler = {"type": "command", "command": client.hook_command}
    place = ("hooks", hook.event, len(settings.get("hooks", hook.event, kind=list)))
    settings.put(place, {"hooks": [handler]} if hook.is_grouped else handler)


def delete(client: Client, hook: Hook, settings: Settings) -> None:
    """Take the hook out, and the file's header if nothing else needs it."""
    while place := _find(client, hook, settings):
        settings.delete(place)
        if settings.get() == hook.header:
            for key in hook.header:
                settings.delete((key,))


def reply(client: Client, text: str) -> str:
    """Return a text as the JSON that the client adds to the agent's context."""
    if not (hook := client.hook):
        raise InvalidInputError(f"{client.label} has no start hook. Leave --hook out.")
    nested = {"hookSpecificOutput": {"hookEventName": hook.event, "additionalContext": text}}
    # As ASCII, it survives whichever code page a Windows shell reads it in.
    return json.dumps({hook.reply_key: text} if hook.reply_key else nested)


def _find(client: Client, hook: Hook, settings: Settings) -> Path:
    def is_ours(handler: object) -> bool:
        command = handler.get("command") if isinstance(handler, dict) else ""
        return f"{command} ".startswith(f"{client.hook_command} ")

    for at, entry in enumerate(settings.get("hooks", hook.event, kind=list)):
        group = entry.get("hooks") if isinstance(entry, dict) else None
        handlers = group if isinstance(group, list) else [entry]
        for within, handler in enumerate(handlers):
            if is_ours(handler):
                return ("hooks", hook.event, at, *(("hooks", within) if len(handlers) > 1 else ()))
    return ()
