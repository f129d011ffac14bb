"""The command line's one parser. It reads a command's definition from its function's signature.

Typer draws help and completion from the same definitions (see :mod:`.help`), but parses no command:
importing it takes longer than most commands do.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..model.errors import shown

_LISTS = (list[str], list[str] | None)
_NUMBERS = (int, int | None)
_PAIR = tuple[str, str] | None
#: The default of a parameter that has none.
REQUIRED: Any = object()


class UsageError(Exception):
    """The command line does not fit the command's definition."""


class Argument:
    """Marks a parameter, in ``Annotated``, as given by its position."""

    def __init__(
        self,
        *,
        help: str,
        metavar: str | None = None,
        complete: Callable[..., Iterable[str]] | None = None,
    ) -> None:
        self.help, self.metavar, self.complete = help, metavar, complete


class Option:
    """Marks a parameter, in ``Annotated``, as a flag. With no flags given, its name is the flag."""

    def __init__(
        self,
        *flags: str,
        help: str,
        metavar: str | None = None,
        complete: Callable[..., Iterable[str]] | None = None,
        panel: str | None = None,
    ) -> None:
        self.help, self.metavar, self.complete = help, metavar, complete
        self.flags, self.panel = flags, panel


class Parameter:
    """One argument or flag of a command."""

    def __init__(self, name: str, type: Any, default: Any, marker: Argument | Option) -> None:
        self.name, self.type, self.default, self.marker = name, type, default, marker
        #: Its spellings; none for an argument.
        self.flags: tuple[str, ...] = ()
        if isinstance(marker, Option):
            self.flags = marker.flags or (f"--{name.replace('_', '-')}",)


def _flag(name: str, kind: type, *flags: str, help: str) -> Parameter:
    return Parameter(name, kind, False if kind is bool else None, Option(*flags, help=help))


# The names begin with a dash so that no command's own parameter can have them.
DIRECTORY = _flag(
    "-dir", str, "--dir", "-d", help="The workspace. Else MEMORY_DIR, else the nearest above."
)
HELP = _flag("-help", bool, "--help", "-h", help="Show the help.")
VERSION = _flag("-version", bool, "--version", help="Show the version.")


def parameters(command: Callable[..., None]) -> list[Parameter]:
    """Return a command's definition."""
    hints = {name: hint for name, hint in command.__annotations__.items() if name != "return"}
    defaults = dict(command.__kwdefaults__ or {})
    # Keyword-only parameters of commands all have defaults, so the others are the positional ones.
    positional = [name for name in hints if name not in defaults]
    defaults.update(zip(reversed(positional), reversed(command.__defaults__ or ()), strict=False))
    return [
        Parameter(name, hint.__origin__, defaults.get(name, REQUIRED), hint.__metadata__[0])
        for name, hint in hints.items()
    ]


def parse(command: Callable[..., None], words: Sequence[str]) -> dict[str, Any]:
    """Return the command's keyword arguments, and the values of ``--dir`` and ``--help``."""
    defined = parameters(command)
    given: dict[str, Any] = {}
    positional = list(scan(words=iter(words), options=[*defined, DIRECTORY, HELP], given=given))
    if HELP.name in given:
        return given
    for argument in (parameter for parameter in defined if not parameter.flags):
        if positional and argument.type in _LISTS:
            given[argument.name], positional = positional, []
        elif positional:
            given[argument.name] = positional.pop(0)
        elif argument.default is REQUIRED:
            raise UsageError(
                f"Missing argument {argument.marker.metavar or argument.name.upper()}."
            )
    if positional:
        raise UsageError(
            f"Got unexpected extra argument {shown(positional[0])}. Put quotes around text that "
            "has spaces."
        )
    return given


def scan(
    words: Iterator[str], options: Iterable[Parameter], given: dict[str, Any]
) -> Iterator[str]:
    """Yield the words that are not flags, and store the flags met on the way in ``given``."""
    by_flag = {flag: option for option in options for flag in option.flags}
    for word in words:
        if word == "--":
            yield from words
        elif word.startswith("--"):
            flag, equals, value = word.partition("=")
            _store(_known(flag, by_flag), flag, value if equals else None, words, given)
        elif word.startswith("-") and word != "-":
            _store_short_flags(word, by_flag, words, given)
        else:
            yield word


def nearest(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that names the closest choice, with a space before it, if any is close."""
    from difflib import get_close_matches

    close = get_close_matches(word[:100], choices, n=1)
    return f" Did you mean {close[0]}?" if close else ""


def _store_short_flags(
    word: str, by_flag: Mapping[str, Parameter], words: Iterator[str], given: dict[str, Any]
) -> None:
    """Read ``-b``, ``-l3`` or ``-bl 3``: the first flag that takes a value takes the rest."""
    for at, letter in enumerate(word[1:], 2):
        option = _known(f"-{letter}", by_flag)
        if option.type is not bool:
            _store(option, f"-{letter}", word[at:] or None, words, given)
            return
        given[option.name] = True


def _known(flag: str, by_flag: Mapping[str, Parameter]) -> Parameter:
    if flag not in by_flag:
        hint = nearest(flag, by_flag) if flag.startswith("--") else ""
        hint = hint or " Put -- before text that begins with a dash."
        raise UsageError(f"No such option: {flag[:80]}.{hint}")
    return by_flag[flag]


def _store(
    option: Parameter, flag: str, attached: str | None, words: Iterator[str], given: dict[str, Any]
) -> None:
    if option.type is bool:
        if attached is not None:
            raise UsageError(f"{flag} takes no value.")
        given[option.name] = True
        return
    value = _next_value(flag, words) if attached is None else attached
    if option.type in _LISTS:
        given.setdefault(option.name, []).append(value)
    elif option.type == _PAIR:
        given[option.name] = (value, _next_value(flag, words))
    elif option.type in _NUMBERS:
        given[option.name] = _number(flag, value)
    else:
        given[option.name] = value


def _next_value(flag: str, words: Iterator[str]) -> str:
    value = next(words, None)
    if value is None:
        raise UsageError(f"{flag} is missing a value.")
    return value


def _number(flag: str, value: str) -> int:
    try:
        return int(value)
    except ValueError:
        raise UsageError(f"{flag} is {shown(value)}, which is not a whole number.") from None
