"""Turning plain functions into MCP tools with small, flat schemas."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, get_args

from ..model.errors import InvalidInputError
from ..model.results import Problem
from ..render.text import one_line
from . import arguments
from .arguments import INTEGER, REQUIRED, Arg, Parameter

Effect = Literal["reads", "adds", "changes", "runs code"]
#: What a tool returns: one text, or several.
Reply = str | list[str]
Budget = Annotated[int | None, Arg(INTEGER, "Max tokens; 0 for all", "max_tokens")]

# A hint that is left out has the protocol's default. Clients ask for approval before a tool that
# is destructive or open to the world, and both are the default for one that is not read-only.
_HINTS: dict[Effect, dict[str, bool]] = {
    "reads": {"readOnlyHint": True},
    "adds": {"destructiveHint": False, "openWorldHint": False},
    "changes": {"destructiveHint": True, "openWorldHint": False},
    "runs code": {"destructiveHint": False},
}
_WARNINGS_SHOWN = 2


class Tool(NamedTuple):
    """A function and its arguments. Its docstring is its description."""

    function: Callable[..., Reply]
    effect: Effect
    parameters: list[Parameter]
    #: A right call, to show beside a refusal.
    example: Mapping[str, Any]

    def describe(self, name: str) -> dict[str, Any]:
        """Return the listing, as JSON values. An agent pays for each word on every request."""
        listed = [parameter for parameter in self.parameters if parameter.arg.description]
        schema = {"type": "object", "properties": {p.name: _schema(p) for p in listed}}
        required = [parameter.name for parameter in listed if parameter.default is REQUIRED]
        return {
            "name": name,
            "description": " ".join((self.function.__doc__ or "").split()),
            "inputSchema": {**schema, "required": required} if required else schema,
            "annotations": dict(_HINTS[self.effect]),
        }

    def call(self, given: Mapping[str, Any]) -> Reply:
        """Read the arguments and run the function."""
        found, faults = arguments.read(self.parameters, given)
        if faults:
            known = ", ".join(p.name for p in self.parameters if p.arg.description) or "none"
            raise InvalidInputError(
                f"{'; '.join(faults[:10])}. The arguments are: {known}. "
                f"For example: {json.dumps(self.example)}"
            )
        return self.function(**found)


def tool(function: Callable[..., Reply], effect: Effect, /, **example: Any) -> tuple[str, Tool]:
    """Return a function as a tool, under the function's own name. Its arguments are keywords."""
    parameters = []
    for name, declared in inspect.signature(function).parameters.items():
        _type, arg = get_args(declared.annotation)
        default = REQUIRED if declared.default is declared.empty else declared.default
        parameters.append(Parameter(name, arg, default))
    return function.__name__, Tool(function, effect, parameters, example)


def with_warnings(reply: Reply, warnings: Sequence[Problem]) -> list[str]:
    """Return a reply with the first warnings as further texts, so that JSON stays JSON."""
    texts = [reply] if isinstance(reply, str) else reply
    return [*texts, *(one_line(f"warning: {p}")[:300] for p in warnings[:_WARNINGS_SHOWN])]


def _schema(parameter: Parameter) -> dict[str, Any]:
    schema = {**parameter.arg.kind.schema, "description": parameter.arg.description}
    if parameter.arg.choices:
        schema["enum"] = list(parameter.arg.choices)
    if parameter.default and parameter.default is not REQUIRED:
        schema["default"] = parameter.default
    return schema
