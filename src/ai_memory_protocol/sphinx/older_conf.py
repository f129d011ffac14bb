"""Bringing the ``conf.py`` of a version 0.4 workspace to the current format.

The team's file is edited, not replaced: statements that need no change stay as they are.
"""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from typing import Any

from ..model.errors import StorageError
from ..store import settings

_RETIRED = ("needs_extra_options", "needs_extra_links", "needs_statuses", "needs_global_options")
# Older workspaces name these whether or not they use them; each is kept if its markup is in use.
OPTIONAL_EXTENSIONS = {
    "sphinx_design": r"\.\. +(dropdown|card|grid|tab-set|button-\w+)::|:(bdg|octicon)[\w-]*:`",
    "sphinxcontrib.plantuml": r"\.\. +(uml|plantuml|needuml|needarch|needgantt|needsequence)::",
}
OLD_THEME = "sphinx_rtd_theme"
_OLD_ID_PATTERN = r"^[A-Za-z0-9_]+"
# What a workspace's promises rest on, whatever the older file says.
_IMPOSED = ("memory_format", "needs_build_json", "needs_parse_dynamic_functions")


def upgraded(source: str, template: str, all_rst: str, folders: set[str]) -> str:
    """Return the new ``conf.py``, given the text of all RST files and the folders that exist."""
    old, unread = settings.assignments(source)
    for line, name in unread:
        if name in ("needs_types", "needs_fields", "needs_links", *_RETIRED):
            raise StorageError(
                f"conf.py:{line} works out {name} in a way that only running it would show. "
                "Write it as plain values, then upgrade again."
            )
    new = settings.assignments(template)[0]
    rewritten = _rewritten(old, new, all_rst, folders)
    lines = source.rstrip().split("\n")
    statements = ast.parse(source).body
    dropped = {*_RETIRED, *_IMPOSED, *_superseded(old, folders)}
    _refuse_leftovers(source, dropped - set(_IMPOSED))
    kept = {setting_of(statement) for statement in statements} - dropped
    for statement in reversed(statements):
        name, span = setting_of(statement), slice(statement.lineno - 1, statement.end_lineno)
        text = "\n".join(lines[span])
        if name in rewritten or name in dropped:
            is_first = statement is next(s for s in statements if setting_of(s) == name)
            value = _assignment(name, rewritten.pop(name)) if is_first and name in rewritten else []
            lines[span] = _comments(text) + value
        elif name == "needs_warnings" or isinstance(statement, ast.FunctionDef):
            lines[span] = _on_content(statement, text).split("\n")
    added = [line for name, value in rewritten.items() for line in ("", *_assignment(name, value))]
    added += _template_rest(template, kept | set(rewritten))
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join([*lines, *added, ""]))


def _superseded(old: dict[str, Any], folders: set[str]) -> Iterator[str]:
    """Yield the older tool's own settings that give way to the template's."""
    if old.get("html_theme") == OLD_THEME:
        yield from ("html_theme", "html_theme_options", "html_theme_path", OLD_THEME)
    if old.get("needs_id_regex") == _OLD_ID_PATTERN:
        yield "needs_id_regex"
    if not folders & set(old.get("html_static_path", ())):
        yield "html_static_path"


def _rewritten(
    old: dict[str, Any], new: dict[str, Any], all_rst: str, folders: set[str]
) -> dict[str, Any]:
    """Return the settings that hold both the team's values and ours."""
    fields = dict(new["needs_fields"])
    for name, rule in settings.declared_fields(old).items():
        fields[name] = {**fields.get(name, new["TEXT"]), **rule}
    links = new["needs_links"] | settings.declared_links(old)
    for name, rule in old.get("needs_global_options", {}).items():
        owner = links if name in links else fields
        owner[name] = {
            **owner.get(name, {}),
            **(rule if isinstance(rule, dict) else {"default": rule}),
        }
    statuses = list(settings.declared_statuses(old))
    fields["status"] = {**fields["status"], "schema": {"type": "string", "enum": statuses}}
    # The older tool took any confidence, and a value that it stored must not fail the build.
    if set(re.findall(r":confidence: *(.*\S)", all_rst)) - {"low", "medium", "high"}:
        fields["confidence"] = new["TEXT"]
    types = {kind["directive"]: kind for kind in old.get("needs_types", ())}
    extensions = [
        name
        for name in old.get("extensions", ())
        if name != OLD_THEME and re.search(OPTIONAL_EXTENSIONS.get(name, ""), all_rst)
    ]
    merged = {
        "extensions": list(dict.fromkeys((*extensions, *new["extensions"]))),
        "needs_types": [
            *types.values(),
            *(kind for kind in new["needs_types"] if kind["directive"] not in types),
        ],
        "needs_fields": fields,
        "needs_links": links,
    }
    if "exclude_patterns" in old:
        patterns = (*old["exclude_patterns"], *new["exclude_patterns"])
        merged["exclude_patterns"] = list(dict.fromkeys(patterns))
    return merged


def setting_of(statement: ast.stmt) -> str:
    """Return the setting that a statement assigns or changes."""
    match statement:
        case (
            ast.Assign(targets=[node, *_]) | ast.AugAssign(target=node) | ast.AnnAssign(target=node)
        ):
            pass
        case ast.Expr(ast.Call(func=node)):
            pass
        case ast.Import(names=[ast.alias(name=name)]):
            return name
        case _:
            return ""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _on_content(statement: ast.stmt, text: str) -> str:
    """Make gates read ``content``, which is what Sphinx-Needs now calls the body."""
    text = re.sub(r"""(\[|\.get\()(['"])description\2""", r"\1\2content\2", text)
    if isinstance(statement, ast.FunctionDef):
        return text
    for node in reversed(list(ast.walk(ast.parse(text)))):
        if isinstance(node, ast.Constant) and isinstance(gate := node.value, str):
            # A string inside the filter is matched first, and so passed over.
            renamed = re.sub(
                r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|(?<![\w.])description\b""",
                lambda found: found[1] or "content",
                gate,
            )
            if renamed != gate != "description":
                written = ast.get_source_segment(text, node) or ""
                return _on_content(statement, text.replace(written, repr(renamed), 1))
    return text


def _refuse_leftovers(text: str, gone: set[str]) -> None:
    """A statement of the team's own may rest on a setting that the upgrade takes away."""
    for statement in ast.parse(text).body:
        names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        if setting_of(statement) not in gone and (used := sorted(names & gone)):
            raise StorageError(
                f"conf.py:{statement.lineno} uses {used[0]}, which the upgrade replaces. "
                "Write that line without it, then upgrade again."
            )


def _comments(text: str) -> list[str]:
    """Return a statement's comments, each with the name it stood beside or above."""
    found = []
    lines = [*text.split("\n"), ""]
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT:
            beside = token.line[: token.start[1]].strip() or lines[token.start[0]]
            name = re.search(r"""['"]([\w.]+)['"](?!:)""", beside)
            found.append(f"# {name[1]}: {token.string.lstrip('# ')}" if name else token.string)
    return found


def _assignment(name: str, value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{name} = {{", *(f"    {key!r}: {item!r}," for key, item in value.items()), "}"]
    if len(one_line := f"{name} = {value!r}") <= 100:
        return [one_line]
    return [f"{name} = [", *(f"    {item!r}," for item in value), "]"]


def _template_rest(template: str, present: set[str]) -> list[str]:
    """Return the template's statements, with their comments, for the settings not yet made."""
    lines, rest, at = template.split("\n"), [""], 0
    for statement in ast.parse(template).body:
        name, end = setting_of(statement), statement.end_lineno or 0
        is_docstring = isinstance(statement, ast.Expr) and not name
        # A call adds to a setting, whoever made it. TEXT has been spelled out in needs_fields.
        is_made = isinstance(statement, ast.Assign) and name in {*present, "TEXT"}
        if not (is_docstring or is_made):
            rest += lines[at:end]
        at = end
    return rest
