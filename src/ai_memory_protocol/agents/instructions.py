"""Putting our instructions into a Markdown file, and taking them out."""

from ..sphinx.templates import TEMPLATES
from ..store import instructions_block
from ..store.location import FOLDER
from ..textfile import markdown_lines


def has_block(text: str) -> bool:
    """Whether a text holds our block."""
    return instructions_block.START in text


def put(name: str, text: str, newline: str, *, folder: str = FOLDER, limit: int = 0) -> str:
    """Return the text with the present instructions in its block, or in a new one at its end.

    They name the workspace's ``folder``. If the block would end past ``limit`` bytes, where a
    client stops reading, it goes first.
    """
    template = (TEMPLATES / "instructions.md").read_text(encoding="utf-8")
    wording = template.replace("@FOLDER@", _as_code(f"{folder}/")).splitlines()
    block = newline.join((instructions_block.START, "", *wording, "", instructions_block.END))
    result = _in_place_or_last(name, text, block, newline)
    end = result.index(block) + len(block)
    if limit and len(result[:end].encode()) > limit:
        return block + newline + delete(name, text)
    return result


def delete(name: str, text: str) -> str:
    """Return the text without the block and the blank line above it."""
    lines = markdown_lines(text)
    if not (span := instructions_block.find(name, lines)):
        return text
    above, below = lines[: span.start], lines[span.stop :]
    if above and not above[-1].strip() and not "".join(below[:1]).strip():
        del above[-1]
    if above and lines[span[-1]][-1] not in "\r\n":
        above[-1] = above[-1].rstrip("\r\n")
    return "".join((*above, *below))


def _as_code(text: str) -> str:
    """Return a Markdown code span, with more backticks around it than the text has in a row."""
    fence = "`"
    while fence in text:
        fence += "`"
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _in_place_or_last(name: str, text: str, block: str, newline: str) -> str:
    lines = markdown_lines(text)
    if span := instructions_block.find(name, lines):
        ending = lines[span[-1]].removeprefix(instructions_block.END)
        return "".join((*lines[: span.start], block, ending, *lines[span.stop :]))
    if not text:
        return block + newline
    if text[-1] in "\r\n":
        return text + newline + block + newline
    # A file with no last line ending stays so, which tells delete() to take ours back.
    return text + newline + newline + block
