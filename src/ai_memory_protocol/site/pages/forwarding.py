"""Old addresses. A file of memories had a page of its own, with ``#ID`` for each memory."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...git import command
from ...model.schema import TYPES, plural
from .contents import Contents
from .explorer import script
from .renderer import Renderer

_SCRIPT = Path(__file__).parents[1] / "static" / "forward.js"


def documents_in_history(root: str) -> set[str]:
    """Return every document that git has seen here, such as a branch's file before ``tidy``."""
    log = command.attempt(
        root,
        *("log", "--full-history", "--format=", "--name-only", "--no-renames", "--relative", "-z"),
        *("--diff-filter=AD", "--no-show-signature", "--", "."),
    )
    names = (name.strip("\n") for name in log.split("\0"))
    return {name.removesuffix(".rst") for name in names if name.endswith(".rst")}


def pages(
    documents: Iterable[str], renderer: Renderer, contents: Contents
) -> Iterator[tuple[str, str]]:
    """Yield a page for each document. It leads to the memory asked for, or else to its type."""
    type_pages = {}
    for listing in contents.types:
        name = listing.filters["type"]
        type_pages[TYPES[name].stem if name in TYPES else plural(name)] = listing.page
    for document in sorted(documents):
        if document.startswith("/") or ".." in re.split(r"[/\\]", document):
            continue
        # The files of one type are facts, facts_002, facts--branch-1a2b3c and so on.
        stem = re.sub(r"(?:_\d+)?(?:--.*)?$", "", posixpath.basename(document))
        fallback = type_pages.get(stem, renderer.addresses.front)
        yield document, renderer.render("forward", document, fallback=fallback)


def not_found_page(renderer: Renderer) -> str:
    """Return the page that many hosts show for an unknown address, at whatever depth."""
    code = _SCRIPT.read_text(encoding="utf-8")
    return renderer.render("not_found", renderer.addresses.front, code=code)


def addresses_script(renderer: Renderer) -> str:
    """Return the address of each memory and of the front page, for ``forward.js``."""
    addresses = renderer.addresses
    memories = {
        entries[0].memory.id.lower(): addresses.uri_of(addresses.memory(key))
        for key, entries in renderer.snapshot.by_key.items()
    }
    data = {"front": addresses.uri_of(addresses.front), "memories": memories}
    return script("memoryAddresses", data)
