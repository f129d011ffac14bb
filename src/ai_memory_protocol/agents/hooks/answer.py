"""From a hook's payload to its reply."""

import json
from contextlib import closing

from .. import client as events
from ..client import Client, Json
from ..clients import every
from . import conversation_events, tool_events
from .payload import Payload
from .run import HookRun

#: For each event, what returns the text for the agent.
_ANSWERS = {
    events.START: conversation_events.start,
    events.PROMPT: conversation_events.prompt,
    events.COMPACT: conversation_events.compact,
    events.SUBAGENT_START: conversation_events.subagent_start,
    events.SUBAGENT_STOP: conversation_events.subagent_stop,
    events.BEFORE: tool_events.before,
    events.TOOL: tool_events.after,
    events.FAILURE: tool_events.after,
    events.CALL: tool_events.call,
    events.STOP: tool_events.stop,
}


def answer(client: Client, event: str, given: bytes, *, directory: str | None, budget: int) -> str:
    """Return the JSON that answers one run of a hook; nothing if there is nothing to say."""
    payload = Payload(given)
    if not payload.values and event != events.START:
        return ""
    caller = _caller(client, payload.values)
    if not caller.hooks or event not in caller.hooks.events:
        return ""
    run = HookRun(client, caller, event, payload, directory=directory, budget=budget)
    with closing(run.storage):
        reply = _reply(run)
    # As ASCII, it survives whichever code page a Windows shell reads it in.
    return json.dumps(reply) if reply else ""


def _caller(client: Client, payload: Json) -> Client:
    """Return the client that sent a payload to a hook that was written for ``client``."""
    if client.hooks and not client.hooks.is_caller(payload):
        for other in every():
            hooks = other.hooks
            if hooks and client.name in hooks.runs_hooks_of and hooks.is_caller(payload):
                return other
    return client


def _reply(run: HookRun) -> Json | None:
    if run.event == events.BEFORE and (reason := tool_events.reason_to_hold_back(run)):
        return run.hooks.refusal(reason)
    if not (text := _ANSWERS[run.event](run)):
        return None
    if run.event == events.STOP:
        return run.hooks.reminder(text)
    return run.hooks.context(run.hooks.events[run.event], text)
