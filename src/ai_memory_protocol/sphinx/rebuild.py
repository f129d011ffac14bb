"""Running the build, and taking in what it found."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..model import gates
from ..model.results import Problem
from ..search.catalog import Catalog
from ..store import scan
from ..store.location import CONF
from ..store.lock import locked
from ..transaction.storage import Storage
from . import build, needs_json


def rebuild(storage: Storage, *, html: bool, fresh: bool) -> list[Problem]:
    """Build the workspace. Writers go on meanwhile; only other builds wait."""
    root = storage.root
    with locked(root, "build"):
        schema = storage.read(lambda transaction: transaction.schema)
        before = scan.summary(scan.scan(root))
        outcome = build.run(root, html=html, fresh=fresh, is_older=schema.version == 0)
        built = needs_json.load(root, schema)
    storage.overlay(built, before)
    return storage.read(lambda transaction: list(_problems(outcome, transaction.catalog)))


def take_in(storage: Storage, needs: Iterable[Mapping[str, Any]]) -> None:
    """Give the index what a build that is under way knows beyond our reader."""
    summary = scan.summary(scan.scan(storage.root))
    schema = storage.read(lambda transaction: transaction.schema)
    storage.overlay(needs_json.memories_of(needs, schema), summary)


def _problems(outcome: build.Outcome, catalog: Catalog) -> Iterator[Problem]:
    for gate, memory_id in outcome.failed_gates:
        if found := catalog.load(catalog.rows_with_id(memory_id)):
            yield gates.failure(gate, found[0], catalog.schema)
        else:
            yield Problem(gate, "it fails this gate", id=memory_id)
    yield from outcome.warnings
    if outcome.warnings and not catalog.schema.version:
        message = "the settings are of an older format, which Sphinx-Needs warns about"
        yield Problem("older_format", message, CONF, remedy="memory upgrade")
