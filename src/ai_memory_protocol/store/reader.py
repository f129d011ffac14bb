"""From a file's bytes to memories, and to the problems met on the way."""

import re
from typing import NamedTuple

from ..model import dates, ids, values
from ..model.errors import InvalidInputError, shown
from ..model.memory import Memory
from ..model.results import SPHINX_ONLY, Problem
from ..model.schema import CONFIDENCES, DATE_FIELDS, NEEDS_OPTIONS, STAMP, Schema
from ..textfile import decode, split_lines
from . import conflicts, directives, verbatim
from .directives import Directive

CONFLICT = "merge_conflict"
# Options of Sphinx-Needs that take true or false, and those whose values only a build can check.
_SWITCHES = frozenset(("collapse", "hide", "delete", "title_from_content"))
_SPHINX_ONLY_OPTIONS = frozenset(
    "layout template pre_template post_template constraints jinja_content "
    "duration completion".split()
)


class Reading(NamedTuple):
    """All that one file holds."""

    memories: list[Memory]
    problems: list[Problem]


def read(name: str, data: bytes, schema: Schema) -> Reading:
    """Read a file. Whatever is wrong with one part, the rest is still returned."""
    file = decode(data)
    reading = Reading([], [])
    if file.damaged_line or file.encoding != "utf-8":
        cause = "is not valid text here" if file.damaged_line else f"is {file.encoding}"
        remedy = "save it as UTF-8" if file.damaged_line else "memory doctor --fix"
        message = f"the file {cause}, and Sphinx reads only UTF-8"
        line = file.damaged_line or 1
        reading.problems.append(Problem("encoding", message, name, line, remedy=remedy))
    lines = split_lines(file.text)
    if conflict := conflicts.first_line(file.text):
        remedy = "memory git resolve, which merges by field; until then, this branch's side is read"
        reading.problems.append(
            Problem(CONFLICT, "git left a conflict here", name, conflict, remedy=remedy)
        )
        _read_both_sides(name, lines, schema, reading)
        return reading
    found, faults = directives.parse(lines, schema.types)
    reading.problems.extend(
        Problem(SPHINX_ONLY if is_notice else "syntax", cause, name, line + 1, remedy=remedy)
        for line, cause, remedy, is_notice in faults
    )
    reading.memories.extend(
        to_memory(directive, name, schema, reading.problems)
        for directive in found
        if not is_deleted(directive)
    )
    return reading


def is_deleted(directive: Directive) -> bool:
    """Whether the entry has the ``:delete:`` option, by which Sphinx-Needs passes over it."""
    option = directive.options.get("delete")
    return option is not None and option.value.lower() in ("", "true", "yes")


def _read_both_sides(name: str, lines: list[str], schema: Schema, reading: Reading) -> None:
    seen: set[str] = set()
    for numbers in conflicts.sides(lines):
        for directive in directives.parse([lines[n] for n in numbers], schema.types)[0]:
            memory = to_memory(directive, name, schema, [])
            if memory.id not in seen:
                seen.add(memory.id)
                reading.memories.append(memory._replace(line=numbers[directive.start] + 1))


def id_of(directive: Directive, schema: Schema) -> str:
    """Return the entry's ID, or one made from its title so that it is not hidden."""
    if (option := directive.options.get("id")) and option.value:
        return option.value
    return ids.from_title(schema.types[directive.name].prefix, directive.argument, "")


def to_memory(directive: Directive, file: str, schema: Schema, problems: list[Problem]) -> Memory:
    """Decode one entry, adding what is wrong with it to ``problems``."""
    memory_id = id_of(directive, schema)

    def report(kind: str, line: int, message: str, remedy: str) -> None:
        problems.append(Problem(kind, message, file, line + 1, memory_id, remedy))

    status = ""
    tags: tuple[str, ...] = ()
    fields = {name: rule.default for name, rule in schema.fields.items() if rule.default}
    links: dict[str, tuple[str, ...]] = {}
    for name, (raw, line, _) in directive.options.items():
        value = verbatim.unwrap_value(raw)
        if name not in schema.declared:
            known = name in schema.fields or name in schema.links
            remedy = "memory upgrade" if known else "correct it, or add it to needs_fields"
            report("unknown_option", line, f"conf.py does not declare :{name}:", remedy)
        if not value and name == "enforce" and schema.version >= 3:
            report("bad_value", line, ":enforce: has no value", "write ':enforce: yes'")
        if not value or name == STAMP:
            continue
        if name in _SWITCHES and value.lower() not in ("true", "yes", "false", "no"):
            report("bad_value", line, f":{name}: is {shown(value)}", "write true or false")
        elif name in _SPHINX_ONLY_OPTIONS:
            report(SPHINX_ONLY, line, f"only Sphinx can judge :{name}:", "memory rebuild --strict")
        elif name == "tags":
            tags = values.items(value)
            if " " in value and any(map(values.holds_two_tags, tags)):
                report("bad_value", line, "two tags are read as one", "put a comma between them")
        elif name == "status":
            status = value if value in schema.statuses else value.lower()
            if value not in schema.statuses:
                remedy = f"use one of {', '.join(schema.statuses)}"
                report("bad_value", line, f"the status {shown(value)} is not known", remedy)
        elif name in schema.links:
            links[name] = values.items(value)
        elif name in DATE_FIELDS:
            try:
                fields[name] = dates.parse(value, name)
            except InvalidInputError as error:
                cause, _, remedy = str(error).rpartition(". ")
                report("bad_value", line, cause, remedy.rstrip("."))
        elif name in schema.fields or name not in NEEDS_OPTIONS:
            fields[name] = value = verbatim.decode_value(value)
            rule = schema.fields.get(name)
            if rule and rule.choices and value not in rule.choices:
                remedy = f"use one of {', '.join(rule.choices)}"
                report("bad_value", line, f"the {name} {shown(value)} is not known", remedy)
            elif rule and not values.fits_kind(rule.kind, value):
                remedy = f"give the type {rule.kind}, as conf.py asks"
                report("bad_value", line, f"the {name} is {shown(value)}", remedy)
            if name == "confidence" and value.lower() in CONFIDENCES:
                fields[name] = value.lower()
    stray = re.match(r":(\w+):(?: |$)", directive.content) if directive.content[:1] == ":" else None
    if stray and stray[1].lower() in schema.declared:
        message = f"a blank line makes :{stray[1]}: part of the body"
        report("syntax", directive.head_end, message, "remove the blank line")
    elif "id" not in directive.options:
        remedy = f"put ':id: {memory_id}' and any other options directly below the title"
        report("missing_id", directive.start, "the entry has no :id: option", remedy)
    elif not re.match(schema.id_pattern, memory_id):
        message = "the ID does not match needs_id_regex"
        report("bad_value", directive.start, message, "memory rename ID NEW_ID")
    if not directive.argument:
        report("syntax", directive.start, "the title is missing", "write it after '::'")
    if directive.name not in schema.declared:
        message = f"conf.py does not declare the type {directive.name}"
        report("unknown_type", directive.start, message, "memory upgrade")
    title = verbatim.decode_value(verbatim.unwrap_value(directive.argument))
    body = verbatim.decode_body(directive.content)
    return Memory(
        id=memory_id,
        type=directive.name,
        title=title,
        body=body,
        status=status,
        tags=tags,
        fields=fields,
        links=links,
        file=file,
        line=directive.start + 1,
    )
