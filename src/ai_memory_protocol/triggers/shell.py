"""Splitting a shell command line into its simple commands. It is only read, and never run."""

import os

_SEPARATORS = ";&|()\n"
_BLANKS = " \t\r"
#: What continues a command on the next line. Windows has both Git Bash and PowerShell.
_CONTINUATIONS = "\\" if os.sep == "/" else "\\`"
_DEEPEST_NESTING = 20


def simple_commands(text: str) -> list[list[str]]:
    """Return the words of each command in a pipeline, a list or a substitution, without quotes.

    ``<`` and ``>`` are words of their own. Comments are left out, and so is a here-document unless
    a shell reads it. Unlike shlex, this takes any text, such as one with an open quote.
    """
    reader = _Reader(text)
    reader.read(closing="", depth=0)
    return [words for words in reader.commands if words]


def program_name(word: str) -> str:
    """Return the name of the program that a command's first word starts."""
    return word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")


def is_shell(word: str) -> bool:
    """Whether a word names a shell."""
    return program_name(word).lower() in ("sh", "bash", "zsh", "dash", "pwsh", "powershell", "cmd")


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0
        self.commands: list[list[str]] = []

    def read(self, closing: str, depth: int) -> None:
        """Read commands up to the character that closes a substitution, or to the end."""
        words: list[str] = []
        #: Each here-document that begins on the next line: its delimiter, and whether it is code.
        documents: list[tuple[str, bool]] = []
        open_brackets = 0
        while character := self._text[self._at : self._at + 1]:
            if character == closing and not open_brackets:
                self._at += 1
                break
            if character in _BLANKS:
                self._at += 1
            elif character in _CONTINUATIONS and self._text.startswith("\n", self._at + 1):
                self._at += 2
            elif character == "#":
                self._skip_to("\n")
            elif self._take("<<<"):
                words.append("<")
            elif self._take("<<-") or self._take("<<"):
                while self._take(" "):
                    pass
                documents.append((self._word(closing, depth), any(map(is_shell, words))))
            elif character in "<>":
                words.append(character)
                self._at += 1
                self._take("&")
            elif character in _SEPARATORS:
                self._at += 1
                self.commands.append(words)
                words = []
                if character in "()":
                    open_brackets = max(open_brackets + (1 if character == "(" else -1), 0)
                while character == "\n" and documents:
                    delimiter, is_code = documents.pop(0)
                    if not is_code:
                        self._skip_document(delimiter)
            elif word := self._word(closing, depth):
                words.append(word)
        self.commands.append(words)

    def _word(self, closing: str, depth: int) -> str:
        parts, quote = [], ""
        while character := self._text[self._at : self._at + 1]:
            if not quote and (character in f"{_SEPARATORS}{_BLANKS}<>" or character == closing):
                break
            self._at += 1
            can_expand = quote != "'" and depth < _DEEPEST_NESTING
            if character == quote:
                quote = ""
            elif character in "'\"" and not quote:
                quote = character
            elif character == "\\" and quote != "'" and os.sep == "/":
                parts.append(self._text[self._at : self._at + 1].replace("\n", ""))
                self._at += 1
            elif can_expand and (character == "`" or (character == "$" and self._take("("))):
                self.read(closing="`" if character == "`" else ")", depth=depth + 1)
                parts.append("$()")
            else:
                parts.append(character)
        return "".join(parts)

    def _take(self, text: str) -> bool:
        is_next = self._text.startswith(text, self._at)
        if is_next:
            self._at += len(text)
        return is_next

    def _skip_to(self, character: str) -> None:
        found = self._text.find(character, self._at)
        self._at = len(self._text) if found < 0 else found

    def _skip_document(self, delimiter: str) -> None:
        while self._at < len(self._text):
            start = self._at
            self._skip_to("\n")
            line = self._text[start : self._at]
            self._at += 1
            if line.strip() == delimiter:
                return
