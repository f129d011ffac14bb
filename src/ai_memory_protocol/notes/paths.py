"""A note's path as a file, and its permalink."""

import re
import unicodedata
from collections.abc import Callable, Container

from ..model import ids, limits, values
from ..model.errors import InvalidInputError, shown
from ..model.memory import Memory
from ..model.schema import TYPES

SUFFIXES = (".md", ".markdown")
# File systems stop at 255 bytes for one name, and a draft of the file needs a few more.
_NAME_BYTES = 230
_HAN = "\u3400-\u4dbf\u4e00-\u9fff"
# Latin letters that have no accent to take off.
_LETTERS = str.maketrans(
    dict(zip("ßæœøđðłþı", ("ss", "ae", "oe", "o", "d", "d", "l", "th", "i"), strict=True))
)


def kebab(text: str) -> str:
    """Return a text's words in lower case, joined by hyphens. Latin letters lose their accents."""
    if not text.isascii():
        text = re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text).replace("\ufe0f", "")
        text = re.sub(f"(?<=[{_HAN}])(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?=[{_HAN}])", "-", text)
    text = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", text).lower().translate(_LETTERS)
    text = re.sub(r"[^a-z0-9.]", _in_a_word, re.sub("['’]", "", text))
    return re.sub("-+", "-", text).strip("-")


def _in_a_word(found: re.Match[str]) -> str:
    return found[0] if unicodedata.category(found[0])[0] in "LNM" else "-"


def loose(name: str) -> str:
    """Return the form under which names compare, whatever their letter case and separators."""
    return re.sub(r"[\s_-]+", "-", ids.key(name.strip()))


def stem(path: str) -> str:
    """Return a path without its Markdown extension."""
    return path.rpartition(".")[0] if path.lower().endswith(SUFFIXES) else path


def permalink_for(path: str) -> str:
    """Return the permalink that a new note at this path asks for."""
    parts = stem(path).split("/")
    return "/".join(kebab(part) or ids.fingerprint(part) for part in parts)


def unused(permalink: str, taken: Container[str]) -> str:
    """Return a permalink, with a number if its loose form is taken."""
    return numbered(permalink, lambda candidate: loose(candidate) in taken)


def numbered(name: str, is_taken: Callable[[str], bool]) -> str:
    """Return a name, with the first number after it that makes it free."""
    candidate, number = name, 0
    while is_taken(candidate):
        number += 1
        candidate = f"{name}-{number}"
    return candidate


def path_for(folder: str, title: str) -> str:
    """Return the path of a note with this title."""
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f-]+', "-", title).strip(" .-") or ids.fingerprint(title)
    if len(encoded := name.encode()) > _NAME_BYTES - 3:
        name = f"{encoded[: _NAME_BYTES - 12].decode(errors='ignore')}-{ids.fingerprint(title)}"
    return f"{folder}/{name}.md".lstrip("/")


def checked(path: str) -> str:
    """Return a relative path with forward slashes, or refuse one that could lead elsewhere."""
    text = values.text("The path", path, limits.FIELD).replace("\\", "/")
    parts = [part for part in text.split("/") if part not in ("", ".")]
    if parts and (re.match(r"/|~/|~$|[A-Za-z]:(/|$)", text) or ".." in map(str.strip, parts)):
        raise InvalidInputError(
            f"The path {shown(path)} leaves the workspace. Give a relative one, such as specs/api."
        )
    for part in parts:
        if part[0] == "." or re.search(r"[\x00-\x1f]", part):
            raise InvalidInputError(
                f"The path {shown(path)} has a hidden name or a control character. Rename it."
            )
        limits.at_most(f"The name {shown(part)}", len(part.encode()), _NAME_BYTES + 10, "bytes")
    return "/".join(parts)


def checked_file(path: str) -> str:
    """Like :func:`checked`, for a note's own path. A missing extension is added."""
    clean = checked(path)
    if clean.lower().endswith(SUFFIXES):
        return clean
    if not clean or path.endswith("/") or re.search(r"\.[A-Za-z]{1,4}$", clean):
        raise InvalidInputError(
            f"The path {shown(path)} does not name a Markdown file. Give one like archive/plan.md."
        )
    return f"{clean}.md"


def permalink_of(memory: Memory) -> str:
    """Return a memory's permalink. One that was given none has one made from its ID."""
    return memory.field("permalink") or loose(memory.id.removeprefix(TYPES["note"].prefix))


def path_of(memory: Memory) -> str:
    """Return the path that a memory has as a Markdown file."""
    if memory.type == "note":
        return memory.field("note_path") or path_for("", memory.title)
    return path_for(TYPES[memory.type].stem if memory.type in TYPES else memory.type, memory.id)
