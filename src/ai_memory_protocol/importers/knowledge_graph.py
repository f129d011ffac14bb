"""Importing the JSON Lines of the reference MCP memory server: entities, and relations of them."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..git import checkout
from ..model import limits
from ..model.errors import InvalidInputError
from ..model.outcomes import Imported
from ..textfile import decode, read_text
from ..transaction.storage import Storage
from . import documents, records, screening, titles
from .entry import Entry
from .parsing import sections
from .protocol import Importer, Options
from .records import Incoming

# The server's own instructions have the agent record the user as "default_user", and the people
# whom the user knows.
_PERSON = re.compile(r"(?i)((default|the|current)[_ ])?user|me|person(al.*)?|people|user[_ ]pref.*")
_KEYS = {"entity": ("name",), "relation": ("from", "relationType", "to")}


def _recognises(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            first_line = decode(file.read(65_536)).text.lstrip().partition("\n")[0]
    except OSError:
        return False
    return first_line.startswith("{") and bool(
        re.search(r'(?<!\\)"(entityType|relationType|observations)"\s*:', first_line)
    )


def _import(storage: Storage, path: str, options: Options) -> Imported:
    file = documents.absolute(path)
    name = documents.name_of(checkout.project_top(storage.root), os.path.dirname(file), file)
    lines = list(records.read_lines(name, read_text(path, limits.IMPORT_BYTES)))
    for line in lines:
        _check(line)
    people = {line.record["name"] for line in lines if _is_person(line.record)}
    entries = [entry for line in lines for entry in _entries(name, line, people)]
    skipped = [(line.where, screening.INVISIBLE) for line in lines if line.had_invisible_text]
    return documents.store(storage, entries, skipped, options)


def _check(line: Incoming) -> None:
    record = line.record
    observations = record.get("observations") or []
    keys = _KEYS.get(str(record.get("type")))
    if not (keys and isinstance(observations, list)) or not all(
        isinstance(value, str) for value in (*map(record.get, keys), *observations)
    ):
        raise InvalidInputError(
            f"{line.where} is no entity or relation of the MCP memory server, whose file this "
            "seems to be. Correct the line or remove it. Nothing was imported."
        )


def _is_person(record: Mapping[str, Any]) -> bool:
    names = (record.get("name"), record.get("entityType"))
    return record["type"] == "entity" and any(_PERSON.fullmatch(str(name)) for name in names)


def _entries(path: str, line: Incoming, people: set[str]) -> Iterator[Entry]:
    """Yield a memory for each observation, or one for a relation."""
    record = line.record
    kind = str(record.get("entityType") or "").replace("_", " ").strip()
    if record["type"] == "relation":
        names = (record["from"], record["to"])
        verb = record["relationType"].replace("_", " ")
        subject, statements = "", [f"{names[0]} {verb} {names[1]}"]
    else:
        names = (record["name"], record["name"])
        subject = record["name"]
        statements = [text for text in record.get("observations") or () if text.strip()]
    for statement in statements or filter(None, [kind]):
        context = tuple(filter(None, [" ".join(subject.split())]))
        about = f"{subject} ({kind})" if kind else subject
        yield Entry(
            type=sections.type_under((kind,)) or "fact",
            title=titles.distinct([titles.Parts(context, "", " ".join(statement.split()))])[0],
            body=f"{statement}\n\nAbout: {about}" if subject else statement,
            topic=subject,
            general_topic="knowledge-graph",
            source=line.where,
            identity=f"{subject}\n{statement}",
            gist=f"{subject} {statement}",
            path=path,
            headings=titles.headings(context) or statement,
            is_private=True,
            is_personal=any(name in people or _PERSON.fullmatch(name) for name in names),
        )


IMPORTER = Importer(
    "the memory.jsonl of the reference MCP memory server", recognises=_recognises, run=_import
)
