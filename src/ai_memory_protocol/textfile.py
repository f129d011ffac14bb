"""Text files as people save them, read so that they can be written back unchanged."""

import codecs
import os
import re
import time

from .model import limits
from .model.errors import InvalidInputError, NotFoundError, StorageError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Windows refuses a rename while a reader, such as a virus scanner, has either file open.
_RENAME_RETRIES = 50 if os.name == "nt" else 0


class TextFile:
    """Decoded text with its line endings intact, and how it was encoded."""

    def __init__(self, text: str, encoding: str, mark: bytes, damaged_line: int = 0) -> None:
        self.text, self.encoding, self.mark = text, encoding, mark
        #: The first line with bytes that could not be decoded, or 0.
        self.damaged_line = damaged_line

    @property
    def newline(self) -> str:
        """The line ending that most of the file uses."""
        both = self.text.count("\r\n")
        counts = {"\n": self.text.count("\n") - both, "\r\n": both}
        counts["\r"] = self.text.count("\r") - both
        return max(counts, key=counts.__getitem__)

    def checked(self, name: str) -> "TextFile":
        """Return the file, or refuse it if some of its bytes were not text."""
        if self.damaged_line:
            raise InvalidInputError(
                f"{name}:{self.damaged_line} is not valid UTF-8. Save it as UTF-8."
            )
        return self

    def encode(self, text: str) -> bytes:
        """Encode new text the way this file was."""
        return self.mark + text.encode(self.encoding)


def decode(data: bytes) -> TextFile:
    """Decode UTF-8, UTF-16 or UTF-32. Bytes that fit none become replacement characters."""
    mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))
    if not mark and data[:200].count(0) * 4 > len(data[:200]):
        encoding = "utf-16-le" if data[1:200:2].count(0) > data[:200:2].count(0) else "utf-16-be"
    data = data[len(mark) :]
    try:
        return TextFile(data.decode(encoding), encoding, mark)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding).count("\n") + 1
        return TextFile(data.decode(encoding, "replace"), encoding, mark, line)


def read_bytes(folder: str, name: str, limit: int = limits.FILE_BYTES) -> bytes | None:
    """Return a file's bytes, or ``None`` if there is no such file."""
    try:
        with open(os.path.join(folder, name), "rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > limit:
                data = b""
            elif size:
                data = file.read()
            else:  # A pipe has no size until it has been read.
                data = file.read(limit + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise StorageError(f"{name} cannot be read: {error.strerror}. Check the path.") from error
    if max(size, len(data)) > limit:
        raise StorageError(f"{name} is over the limit of {limit:,} bytes. Split it up.")
    return data


def read_text(path: str, limit: int = limits.FILE_BYTES) -> TextFile:
    """Return a file that a user named, or refuse it if it is missing or not text."""
    if (data := read_bytes("", path, limit)) is None:
        raise NotFoundError(f"There is no file {path}. Check the path.")
    return decode(data).checked(path)


def markdown_lines(text: str) -> list[str]:
    """Split where CommonMark does, keeping the line endings."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def split_lines(text: str) -> list[str]:
    """Split where docutils does, keeping the line endings."""
    if "\v" not in text and "\f" not in text:
        return text.splitlines(keepends=True)
    lines, start = [], 0
    for line in text.replace("\v", " ").replace("\f", " ").splitlines(keepends=True):
        lines.append(text[start : start + len(line)])
        start += len(line)
    return lines


def rename(source: str, target: str) -> None:
    """Move a file over another in one step. Use this in place of ``os.replace``."""
    for _ in range(_RENAME_RETRIES):
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(0.02)
    return os.replace(source, target)


def replace_file(path: str, data: bytes) -> None:
    """Write one file outside the workspace, whole or not at all."""
    path = os.path.realpath(path)
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(draft, "xb") as file:
            file.write(data)
        if os.path.exists(path):
            os.chmod(draft, os.stat(path).st_mode)
        rename(draft, path)
    except OSError as error:
        if os.path.exists(draft):
            os.remove(draft)
        raise StorageError(f"Cannot write {path}: {error.strerror}. Check the path.") from error
