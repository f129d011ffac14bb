"""What one conversation has been told."""

import os
import time
from collections.abc import Iterable, Sequence

from ...git import checkout, reflog
from ...model import ids
from ...model.memory import Memory
from .state import HookState

_FACTS = "facts"
#: Two start hooks this close together are two clients' hooks, run by one of them.
_SAME_START_SECONDS = 10
_MOST_TRANSCRIPT_BYTES = 8 * 2**20


def key_of(memory: Memory) -> str:
    """Return what stands for a memory in the notes, which may hold no personal memory's ID."""
    return ids.fingerprint(memory.id)


class Conversation:
    """The notes on a conversation. A subagent has a context, and so deliveries, of its own."""

    def __init__(self, notes: HookState, root: str, subagent: str = "") -> None:
        self.notes = notes
        self._checkout = checkout.find(checkout.project_top(root))
        self._deliveries = f"delivered {subagent}"
        self._facts = notes.get(_FACTS)
        #: What this run of the hook delivers.
        self.just_delivered: list[Memory] = []
        if "began" not in self._facts:
            notes.expire()
            self._set("began", str(time.time()))
        #: When a hook first ran in it, in seconds since 1970.
        self.began = float(self._facts["began"])
        if "reflog size" not in self._facts:
            self.skip_commits()

    def unseen(self, memories: Iterable[Memory]) -> list[Memory]:
        """Return the memories that are not in the agent's context, each once."""
        by_key = {key_of(memory): memory for memory in memories}
        delivered = self.notes.get(self._deliveries) if by_key else {}
        return [memory for key, memory in by_key.items() if key not in delivered]

    def deliver(self, memories: Sequence[Memory]) -> None:
        """Record that memories are being put into the context."""
        self.notes.put(self._deliveries, dict.fromkeys(map(key_of, memories), ""))
        self.just_delivered += memories

    def claim_start(self, hook: str, source: str) -> bool:
        """Record a start. Return False if another hook has just answered the same one."""
        other, _, when = self._facts.get(f"start {source}", " 0").partition(" ")
        if other != hook and time.time() - float(when) < _SAME_START_SECONDS:
            return False
        self._set(f"start {source}", f"{hook} {time.time()}")
        if source != "resume":
            self.notes.forget(self._deliveries)
        self._set("prompted", "yes" if source in ("resume", "compact") else "")
        self._set("compacted", "")
        return True

    def claim_first_prompt(self) -> bool:
        """Record a prompt, and return whether it is the first."""
        is_first = not self._facts.get("prompted")
        self._set("prompted", "yes")
        return is_first

    def compact(self) -> None:
        """Record that the context is summarised, and holds what was delivered no longer."""
        self.notes.forget(self._deliveries)
        self._set("compacted", "yes")

    def claim_briefing(self) -> bool:
        """Return whether a compaction has taken the briefing, which is then given again."""
        is_lost = bool(self._facts.get("compacted"))
        self._set("compacted", "")
        return is_lost

    def claim_commits(self) -> list[tuple[str, str]]:
        """Return HEAD before and after each commit that was not yet claimed or skipped."""
        commits = reflog.commits_made(self._checkout, int(self._facts["reflog size"]))
        self.skip_commits()
        return commits

    def skip_commits(self) -> None:
        """Record that the commits made so far are not to be put down to the agent."""
        self._set("reflog size", str(reflog.size(self._checkout)))

    def watch_transcript(self, path: str, mark: bytes) -> None:
        """Call :meth:`compact` if a transcript has gained the mark of a compaction."""
        if not os.path.isfile(path):
            return
        size = os.path.getsize(path)
        start = int(self._facts.get("transcript size", size))
        self._set("transcript size", str(size))
        with open(path, "rb") as file:
            file.seek(max(start, size - _MOST_TRANSCRIPT_BYTES))
            if mark in file.read(max(size - start, 0)):
                self.compact()

    def _set(self, name: str, value: str) -> None:
        if self._facts.get(name, "") != value:
            self._facts[name] = value
            self.notes.put(_FACTS, {name: value})
