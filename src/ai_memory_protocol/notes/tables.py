"""What the index keeps for notes, so that no call has to read them all."""

import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from ..model import ids
from ..model.errors import InvalidInputError
from ..model.memory import Memory
from ..search import tokens
from ..search.fulltext import TOKENIZER
from ..search.projections import Projection
from . import paths, tags
from .spellings import link_targets, names_of, spellings

#: A part's id is its note's row, followed by this many bits for its place in the note.
PART_BITS = 20
_INNERMOST_LINK = re.compile(r"\[\[((?:[^\[\]\n]|\[[^\[\]\n]*\])+)\]\]")
_Rows = Sequence[tuple[int, Memory]]


def comparable(value: Any) -> str:
    """Return one text for all the values that a condition on front matter takes as equal."""
    try:
        return repr(float(value))
    except (TypeError, ValueError, OverflowError):
        return str(value)


def _fill_names(db: sqlite3.Connection, rows: _Rows) -> None:
    named = [(name, kind, row) for row, memory in rows for kind, name in names_of(memory)]
    db.executemany("INSERT INTO names VALUES (?, ?, ?)", named)
    notes = [(row, memory) for row, memory in rows if memory.type == "note"]
    db.executemany(
        "INSERT INTO notes VALUES (?, ?)", [(row, paths.permalink_of(note)) for row, note in notes]
    )
    db.executemany(
        "INSERT OR IGNORE INTO mentions VALUES (?, ?)",
        [
            (name, row)
            for row, note in notes
            for link in _INNERMOST_LINK.findall(f"{note.field('front_matter')}\n{note.body}")
            for target in link_targets(link.strip(), note)
            for name in spellings(target)
        ],
    )


def _fill_values(db: sqlite3.Connection, rows: _Rows) -> None:
    from .note import Note

    for row, memory in rows:
        if memory.type != "note":
            continue
        note = Note(memory)
        try:
            own_tags, kind = tags.plain(note.own.values.get("tags")), note.own.word("type")
            values = note.values | {"tags": own_tags or None}
        except InvalidInputError:
            own_tags, kind, values = [], "", {}  # Reading the note reports its front matter.
        db.execute("INSERT INTO front_matter VALUES (?, ?)", (row, json.dumps(values)))
        labels = [("tag", ids.key(tag)) for tag in (*own_tags, *memory.tags)]
        labels += [("type", paths.kebab(kind or "note")), *_equalities(values, "value ")]
        db.executemany(
            "INSERT OR IGNORE INTO labels VALUES (?, ?, ?)",
            [(storable(name), storable(value), row) for name, value in labels],
        )


def _equalities(values: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _equalities(value, f"{prefix}{key}.")
        for item in value if isinstance(value, list) else [value]:
            yield f"{prefix}{key}", comparable(item)


def storable(text: str) -> str:
    """YAML's escapes can spell half of a surrogate pair, which SQLite refuses."""
    return text.encode("utf-8", "replace").decode()


def _fill_parts(db: sqlite3.Connection, rows: _Rows) -> None:
    from .note import Note

    parts: list[tuple[object, ...]] = []
    texts = []
    for row, memory in rows:
        if memory.type != "note":
            continue
        note, first = Note(memory), row << PART_BITS
        updated = memory.field("updated_at") or memory.field("created_at")
        for part_id, seen in enumerate(note.outline.observations, first):
            time = (seen.time.kind, *seen.time.span) if seen.time else (None, None, None)
            parts.append((part_id, row, "observation", seen.category, *time, updated))
            texts.append((part_id, "", f"{seen.category} {seen.content} {seen.context}"))
        first += len(note.outline.observations)
        for part_id, relation in enumerate(note.relations, first):
            parts.append((part_id, row, "relation", None, None, None, None, updated))
            texts.append((part_id, f"{note.title} {relation.target}", relation.type))
    db.executemany("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", parts)
    db.executemany(
        "INSERT INTO part_text (rowid, title, body) VALUES (?, ?, ?)",
        [(part_id, tokens.spaced(title), tokens.spaced(body)) for part_id, title, body in texts],
    )


#: Every memory's names, and the names that notes link to.
NAMES = Projection(
    "names",
    {
        "names": (
            "CREATE TABLE names (name TEXT, kind INT, row INT, PRIMARY KEY (name, kind, row))"
            " WITHOUT ROWID",
            "CREATE INDEX names_row ON names (row)",
        ),
        "notes": ("CREATE TABLE notes (row INTEGER PRIMARY KEY, permalink TEXT)",),
        "mentions": (
            "CREATE TABLE mentions (name TEXT, row INT, PRIMARY KEY (name, row)) WITHOUT ROWID",
            "CREATE INDEX mentions_row ON mentions (row)",
        ),
    },
    _fill_names,
)
#: The notes' front matter, and their tags, types and values as labels to look up.
VALUES = Projection(
    "note values",
    {
        "front_matter": ("CREATE TABLE front_matter (row INTEGER PRIMARY KEY, json TEXT)",),
        "labels": (
            "CREATE TABLE labels (name TEXT, value TEXT, row INT, PRIMARY KEY (name, value, row))"
            " WITHOUT ROWID",
            "CREATE INDEX labels_row ON labels (row)",
        ),
    },
    _fill_values,
)
#: The notes' observations and relations.
PARTS = Projection(
    "note parts",
    {
        "parts": (
            "CREATE TABLE parts (id INTEGER PRIMARY KEY, row INT, kind TEXT, category TEXT,"
            " time_kind TEXT, start, end, updated TEXT)",
            "CREATE INDEX parts_row ON parts (row)",
            "CREATE INDEX parts_category ON parts (category, kind, updated, row)",
            "CREATE INDEX parts_time ON parts (start) WHERE time_kind NOTNULL",
            f'CREATE VIRTUAL TABLE part_text USING fts5 (title, body, tokenize = "{TOKENIZER}")',
            "CREATE TRIGGER parts_gone AFTER DELETE ON parts"
            " BEGIN DELETE FROM part_text WHERE rowid = old.id; END",
        )
    },
    _fill_parts,
)
