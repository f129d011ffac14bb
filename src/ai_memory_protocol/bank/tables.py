"""The memory bank's sections, and a row as a memory.

One column is the memory's title and the other its body, so an edit of the memory is an edit of the
row. The field ``bank_row`` holds the rest as JSON: ``section``, ``id``, ``timestamp`` and, only
where they apply:

``blank``    the values that no title or body can be, such as NULL, by column
``label``    a fingerprint of the title that stands in for a blank column
``divider``  the line between the two columns, when the first is no title and shares the body
"""

import hashlib
import json
import random
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, timedelta
from itertools import chain, count
from typing import Any, NamedTuple

from ..model import ids, limits, values
from ..model.draft import Draft
from ..model.errors import InvalidInputError, one_of, shown
from ..model.memory import Memory
from ..model.schema import TYPES
from ..store import naming

FIELD = "bank_row"
#: The largest integer that JavaScript holds exactly.
MAX_ID = 2**53 - 1
_EPOCH = datetime(2025, 1, 1, tzinfo=UTC)
_LONGEST_TITLE = 200
# The bodies that the empty_body gate refuses.
_EMPTY_BODIES = (None, "", "TODO: Add description.")

Columns = Mapping[str, str | None]


class Section(NamedTuple):
    """One of the five tables."""

    name: str
    type: str
    columns: tuple[str, ...]
    required: str
    #: The columns that become the title, if any does, and the body.
    head: str
    detail: str


def _titled_section(name: str, type: str, *, head: str, detail: str) -> Section:
    return Section(name, type, (head, detail), required=head, head=head, detail=detail)


SECTIONS = {
    section.name: section
    for section in (
        Section(
            "product_context", "fact", ("content",), required="content", head="", detail="content"
        ),
        Section(
            "decisions", "dec", ("reason", "outcome"), required="", head="outcome", detail="reason"
        ),
        _titled_section("progress", "mem", head="update_summary", detail="status"),
        _titled_section("focus", "goal", head="area", detail="details"),
        _titled_section("system_patterns", "fact", head="pattern_name", detail="description"),
    )
}


class Row(NamedTuple):
    """One entry of a section."""

    section: str
    id: int
    #: ``YYYY-MM-DD HH:MM:SS`` in UTC, or whatever an imported row had.
    timestamp: str | float | None
    columns: Columns

    def to_record(self) -> dict[str, Any]:
        """Return the row as its table would."""
        return {"id": self.id, "timestamp": self.timestamp, **self.columns}


def section_named(name: str) -> Section:
    """Return a section, or refuse its name."""
    return SECTIONS[one_of("section", name, SECTIONS)]


def checked(section: Section, entry: Mapping[str, object]) -> Columns:
    """Return every column of a new entry. A number becomes text, as it does in SQLite."""
    known = f"The columns of {section.name} are: {', '.join(section.columns)}."
    columns: dict[str, str | None] = dict.fromkeys(section.columns)
    for name, value in entry.items():
        if name not in columns:
            raise InvalidInputError(f"Unknown column {shown(name)}. {known}")
        if isinstance(value, list | dict):
            raise InvalidInputError(f"The column {name} is a list or an object. Give it as text.")
        if value is not None:
            text = str(int(value) if isinstance(value, bool) else value)
            columns[name] = values.text(f"The column {name}", text, limits.BODY)
    if section.required and columns[section.required] is None:
        raise InvalidInputError(f"The required column {section.required} is missing. {known}")
    if not entry:
        raise InvalidInputError(f"The entry is empty. Give a column. {known}")
    return columns


def new_row(section: Section, columns: Columns) -> Row:
    """Return a row written now.

    A counter would give two branches the same id, and a pruned row's id to the next row. So the id
    is the millisecond, with three random digits after it.
    """
    now = datetime.now(UTC)
    moment = abs(now - _EPOCH) // timedelta(milliseconds=1)
    row_id = moment * 1000 + random.SystemRandom().randrange(1000)
    return Row(section.name, row_id, f"{now:%Y-%m-%d %H:%M:%S}", columns)


def with_free_id(row: Row, is_taken: Callable[[int], bool], memory_id: str) -> Row:
    """Return the row; if its id is taken or too large, with one that all clones agree on."""
    while is_taken(row.id) or abs(row.id) > MAX_ID:
        digest = hashlib.sha256(f"{memory_id} {row.id}".encode()).hexdigest()
        row = row._replace(id=int(digest[:13], 16))
    return row


def age(row: Row) -> tuple[bool, float, str, int]:
    """Order as SQLite does: NULL, numbers, then text. Within a second, the id decides."""
    stamp = row.timestamp
    is_number = isinstance(stamp, float) or (isinstance(stamp, int) and abs(stamp) < 2**63)
    number = float(stamp or 0) if is_number else float("-inf")
    return isinstance(stamp, str), number, str(stamp).encode(errors="replace").decode(), row.id


def memory_id(row: Row, pattern: str = "") -> str:
    """Return the ID for a row's memory."""
    section = SECTIONS[row.section]
    words = row.columns.get(section.head) or row.columns[section.detail] or section.name
    return naming.marked_id(TYPES[section.type].prefix, words[:200], json.dumps(row), pattern)


def to_draft(row: Row, memory_id: str, day: str = "") -> Draft:
    """Return the memory that holds a row. Without ``day``, every clone makes the same one."""
    section = SECTIONS[row.section]
    head, detail = row.columns.get(section.head), row.columns[section.detail]
    packed: dict[str, Any] = {"section": row.section, "id": row.id, "timestamp": row.timestamp}
    blank = {}
    title, body = head or "", detail or ""
    if head and not (head.strip() and head.isprintable() and len(head) <= _LONGEST_TITLE):
        name = section.detail.title()
        dividers = chain([f"{name}:"], (f"{name} ({n}):" for n in count(2)))
        packed["divider"] = divider = next(line for line in dividers if line not in head)
        title = _label(row, head)
        body = head if detail is None else f"{head}\n\n{divider}\n{body}"
    elif detail in _EMPTY_BODIES:
        blank[section.detail], body = detail, _stand_in(section)
    if not head:
        title = _label(row, detail or "")
        if section.head:
            blank[section.head], packed["label"] = head, ids.fingerprint(title)
    fields = {
        **_dates(day or str(row.timestamp)),
        FIELD: json.dumps(packed | ({"blank": blank} if blank else {})),
    }
    tags = ("topic:memory-bank", f"bank:{row.section}")
    return Draft(section.type, title, tags=tags, body=body, id=memory_id, fields=fields)


def to_row(memory: Memory) -> Row | None:
    """Return the row that a memory now holds; ``None`` if its field is not as we write it."""
    try:
        packed = json.loads(memory.field(FIELD))
        section, blank = SECTIONS[packed["section"]], dict(packed.get("blank", {}))
        row = Row(section.name, packed["id"], packed["timestamp"], {})
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    if type(row.id) is not int or not all(isinstance(v, str | None) for v in blank.values()):
        return None
    columns: dict[str, str | None] = {section.head: memory.title, section.detail: memory.body}
    if "divider" in packed:
        head, divider, detail = memory.body.partition(f"\n\n{packed['divider']}\n")
        columns = {section.head: head, section.detail: detail if divider else None}
    if section.detail in blank and memory.body == _stand_in(section):
        columns[section.detail] = blank[section.detail]
    if packed.get("label") == ids.fingerprint(memory.title):
        columns[section.head] = blank.get(section.head)
    return row._replace(columns={name: columns[name] for name in section.columns})


def _label(row: Row, text: str) -> str:
    return naming.excerpt(text) or f"Entry {row.id} of {row.section}"


def _stand_in(section: Section) -> str:
    return f"No {section.detail} recorded."


def _dates(timestamp: str) -> dict[str, str]:
    try:
        day = date.fromisoformat(timestamp[:10])
        return {"created_at": str(day), "review_after": str(day + timedelta(limits.REVIEW_DAYS))}
    except (ValueError, OverflowError):
        return {"created_at": "", "review_after": ""}
