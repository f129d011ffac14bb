"""From a hook's payload to its reply."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from ...model.errors import MemoryProtocolError
from ...model.memory import Memory
from ...operations.opening import open_storage
from ...store import location
from ...transaction.reading import Transaction
from .. import project
from ..client import CALL, COMPACT, PROMPT, RUNS, START, STOP, TOOL, Client, Json
from ..clients import every
from . import state
from .conversation import Conversation

if TYPE_CHECKING:
    from ..briefing import Briefing

#: How long a hook waits for a writer to let go of the workspace.
_PATIENCE_SECONDS = 1


def answer(client: Client, event: str, given: bytes, *, directory: str | None, budget: int) -> str:
    """Return the JSON that answers one run of a hook; nothing if there is nothing to say."""
    payload = json.loads(given) if given.strip() else {}
    if not isinstance(payload, dict) or not (payload or event == START):
        return ""
    caller = _caller(client, payload)
    hooks = caller.hooks
    if not hooks or event not in hooks.events:
        return ""
    run = _Run(client, caller, event, payload, directory, budget)
    text = run.text()
    if not text:
        return ""
    reply = hooks.reminder(text) if event == STOP else hooks.context(hooks.events[event], text)
    # As ASCII, it survives whichever code page a Windows shell reads it in.
    return json.dumps(reply)


def _caller(client: Client, payload: Json) -> Client:
    """Return the client that sent a payload to a hook that was written for ``client``."""
    if client.hooks and not client.hooks.is_caller(payload):
        for other in every():
            hooks = other.hooks
            if hooks and client.name in hooks.runs_hooks_of and hooks.is_caller(payload):
                return other
    return client


class _Run:
    """One run of a hook that was written for ``client`` and is run by ``caller``."""

    def __init__(
        self,
        client: Client,
        caller: Client,
        event: str,
        payload: Json,
        directory: str | None,
        budget: int,
    ) -> None:
        assert caller.hooks
        self._client, self._caller, self._hooks = client, caller, caller.hooks
        self._event, self._payload, self._budget = event, payload, budget
        self._name = next(filter(None, map(self._field, caller.hooks.conversation_keys)), "")[:200]
        given = self._field("cwd")
        self._folder = os.path.realpath(given if os.path.isdir(given) else os.getcwd())
        start = os.path.realpath(os.environ.get(caller.project_variable) or self._folder)
        #: The workspace of the checkout that the client was started in, which its server opens.
        self._home = (
            project.workspace_of(client, start)
            or project.workspace_of(client, self._folder)
            or project.workspace_near(directory or os.environ.get("MEMORY_DIR", ""), self._folder)
            or location.find(directory)
        )
        self._elsewhere = project.counterpart(self._home, self._folder)
        is_followed = self._elsewhere and location.is_workspace(self._elsewhere)
        root = self._elsewhere if self._elsewhere and is_followed else self._home
        self._storage = open_storage(root, self._folder, patience=_PATIENCE_SECONDS)

    def text(self) -> str:
        """Return what to tell the agent."""
        answers = {
            START: self._start,
            PROMPT: self._prompt,
            TOOL: self._tool,
            CALL: self._call,
            COMPACT: self._compact,
            STOP: self._stop,
        }
        try:
            return answers[self._event]()
        finally:
            self._storage.close()

    def _start(self) -> str:
        briefing = self._briefing()
        # A read-only checkout keeps no notes, and is briefed all the same.
        with suppress(MemoryProtocolError, OSError), self._conversation() as conversation:
            # Without a conversation's name, another hook's start cannot be told from a new one.
            hook = self._client.name if self._name else ""
            if not conversation.claim_start(hook, self._field("source")):
                return ""
            # A title in the briefing does not count as delivered: a file's hook adds the reason.
            shown = (hit.memory for section in briefing.sections for hit in section.hits)
            conversation.just_delivered += {memory.id: memory for memory in shown}.values()
        return briefing.text if briefing.sections else ""

    def _prompt(self) -> str:
        with self._conversation() as conversation:
            is_first = conversation.claim_first_prompt()
            lacks_briefing = conversation.claim_briefing()
        if lacks_briefing:
            briefing = self._briefing()
            return briefing.text if briefing.sections else ""
        if not is_first:
            return ""
        from .prompt import matches

        prompt = self._field("prompt")
        return self._reading(lambda view, talk: matches(view, talk, self._caller, prompt))

    def _tool(self) -> str:
        if not (tool := self._hooks.tools.get(self._field("tool_name"))):
            return ""
        from .files import after_tool
        from .touches import touches

        touched = touches(tool, self._payload.get("tool_input"), self._folder)
        is_shell = tool.action == RUNS
        return self._reading(
            lambda view, talk: after_tool(view, talk, self._caller, touched, is_shell=is_shell)
        )

    def _call(self) -> str:
        from .calls import announce

        worktree = self._folder if self._elsewhere else None
        announce(self._home, self._field("tool_name"), self._payload.get("tool_input"), worktree)
        with state.opened(self._home, state.ACTIVITY) as notes:
            self._record(notes, [])
        return ""

    def _compact(self) -> str:
        with self._conversation() as conversation:
            conversation.compact()
        return ""

    def _stop(self) -> str:
        if self._payload.get("stop_hook_active") or self._payload.get("loop_count"):
            return ""  # The agent is already going on at a hook's request.
        if self._field("status") not in ("", "completed"):
            return ""  # The user has stopped it.
        from .files import before_stop

        return self._reading(before_stop)

    def _briefing(self) -> "Briefing":
        from ..briefing import briefing

        return self._storage.read(
            lambda view: briefing(view, self._budget, self._caller), layered=True
        )

    def _reading(self, work: Callable[[Transaction, Conversation], str]) -> str:
        def ask(transaction: Transaction) -> str:
            with self._conversation() as conversation:
                return work(transaction, conversation)

        return self._storage.read(ask, layered=True)

    @contextmanager
    def _conversation(self) -> Iterator[Conversation]:
        with state.opened(self._storage.root, f":{self._name}") as notes:
            conversation = Conversation(notes, self._storage.root, self._field("agent_id")[:200])
            if self._event in (START, PROMPT):
                conversation.skip_commits()  # The user made them, while the agent was waiting.
            if mark := self._hooks.compaction_mark:
                conversation.watch_transcript(self._field("transcript_path"), mark)
            yield conversation
            self._record(notes, conversation.just_delivered)

    def _record(self, notes: state.HookState, delivered: list[Memory]) -> None:
        """Keep what the doctor shows."""
        activity, now = notes.of(state.ACTIVITY), str(time.time())
        hook = f"{self._client.name} {self._event}"
        activity.put(state.FIRED, {hook: now})
        if delivered:
            names = ("(personal)" if m.is_personal else m.id for m in delivered)
            activity.put(state.DELIVERED, {hook: " ".join((now, *names))})

    def _field(self, name: str) -> str:
        value = self._payload.get(name)
        return value.encode("utf-8", "replace").decode() if isinstance(value, str) else ""
