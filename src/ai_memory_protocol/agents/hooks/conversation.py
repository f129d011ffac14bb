"""What one conversation has been told."""

import os
import time
from collections.abc import Iterable, Sequence

from ...git import checkout, reflog
from ...model import ids
from ...model.memory import Memory
from .state import HookState

_FACTS, _SUBAGENTS = "facts", "subagents"
#: Two start hooks this close together are two clients' hooks, run by one of them.
_SAME_START_SECONDS = 10
_MOST_TRANSCRIPT_BYTES = 8 * 2**20


def key_of(memory: Memory) -> str:
    """Return what stands for a memory in the hooks' state, before and after a rename.

    It is a digest, since the state may hold no personal memory's ID.
    """
    return ids.fingerprint(next(iter(memory.former_ids), memory.id))


class Conversation:
    """The state of one conversation. A subagent has a context, and so deliveries, of its own."""

    def __init__(self, state: HookState, root: str, subagent: str = "") -> None:
        self.state = state
        self.checkout = checkout.find(checkout.project_top(root))
        self._facts = state.get(_FACTS)
        #: The subagent that this hook runs for; empty for the main agent. VS Code names it only
        #: when it starts and stops, and the main agent waits in between.
        self.subagent = subagent or self._facts.get("subagent", "")
        #: What this run of the hook delivers.
        self.just_delivered: list[Memory] = []
        #: Whether this is the first hook to run in it.
        self.is_new = "began" not in self._facts
        if self.is_new:
            state.expire()
            self._set("began", str(time.time()))
        #: When a hook first ran in it, in seconds since 1970.
        self.began = float(self._facts["began"])
        if "reflog size" not in self._facts:
            self.skip_commits()

    # What is in the agent's context

    def unseen(self, memories: Iterable[Memory]) -> list[Memory]:
        """Return the memories that are not in the agent's context, each once."""
        return self._missing_from("delivered", memories)

    def deliver(self, memories: Sequence[Memory]) -> None:
        """Record that memories are being put into the context."""
        self.state.put(self._own("delivered"), dict.fromkeys(map(key_of, memories), ""))
        self.just_delivered += memories

    def unwarned(self, rules: Iterable[Memory]) -> list[Memory]:
        """Return the rules on commands that the agent has not yet been stopped or warned by."""
        return self._missing_from("warned", rules)

    def warn(self, rules: Sequence[Memory]) -> None:
        """Record that rules on commands are being put to the agent."""
        self.state.put(self._own("warned"), dict.fromkeys(map(key_of, rules), ""))
        self.deliver(rules)

    # Starts, prompts and compaction

    def claim_start(self, hook: str, source: str) -> bool:
        """Record a start. Return False if another hook has just answered the same one."""
        other, when = (self._facts.get(f"{source} start {part}") for part in ("hook", "time"))
        if when and (other or "") != hook and time.time() - float(when) < _SAME_START_SECONDS:
            return False
        self._set(f"{source} start hook", hook)
        self._set(f"{source} start time", str(time.time()))
        self._set("prompted", "yes" if source in ("resume", "compact") else "")
        return True

    def keep_budget(self, budget: int) -> None:
        """Record the start hook's budget, which holds whenever the opening list comes again."""
        self._set("budget", str(budget))

    def budget(self, default: int) -> int:
        """Return the budget that was kept."""
        return int(self._facts.get("budget", default))

    def claim_first_prompt(self) -> bool:
        """Record a prompt, and return whether it is the first."""
        is_first = not self._facts.get("prompted")
        self._set("prompted", "yes")
        return is_first

    def empty_context(self) -> None:
        """Record that the context is new or summarised, and so holds nothing of ours."""
        self.state.forget(self._own("delivered"))
        self.state.forget(self._own("warned"))
        self._set(self._own("bytes"), "")
        self._set(self._own("lacks opening"), "yes")

    def claim_briefing(self) -> bool:
        """Return whether the context lacks the opening list, which the caller then gives."""
        is_lost = bool(self._facts.get(self._own("lacks opening")))
        self._set(self._own("lacks opening"), "")
        return is_lost

    def grow(self, size: int, limit: int) -> None:
        """Count bytes that joined the context, and take it for summarised past a limit."""
        total = int(self._facts.get(self._own("bytes")) or 0) + size
        self._set(self._own("bytes"), str(total))
        if total > limit:
            self.empty_context()

    def watch_transcript(self, path: str, mark: bytes) -> None:
        """Call :meth:`empty_context` if a transcript has gained the mark of a compaction."""
        if not os.path.isfile(path):
            return
        size = os.path.getsize(path)
        start = int(self._facts.get("transcript size", size))
        self._set("transcript size", str(size))
        with open(path, "rb") as file:
            file.seek(max(start, size - _MOST_TRANSCRIPT_BYTES))
            if mark in file.read(max(size - start, 0)):
                self.empty_context()

    # Subagents, in a client that does not name them with their tools

    def start_subagent(self, name: str) -> None:
        """Take the hooks that follow for this subagent's."""
        self.state.put(_SUBAGENTS, {name: "started"})
        self._set("subagent", name)

    def stop_subagent(self, name: str) -> None:
        """Go back to another subagent that is still running, or else to the main agent."""
        self.state.forget(_SUBAGENTS, name)
        self._set("subagent", next(iter(self.state.get(_SUBAGENTS)), ""))

    def claim_subagent_prompt(self) -> bool:
        """Return whether a prompt is a subagent's task. If not, no subagent is running any more."""
        for name, stage in self.state.get(_SUBAGENTS).items():
            if stage == "started":
                self.state.put(_SUBAGENTS, {name: "prompted"})
                return True
        self.stop_subagents()
        return False

    def stop_subagents(self) -> None:
        """Go back to the main agent. A subagent that the user cancels sends no stop of its own."""
        if self._facts.get("subagent"):
            self.state.forget(_SUBAGENTS)
            self._set("subagent", "")
            self.subagent = ""

    # Shell commands and commits

    def note_command(self, command: str, folder: str) -> None:
        """Record that a command was checked before it ran, and where it starts."""
        self.state.put("commands", {ids.fingerprint(command): folder})

    def claim_command(self, command: str) -> str:
        """Return the folder that was noted for a command; empty if no hook ran before it."""
        folder = self.state.get("commands").get(ids.fingerprint(command), "")
        self.state.forget("commands", ids.fingerprint(command))
        return folder

    def claim_commits(self) -> list[tuple[str, str]]:
        """Return HEAD before and after each commit that was not yet claimed or skipped."""
        commits = reflog.commits_made(self.checkout, int(self._facts["reflog size"]))
        self.skip_commits()
        return commits

    def skip_commits(self) -> None:
        """Record that the commits made so far are not to be put down to the agent."""
        self._set("reflog size", str(reflog.size(self.checkout)))

    # Facts that are true or not

    def has(self, fact: str) -> bool:
        """Whether a fact is recorded as true."""
        return bool(self._facts.get(fact))

    def mark(self, fact: str, *, is_true: bool = True) -> None:
        """Record that a fact is true, or no longer is."""
        self._set(fact, "yes" if is_true else "")

    def _own(self, kind: str) -> str:
        """Return the name of a kind of state that each subagent has for itself."""
        return f"{kind} {self.subagent}"

    def _missing_from(self, kind: str, memories: Iterable[Memory]) -> list[Memory]:
        by_key = {key_of(memory): memory for memory in memories}
        present = self.state.get(self._own(kind)) if by_key else {}
        return [memory for key, memory in by_key.items() if key not in present]

    def _set(self, name: str, value: str) -> None:
        if self._facts.get(name, "") != value:
            self._facts[name] = value
            self.state.put(_FACTS, {name: value})
