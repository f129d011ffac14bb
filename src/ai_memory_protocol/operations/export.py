"""Writing every memory out, as JSON Lines or as Markdown."""

import os
from collections.abc import Sequence

from ..model import limits
from ..model.errors import InvalidInputError, StorageError, one_of
from ..model.memory import Memory
from ..model.outcomes import Exported
from ..model.records import to_json_line
from ..model.results import Progress
from ..search.catalog import Filter
from ..store.location import contains
from ..textfile import read_bytes, replace_file
from ..transaction.storage import Storage


def export(
    storage: Storage, path: str, *, format: str, overwrite: bool, progress: Progress
) -> Exported:
    """Write a file of JSON Lines, or a folder of Markdown."""
    format = one_of("format", format, ("jsonl", "markdown"))
    memories, warnings = storage.read(lambda view: (view.catalog.select(Filter()), view.warnings))
    if format == "markdown":
        from ..notes.export import export_folder

        exported = export_folder(memories, path, overwrite=overwrite, progress=progress)
    elif contains(storage.root, path) and not path.endswith(".jsonl"):
        raise InvalidInputError(f"{path} is in the workspace. Export to a file ending in .jsonl.")
    else:
        exported = _export_lines(memories, path, overwrite=overwrite, progress=progress)
    return exported._replace(warnings=warnings)


def _export_lines(
    memories: Sequence[Memory], path: str, *, overwrite: bool, progress: Progress
) -> Exported:
    lines = []
    for done, memory in enumerate(memories, 1):
        lines.append(to_json_line(memory))
        progress(done, len(memories))
    data = "".join(lines).encode()
    must_match = os.path.exists(path) and not overwrite
    if must_match and read_bytes("", path, limits.IMPORT_BYTES) not in (data, b""):
        raise StorageError(f"{path} holds other text. Name another file, or pass --force.")
    replace_file(path, data)
    return Exported(written=[os.path.basename(path)], unchanged=[], memories=len(memories))
