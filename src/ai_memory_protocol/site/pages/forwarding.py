"""Old addresses: of renamed memories, and of files, whose pages had ``#ID`` for each memory."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...git import command
from . import scripts
from .contents import Contents
from .listings import type_stored_in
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
    type_pages = {listing.filters["type"]: listing.page for listing in contents.types}
    for document in sorted(documents):
        if document.startswith("/") or ".." in re.split(r"[/\\]", document):
            continue
        fallback = type_pages.get(type_stored_in(document, type_pages), renderer.addresses.front)
        yield document, renderer.render("forward", document, fallback=fallback)


def renamed_pages(renderer: Renderer) -> Iterator[tuple[str, str]]:
    """Yield a page at each former address of a renamed memory, which leads to its present one."""
    for former_id, entry in renderer.snapshot.by_former_id.items():
        page = renderer.addresses.page("id", former_id)
        yield page, renderer.render("renamed", page, entry=entry)


def not_found_page(renderer: Renderer) -> str:
    """Return the page that many hosts show for an unknown address, at whatever depth."""
    code = _SCRIPT.read_text(encoding="utf-8")
    return renderer.render("not_found", renderer.addresses.front, code=code)


def addresses_script(renderer: Renderer) -> str:
    """Return the address of each memory and of the front page, for ``forward.js``."""
    addresses, snapshot = renderer.addresses, renderer.snapshot
    entries = snapshot.by_former_id | {
        same[0].memory.id: same[0] for same in snapshot.by_key.values()
    }
    memories = {name.lower(): addresses.uri_of_entry(entry) for name, entry in entries.items()}
    data = {"front": addresses.uri_of(addresses.front), "memories": memories}
    return scripts.assignment("memoryAddresses", scripts.to_json(data))
