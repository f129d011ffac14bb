"""A three-way merge of one RST file, by memory and by field."""

import json
import os
import tempfile
from itertools import takewhile
from typing import NamedTuple, TypeVar

from ..model import ids, quotes, values
from ..model.memory import Memory
from ..model.schema import STAMP, Schema
from ..store import verbatim
from ..store.document import Document
from ..textfile import decode
from . import command, renames

Value = TypeVar("Value")
# Both sides set these as a matter of course, and the later date is right for both.
_LATEST_WINS = ("updated_at", "verified_at", "review_after")
#: Which side wins where both changed the same value: "ours", "theirs", or neither if empty.
Preference = str
#: Begins the line that stands for a memory in the text around the memories, which is its frame.
_SLOT = "\0slot "


class Merged(NamedTuple):
    """A merged file, and whether conflict markers stand in it."""

    data: bytes
    has_conflict: bool


class _ConflictError(Exception):
    pass


class _Side:
    """A version of the file: its memories, and the text around them with a slot for each."""

    def __init__(self, data: bytes, schema: Schema, base: "_Side | None" = None) -> None:
        """A memory that the ``base`` has gets the same key as there, even if it was renamed."""
        self.document = document = Document("", data, schema)
        lines = [line.rstrip("\r\n") for line in document.lines]
        entries = [entry for entry in document.entries if lines[entry.start].startswith("..")]
        self.memories = [document.memory(entry) for entry in entries]
        #: The key of each memory, by its line.
        self.keys: dict[int, str] = {}
        if base:
            for old, new in renames.match(base.memories, self.memories, schema):
                if old and new:
                    self.keys[new.line] = base.keys[old.line]
        self.blocks: dict[str, list[str]] = {}
        self.frame: list[str] = []
        at = 0
        for entry, memory in zip(entries, self.memories, strict=True):
            if memory.line not in self.keys:
                key = ids.key(memory.id)
                while key in self.blocks or (base and key in base.blocks):
                    key += "+"
                self.keys[memory.line] = key
            key = self.keys[memory.line]
            self.blocks[key] = lines[entry.start : entry.end]
            self.frame += [*lines[at : entry.start], _SLOT + key]
            at = entry.end
        self.frame += lines[at:]

    def frame_with(self, keys: set[str]) -> list[str]:
        """Return the frame with only these slots; the others go with the blank line above."""
        lines: list[str] = []
        for line in self.frame:
            if not line.startswith(_SLOT) or line.removeprefix(_SLOT) in keys:
                lines.append(line)
            elif lines and not lines[-1].strip():
                lines.pop()
        return lines


def merge(
    base_data: bytes, our_data: bytes, their_data: bytes, schema: Schema, prefer: Preference = ""
) -> Merged:
    """Merge two versions of a file. Our encoding and line endings are kept."""
    base = _Side(base_data, schema)
    ours, theirs = _Side(our_data, schema, base), _Side(their_data, schema, base)
    sides = (base, ours, theirs)
    # The base may hold markers, since git makes it by a merge of its own where there are several.
    if ours.document.obstacle or theirs.document.obstacle or decode(base_data).damaged_line:
        return merge_text(base_data, our_data, their_data)
    # Memories that one side added or removed stay out of the text merge, where they would collide.
    common = set(base.blocks) & set(ours.blocks) & set(theirs.blocks)
    frame, has_conflict = _merge_lines(
        base.frame_with(common), ours.frame_with(common), theirs.frame_with(common), prefer
    )
    _restore_slots(frame, ours.frame)
    _restore_slots(frame, theirs.frame)
    lines: list[str] = []
    done: set[str] = set()
    for line in frame:
        if not line.startswith(_SLOT):
            lines.append(line)
            continue
        key = line.removeprefix(_SLOT)
        old, mine, yours = (side.blocks.get(key, []) for side in sides)
        try:
            block = [] if key in done else _merge_memory(old, mine, yours, schema, prefer)
        except _ConflictError:
            block, has_conflict = ["<<<<<<< ours", *mine, "=======", *yours, ">>>>>>> theirs"], True
        done.add(key)
        if not block and lines and not lines[-1].strip():
            lines.pop()
        lines += block
    ours.document.replace(0, len(ours.document.lines), lines)
    return Merged(ours.document.to_bytes(), has_conflict)


def merge_entry(
    old: list[str], mine: list[str], yours: list[str], schema: Schema, prefer: Preference
) -> list[str] | None:
    """Merge one entry's lines, which are empty where it is absent. ``None`` is a conflict."""
    try:
        return _merge_memory(old, mine, yours, schema, prefer)
    except _ConflictError:
        return None


def _restore_slots(frame: list[str], side: list[str]) -> None:
    """Put each memory that the frame lacks below the text that it followed on its own side."""
    at = 0
    for line in filter(str.strip, side):
        if line in frame[at:]:
            at = frame.index(line, at) + 1
        elif at == 0 and not line.startswith(_SLOT):
            # This side's heading gave way to the other's, and its memories belong below that.
            at = len(list(takewhile(str.strip, frame)))
        elif line.startswith(_SLOT) and line not in frame:
            # What the other side added at the same place comes first.
            while _is_slot_of_other_side(frame[at : at + 2], side):
                at += 2
            frame[at:at] = ["", line]
            at += 2
            if at < len(frame) and frame[at]:
                frame.insert(at, "")


def _is_slot_of_other_side(lines: list[str], side: list[str]) -> bool:
    """Whether these are a blank line and then a memory that this side does not have."""
    return len(lines) == 2 and not lines[0] and lines[1].startswith(_SLOT) and lines[1] not in side


def _pick(old: Value, mine: Value, yours: Value, prefer: Preference = "") -> Value:
    if yours in (mine, old):
        return mine
    if mine == old:
        return yours
    if prefer:
        return mine if prefer == "ours" else yours
    raise _ConflictError


def _merge_memory(
    old: list[str], mine: list[str], yours: list[str], schema: Schema, prefer: Preference
) -> list[str]:
    try:
        return _pick(old, mine, yours)
    except _ConflictError:
        if not (mine and yours):
            return _pick(old, mine, yours, prefer)
    if not old:
        # Two new memories that share an ID: both are kept, and reading reports the pair.
        return [*mine, "", *yours]
    documents = [Document("", "\n".join(block).encode(), schema) for block in (old, mine, yours)]
    was, ours, theirs = (document.memory(document.entries[0]) for document in documents)
    options = [_options(*pair) for pair in zip(documents, (was, ours, theirs), strict=True)]
    merged = {
        name: _merge_option(name, [side.get(name, "") for side in options], schema, prefer)
        for name in options[1] | options[2]
        if name != STAMP
    }
    if "former_ids" in merged and not schema.is_team_field("former_ids"):
        # Where both sides renamed it, links may have been made to the ID that loses.
        names = values.items((*values.items(merged["former_ids"]), ours.id, theirs.id))
        merged["former_ids"] = tuple(name for name in names if name != merged.get("id"))
    changed = {name: value for name, value in merged.items() if value != options[1].get(name, "")}
    title = _pick(was.title, ours.title, theirs.title, prefer)
    result = documents[1]
    result.edit(result.entries[0], changed, title if title != ours.title else None)
    _merge_body(documents, [was.body, ours.body, theirs.body], prefer)
    result.stamp(result.entries[0])
    lines = result.source(result.entries[0])
    lines[0] = lines[0].replace(ours.type, _pick(was.type, ours.type, theirs.type, prefer), 1)
    return lines


def _merge_body(documents: list[Document], bodies: list[str], prefer: Preference) -> None:
    """Merge the three bodies into the second document."""
    result, contents = documents[1], [document.entries[0].content for document in documents]
    try:
        content = _pick(*contents)
    except _ConflictError:
        # Stored forms do not mix: a backslash means one thing in an escaped block, and another
        # outside it. Only where no side is encoded is the source merged, so markup stays markup.
        old, mine, yours = (body.split("\n") for body in bodies)
        lines, has_conflict = _merge_lines(old, mine, yours, prefer)
        if has_conflict:
            raise
        content = "\n".join(lines) if contents == bodies else verbatim.encode_body("\n".join(lines))
    if content != contents[1]:
        result.set_content(result.entries[0], content.split("\n") if content else [])


def is_set(name: str, schema: Schema) -> bool:
    """Whether a field's value is a list whose items merge one by one."""
    if name in ("former_ids", "quotes"):
        return not schema.is_team_field(name)
    return name in ("tags", "cites", "named_paths", "layer_links") or name in schema.links


def merged_value(name: str, versions: list[str], schema: Schema) -> str | None:
    """Return what the base's, our and their value of a field merge to; ``None`` for a conflict."""
    try:
        value = _merge_option(name, versions, schema, prefer="")
    except _ConflictError:
        return None
    return value if isinstance(value, str) else ", ".join(value)


def _options(document: Document, memory: Memory) -> dict[str, str]:
    written = document.entries[0].options
    return {name: memory.fields.get(name, option.value) for name, option in written.items()}


def _merge_option(
    name: str, versions: list[str], schema: Schema, prefer: Preference
) -> str | tuple[str, ...]:
    old, mine, yours = versions
    if is_set(name, schema) and yours != old:
        split = quotes.unpack if name == "quotes" else values.items
        before, ours, theirs = (split(" ".join(side.split())) for side in (old, mine, yours))
        removed = set(before) - (set(ours) & set(theirs))
        kept = tuple(item for item in dict.fromkeys((*ours, *theirs)) if item not in removed)
        return quotes.pack(kept) if name == "quotes" else kept
    if name in _LATEST_WINS and old not in (mine, yours):
        return max(mine, yours)
    return _pick(old, mine, yours, prefer)


def _merge_lines(
    old: list[str], mine: list[str], yours: list[str], prefer: Preference
) -> tuple[list[str], bool]:
    try:
        return list(_pick(old, mine, yours)), False
    except _ConflictError:
        # As JSON strings, lines may hold anything: git takes a null byte for binary data.
        sides = ("".join(f"{json.dumps(line)}\n" for line in side) for side in (old, mine, yours))
        base, ours, theirs = (side.encode() for side in sides)
        data, has_conflict = merge_text(base, ours, theirs, *([f"--{prefer}"] if prefer else []))
        merged = data.decode().splitlines()
        return [json.loads(line) if line[0] == '"' else line for line in merged], has_conflict


def merge_text(old: bytes, mine: bytes, yours: bytes, *flags: str) -> Merged:
    """Merge by lines, as stock git does. The flags are those of ``git merge-file``."""
    with tempfile.TemporaryDirectory() as folder:
        for name, data in (("ours", mine), ("base", old), ("theirs", yours)):
            with open(os.path.join(folder, name), "wb") as file:
                file.write(data)
        try:
            merged = command.run(folder, "merge-file", "-p", *flags, "ours", "base", "theirs")
        except command.GitError as error:
            # Git exits with the number of conflicts, or above 127 when it could not merge at all.
            return Merged(error.output if 0 < error.status <= 127 else mine, has_conflict=True)
    return Merged(merged, has_conflict=False)
