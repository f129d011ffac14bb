"""The text of a memory that is indexed, and the text that is embedded."""

import re
import zlib

from ..model import ids, when
from ..model.citation import citations_of
from ..model.dates import may_name_date
from ..model.memory import Memory
from ..model.schema import TYPES
from . import periods
from .fulltext import WEIGHTS
from .tokens import normal, spaced, words

_READ_CHARACTERS = 2_000


def text_of(memory: Memory) -> str:
    """Return what the encoder reads of a memory."""
    text = f"{memory.title} {memory.body[:_READ_CHARACTERS]} {_subjects(memory)}"
    return f"{text} {memory.when}" if memory.when else text


def digest(memory: Memory) -> int:
    """Return a number that changes with :func:`text_of`. The memory's vector is stored by it."""
    text = text_of(memory).encode()
    return zlib.crc32(text) << 31 ^ zlib.adler32(text)


def _subjects(memory: Memory) -> str:
    # A prefix such as "topic" is on every memory, and so says nothing about one.
    return " ".join([tag.partition(":")[2] or tag for tag in memory.tags])


def _symbols(memory: Memory) -> str:
    return " ".join(dict.fromkeys(cited.symbol for cited in citations_of(memory)))


def _properties(memory: Memory) -> str:
    """Return the values of a note's front matter, without those that other columns hold."""
    text = memory.field("front_matter")
    if not text:
        return ""
    # A YAML parser would take longer to import than most indexing takes.
    text = re.sub(r"(?m)^(?:title|type|permalink|tags):.*(?:\n[ -].*)*|^[ \t]*#.*", "", text)
    return re.sub(r"(?m)^[ -]*[^\s:]+:(?!\S)", "", text)


def searchable(memory: Memory) -> tuple[list[str], list[str]]:
    """Return a memory's text for each column of the index, and the words in it."""
    title = spaced(memory.title)
    # An older workspace keeps the line in the body, where it must not count a second time.
    body = spaced(memory.body if memory.field("when") else when.split(memory.body)[0])
    situations = spaced(memory.when)
    tags = spaced(_subjects(memory))
    properties = spaced(f"{_symbols(memory)} {_properties(memory)}")
    found = words(f"{title} {body} {tags} {properties} {situations}")
    text = f"{memory.title}\n{memory.body}"
    named = periods.extract(normal(text))[0] if may_name_date(found, text) else []
    if created := memory.field("created_at"):
        named.append(periods.Period(int(created[:4]), int(created[5:7]), int(created[8:10])))
    dates = " ".join(sorted({token for period in named for token in period.tokens()}))
    label = kind.label if (kind := TYPES.get(memory.type)) else memory.type
    # An ID made from the title would only count the title's words twice.
    repeats_title = ids.slug(memory.title) in memory.id
    texts = {
        "title": title,
        "body": body,
        "tags": f"{tags} {label}",
        "id": "" if repeats_title else spaced(memory.id),
        "dates": dates,
        "properties": properties,
        "situations": situations,
    }
    return [texts[column] for column in WEIGHTS], found
