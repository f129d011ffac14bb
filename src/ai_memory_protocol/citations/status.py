"""The result of checking one citation against the code as it is now."""

from typing import Literal, NamedTuple

from ..model.citation import Citation

State = Literal["intact", "changed", "gone", "not_checked_out"]


class CitationStatus(NamedTuple):
    """What became of cited code. It is intact if it only moved or was reformatted."""

    citation: Citation
    state: State
    #: Where the code is now. For changed lines, only the path is up to date. For a folder, a glob
    #: or a named path, this is a file that stands for it.
    now: Citation
    #: True if the code did change, and counts as intact because the memory's quotes still stand.
    quotes_hold: bool = False

    @property
    def is_flagged(self) -> bool:
        """Whether the memory may no longer hold."""
        return self.state in ("changed", "gone")

    @property
    def path(self) -> str:
        """The path to show to a reader."""
        is_as_written = self.citation.is_named or self.citation.is_pattern
        return self.citation.path if is_as_written else self.now.path


class NamedPath(NamedTuple):
    """A path in a memory's text, with what is needed to tell whether it existed at the time."""

    name: str
    #: The path that it stood for when the memory was written, if that was recorded.
    recorded: str = ""
    memory_id: str = ""
    created: str = ""
    verified: str = ""
