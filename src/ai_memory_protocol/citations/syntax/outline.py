"""What every parsed file offers, whatever its language."""

from typing import NamedTuple, Protocol

#: Tokens that stand for structure: a statement's end, a block's start, and a block's end.
BREAK, INDENT, DEDENT = MARKERS = b"\0;", b"\0{", b"\0}"
#: What separates a heading from its parent, where two headings have one title.
WITHIN = " > "


class Token(NamedTuple):
    """A piece of code in its plainest spelling, with its first and last line."""

    text: bytes
    start: int
    end: int


class Symbol(NamedTuple):
    """A definition or a section. Its name includes those around it, as in ``Token.expired``."""

    name: str
    #: The last part of the name.
    own_name: str
    start: int
    end: int
    #: The bytes that it takes up. A line may hold more than one symbol.
    offsets: tuple[int, int] = (0, 0)


class Outline(Protocol):
    """A parsed file."""

    @property
    def symbols(self) -> list[Symbol]:
        """The symbols, in the order in which they begin."""

    @property
    def has_errors(self) -> bool:
        """Whether a part of the file did not parse."""

    def is_sound(self, start: int, end: int) -> bool:
        """Whether the tokens of these lines can be trusted."""

    def tokens(self, *, typed: bool = False) -> list[Token]:
        """Return the file's code. Type annotations that have no effect need ``typed``."""

    def tokens_of(self, symbol: Symbol) -> list[Token]:
        """Return one symbol's code."""

    def setting_of(self, symbol: Symbol) -> list[Token]:
        """Return the code outside a symbol that decides its value, or who can use it."""

    def is_signature(self, line: int) -> bool:
        """Whether a line only declares: it is in a function's head, or only gives a name a type."""

    def has_comment(self, start: int, end: int) -> bool:
        """Whether a comment or a docstring reaches into these lines."""

    @property
    def earlier_reading(self) -> "Outline | None":
        """The file as earlier releases read it, if that may differ. Their pins need it."""
