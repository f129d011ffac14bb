"""Renaming a team's own field or link whose name format 3 needs. ``when`` becomes ``team_when``."""

import ast
import re
from collections.abc import Mapping

from ..model.errors import StorageError
from ..model.schema import FORMAT_3_FIELDS, Schema
from ..store import settings
from ..store.document import Document

#: The options of Sphinx-Needs' views that name fields or links.
_VIEW_OPTION = r"\s+:(filter|columns|sort|sort_by|link_types):"
_QUOTED = r"""'[^'\n]*'|"[^"\n]*\""""


def new_names(schema: Schema) -> dict[str, str]:
    """Return the new name for each of the team's that is in the way."""
    names = {}
    for name in filter(schema.is_team_field, FORMAT_3_FIELDS):
        new = f"team_{name}"
        while new in schema.declared:
            new = f"team_{new}"
        names[name] = new
    return names


def rename_in_conf(source: str, names: Mapping[str, str]) -> str:
    """Return ``conf.py`` with the names changed in its declarations and in its gates."""
    data = source.encode()
    line_starts = [0]
    for line in data.split(b"\n"):
        line_starts.append(line_starts[-1] + len(line) + 1)
    strings = [
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    for node in sorted(strings, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        text = str(node.value)
        renamed = _rename_in_filter(text, names) if _is_expression(text) else text
        if renamed != text:
            start = line_starts[node.lineno - 1] + node.col_offset
            end = line_starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)
            literal = f'"{renamed}"' if not re.search(r'["\\\n]', renamed) else repr(renamed)
            data = data[:start] + literal.encode() + data[end:]
    values = settings.assignments(data.decode())[0]
    declared = {*settings.declared_fields(values), *settings.declared_links(values)}
    for old, new in names.items():
        if new not in declared:
            raise StorageError(
                f"Format 3 needs the name {old}, which your settings use for a field of your own, "
                f"in a way that cannot be rewritten. Rename it to {new} in the settings and in "
                "the entries, and then run: memory upgrade"
            )
    return data.decode()


def rename_in_document(document: Document, names: Mapping[str, str]) -> None:
    """Change the names in the options of a file's entries, and in its tables and lists."""
    changed = {}
    for entry in document.entries:
        for name, option in entry.options.items():
            if name in names:
                line = document.lines[option.start]
                changed[option.start] = re.sub(rf"(?i):{name}:", f":{names[name]}:", line, count=1)
    is_in_view = False
    for number, line in enumerate(document.lines):
        is_in_view = bool(re.match(r"\s*\.\. need\w+::", line) or (is_in_view and line.strip()))
        if is_in_view and (option_name := re.match(_VIEW_OPTION, line)):
            value = line[option_name.end() :]
            changed[number] = option_name[0] + _rename_in_filter(value, names)
    for number, line in changed.items():
        if line != document.lines[number]:
            document.replace(number, number + 1, [line.rstrip("\r\n")])


def _is_expression(text: str) -> bool:
    try:
        ast.parse(text.strip(), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _rename_in_filter(text: str, names: Mapping[str, str]) -> str:
    """Change the names where they stand as words of their own, outside quotation marks."""

    def renamed(found: re.Match[str]) -> str:
        return names[found["name"]] + (found["back"] or "") if found["name"] else found[0]

    word = rf"(?<![\w./:-])(?P<name>{'|'.join(names)})(?P<back>_back)?(?![\w/:-])"
    return re.sub(f"{_QUOTED}|{word}", renamed, text)
