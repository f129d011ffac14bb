"""The quality gates, checked without Sphinx."""

import ast
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .expressions import Evaluator, UnreadableError
from .memory import Memory
from .results import SPHINX_ONLY, Problem
from .schema import Schema

# What each gate that we ship means, and the command that satisfies it.
_ADVICE = {
    "missing_topic_tag": ("no tag starts with topic:", "update {} --add-tags topic:NAME"),
    "empty_body": ("the body is empty", "update {} --body TEXT"),
    "deprecated_without_supersede": (
        "it is deprecated, but nothing supersedes it",
        "resolve {0} --reason TEXT, if it has no successor; else memory deprecate {0} --by NEW_ID",
    ),
    "tag_case": ("a tag has capitals", "update {} --remove-tags TAG --add-tags tag"),
    "missing_repo_tag": ("no tag starts with repo:", "update {} --add-tags repo:NAME"),
    "isolated_decision": ("the decision has no links", "update {} --relates OTHER_ID"),
    "isolated_memory": ("the memory has no links", "update {} --relates OTHER_ID"),
    "short_draft": ("the draft's body is very short", "update {} --body TEXT"),
    "unsourced_high_confidence": ("high confidence with no source", "update {} --source WHERE"),
}


def failure(gate: str, memory: Memory, schema: Schema) -> Problem:
    """Describe a memory's failure of a gate."""
    own = f"it matches {schema.gates.get(gate) or 'this gate'} in conf.py"
    message, command = _ADVICE.get(gate, (own, "edit {}"))
    remedy = "memory " + command.format(memory.id)
    return Problem(gate, message, memory.file, memory.line, memory.id, remedy)


def failures(
    memories: Iterable[Memory], schema: Schema, content: Callable[[Memory], str]
) -> Iterator[Problem]:
    """Yield each failure. ``content`` gives a body as Sphinx sees it, which is as RST source."""
    filters: dict[str, _Filter] = {}
    for gate, source in schema.gates.items():
        try:
            filters[gate] = _Filter(source or "")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            yield _skipped(gate)
    defaults: dict[str, Any] = dict.fromkeys(schema.fields, "")
    for link in schema.links:
        defaults[link] = defaults[f"{link}_back"] = []
    kinds = {name: rule.kind for name, rule in schema.fields.items() if rule.kind != "string"}
    for memory in memories:
        names = defaults | _names(memory, schema, content(memory))
        names.update({name: _typed(kind, names[name]) for name, kind in kinds.items()})
        for gate, each in list(filters.items()):
            try:
                if each.matches(names):
                    yield failure(gate, memory, schema)
            except UnreadableError:
                del filters[gate]
                yield _skipped(gate)


class _Filter:
    """A gate's expression. Memories that agree in the values that it reads share one verdict."""

    def __init__(self, source: str) -> None:
        self._node = ast.parse(source.strip(), mode="eval").body
        self._reads = {node.id for node in ast.walk(self._node) if isinstance(node, ast.Name)}
        self._evaluator = Evaluator()
        self._verdicts: dict[str, bool] = {}

    def matches(self, names: dict[str, Any]) -> bool:
        read = {name: names[name] for name in self._reads if name in names}
        if (key := repr(read)) not in self._verdicts:
            self._verdicts[key] = bool(self._evaluator.value(self._node, read))
        return self._verdicts[key]


def _skipped(gate: str) -> Problem:
    message = f"only Sphinx can run the gate {gate}"
    return Problem(
        SPHINX_ONLY, message, "conf.py", remedy="run memory rebuild --strict for its verdict"
    )


def _names(memory: Memory, schema: Schema, content: str) -> dict[str, Any]:
    names = memory.to_record() | {"content": content, "description": content, "is_external": False}
    if kind := schema.types.get(memory.type):
        names["type_name"] = kind.label
    return names


def _typed(kind: str, value: str) -> Any:
    if not value:
        return None
    if kind == "boolean":
        return value.lower() in ("true", "yes")
    if kind == "array":
        return [item.strip() for item in value.split(",")]
    try:
        return float(value)
    except ValueError:
        return value
