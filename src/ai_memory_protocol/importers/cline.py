"""Importing Cline's memory bank, the Markdown files in ``memory-bank/``."""

import posixpath
import re

from . import documents
from .entry import Document, Reader, Reading
from .parsing import sections

#: The subject and the usual type of each file, by its name without case or separators.
_FILES = {
    "projectbrief": ("Project brief", "fact"),
    "productcontext": ("Product context", "fact"),
    "systempatterns": ("System patterns", "fact"),
    "techcontext": ("Tech context", "fact"),
    "activecontext": ("Active context", "mem"),
    "progress": ("Progress", "mem"),
    "decisionlog": ("Decision log", "dec"),
}


def _is_home(path: str) -> bool:
    return bool(re.search(r"(?i)(^|/)(\.?memory[-_]bank|cline_docs)/.*\.md$", path))


def _read(document: Document) -> Reading:
    stem = posixpath.basename(document.name)[:-3]
    if stem.lower() == "readme":
        return Reading([], [(1, "it describes the memory bank, not the project")])
    other = (re.sub("[-_]", " ", stem).capitalize(), "fact")
    subject, usual_type = _FILES.get(re.sub("[-_ ]", "", stem).lower(), other)
    return sections.read(document, subject=subject, usual_type=usual_type)


IMPORTER = documents.importer(
    "Cline's memory-bank folder",
    Reader("memory bank section", is_home=_is_home, read=_read),
)
