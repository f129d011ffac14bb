"""Reading ``conf.py`` as data. It is never run: a cloned repository is not yet trusted."""

import ast
import os
import re
from typing import Any

from ..model import ids
from ..model.errors import StorageError
from ..model.expressions import Evaluator, UnreadableError
from ..model.schema import (
    FIELDS,
    FORMAT_VERSION,
    LINKS,
    NEEDS_OPTIONS,
    STAMP,
    STATUSES,
    TYPES,
    Field,
    MemoryType,
    Schema,
    plural,
)
from ..textfile import decode, read_bytes
from .location import CONF, contains

_VOCABULARY = (
    *("needs_types", "needs_fields", "needs_links", "needs_warnings"),
    *("needs_extra_options", "needs_extra_links", "needs_statuses"),
    *("exclude_patterns", "needs_id_regex", "needs_external_needs"),
)
# Settings that change a build's verdict in ways that we do not follow.
_SPHINX_ONLY = (
    *("include_patterns", "source_suffix", "suppress_warnings", "rst_prolog", "rst_epilog"),
    *("needs_constraints", "needs_schema_definitions", "needs_schema_definitions_from_json"),
)
_MUTATORS = ("append", "extend", "insert", "update", "setdefault", "pop", "remove")


def read_schema(root: str) -> Schema:
    """Return the schema of the workspace at ``root``."""
    values, unread = read_values(root)
    version = values.get("memory_format", 0)
    if not isinstance(version, int) or version > FORMAT_VERSION:
        raise StorageError(
            f"This workspace has format {version!r}, and this version of memory knows formats up "
            f"to {FORMAT_VERSION}. Install a newer ai-memory-protocol to open it."
        )
    try:
        return _schema(values)._replace(version=version, unread=tuple(unread))
    except (AttributeError, KeyError, TypeError, ValueError, re.error) as error:
        raise _malformed(root, error) from error


def read_values(root: str) -> tuple[dict[str, Any], list[tuple[int, str]]]:
    """Like :func:`assignments`, for a workspace's ``conf.py`` and the TOML file that it names."""
    values, unread = assignments(decode(read_bytes(root, CONF) or b"").text)
    try:
        return values | _from_toml(root, values), unread
    except (AttributeError, TypeError, ValueError) as error:
        raise _malformed(root, error) from error


def _malformed(root: str, error: Exception) -> StorageError:
    return StorageError(
        f"The needs_ settings in {os.path.join(root, CONF)} are not in the form that "
        f"Sphinx-Needs takes ({type(error).__name__}: {error}). Correct the last change."
    )


def assignments(source: str) -> tuple[dict[str, Any], list[tuple[int, str]]]:
    """Return the top-level values, and the lines of those that matter and only Sphinx can read."""
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = getattr(error, "lineno", 1)
        cause = getattr(error, "msg", "it cannot be parsed")
        raise StorageError(f"{CONF}:{line}: {cause}. Correct that line.") from error
    evaluator = Evaluator()
    values: dict[str, Any] = {}
    unread: list[tuple[int, str]] = []
    for statement in statements:
        names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        unread += [(statement.lineno, name) for name in _SPHINX_ONLY if name in names]
        try:
            _apply(statement, values, evaluator)
        except (UnreadableError, AttributeError, LookupError, TypeError, ValueError):
            unread += [(statement.lineno, name) for name in _VOCABULARY if name in names]
    return values, unread


def _apply(statement: ast.stmt, values: dict[str, Any], evaluator: Evaluator) -> None:
    def value(node: ast.expr) -> Any:
        try:
            return ast.literal_eval(node)
        except ValueError:
            return evaluator.value(node, values)

    match statement:
        case ast.FunctionDef(name=name):
            values[name] = None
        case (
            ast.Assign(targets=[ast.Name(id=name)], value=node)
            | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as node)
        ):
            values[name] = value(node)
        case ast.Assign(targets=[ast.Subscript(value=owner, slice=key)], value=node):
            value(owner)[value(key)] = value(node)
        case ast.AugAssign(target=ast.Name(id=name) as left, op=operation, value=node):
            values[name] = value(ast.BinOp(left, operation, node))
        case ast.Expr(ast.Call(ast.Attribute(owner, method), args, keywords)) if (
            method in _MUTATORS
        ):
            named = {str(word.arg): value(word.value) for word in keywords}
            getattr(value(owner), method)(*map(value, args), **named)
        case _:
            raise UnreadableError


def _from_toml(root: str, values: dict[str, Any]) -> dict[str, Any]:
    name = values.get("needs_from_toml")
    if not name or not contains(root, os.path.join(root, name)):
        return {}
    import tomllib

    table = tomllib.loads(decode(read_bytes(root, name) or b"").text)
    for step in (*values.get("needs_from_toml_table", ()), "needs"):
        table = table.get(step, {})
    return {f"needs_{key}": setting for key, setting in table.items()}


def declared_fields(values: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Return the fields of the current and the older setting, in the current form."""
    fields: dict[str, dict[str, Any]] = {}
    for option in values.get("needs_extra_options", ()):
        rule = {"name": option} if isinstance(option, str) else dict(option)
        fields[rule.pop("name")] = rule
    return fields | dict(values.get("needs_fields", {}))


def declared_links(values: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Return the links of the current and the older setting, in the current form."""
    older = [dict(link) for link in values.get("needs_extra_links", ())]
    return {link.pop("option"): link for link in older} | dict(values.get("needs_links", {}))


def declared_statuses(values: dict[str, Any]) -> tuple[str, ...]:
    """Return the statuses that the settings allow."""
    older = tuple(status["name"] for status in values.get("needs_statuses", ()))
    return _field(declared_fields(values).get("status", {})).choices or older or STATUSES


def _schema(values: dict[str, Any]) -> Schema:
    types = {kind["directive"].lower(): _type(kind) for kind in values.get("needs_types", ())}
    fields, links = declared_fields(values), declared_links(values)
    own = {
        name: _field(rule)
        for name, rule in fields.items()
        if name not in NEEDS_OPTIONS and name not in ("title", STAMP)
    }
    title_runs = fields.get("title", {}).get("parse_dynamic_functions", True)
    return Schema(
        types=TYPES | types,
        fields=dict.fromkeys(FIELDS, Field()) | own,
        links=tuple(dict.fromkeys((*LINKS, *links, "links"))),
        statuses=declared_statuses(values),
        gates={
            str(name): gate if isinstance(gate, str) else None
            for name, gate in values.get("needs_warnings", {}).items()
        },
        declared=frozenset((*types, *fields, *links, *NEEDS_OPTIONS)),
        project=str(values.get("project", "")),
        id_pattern=re.compile(values.get("needs_id_regex", "")).pattern,
        runs_functions=bool(title_runs or values.get("needs_parse_dynamic_functions", True)),
        excluded=tuple(
            str(pattern)
            for pattern in values.get("exclude_patterns", ())
            if pattern not in ("_build", "venv") and not pattern.startswith(".")
        ),
    )


def _type(declared: dict[str, Any]) -> MemoryType:
    name = declared["directive"].lower()
    label, prefix = str(declared.get("title", name)), str(declared.get("prefix", ""))
    if known := TYPES.get(name):
        return known._replace(label=label, prefix=prefix or known.prefix)
    stem = ids.slug(name) or ids.fingerprint(name)
    return MemoryType(name, label, prefix or f"{stem.upper()}_", plural(stem))


def _field(rule: dict[str, Any]) -> Field:
    schema, default = rule.get("schema", {}), rule.get("default")
    choices = tuple(str(choice) for choice in schema.get("enum", ()) if choice != "")
    return Field(
        str(schema.get("type", "string")), choices, "" if default is None else str(default)
    )


BUILT_IN = _schema({})
