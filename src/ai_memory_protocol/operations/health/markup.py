"""The build's verdict on RST that was written by hand, or a notice that only Sphinx has one."""

import re
from collections.abc import Iterator, Sequence

from ...model.memory import Memory
from ...model.results import SPHINX_ONLY, Problem
from ...model.schema import Schema
from ...store import directives, verbatim
from ...textfile import split_lines

_VERBATIM = r"\.\. code-block:: text\r?\n\s+:class: verbatim"
# Docutils alone knows these as Sphinx does. Other directives, roles and citations need the build.
_PLAIN_DIRECTIVES = "container|note|warning|tip|important|caution|attention|danger|hint|admonition"
_NEEDS_SPHINX = (
    rf"(?m)^[ \t]*(?!{_VERBATIM})\.\. +(?!(?:{_PLAIN_DIRECTIVES})::)(?:\|.*\| +)?[\w:.+-]+ ?::"
    r"|:[\w:.+-]+:`|`:[\w:.+-]+:|\[[^\]\s#*\d][^\]\s]*\]_|\|(?:today|version|release)\||^\.\. _"
)
_LONGEST_LINE = 10_000
#: The template's files that are not memories, and the files that each of them lists.
_SCAFFOLDING = {
    "index.rst": ("memory/index.rst", "memory/dashboards.rst"),
    "memory/index.rst": (),
    "memory/dashboards.rst": (),
}
_BUILD = "memory rebuild --strict"


def markup_problems(
    name: str, text: str, memories: Sequence[Memory], schema: Schema, files: Sequence[str]
) -> Iterator[Problem]:
    """Yield what is wrong with one file's markup. ``files`` lists all of the workspace's."""
    if name in _SCAFFOLDING and _is_template(name, text):
        for missing in (listed for listed in _SCAFFOLDING[name] if listed not in files):
            message = f"it lists {missing}, which is missing"
            yield Problem("markup", message, name, remedy="memory init restores it")
        return
    if not name.startswith("memory/") and name not in _SCAFFOLDING:
        message = "only Sphinx can tell whether a toctree lists this file"
        yield Problem(SPHINX_ONLY, message, name, remedy=_BUILD)
    if _is_as_we_write(text, memories):
        return
    source = _without_entry_heads(text, schema)
    if found := re.search(_NEEDS_SPHINX, source):
        line = source.count("\n", 0, found.end()) + 1
        yield Problem(SPHINX_ONLY, "only Sphinx can judge this markup", name, line, remedy=_BUILD)
        return
    from ...sphinx.markup import parse

    parsed = parse(source)
    for line, message in parsed.messages:
        remedy = "correct the RST, or store the body as text with memory update ID --body"
        yield Problem("markup", message, name, line, remedy=remedy)
    if not parsed.has_title:
        message = "it has no title, so only Sphinx can tell whether the site builds"
        yield Problem(SPHINX_ONLY, message, name, remedy="begin it with an underlined title")


def _is_template(name: str, text: str) -> bool:
    from ...sphinx import released
    from ...sphinx.templates import TEMPLATES

    data = text.replace("\r\n", "\n").encode()
    template = (TEMPLATES / "workspace" / name).read_bytes().replace(b"\r\n", b"\n")
    return data == template or released.is_unedited(name, data)


def _is_as_we_write(text: str, memories: Sequence[Memory]) -> bool:
    """Whether a file is only a title and entries whose bodies are prose or verbatim."""
    outside = re.findall(r"(?m)^(?!\.\. [\w-]+:: )\S[^\r\n]*", text)
    if len(outside) != 2 or not re.match(r"[\w ,()-]+\r?\n=+\r?\n(\s*$|\s*?\n\.\. )", text):
        return False
    title, rule = outside
    entries = len(re.findall(r"(?m)^\.\. ", text))
    encoded = sum(verbatim.encode_body(memory.body) != memory.body for memory in memories)
    return (
        len(rule) >= len(title) + sum(not character.isascii() for character in title)
        and entries == len(memories)
        and encoded == len(re.findall(_VERBATIM, text))
        and max(map(len, text.split("\n"))) <= _LONGEST_LINE
    )


def _without_entry_heads(text: str, schema: Schema) -> str:
    """Return a file as docutils can read it: each memory is a container, on the same lines."""
    lines = [line.rstrip("\r\n") for line in split_lines(text)]
    for entry in directives.parse(lines, schema.types)[0]:
        margin = lines[entry.start].partition("..")[0]
        head = [f"{margin}.. container::" if entry.content else f"{margin}.."]
        lines[entry.start : entry.head_end] = head + [""] * (entry.head_end - entry.start - 1)
    return "\n".join(lines)
