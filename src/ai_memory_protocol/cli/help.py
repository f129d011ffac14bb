"""Help and shell completion, which Typer draws from the commands' definitions."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import typer
from rich.markup import escape
from typer.core import TyperCommand, TyperGroup

from . import parser
from .commands import MEMORY, Group
from .parser import Option, Parameter


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_type_names(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_type_names(super().get_params(ctx))


def _without_type_names(parameters: list[Any]) -> list[Any]:
    """Keep Typer from printing ``<bool>`` beside a flag that takes no value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


def typer_app(path: Sequence[str] = ()) -> typer.Typer:
    """Return the commands as a Typer application; given a path, only the one that it names."""
    app = _app_for(MEMORY, path)

    def global_options(**_: object) -> None:
        """Typer only shows these; the parser reads them."""

    app.callback()(_described(global_options, [parser.DIRECTORY, parser.VERSION]))
    return app


def _app_for(group: Group, path: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        cls=_Group,
        help=group.help,
        no_args_is_help=True,
        add_completion=group is MEMORY,
        pretty_exceptions_enable=False,
        rich_markup_mode="rich",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in path[:1] or group.commands:
        entry = group.commands[name]
        if isinstance(entry, Group):
            app.add_typer(_app_for(entry, path[1:]), name=name, rich_help_panel=entry.panel)
            continue
        function = entry.load()
        help, _, examples = (inspect.getdoc(function) or "").partition("\n\nExamples:\n")
        epilog = "\n\n".join(("Examples:", *(f"$ {line}" for line in examples.splitlines())))
        register = app.command(
            name,
            cls=_Command,
            help=escape(help),
            epilog=escape(epilog),
            rich_help_panel=entry.panel,
        )
        register(_described(function, parser.parameters(function)))
    return app


def _described(function: Callable[..., None], defined: Iterable[Parameter]) -> Callable[..., None]:
    """Give a function the signature that Typer expects. Its own annotations stay as they are."""
    signature = inspect.Signature([_for_typer(parameter) for parameter in defined])
    vars(function)["__signature__"] = signature
    return function


def _for_typer(parameter: Parameter) -> inspect.Parameter:
    marker, name = parameter.marker, parameter.name.lstrip("-")
    default = ... if parameter.default is parser.REQUIRED else parameter.default
    if isinstance(marker, Option):
        info = typer.Option(
            default,
            *parameter.flags,
            help=marker.help,
            metavar=marker.metavar,
            autocompletion=marker.complete,
            rich_help_panel=marker.panel,
        )
    else:
        info = typer.Argument(
            default, help=marker.help, metavar=marker.metavar, autocompletion=marker.complete
        )
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=info, annotation=parameter.type)
