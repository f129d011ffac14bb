"""A body of plain text, in which only lists, code and web addresses are markup."""

import re
from collections.abc import Iterator
from html import escape

# Punctuation at the end belongs to the sentence, and a bracket to the address only if it opened it.
_URL = re.compile(r"""\bhttps?://(?:[^\s<>()"`]|\([^\s<>()]*\))+(?<![.,;:!?'\]*_])""")
_FENCE = re.compile(r"(?ms)^ *```[^`\n]*\n(.*?)(?:^ *``` *$|\Z)")
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_ITEM = re.compile(r"([ \t]*)([-*+•]|\d{1,3}[.)])[ \t]+(?=\S)")
_GOES_ON = re.compile(r" {2,5}\S")
_INDENT_PER_LEVEL = 2


def render(text: str) -> str:
    """Return the HTML for paragraphs, lists and code."""
    parts = []
    for at, piece in enumerate(_FENCE.split(text)):
        if at % 2:
            parts.append(_code(piece))
        else:
            parts.extend(_blocks(piece))
    return "".join(parts)


def linked(text: str) -> str:
    """Return a text as HTML, with its web addresses as links."""
    parts, end = [], 0
    for found in _URL.finditer(text):
        url = escape(found[0])
        parts += [escape(text[end : found.start()]), f'<a href="{url}" rel="noreferrer">{url}</a>']
        end = found.end()
    return "".join(parts) + escape(text[end:])


def _blocks(text: str) -> Iterator[str]:
    code: list[str] = []
    is_in_list = False
    for paragraph in filter(str.strip, re.split(r"\n[ \t]*\n", text)):
        lines = paragraph.strip("\n").split("\n")
        if is_in_list and _GOES_ON.match(lines[0]) and not _ITEM.match(lines[0]):
            yield f'<p class="memory-more-of-item">{_inline([line.strip() for line in lines])}</p>'
            continue
        is_in_list = False
        if _is_code(lines):
            code.append("\n".join(lines))
            continue
        if code:
            yield _code("\n\n".join(code))
            code = []
        is_in_list = any(map(_ITEM.match, lines))
        yield from _prose(lines)
    if code:
        yield _code("\n\n".join(code))


def _is_code(lines: list[str]) -> bool:
    """Indentation means code, whose columns must line up, unless it belongs to a list."""
    for line in lines:
        if _ITEM.match(line):
            return False
        if line.startswith(("  ", "\t")) and line.strip():
            return True
    return False


def _prose(lines: list[str]) -> Iterator[str]:
    """Yield a paragraph and the list items that follow it. Each item keeps its own marker."""
    opening: list[str] = []
    items: list[tuple[re.Match[str], list[str]]] = []
    for line in lines:
        if found := _ITEM.match(line):
            items.append((found, [line[found.end() :]]))
        elif items:
            items[-1][1].append(line.strip())
        else:
            opening.append(line)
    if opening:
        yield f"<p>{_inline(opening)}</p>"
    if items:
        indents = sorted({len(found[1].expandtabs(_INDENT_PER_LEVEL)) for found, _ in items})
        yield '<ul class="memory-items">'
        for found, item in items:
            level = indents.index(len(found[1].expandtabs(_INDENT_PER_LEVEL)))
            marker = found[2] if found[2][0].isdigit() else "•"
            yield f'<li style="--level: {level}" data-marker="{marker}">{_inline(item)}</li>'
        yield "</ul>"


def _inline(lines: list[str]) -> str:
    pieces = _CODE_SPAN.split("\n".join(lines))
    return "".join(
        f"<code>{escape(piece)}</code>" if at % 2 else linked(piece)
        for at, piece in enumerate(pieces)
    )


def _code(text: str) -> str:
    return f'<pre class="memory-code" tabindex="0">{escape(text)}</pre>'
