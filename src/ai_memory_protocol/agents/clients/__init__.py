"""The clients. To add one, add a module here that defines ``CLIENT``."""

import os
from importlib import import_module

from ...model.errors import one_of
from ..client import Client


def _described() -> dict[str, Client]:
    files = sorted(os.listdir(os.path.dirname(__file__)))
    names = [file.removesuffix(".py") for file in files if file.endswith(".py") and file[0] != "_"]
    clients = [import_module(f"{__name__}.{name}").CLIENT for name in names]
    return {client.name: client for client in sorted(clients, key=lambda c: c.rank)}


CLIENTS = _described()


def named(name: str) -> Client:
    """Return the client that a name stands for."""
    return CLIENTS[one_of("client", name, CLIENTS)]
