"""The clients. To add one, add a module here that is named after it and defines ``CLIENT``."""

import os

from ...model.errors import one_of
from ..client import Client

_MODULES = [
    file.removesuffix(".py")
    for file in sorted(os.listdir(os.path.dirname(__file__)))
    if file.endswith(".py") and not file.startswith("_")
]


def every() -> list[Client]:
    """Return all clients, in the order of their ranks."""
    return sorted(map(_load, _MODULES), key=lambda client: client.rank)


def advertised() -> list[str]:
    """Return the names to offer to a user."""
    return [client.name for client in every() if not client.is_discontinued]


def named(name: str) -> Client:
    """Return the client that a name stands for. Only its module is imported."""
    module = name.strip().lower().replace("-", "_")
    if module not in _MODULES:
        one_of("client", name, advertised())
    return _load(module)


def _load(module: str) -> Client:
    client: Client = __import__(module, globals(), level=1).CLIENT
    return client
