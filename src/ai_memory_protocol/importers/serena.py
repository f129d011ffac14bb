"""Importing Serena's memories, the Markdown files in ``.serena/memories/``."""

import re

from . import documents
from .entry import Document, Reader, Reading
from .parsing import sections

#: Serena's users name their files freely, so the type goes by the words of the name.
_TYPE_BY_NAME = {
    "pref": r"style|conventions?|guidelines?|rules|completion|completed|checklist|workflow",
    "dec": r"decisions?",
    "risk": r"issues|risks?|gotchas?|pitfalls?",
    "goal": r"plan|roadmap|todo|goals?",
    "mem": r"session|progress|status|\d{4} \d\d",
}


def _is_home(path: str) -> bool:
    return bool(re.search(r"(^|/)\.serena/memories/.*\.md$", path))


def _read(document: Document) -> Reading:
    name = re.sub(r"[-_/]", " ", document.name.rpartition("memories/")[2].removesuffix(".md"))
    fitting = (
        kind for kind, words in _TYPE_BY_NAME.items() if re.search(rf"(?i)\b({words})\b", name)
    )
    return sections.read(document, subject=name.capitalize(), usual_type=next(fitting, "fact"))


IMPORTER = documents.importer(
    "Serena's .serena/memories folder",
    Reader("Serena memory", is_home=_is_home, read=_read),
)
