"""The public methods as plain functions of a workspace, for tests that read better that way."""

from types import SimpleNamespace

from ai_memory_protocol import Workspace
from ai_memory_protocol.cli.commands import MEMORY
from ai_memory_protocol.cli.help import typer_app

app = typer_app()
Options = dict
note_commands = SimpleNamespace(
    commands=lambda: {name: c.load() for name, c in MEMORY.commands["note"].commands.items()}
)


def export_folder(workspace, path, **options):
    return workspace.export(path, format="markdown", **options)


def import_path(workspace: Workspace, path, options):
    return workspace.import_from(path, **options)


def write(workspace, *arguments, note_tags=(), **options):
    return workspace.notes.write(*arguments, tags=note_tags, **options)


def read(workspace, identifier):
    return workspace.notes.read(identifier)


def move(workspace, *arguments, **options):
    return workspace.notes.move(*arguments, **options)


def search(workspace, asked):
    return workspace.notes.search(asked)


def serve(workspace, port):
    return workspace.serve(port=port)
