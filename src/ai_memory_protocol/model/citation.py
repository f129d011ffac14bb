"""A pointer from a memory to code, as it is kept in the ``cites`` field."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from . import ids, quotes
from .memory import Memory

_RESERVED = r"[%,@:\[\"\s]"
#: The marks before the last, which is a symbol and may have dots of its own.
_MARKS = 6
_MOST_NAMED_PATHS = 50
#: The ``context`` of a glob that was imported before any file matched it. It does not flag.
NOT_YET_MATCHED = "new"
# Without a slash, only these endings tell a file name from an attribute or a host name.
_FILE_ENDINGS = frozenset(
    "bat c cc cfg cjs cmake conf cpp cs css csv cxx dart ex exs go gradle h hpp hs html ini ipynb "
    "java js json jsx kt lock lua md mjs mk mod php proto ps1 py pyi rb rs rst scala scss sh sql "
    "svelte swift tf toml ts tsx txt vue xml yaml yml zig".split()
)


class Citation(NamedTuple):
    """Code that is known by its content, so that no commit has to survive.

    It is a whole file, some lines, a symbol, a folder (the path ends in a slash) or a glob.
    """

    #: From the top of the repository, with forward slashes.
    path: str
    #: The first and last line, counted from 1; both 0 for a whole file.
    start: int = 0
    end: int = 0
    #: A digest of the cited text. A citation written by hand may have none yet.
    digest: str = ""
    #: The git blob of the file at the time, for showing what changed.
    blob: str = ""
    #: A short digest of the first line, by which the text is found fast.
    anchor: str = ""
    #: Short digests of the lines above and below, and a mark if the text stood in the file twice.
    context: str = ""
    #: A fingerprint of the cited code that formatting and comments do not change.
    fingerprint: str = ""
    #: The same for the symbol that encloses the cited lines.
    enclosing: str = ""
    #: The cited symbol, or the one that encloses the cited lines, such as ``Token.expired``.
    symbol: str = ""
    #: Whether the whole symbol is cited, wherever it goes and however it grows.
    follows_symbol: bool = False
    #: Whether this is only a path that the memory's text names.
    is_named: bool = False
    #: The packed pins of the memory's quotes that belong to this citation.
    quote_pins: str = ""
    #: One of those quotes, where it is checked on its own. The ``cites`` field never has this.
    quote: str = ""

    @property
    def quote_pin(self) -> quotes.QuotePin | None:
        """The pin of ``quote``. A quote that was written by hand has none."""
        digest = quotes.digest(self.quote)
        return next((p for p in quotes.unpack_pins(self.quote_pins) if p.digest == digest), None)

    @property
    def without_quote(self) -> Self:
        """The citation that ``quote`` belongs to."""
        return self._replace(quote="")

    @property
    def label(self) -> str:
        """The citation as a person gives it: ``path``, ``path:10-20`` or ``path::symbol``."""
        return f"{self.path}::{self.symbol}" if self.follows_symbol else self.span

    @property
    def span(self) -> str:
        """The path with the lines, if there are any."""
        return f"{self.path}:{self.start}-{self.end}" if self.start else self.path

    @property
    def is_pattern(self) -> bool:
        """Whether this is a folder or a glob, which says where a memory applies."""
        if self.digest or self.start or self.follows_symbol or self.is_named:
            return False
        return self.path.endswith("/") or is_glob(self.path)


def is_glob(path: str) -> bool:
    """Whether a path has a wildcard."""
    return any(wildcard in path for wildcard in "*?[{")


def split_span(text: str) -> tuple[str, int, int]:
    """Split ``path``, ``path:10`` or ``path:10-20`` into the path, first line and last line."""
    path, _, lines = text.rpartition(":")
    first, dash, last = lines.partition("-")
    numbers = (first, last if dash else first)
    if path and all(number.isdecimal() and len(number) <= 9 for number in numbers):
        return path, int(numbers[0]), int(numbers[1])
    return text, 0, 0


def items(field: str) -> list[str]:
    """Split the value of a ``cites`` field into one text for each citation."""
    return [item for item in map(str.strip, field.split(",")) if item]


def unpack(field: str) -> list[Citation]:
    """Read the value of a ``cites`` field."""
    return [unpack_item(item) for item in items(field)]


def unpack_item(item: str) -> Citation:
    """Read one citation."""
    target, _, tail = item.partition("@")
    tail, _, quote_part = tail.partition("@")
    quote_pins, _, quote = quote_part.partition("@")
    target, start, end = split_span(target)
    path, _, cited_symbol = target.partition("::")
    marks = tail.split(".", _MARKS)
    marks += [""] * (_MARKS + 1 - len(marks))
    digest, blob, anchor, context, fingerprint, enclosing, enclosing_symbol = marks
    return Citation(
        path=_unescaped(path),
        start=start,
        end=end,
        digest=digest,
        blob=blob,
        anchor=anchor,
        context=context,
        fingerprint=fingerprint,
        enclosing=enclosing,
        symbol=_unescaped(cited_symbol or enclosing_symbol),
        follows_symbol=bool(cited_symbol),
        quote_pins=quote_pins,
        quote=_unescaped(quote),
    )


def pack(citations: Iterable[Citation]) -> str:
    """Write the value of a ``cites`` field."""
    return ", ".join(dict.fromkeys(map(pack_item, citations)))


def pack_item(cited: Citation) -> str:
    """Write one citation. A reader of format 1 takes the first four marks and skips the rest."""
    target, symbol = _escaped(cited.path), _escaped(cited.symbol)
    marks = [cited.digest, cited.blob, cited.anchor, cited.context]
    marks += [cited.fingerprint, cited.enclosing]
    if cited.follows_symbol:
        target += f"::{symbol}"
    else:
        marks.append(symbol)
    while marks and not marks[-1]:
        marks.pop()
    span = cited._replace(path=target).span
    return "@".join((span, ".".join(marks), cited.quote_pins, _escaped(cited.quote))).rstrip("@")


def citations_of(memory: Memory) -> list[Citation]:
    """Return what a memory cites."""
    return unpack(memory.fields["cites"]) if "cites" in memory.fields else []


def paths_in(text: str) -> list[str]:
    """Return the words of a text that look like the paths of files or folders."""
    if "/" not in text and text.count(".") == text.count(". ") + text.endswith("."):
        return []
    found: dict[str, None] = {}
    for word in text.split():
        if ("/" in word or "." in word[:-1]) and "://" not in word and len(word) < 500:
            for part in re.findall(r"[\w.@+*/-]+", word):
                path = part.strip("*").rstrip(".").removeprefix("./")
                if _looks_like_path(path):
                    found[path] = None
    return list(found)[:_MOST_NAMED_PATHS]


def named_paths(memory: Memory) -> dict[str, str]:
    """Return each path that a memory's text names, with the one it stood for when it was written.

    That is empty where nothing was recorded. ``auth.py`` may have stood for ``src/auth.py``.
    """
    named = paths_in(f"{memory.title} {memory.body}")
    recorded = [cited.path for cited in unpack(memory.field("named_paths"))] if named else []
    recorded.sort(key=len)
    found = {name: next((path for path in recorded if ends_in(path, name)), "") for name in named}
    return {name: path for name, path in found.items() if path or is_surely_a_path(name)}


def is_surely_a_path(name: str) -> bool:
    """False for a word such as "and/or", which is a path only if there is such a file."""
    return name.endswith("/") or "." in name.rpartition("/")[2]


def ends_in(path: str, name: str) -> bool:
    """Whether a path is the name, or the name within some folder."""
    return f"/{path_key(path).rstrip('/')}".endswith(f"/{path_key(name).rstrip('/')}")


def has_references(memory: Memory) -> bool:
    """Whether a memory cites code or names a path."""
    return "cites" in memory.fields or bool(paths_in(f"{memory.title} {memory.body}"))


def references(memory: Memory) -> list[tuple[str, str]]:
    """Return the index's path and packed form of each citation. A named path is not packed."""
    found = [(path, item) for item, path in indexed_items(memory).items()]
    return found + [(path_key(path or name), "") for name, path in named_paths(memory).items()]


def indexed_items(memory: Memory) -> dict[str, str]:
    """Return each packed citation with its :func:`index_path`, and then each quote as one more.

    A quote goes with the citation that has its pin. One that was written by hand has no pin, and
    goes with every cited file.
    """
    cited = {item: unpack_item(item) for item in items(memory.field("cites"))}
    found = {item: index_path(each) for item, each in cited.items()}
    for quote in quotes.quotes_of(memory):
        options = [each._replace(quote=quote) for each in cited.values() if not each.is_pattern]
        for each in [each for each in options if each.quote_pin] or options:
            found[pack_item(each)] = index_path(each)
    return found


def index_path(cited: Citation) -> str:
    """Return the path under which a citation is indexed: for a glob, the folder it starts from."""
    return path_key(fixed_folder(cited.path) if cited.is_pattern else cited.path)


def fixed_folder(pattern: str) -> str:
    """Return the folder that holds all that a pattern matches, with a slash; ``./`` for the top."""
    fixed = re.split(r"[*?\[{]", pattern, maxsplit=1)[0]
    return fixed[: fixed.rfind("/") + 1] or "./"


def path_key(path: str) -> str:
    """Return the spelling by which paths are compared: systems store accents in two ways."""
    return ids.normalized("NFC", path)


def _looks_like_path(word: str) -> bool:
    parts = word.removesuffix("/").split("/")
    if "*" in word or any(part in ("", ".", "..", ".git") for part in parts):
        return False
    if "/" in word:
        return not word.replace("/", "").replace(".", "").isdigit()
    stem, _, ending = word.rpartition(".")
    return bool(stem) and ending in _FILE_ENDINGS


def _escaped(text: str) -> str:
    return re.sub(_RESERVED, lambda found: "%" + found[0].encode().hex("%"), text)


def _unescaped(text: str) -> str:
    if "%" not in text:
        return text
    return re.sub(
        r"(?:%[0-9a-fA-F]{2})+",
        lambda found: bytes.fromhex(found[0].replace("%", "")).decode("utf-8", "replace"),
        text,
    )
