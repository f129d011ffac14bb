"""What docutils says of some RST."""

import io
import re
from typing import NamedTuple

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
    "syntax_highlight": "none",
}
_WARNING = 2


class Parsed(NamedTuple):
    """The line and text of each warning, and whether the RST has a heading."""

    messages: list[tuple[int, str]]
    has_title: bool


def is_faulty(content: str) -> bool:
    """Whether docutils warns about text such as ``*args``, ``foo_`` or a stray indent.

    Text with a directive or a role is someone's deliberate markup, which only Sphinx can check.
    """
    if verbatim.encode_body(content) == content or re.search(r"(?m)^\s*\.\. \S+::|:\w+:`", content):
        return False
    # A heading is valid in a document, but not inside a directive.
    parsed = parse(content)
    return bool(parsed.messages) or parsed.has_title


def parse(source: str) -> Parsed:
    """Parse RST with docutils alone. It reads no file and runs nothing."""
    settings = {**_SETTINGS, "warning_stream": io.StringIO()}
    tree = publish_doctree(source, settings_overrides=settings)
    messages = [
        (message.get("line") or 0, " ".join(message.children[0].astext().split()).rstrip("."))
        for message in (*tree.parse_messages, *tree.transform_messages)
        if message["level"] >= _WARNING
    ]
    return Parsed(list(dict.fromkeys(messages)), has_title=bool(tree.next_node(nodes.section)))
