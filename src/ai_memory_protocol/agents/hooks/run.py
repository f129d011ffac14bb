"""One run of a hook: who called it, with what, and in which workspace and conversation."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ...model.memory import Memory
from ...operations.opening import open_storage
from ...store import location
from ...transaction.reading import Transaction
from .. import project
from ..client import PROMPT, READS, START, TOOL, Client
from . import state
from .conversation import Conversation
from .payload import Payload
from .touches import Touch, command_of, touches

#: How long a hook waits for a writer to let go of the workspace.
_PATIENCE_SECONDS = 1
_LONGEST_NAME = 200
#: A rough allowance for what the model writes between two hooks, which no payload shows.
_UNSEEN_BYTES = 1_000


class HookRun:
    """One run of a hook that was written for ``client`` and is run by ``caller``."""

    def __init__(
        self,
        client: Client,
        caller: Client,
        event: str,
        payload: Payload,
        *,
        directory: str | None,
        budget: int,
    ) -> None:
        assert caller.hooks
        self.client, self.caller, self.hooks = client, caller, caller.hooks
        self.event, self.payload, self.budget = event, payload, budget
        names = map(payload.text, self.hooks.conversation_keys)
        #: The client's name for the conversation; empty if it gives none.
        self.name = next(filter(None, names), "")[:_LONGEST_NAME]
        self.subagent = payload.text("agent_id")[:_LONGEST_NAME]
        #: The client's own tool that the hook is about, if it is one that we know.
        self.tool = self.hooks.tools.get(payload.text("tool_name"))
        self.arguments = payload.values.get("tool_input")
        self.command = command_of(self.tool, self.arguments) if self.tool else ""
        self.folder = payload.folder()
        start = os.path.realpath(os.environ.get(caller.project_variable) or self.folder)
        #: The workspace of the checkout that the client was started in, which its server opens.
        self.home = (
            project.workspace_of(client, start)
            or project.workspace_of(client, self.folder)
            or project.workspace_near(directory or os.environ.get("MEMORY_DIR", ""), self.folder)
            or location.find(directory)
        )
        #: That workspace's path in the worktree where the agent is now, if that is another.
        self.in_worktree = project.counterpart(self.home, self.folder)
        root = self.home
        if self.in_worktree and location.is_workspace(self.in_worktree):
            root = self.in_worktree
        self.storage = open_storage(root, self.folder, patience=_PATIENCE_SECONDS)
        self._is_counted = False

    def touches(self, folder: str = "") -> list[Touch]:
        """Return the files of the tool call, which starts in a folder or else in the payload's."""
        return touches(self.tool, self.arguments, folder or self.folder) if self.tool else []

    def read(self, work: Callable[[Transaction, Conversation], str]) -> str:
        """Run ``work`` on the memories and the conversation. If it raises, nothing is recorded."""

        def ask(transaction: Transaction) -> str:
            with self.conversation() as conversation:
                return work(transaction, conversation)

        return self.storage.read(ask, layered=True)

    @contextmanager
    def conversation(self) -> Iterator[Conversation]:
        """Hold the conversation's state. Other hooks wait meanwhile."""
        with state.opened(self.storage.root, f":{self.name}") as kept:
            conversation = Conversation(kept, self.storage.root, self.subagent)
            if self.event in (START, PROMPT):
                conversation.skip_commits()  # The user made them, while the agent was waiting.
            if mark := self.hooks.compaction_mark:
                conversation.watch_transcript(self.payload.text("transcript_path"), mark)
            if self.hooks.context_bytes and self.event in (PROMPT, TOOL) and not self._is_counted:
                self._is_counted = True
                conversation.grow(self._size_in_context(), self.hooks.context_bytes)
            yield conversation
            self.record_activity(kept, conversation.just_delivered)

    def lost_opening(self, transaction: Transaction, conversation: Conversation) -> str:
        """Return the opening list if the agent's context lacks it, as after a compaction."""
        if not conversation.claim_briefing():
            return ""
        from . import opening

        return opening.again(
            transaction, conversation, self.caller, conversation.budget(self.budget)
        )

    def record_activity(self, kept: state.HookState, delivered: list[Memory]) -> None:
        """Keep what the doctor shows."""
        activity, now = kept.of(state.ACTIVITY), str(time.time())
        is_shared = self.client.hooks and self.client.hooks.shared_as
        hook = f"{self.caller.name if is_shared else self.client.name} {self.event}"
        activity.put(state.FIRED, {hook: now})
        if delivered:
            names = ("(personal)" if memory.is_personal else memory.id for memory in delivered)
            activity.put(state.DELIVERED, {hook: " ".join((now, *names))})

    def _size_in_context(self) -> int:
        """Estimate the bytes that a prompt or a tool call has added to the conversation."""
        # VS Code's payload leaves out what a file's reading returned.
        read = (touch for touch in self.touches() if touch.action == READS)
        return self.payload.size + _UNSEEN_BYTES + sum(touch.size() for touch in read)


def joined(*texts: str) -> str:
    """Return the texts that are not empty, one below the other."""
    return "\n".join(filter(None, texts))
