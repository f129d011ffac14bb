"""What became of a citation."""

from typing import Literal, NamedTuple

from ..model.citation import Citation

State = Literal["intact", "changed", "gone", "not_checked_out"]


class Sighting(NamedTuple):
    """What became of cited code. It is intact if it only moved or changed cosmetically."""

    citation: Citation
    state: State
    #: Where the code is now. For changed lines, only the path is up to date. For a folder, a glob
    #: or a named path, this is a file that stands for it.
    now: Citation
    #: For a small change to a long symbol, where in it the change lies. See :mod:`.bearing`.
    extent: str = ""
    #: For a long symbol that changed, the words of the memory that it was judged for.
    said: tuple[str, ...] = ()

    @property
    def is_flagged(self) -> bool:
        """Whether the memory may no longer hold."""
        return self.state in ("changed", "gone")

    @property
    def path(self) -> str:
        """The path by which to tell a reader about it."""
        is_as_written = self.citation.is_named or self.citation.is_pattern
        return self.citation.path if is_as_written else self.now.path


class Mention(NamedTuple):
    """A path in a memory's text, with what tells whether it was there at the time."""

    name: str
    #: The path that it stood for when the memory was written, if that was recorded.
    recorded: str = ""
    memory_id: str = ""
    created: str = ""
    verified: str = ""
