"""Whether text that was stored as RST is really prose that RST objects to."""

import io
import re

from docutils import nodes
from docutils.core import publish_doctree

from ..store import verbatim

_SETTINGS = {
    "report_level": 5,
    "halt_level": 5,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "_disable_config": True,
    "doctitle_xform": False,
}


def is_faulty(content: str) -> bool:
    """Whether docutils warns about text such as ``*args``, ``foo_`` or a stray indent.

    Text with a directive or a role is someone's deliberate markup, and Sphinx is its judge.
    """
    if verbatim.encode_body(content) == content or re.search(r"(?m)^\s*\.\. \S+::|:\w+:`", content):
        return False
    tree = publish_doctree(
        content, settings_overrides={**_SETTINGS, "warning_stream": io.StringIO()}
    )
    messages = (*tree.parse_messages, *tree.transform_messages)
    # A heading is sound in a document, but not inside a directive.
    return any(m["level"] >= 2 for m in messages) or any(True for _ in tree.findall(nodes.section))
