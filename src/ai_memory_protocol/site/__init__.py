"""The HTML site, as a Sphinx extension, and the server that shows it.

A workspace's shim loads this package by name, so the name and :func:`setup` must stay.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sphinx.application import Sphinx


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension."""
    from .extension import connect

    # Saved state from a build of the full site does not suit the plain one.
    version = 3 if connect(app) else -1
    return {"env_version": version, "parallel_read_safe": True, "parallel_write_safe": True}
