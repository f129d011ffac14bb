"""The clients. To add one, add a module here that defines ``CLIENT``."""

import os

from ...model.errors import one_of
from ..client import Client


def _described() -> dict[str, Client]:
    files = sorted(os.listdir(os.path.dirname(__file__)))
    names = [file.removesuffix(".py") for file in files if file.endswith(".py") and file[0] != "_"]
    clients = [__import__(name, globals(), level=1).CLIENT for name in names]
    return {client.name: client for client in sorted(clients, key=lambda c: c.rank)}


CLIENTS = _described()


def advertised() -> list[str]:
    """Return the names to offer to a user."""
    return [name for name, client in CLIENTS.items() if not client.is_discontinued]


def named(name: str) -> Client:
    """Return the client that a name stands for."""
    return CLIENTS.get(name.strip().lower()) or CLIENTS[one_of("client", name, advertised())]
