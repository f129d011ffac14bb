"""Writing the site's own files: only those that differ, and removing those that have gone."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_RECORD = ".memory-site.json"


class Output:
    """The folder of the built site, with a record of what the last build wrote there."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._written: set[str] = set()
        #: For each page, the digest of its inputs together with the time of its file.
        self._stamps: dict[str, str] = {}
        try:
            record = json.loads((folder / _RECORD).read_bytes())
            files, documents = set(record["files"]), set(record["documents"])
            stamps = dict(record.get("stamps", {}))
        except (OSError, ValueError, KeyError, TypeError):
            files, documents, stamps = set(), set(), {}
        self._files_before: set[str] = files
        self._stamps_before: dict[str, str] = stamps
        self.documents_before: set[str] = documents

    def write(self, path: Path, content: str | bytes) -> None:
        """Write a file, unless it already has this content."""
        data = content.encode(errors="replace") if isinstance(content, str) else content
        self._written.add(self._name(path))
        try:
            if path.read_bytes() == data:
                return
        except FileNotFoundError:
            path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)

    def write_if_changed(self, path: Path, inputs: str, render: Callable[[], str]) -> None:
        """Render and write a page, unless the last build made it from the same inputs."""
        name = self._name(path)
        stamp = _stamp(path, inputs)
        if not stamp or stamp != self._stamps_before.get(name):
            self.write(path, render())
            stamp = _stamp(path, inputs)
        self._written.add(name)
        self._stamps[name] = stamp

    def finish(self, documents: set[str], *, kept: set[Path]) -> None:
        """Remove what the last build wrote and this one did not, and record both for the next."""
        # Where file names ignore case, an old name may be that of a file written just now.
        written = {name.casefold(): name for name in self._written}
        for name in self._files_before - self._written:
            path = self._folder / name
            with suppress(OSError):
                namesake = written.get(name.casefold())
                is_rewritten = namesake is not None and path.samefile(self._folder / namesake)
                is_inside = path.resolve().is_relative_to(self._folder.resolve())
                if is_inside and not is_rewritten and path not in kept:
                    path.unlink()
        record = {
            "files": sorted(self._written),
            "documents": sorted(documents),
            "stamps": self._stamps,
        }
        (self._folder / _RECORD).write_text(json.dumps(record), encoding="utf-8")

    def _name(self, path: Path) -> str:
        # Path.relative_to is slow enough to matter for thousands of pages.
        return str(path).removeprefix(f"{self._folder}{os.sep}").replace(os.sep, "/")


def _stamp(path: Path, inputs: str) -> str:
    """The file's time shows whether a build that was cut short has written it since."""
    try:
        return f"{inputs} {path.stat().st_mtime_ns}"
    except FileNotFoundError:
        return ""
