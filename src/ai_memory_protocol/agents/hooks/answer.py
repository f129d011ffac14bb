"""From a hook's payload to its reply."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from ...model.errors import MemoryProtocolError
from ...model.memory import Memory
from ...operations.opening import open_storage
from ...store import location
from ...transaction.reading import Transaction
from .. import project
from ..client import (
    BEFORE,
    CALL,
    COMPACT,
    FAILURE,
    PROMPT,
    READS,
    RUNS,
    START,
    STOP,
    SUBAGENT_START,
    SUBAGENT_STOP,
    TOOL,
    Client,
    Json,
)
from ..clients import every
from . import state
from .conversation import Conversation
from .payload import Payload
from .touches import Touch, command_of, touches

#: How long a hook waits for a writer to let go of the workspace.
_PATIENCE_SECONDS = 1
_LONGEST_NAME = 200
#: What the model writes between two hooks, which no payload shows: a rough allowance.
_UNSEEN_BYTES = 1_000
#: A fact about a conversation. Hook files of earlier releases have no hook before a tool.
_HAS_BEFORE_HOOK = "has a before hook"


def answer(client: Client, event: str, given: bytes, *, directory: str | None, budget: int) -> str:
    """Return the JSON that answers one run of a hook; nothing if there is nothing to say."""
    payload = Payload(given)
    if not payload.values and event != START:
        return ""
    caller = _caller(client, payload.values)
    if not caller.hooks or event not in caller.hooks.events:
        return ""
    reply = _Run(client, caller, event, payload, directory, budget).reply()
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


class _Run:
    """One run of a hook that was written for ``client`` and is run by ``caller``."""

    def __init__(
        self,
        client: Client,
        caller: Client,
        event: str,
        payload: Payload,
        directory: str | None,
        budget: int,
    ) -> None:
        assert caller.hooks
        self._caller, self._hooks = caller, caller.hooks
        #: The client whose settings hold this hook.
        self._owner = caller if client.hooks and client.hooks.shared_as else client
        self._written_for = client.name
        self._event, self._payload, self._budget = event, payload, budget
        names = map(payload.text, caller.hooks.conversation_keys)
        self._name = next(filter(None, names), "")[:_LONGEST_NAME]
        self._subagent = payload.text("agent_id")[:_LONGEST_NAME]
        self._tool = self._hooks.tools.get(payload.text("tool_name"))
        self._arguments = payload.values.get("tool_input")
        self._command = command_of(self._tool, self._arguments) if self._tool else ""
        self._is_unawaited = payload.text("tool_name") in self._hooks.unawaited_tools
        self._is_counted = False
        self._folder = payload.folder()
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

    def reply(self) -> Json | None:
        """Return the reply in the caller's form; ``None`` if there is nothing to say."""
        with closing(self._storage):
            if self._event == BEFORE and (reason := self._reason_to_hold_back()):
                return self._hooks.refusal(reason)
            text = {
                START: self._start,
                PROMPT: self._prompt,
                BEFORE: self._before_tool,
                TOOL: self._after_tool,
                FAILURE: self._after_tool,
                CALL: self._call,
                COMPACT: self._compact,
                SUBAGENT_START: self._subagent_start,
                SUBAGENT_STOP: self._subagent_stop,
                STOP: self._stop,
            }[self._event]()
        if not text:
            return None
        if self._event == STOP:
            return self._hooks.reminder(text)
        return self._hooks.context(self._hooks.events[self._event], text)

    def _start(self) -> str:
        from . import code_rules, opening

        source, caller, budget = self._payload.text("source"), self._caller, self._budget
        try:
            with self._conversation() as conversation:
                is_intact = source == "resume" and not conversation.is_new
                # Without a conversation's name, another hook's start cannot be told from a new one.
                hook = self._written_for if self._name else ""
                if not conversation.claim_start(hook, source) or is_intact:
                    return ""
                # If the index is still being built, a later hook gives the list.
                conversation.compact()
        except (MemoryProtocolError, OSError):  # A read-only checkout keeps no state.
            return self._storage.read(
                lambda view: opening.at_start(view, None, caller, budget, prompt_follows=False),
                layered=True,
            )

        def work(view: Transaction, conversation: Conversation) -> str:
            if not conversation.claim_briefing():
                return ""  # A hook that runs beside this one has given it.
            if source == "compact":  # The agent is in the middle of its work.
                return opening.again(view, conversation, caller, budget)
            code_rules.accept_present_code(view, conversation)
            if source == "resume":
                return opening.again(view, conversation, caller, budget)
            follows = PROMPT in self._hooks.events
            return opening.at_start(view, conversation, caller, budget, prompt_follows=follows)

        return self._reading(work)

    def _prompt(self) -> str:
        from . import code_rules

        with self._conversation() as conversation:
            if conversation.claim_subagent_prompt():
                return ""
            if self._hooks.unawaited_tools:
                from . import pending

                pending.drop(conversation.state)

        def work(view: Transaction, conversation: Conversation) -> str:
            code_rules.accept_present_code(view, conversation)
            prompt = self._payload.text("prompt")
            if not (prompt and conversation.claim_first_prompt()):
                return self._lost_opening(view, conversation)
            from . import opening

            caller, budget = self._caller, self._budget
            briefing = ""
            if conversation.claim_briefing():
                briefing = opening.at_start(view, conversation, caller, budget, prompt_follows=True)
            nearest = opening.at_first_prompt(view, conversation, caller, budget, prompt)
            return _joined(briefing, nearest)

        return self._reading(work)

    def _reason_to_hold_back(self) -> str:
        if not self._command:
            return ""
        from .command_rules import before_command

        def work(view: Transaction, conversation: Conversation) -> str:
            conversation.note_command(self._command, self._folder)
            return before_command(view, conversation, self._command)

        return self._reading(work)

    def _before_tool(self) -> str:
        """Say now what other clients hear after a tool, if this one would not wait for that."""
        if not self._hooks.unawaited_tools:
            return ""
        from . import pending

        has_news = pending.wait_for_saves(self._storage.root, f":{self._name}")
        touched = self._touches(self._folder) if self._is_unawaited else []
        opened = [touch for touch in touched if touch.action == READS]
        text = ""
        try:
            if has_news or opened:
                text = self._reading(lambda view, talk: self._on_files(view, talk, opened))
        finally:
            if self._is_unawaited:
                with self._conversation() as conversation:
                    conversation.mark(_HAS_BEFORE_HOOK)
                    is_shell = bool(self._command)
                    pending.add(conversation.state, touched, is_shell=is_shell, is_expected=True)
        return text

    def _after_tool(self) -> str:
        if self._hooks.context_bytes:
            with self._conversation() as conversation:  # Every tool's result fills the context.
                if conversation.has(_HAS_BEFORE_HOOK) and not self._command:
                    return ""  # A reply would come late, so the next hook before a tool gives it.
        if not self._tool:
            return ""
        is_shell = self._tool.action == RUNS

        def work(view: Transaction, conversation: Conversation) -> str:
            # The folder in the payload may be the one that the command has moved into.
            started_in = conversation.claim_command(self._command) if is_shell else ""
            touched = self._touches(started_in or self._folder)
            text = self._on_files(view, conversation, touched, is_shell=is_shell)
            if self._is_unawaited and not is_shell:
                from . import pending

                pending.add(conversation.state, touched, is_shell=False, is_expected=False)
            if self._command and not started_in:
                from .command_rules import after_command

                return _joined(after_command(view, conversation, self._command), text)
            return text

        return self._reading(work)

    def _call(self) -> str:
        from .calls import announce

        worktree = self._folder if self._elsewhere else None
        announce(self._home, self._payload.text("tool_name"), self._arguments, worktree)
        with state.opened(self._home, state.ACTIVITY) as activity:
            self._record(activity, [])
        return ""

    def _compact(self) -> str:
        with self._conversation() as conversation:
            conversation.compact()
        return ""

    def _subagent_start(self) -> str:
        from . import opening

        if self._subagent:
            with self._conversation() as conversation:
                conversation.start_subagent(self._subagent)
        else:  # Copilot CLI names none. What it is told must not count for the main agent.
            self._subagent = "unnamed"
        return self._reading(
            lambda view, talk: opening.again(view, talk, self._caller, self._budget)
        )

    def _subagent_stop(self) -> str:
        with self._conversation() as conversation:
            conversation.stop_subagent(self._subagent)
        return ""

    def _stop(self) -> str:
        if self._payload.values.get("stop_hook_active") or self._payload.values.get("loop_count"):
            return ""  # The agent is already going on at a hook's request.
        if self._payload.text("status") not in ("", "completed"):
            return ""  # The user has stopped it.
        from .code_rules import HAS_BASELINE
        from .files import before_stop

        if self._hooks.unawaited_tools:
            from . import pending

            pending.wait_for_saves(self._storage.root, f":{self._name}")

        def work(view: Transaction, conversation: Conversation) -> str:
            conversation.stop_subagents()
            touched, _ = self._take_pending(conversation)
            text = before_stop(view, conversation, touched)
            if PROMPT not in self._hooks.events:  # No hook will see the user's turn end.
                conversation.mark(HAS_BASELINE, is_true=False)
            return text

        return self._reading(work)

    def _on_files(
        self,
        view: Transaction,
        conversation: Conversation,
        touched: list[Touch],
        *,
        is_shell: bool = False,
    ) -> str:
        from .files import after_tool

        earlier, was_shell = self._take_pending(conversation)
        lost = self._lost_opening(view, conversation)
        # Of two touches of one file the later counts, and an edit must win over a reading.
        all_touched = [*touched, *earlier]
        text = after_tool(
            view, conversation, self._caller, all_touched, is_shell=is_shell or was_shell
        )
        return _joined(lost, text)

    def _take_pending(self, conversation: Conversation) -> tuple[list[Touch], bool]:
        if not self._hooks.unawaited_tools:
            return [], False
        from . import pending

        return pending.take(conversation.state)

    def _touches(self, folder: str) -> list[Touch]:
        return touches(self._tool, self._arguments, folder) if self._tool else []

    def _size_in_context(self) -> int:
        """Estimate the bytes that a prompt or a tool call has added to the conversation."""
        # VS Code's payload leaves out what a file's reading returned.
        read = (touch for touch in self._touches(self._folder) if touch.action == READS)
        return self._payload.size + _UNSEEN_BYTES + sum(touch.size() for touch in read)

    def _lost_opening(self, view: Transaction, conversation: Conversation) -> str:
        if not conversation.claim_briefing():
            return ""
        from . import opening

        return opening.again(view, conversation, self._caller, self._budget)

    def _reading(self, work: Callable[[Transaction, Conversation], str]) -> str:
        def ask(transaction: Transaction) -> str:
            with self._conversation() as conversation:
                return work(transaction, conversation)

        return self._storage.read(ask, layered=True)

    @contextmanager
    def _conversation(self) -> Iterator[Conversation]:
        with state.opened(self._storage.root, f":{self._name}") as kept:
            conversation = Conversation(kept, self._storage.root, self._subagent)
            if self._event in (START, PROMPT):
                conversation.skip_commits()  # The user made them, while the agent was waiting.
            if mark := self._hooks.compaction_mark:
                conversation.watch_transcript(self._payload.text("transcript_path"), mark)
            if self._hooks.context_bytes and self._event in (PROMPT, TOOL) and not self._is_counted:
                self._is_counted = True
                conversation.grow(self._size_in_context(), self._hooks.context_bytes)
            yield conversation
            self._record(kept, conversation.just_delivered)

    def _record(self, kept: state.HookState, delivered: list[Memory]) -> None:
        """Keep what the doctor shows."""
        activity, now = kept.of(state.ACTIVITY), time.time()
        hook = f"{self._owner.name} {self._event}"
        activity.put(state.FIRED, {hook: str(now)})
        if delivered:
            names = ("(personal)" if memory.is_personal else memory.id for memory in delivered)
            activity.put(state.DELIVERED, {hook: " ".join((str(now), *names))})


def _joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))
