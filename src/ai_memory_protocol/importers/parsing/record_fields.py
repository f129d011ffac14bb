"""Finding a decision record's title, status and date, wherever its template puts them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...notes.margins import plain_lines
from .. import markdown
from ..entry import Document
from . import record_status
from . import record_words as words

_LABEL = re.compile(
    rf"(?i)(?P<status>{words.STATUS})|(?P<date>{words.DATE})"
    rf"|(?P<superseded_by>(?:{words.SUPERSEDED_BY})(?:[ _-]?(?:by|durch|par|por))?)"
    rf"|(?P<supersedes>{words.SUPERSEDES})"
)
_SECTION = re.compile(rf"(?i)[\W\d]*(?:{words.CONTEXT}|{words.DECISION})\b")
_NO_VALUE = re.compile(r"(?i)[\W_]*($|(n/?a|none|no|nil|null|nothing|not|tbd|false|なし|无)\b)")
_UNDERLINE = re.compile(r"([=\-~^\"'`#*+_])\1{2,}\s*")
_BADGE = re.compile(r"(?i)badge/(?:status|adr)[-/]([a-z]+)")
#: Above the first section of a record with no usual headings, this many lines may hold its status.
_HEAD_LINES = 40
_PLAIN_PROPERTY = re.compile(r"(?i)[-*\s]*(status|date)\**\s*:\**\s*(.*)")


class Heading(NamedTuple):
    """A heading without its markup, and its lines."""

    text: str
    lines: range


class Fields(NamedTuple):
    """The parts of a record."""

    title: str
    #: All that it says of its status, one statement a line.
    status: str
    date: str
    body: str
    has_decision: bool
    has_context: bool


def read(document: Document) -> Fields:
    """Take a record in Markdown, reStructuredText or AsciiDoc apart."""
    front: list[tuple[str, str]] = []
    if document.name.lower().endswith((".rst", ".adoc")):
        lines = plain_lines(document.text)
        headings = list(_headings_of_other_markup(document.name, lines))
        front_title, has_title = "", True
    else:
        page = markdown.parse(document)
        blocks = [block for block in page.blocks if block.type == "heading"]
        headings = [Heading(markdown.words(block), markdown.lines_of(block)) for block in blocks]
        lines, front_title = page.lines, page.word("title")
        has_title = not front_title or any(block.tag == "h1" for block in blocks[:1])
        keys = (line.partition(":")[0] for line in page.front)
        front = [(kind, page.word(key)) for key in keys if (kind := _kind(key))]
    title = ""
    if headings and has_title and not (_is_section(headings[0].text) or _kind(headings[0].text)):
        title, own_lines = headings.pop(0)
        _blank(lines, own_lines)
    stated = [*front, *_in_head(lines, headings), *_in_sections(lines, headings)]
    # HTML is no part of the text, but a table in it may hold the status.
    stated += _in_tables(re.findall(r"(?is)<table\b.*?</table>", document.text[:5_000])[:1])
    _blank_plain_fields(lines, headings)
    statements = [_statement(kind, value) for kind, value in stated if kind != "date"]
    named = [heading.text for heading in headings]
    return Fields(
        title=title or front_title,
        status="\n".join(dict.fromkeys(filter(None, statements))),
        date=next((value for kind, value in stated if kind == "date" and value.strip()), ""),
        body=re.sub(r"\n{3,}", "\n\n", "\n".join(lines).strip("\n").rstrip()),
        has_decision=any(_is_one_of(words.DECISION, text) for text in named),
        has_context=any(re.match(rf"(?i)[\W\d]*(?:{words.CONTEXT})\b", text) for text in named),
    )


def _headings_of_other_markup(name: str, lines: list[str]) -> Iterator[Heading]:
    """Yield the headings. Their lines are all that is needed, so no markup is run or resolved."""
    for at, line in enumerate(lines):
        if name.lower().endswith(".adoc"):
            if found := re.fullmatch(r"[=#]+ +(\S.*)", line):
                yield Heading(found[1].strip(), range(at, at + 1))
        elif at and _UNDERLINE.fullmatch(line) and re.search(r"\w", lines[at - 1]):
            has_overline = at > 1 and lines[at - 2].strip() == line.strip()
            start = at - 2 if has_overline else at - 1
            yield Heading(re.sub("``", "", lines[at - 1]).strip(), range(start, at + 1))


def _is_section(heading: str) -> bool:
    """Whether a heading is one such as "Context", and so no title. "Context menus" is a title."""
    usual = rf"{words.CONTEXT}|{words.DECISION}|context and problem statement|abstract|summary"
    return _is_one_of(usual, heading)


def _is_one_of(pattern: str, heading: str) -> bool:
    return any(re.fullmatch(rf"(?i){pattern}", name) for name in _names(heading))


def _names(label: str) -> list[str]:
    """Return a label without number or markup. One in two languages gives both."""
    parts = re.split(r"[/(（]", re.sub(r"<[^<>]*>", "", label[:200]))
    return [re.sub(r"^[\W\d_]+|[\W_]+$", "", part) for part in parts]


def _kind(label: str) -> str:
    """Return which field a label names, if any."""
    found = filter(None, map(_LABEL.fullmatch, _names(label)))
    return next((str(each.lastgroup) for each in found), "")


def _statement(kind: str, value: str) -> str:
    """Return a field as a statement of status. A "Superseded by" that is left empty is none."""
    if kind == "status":
        return value.strip()
    value = " ".join(value.split())
    is_placeholder = re.search(r"(?i)adr[-_ ]?[xn]{3}|^\W*\{", value)
    if _NO_VALUE.match(value) or is_placeholder:
        return ""
    return f"{kind.replace('_', ' ').capitalize()} {value}"


def _in_head(lines: list[str], headings: list[Heading]) -> Iterator[tuple[str, str]]:
    """Yield the fields above the first section of prose: in lines, tables, badges or a banner."""
    sections = (each.lines.start for each in headings if _SECTION.match(each.text))
    head = _without_code(lines[: min(next(sections, _HEAD_LINES), 5 * _HEAD_LINES)])
    yield from _in_tables(head)
    heading_lines = {at for heading in headings for at in heading.lines}
    for at, line in enumerate(head):
        if badge := _BADGE.search(line):
            yield "status", badge[1]
        elif at not in heading_lines and not line.lstrip().startswith("|"):
            yield from _in_line(line, head[at + 1 :])


def _without_code(lines: list[str]) -> list[str]:
    text = "\n".join(lines)
    pattern = r"(?ms)^ *```(?!\{).*?(?:^ *```|\Z)|<!--.*?(?:-->|\Z)"
    return re.sub(pattern, lambda found: "\n" * found[0].count("\n"), text).split("\n")


def _in_line(line: str, below: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the fields of a line, as in ``**Status:** Accepted · **Date:** 2024-01-02``."""
    has_field = False
    for part in re.split(r" [|·•] |<br ?/?>|(?<=\S) +(?=\*\*[^*]+(?::\*\*|\*\*:))", line):
        found = re.fullmatch(r"[\W_]*?(\w[^:：]{0,60}?)(?:[:：]|\*\* | {2,}|$)(.*)", part)
        if found and (kind := _kind(found[1])):
            has_field, value = True, found[2].strip(" *_")
            # A label alone on its line has its value below, unless another field stands there.
            following = next((each for each in below if re.search(r"\w", each)), "")
            if not value and kind == "status" and not re.match(r"[^:]{1,30}: ", following):
                value = following
            yield kind, value
    if not has_field and _is_banner(line):
        yield "status", line.strip("> ")


def _is_banner(line: str) -> bool:
    """Whether a line is a notice such as "This decision was reverted" or "**DEPRECATED**"."""
    text = re.sub(r"(?i)^\W*(?:note|warning|important|caution|update)\b[\W\d]*", "", line)
    if record_status.opens_with_relation(text) and any(record_status.links(text)):
        return True
    is_about_itself = re.match(r"(?i)\W*this (adr|decision|record|document|proposal)\b", text)
    is_set_off = re.match(r"\s*(>|\*\*|!!!|:::|[⚠❌⛔🚫])", line)
    opening = re.split(r"[.:,;(]", text, maxsplit=1)[0]
    return bool(is_about_itself or is_set_off) and record_status.state(opening) == "ended"


def _in_tables(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the fields of tables that have their labels in the first column or the first row."""
    for rows in _tables(lines):
        kinds = [_kind(cell) for cell in rows[0]]
        is_by_row = len(rows[0]) == 2 and not all(kinds) and not _is_header(rows)
        if any(kinds) and not is_by_row:
            # Several rows are a history, whose statuses all count.
            for row in rows[1:]:
                yield from ((kind, cell) for kind, cell in zip(kinds, row, strict=False) if kind)
        else:
            yield from ((kind, row[1]) for row in rows if len(row) > 1 and (kind := _kind(row[0])))


def _is_header(rows: list[list[str]]) -> bool:
    """Whether the first of two columns' rows names them, as "Status | Author" does."""
    label, value = rows[0]
    if _kind(label) == "status":
        return len(rows) > 1 and record_status.state(value) == "unknown" and not _kind(rows[1][0])
    return _kind(value) == "status"


def _tables(lines: list[str]) -> Iterator[list[list[str]]]:
    """Yield the rows of each table of pipes, of HTML, or of reStructuredText's ``list-table``."""
    text = "\n".join(lines)
    for table in re.findall(r"(?m)(?:^.*\|.*\n?|^ *\+[-=+]+\n)+", text):
        rows = (line.strip().removeprefix("|").removesuffix("|") for line in table.splitlines())
        cells = [row.split("|") for row in rows if re.search(r"\w", row)]
        if cells:
            yield [[cell.strip() for cell in row] for row in cells]
    if html_rows := re.findall(r"(?is)<tr\b.*?</tr>", text):
        yield [re.findall(r"(?is)<t[dh]\b[^>]*>(.*?)</t[dh]>", row) or [""] for row in html_rows]
    if list_rows := re.findall(r"(?m)^ +\* +- .*(?:\n +- .*)+", text):
        yield [re.findall(r"(?m)^[ *]+- (.*)", row) for row in list_rows]


def _in_sections(lines: list[str], headings: list[Heading]) -> Iterator[tuple[str, str]]:
    """Yield the first section of each field, as under "Status" or "Status: Accepted"."""
    seen = set()
    for heading, stop in _with_ends(headings, len(lines)):
        label, _, value = heading.text.replace("：", ":").partition(":")
        kind = _kind(label)
        is_prose = label.strip().lower() in ("state", "data")
        if kind and kind not in seen and not is_prose:
            seen.add(kind)
            own = _without_code(lines[heading.lines.stop : stop])
            if value.strip():
                yield kind, value
            elif kind == "status":
                yield from _in_status_section(own)
            else:
                yield kind, "\n".join(own).strip().partition("\n\n")[0]


def _in_status_section(lines: list[str]) -> Iterator[tuple[str, str]]:
    for at, line in enumerate(lines):
        label, colon, value = line.strip(" |").replace("|", ":", 1).partition(":")
        if badge := _BADGE.search(line):
            yield "status", badge[1]
        elif colon and (kind := _kind(label)) and (value.strip(" *_") or kind != "status"):
            below = lines[at + 1] if lines[at + 1 :] and lines[at + 1][:1] in " [" else ""
            yield kind, value.strip(" *_") or below
        elif re.search(r"\w", line):
            yield "status", line


def _with_ends(headings: list[Heading], end: int) -> Iterator[tuple[Heading, int]]:
    stops = [*(heading.lines.start for heading in headings[1:]), end]
    return zip(headings, stops, strict=False)


def _blank_plain_fields(lines: list[str], headings: list[Heading]) -> None:
    """Take out a status or date that stands alone, so that the text outlasts a change of status.

    A record's identity is made from what remains: to take out more would import each one anew.
    """
    for at in range(headings[0].lines.start if headings else len(lines)):
        if _PLAIN_PROPERTY.fullmatch(lines[at]):
            lines[at] = ""
    for heading, stop in _with_ends(headings, len(lines)):
        if heading.text.lower().rstrip(":") in ("status", "date"):
            # Anything more than a word or a link is the author's explanation, and stays.
            own = lines[heading.lines.stop : stop]
            if all(len(re.sub(r"\[.*\)", "", line).split()) <= 4 for line in own):
                _blank(lines, range(heading.lines.start, stop))


def _blank(lines: list[str], span: range) -> None:
    lines[span.start : span.stop] = [""] * len(span)
