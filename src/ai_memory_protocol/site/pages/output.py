"""Writing the site's own files: only those that differ, and removing those that have gone."""

import json
from contextlib import suppress
from pathlib import Path

_RECORD = ".memory-site.json"


class Output:
    """The folder of the built site."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._written: set[str] = set()
        try:
            record = json.loads((folder / _RECORD).read_bytes())
            self._files_before, self.documents_before = (
                set(record["files"]),
                set(record["documents"]),
            )
        except (OSError, ValueError, KeyError, TypeError):
            self._files_before, self.documents_before = set(), set()

    def write(self, path: Path, content: str | bytes) -> None:
        """Write a file, unless it already has this content."""
        data = content.encode(errors="replace") if isinstance(content, str) else content
        self._written.add(path.relative_to(self._folder).as_posix())
        try:
            if path.read_bytes() == data:
                return
        except FileNotFoundError:
            path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)

    def finish(self, documents: set[str], *, kept: set[Path]) -> None:
        """Remove what the last build wrote and this one did not, and record both for the next."""
        # Where file names ignore case, an old name may be that of a file written just now.
        written = {name.casefold(): self._folder / name for name in self._written}
        for name in self._files_before - self._written:
            path = self._folder / name
            with suppress(OSError):
                is_rewritten = name.casefold() in written and path.samefile(
                    written[name.casefold()]
                )
                is_inside = path.resolve().is_relative_to(self._folder.resolve())
                if is_inside and not is_rewritten and path not in kept:
                    path.unlink()
        record = {"files": sorted(self._written), "documents": sorted(documents)}
        (self._folder / _RECORD).write_text(json.dumps(record), encoding="utf-8")
