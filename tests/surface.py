"""The public surface as data: flags, MCP arguments and Python names.

Run by a release's own Python, this prints what ``tests/data/surface-N.json`` holds for it.
"""

import inspect
import json

import typer.main

import ai_memory_protocol
from ai_memory_protocol.cli.help import typer_app
from ai_memory_protocol.mcp.bank import BankTools
from ai_memory_protocol.mcp.core import CoreTools
from ai_memory_protocol.mcp.notes import NoteTools


def commands(app):
    """Return each command's arguments and flags, with their kinds and defaults."""

    def walk(command, path):
        yield " ".join(path), command
        for name, inner in getattr(command, "commands", {}).items():
            yield from walk(inner, [*path, name])

    found = {}
    for name, command in walk(typer.main.get_command(app), []):
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        found[name] = {
            "required": sum(argument.required for argument in arguments),
            "positions": len(arguments),
            "flags": {
                flag: [bool(option.is_flag), option.multiple, option.nargs, option.default or None]
                for option in command.params
                if option.param_type_name == "option"
                for flag in option.opts
            },
        }
    return found


def python_names():
    """Return each public name, with a method's parameters and a tuple's fields in order."""
    found = {}
    for name in ai_memory_protocol.__all__:
        value = getattr(ai_memory_protocol, name)
        found[name] = list(getattr(value, "_fields", ()))
        if inspect.isclass(value) and issubclass(value, Exception):
            found[name] = [base.__name__ for base in reversed(value.__mro__)]
        elif inspect.isfunction(value):
            found[name] = _parameters(value)
        for member in vars(value) if inspect.isclass(value) else ():
            if member[0] != "_" or member == "__init__":
                found[f"{name}.{member}"] = _parameters(getattr(value, member))
    return found


def _parameters(member):
    if not (callable(member) and inspect.isroutine(member)):
        return []
    return [
        [p.name, p.kind.name, "required" if p.default is p.empty else _shown(p.default)]
        for p in inspect.signature(member).parameters.values()
    ]


def _shown(default):
    return default.__name__ if inspect.isfunction(default) else repr(default)


def all_tools():
    return CoreTools(None).tools() | NoteTools(None).tools() | BankTools(None).tools()


def tools():
    """Return each tool's listed arguments, and every name that it accepts for one."""
    found = {}
    for name, tool in all_tools().items():
        schema = tool.describe(name)["inputSchema"]
        rules = schema["properties"]
        found[name] = {
            "listed": {key: [rule["type"], rule.get("default")] for key, rule in rules.items()},
            "required": schema.get("required", []),
            "accepted": {
                spelling: parameter.name
                for parameter in tool.parameters
                for spelling in (parameter.name, *parameter.arg.aliases.split())
            },
        }
    return found


if __name__ == "__main__":
    everything = {"commands": commands(typer_app()), "tools": tools(), "python": python_names()}
    print(json.dumps(everything, sort_keys=True))
