"""The files that a shell command names. The command is only read, and never run."""

import os
from collections.abc import Iterator
from itertools import pairwise

from ...triggers.shell import simple_commands

Lines = tuple[int, int] | None
#: Programs that show the content of the files that they are given.
_VIEWERS = frozenset("cat nl sed head tail less more bat awk grep rg type get-content gc".split())
_REMOVERS = frozenset("rm mv unlink del move remove-item move-item rename-item".split())
_FOLDER_CHANGERS = ("cd", "pushd", "set-location")
_SHELLS = ("sh", "bash", "zsh")
_LONGEST = 4_000


def named_files(command: str, folder: str) -> Iterator[tuple[str, bool, Lines]]:
    """Yield each file that it names or removes, whether it shows that file, and which lines."""
    commands = simple_commands(command[:_LONGEST])
    yield from _files_of(commands, folder)
    # Claude Code reports the folder that a command ended in, which may be below its start.
    folder, descent = os.path.normpath(folder), os.sep + _end_of(commands)
    if folder.endswith(descent):
        yield from _files_of(commands, folder.removesuffix(descent))


def _end_of(commands: list[list[str]]) -> str:
    """Return the folder that commands end in, from the one where they start."""
    return os.path.normpath(os.path.join("", *filter(None, map(_moves_to, commands))))


def _moves_to(words: list[str]) -> str:
    is_move = words[0].lower() in _FOLDER_CHANGERS and len(words) > 1
    return os.path.expanduser(words[-1]) if is_move else ""


def _files_of(commands: list[list[str]], folder: str) -> Iterator[tuple[str, bool, Lines]]:
    for words, following in pairwise([*commands, []]):
        program = os.path.basename(words[0]).lower()
        if target := _moves_to(words):
            folder = os.path.join(folder, target)
        elif program in _SHELLS and len(words) == 3 and words[1].endswith("c"):
            yield from _files_of(simple_commands(words[2]), folder)
        else:
            is_in_place = program == "sed" and any(w.startswith(("-i", "--in-")) for w in words)
            shows = program in _VIEWERS and not is_in_place
            removes = program in _REMOVERS or (program == "git" and _REMOVERS & {*words[1:2]})
            # In "nl app.py | sed -n 10,20p", the next command picks the lines.
            lines = _lines(words) or _lines(following)
            for before, word in pairwise(words):
                if word[:1] not in "-<>" and "\0" not in word:
                    for path in _expanded(word, folder):
                        if os.path.isfile(path):
                            yield path, shows and before != ">", lines
                        elif removes and not os.path.lexists(path):
                            yield path, False, None


def _expanded(word: str, folder: str) -> list[str]:
    if "*" not in word or " " in word or not os.path.isdir(folder):
        return [os.path.join(folder, word)]
    from fnmatch import filter as matching

    parent, pattern = os.path.split(os.path.join(folder, word))
    try:
        return [
            os.path.join(parent, name) for name in sorted(matching(os.listdir(parent), pattern))
        ]
    except OSError:
        return []


def _lines(words: list[str]) -> Lines:
    """Return the lines that ``sed -n 10,20p`` or ``head -n 20`` shows."""
    program = os.path.basename(words[0]) if words else ""
    for word in words[1:]:
        if program == "sed" and word.endswith("p"):
            first, _, last = word.split(";")[0].removesuffix("p").partition(",")
            if _is_number(first) and _is_number(last or first):
                return int(first), int(last or first)
        if program == "head" and _is_number(count := word.lstrip("-n")):
            return 1, int(count)
    return None


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 10
