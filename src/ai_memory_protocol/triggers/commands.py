"""Which rules a shell command breaks."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..model import patterns
from ..transaction.reading import Transaction
from . import rules, shell
from .rules import Rule

#: Words that stand before the command that really runs.
_WRAPPERS = frozenset(
    "sudo doas env time nice nohup timeout command exec xargs watch npx "
    "if then else elif while until do ! {".split()
)
#: The options of those wrappers that take the next word as their value.
_WRAPPER_OPTIONS = ("-u", "-g", "-n", "-I", "-P", "-s", "-k")
#: Programs that run none of their arguments, so that another program's name there is a mention.
_RUNS_NOTHING = frozenset(
    "echo printf grep egrep rg ag man which type cat head tail less ls cd mkdir touch "
    "write-host write-output select-string".split()
)
#: Options whose value is prose, as in git commit -m or gh pr create --body.
_MESSAGE_OPTIONS = ("-m", "-am", "--message", "--title", "--body", "--notes", "--grep")
_DEEPEST_SHELL = 5


def rules_for(transaction: Transaction, command_line: str) -> list[Rule]:
    """Return the rules whose ``on_command`` matches one of the commands in a command line."""
    commands = commands_in(command_line)
    text = "\n".join(" ".join(words) for words in commands)
    return [
        rule
        for rule in rules.find(transaction, "on_command", text=text)
        if matches(patterns.compiled(rule.pattern), commands)
    ]


def commands_in(command_line: str) -> list[list[str]]:
    """Return the words of each command that would run, as typed and without its wrappers."""
    text = command_line.encode("utf-8", "replace").decode()
    return list(_commands(text, depth=0))


def matches(pattern: patterns.Pattern, commands: Sequence[Sequence[str]]) -> bool:
    """Whether a match begins at the start of a word of one of the commands."""
    return any(_matches_one(pattern, words) for words in commands)


def _commands(text: str, depth: int) -> Iterator[list[str]]:
    for typed in shell.simple_commands(text):
        words = _without_messages(typed)
        yield words
        if not (inner := _unwrapped(words)):
            continue
        yield _plain(inner)
        if depth < _DEEPEST_SHELL and (script := _script_of(inner)):
            yield from _commands(script, depth + 1)


def _without_messages(words: list[str]) -> list[str]:
    """Put an ellipsis for each message. ``python -m pip`` has none, as it is a single word."""
    kept = words[:1]
    for before, word in pairwise(words):
        option, equals, value = word.partition("=")
        if before in _MESSAGE_OPTIONS and len(word.split()) > 1:
            kept.append("...")
        elif equals and option in _MESSAGE_OPTIONS and len(value.split()) > 1:
            kept.append(f"{option}=...")
        else:
            kept.append(word)
    return kept


def _unwrapped(words: list[str]) -> list[str]:
    """Drop variable assignments, and wrappers such as ``sudo`` with their own options."""
    if words[:2] == ["command", "-v"]:
        return ["which", *words[2:]]
    is_wrapped = False
    for at, (before, word) in enumerate(pairwise(["", *words])):
        name, equals, _ = word.partition("=")
        is_option = word.startswith("-") or word[0].isdigit() or before in _WRAPPER_OPTIONS
        if shell.program_name(word) in _WRAPPERS:
            is_wrapped = True
        elif not (equals and name.isidentifier()) and not (is_wrapped and is_option):
            return words[at:]
    return []


def _plain(words: list[str]) -> list[str]:
    """Write ``/usr/bin/git -C api push`` as ``git push``."""
    program, arguments = shell.program_name(words[0]) or words[0], words[1:]
    while program == "git" and arguments and arguments[0] in ("-C", "-c", "--no-pager"):
        arguments = arguments[1:] if arguments[0] == "--no-pager" else arguments[2:]
    return [program, *arguments]


def _script_of(words: list[str]) -> str:
    """Return the commands that are given to ``eval``, or to a shell as in ``bash -lc SCRIPT``."""
    if words[0] == "eval":
        return " ".join(words[1:])
    if shell.program_name(words[0]).lower() in _RUNS_NOTHING:
        return ""
    start = next((at for at, word in enumerate(words) if shell.is_shell(word)), len(words))
    for at, option in enumerate(words[start:], start):
        is_short_c = option[0] in "-/" and option[1:].isalpha() and option.lower().endswith("c")
        if is_short_c or option.lower() == "-command":
            return " ".join(words[at + 1 :])
    return ""


def _matches_one(pattern: patterns.Pattern, words: Sequence[str]) -> bool:
    text, inner = " ".join(words), _unwrapped(list(words))
    last = len(words)
    if inner and shell.program_name(inner[0]).lower() in _RUNS_NOTHING:
        last = min(len(words) - len(inner), len(words) - 1) + 1
    starts: set[int] = set()
    at = 0
    for word in words[:last]:
        # A pattern may begin with the space before a word.
        starts.update((at - 1, at) if len(word.split()) == 1 else ())
        at += len(word) + 1
    position = 0
    while position < at and (found := pattern.search(text, position)):
        if found.span()[0] in starts:
            return True
        following = [start for start in starts if start > found.span()[0]]
        position = min(following, default=at)
    return False
