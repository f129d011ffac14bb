"""Importing architecture decision records, as adr-tools and MADR write them."""

import posixpath
import re
from contextlib import suppress
from urllib.parse import unquote

from ..model import dates, limits
from ..model.errors import InvalidInputError
from . import documents, markdown
from .entry import WHOLE_FILE, Document, Entry, Reader, Reading
from .markdown import Page

_HOME = re.compile(
    r"(?i)(^|/)(adrs?|decisions|[\w-]*decision[-_](records?|log)|architect\w+[-_]decisions)/.*\.md$"
    r"|(^|/)adr[-_]?\d[^/]*\.md$"
)
_NOT_A_RECORD = re.compile(r"(?i)(readme|index|((adr|\d+)[-_])*template([-_](bare|minimal))*)\.md")
_DECISION = re.compile(r"(?im)^#{1,3} +[\W\d]*(decisions?( outcome)?|proposal)\W*$")
_BACKGROUND = re.compile(r"(?im)^#{1,3} +[\W\d]*(context|status|considered options|consequences)\b")
_NUMBER = re.compile(r"(?i)^\[?(adr[-_ ]?#?\d+\]?\s*[-.:–—]?|\d+\s*[.:]|\d+ [-–—]|0\d{2,3})\s+")
_PROPERTY = re.compile(r"(?i)[-*\s]*(status|date)\**\s*:\**\s*(.*)")
_REFERENCE = re.compile(
    r"(?i)\]\(<?([^)#>]+\.md)[^)]*\)|\b(?:adr[-_ ]?#?|by #?)(\d+)\b(?![^\[]*\]\()"
)
_RELATION = re.compile(
    r"(?i)\b(super[sc]eded|replaced|super[sc]edes|replaces|amend(?:s|ed)|extend(?:s|ed))\b"
)
_PARTLY = re.compile(r"(?i)\b(partly|partially|in part)\b")
_CLOSED = re.compile(
    r"(?i)\W*(super[sc]eded|replaced|rejected|deprecated|withdrawn|obsolete|abandoned|declined)"
)
_OPEN = re.compile(
    r"(?i)\W*(proposed|draft|pending|on hold|open|in review|under|deferred|postponed)"
)


def _is_record(text: str) -> bool:
    is_a_note = re.match(r"---(?:\r?\n(?!---).*)*?\r?\npermalink:", text[:2000])
    return bool(_DECISION.search(text) and _BACKGROUND.search(text)) and not is_a_note


def _is_record_file(path: str) -> bool:
    if not path.lower().endswith(".md") or re.search(r"/(AGENTS|CLAUDE)\.md$", path):
        return False
    return _is_record(documents.peek(path))


def _read(document: Document) -> Reading:
    name = posixpath.basename(document.name)
    if _NOT_A_RECORD.fullmatch(name):
        return Reading([], [(1, "it is a template or an index")])
    is_numbered = re.match(r"(?i)(adr[-_]?)?\d", name) and _BACKGROUND.search(document.text)
    if not (is_numbered or _is_record(document.text)):
        return Reading([], [(1, "it is no decision record: it has no Decision section")])
    page = markdown.parse(document)
    title = _take_title(page) or page.word("title") or name.removesuffix(".md")
    title = _NUMBER.sub("", title)[: limits.TITLE]
    stated = _take_properties(page)
    status = page.word("status") or stated.get("status", "")
    body = re.sub(r"\n{3,}", "\n\n", page.text(range(len(page.lines))))
    links, superseded_by = _links(document.name, f"{status}\n{_listed_links(body)}")
    is_closed = superseded_by or (_CLOSED.match(status) and not _PARTLY.search(status))
    entry = Entry(
        type="dec",
        title=title,
        body=body,
        topic="architecture",
        source=f"{document.name}:1",
        identity=f"{title}\n{body}",
        gist=title,
        path=document.name,
        spans=(WHOLE_FILE,),
        fields=_created(page.word("date") or stated.get("date", ""), name),
        is_draft=bool(_OPEN.match(status)),
        closed=f"Its record says: {' '.join(status.split())[:200] or 'superseded'}"
        if is_closed
        else "",
        links=links,
        superseded_by=superseded_by,
    )
    return Reading([entry], [])


def _take_title(page: Page) -> str:
    first = next((block for block in page.blocks if block.type == "heading"), None)
    if first is None or _BACKGROUND.match(page.text(markdown.lines_of(first))):
        return ""
    for at in markdown.lines_of(first):
        page.lines[at] = ""
    return markdown.words(first)


def _take_properties(page: Page) -> dict[str, str]:
    """Return the status and the date, and take them out of the text, as they become fields."""
    found: dict[str, str] = {}
    headings = [b for b in page.blocks if b.type == "heading" and page.text(markdown.lines_of(b))]
    starts = [*(markdown.lines_of(heading).start for heading in headings), len(page.lines)]
    for at in range(starts[0]):
        if stated := _PROPERTY.fullmatch(page.lines[at]):
            found[stated[1].lower()] = stated[2]
            page.lines[at] = ""
    for heading, stop in zip(headings, starts[1:], strict=True):
        key, own = markdown.words(heading).lower().rstrip(":"), markdown.lines_of(heading)
        if key in ("status", "date"):
            found[key] = page.text(range(own.stop, stop))
            # Anything more than a word or a link is the author's explanation, and stays.
            lines = page.lines[own.stop : stop]
            if all(len(re.sub(r"\[.*\)", "", line).split()) <= 4 for line in lines):
                page.lines[own.start : stop] = [""] * (stop - own.start)
    return found


def _created(stated: str, name: str) -> dict[str, str]:
    for text in (stated, *re.findall(r"\d{4}-\d\d-\d\d|^\d{8}", stated or name)):
        with suppress(InvalidInputError):
            return {"created_at": dates.parse(text)[:10]}
    return {}


def _listed_links(body: str) -> str:
    """Return the lines that open with a relation, as MADR lists them under Links."""
    lines = (line.lstrip("-*_ ") for line in body.splitlines())
    return "\n".join(line for line in lines if _RELATION.match(line))


def _links(name: str, text: str) -> tuple[dict[str, tuple[str, ...]], tuple[str, ...]]:
    """Return the records that this one links to, and those that supersede it."""
    found: dict[str, list[str]] = {"supersedes": [], "relates": [], "superseded_by": []}
    folder = posixpath.dirname(name)
    for line in text.splitlines():
        _, *parts = _RELATION.split(line)
        for verb, rest in zip(map(str.lower, parts[::2]), parts[1::2], strict=True):
            if _PARTLY.search(line) or verb.startswith(("amend", "extend")):
                kind = "relates"
            else:
                kind = "superseded_by" if verb.endswith("d") else "supersedes"
            for path, number in _REFERENCE.findall(rest):
                target = unquote(path) or f"#{int(number[:20])}"
                found[kind].append(posixpath.normpath(posixpath.join(folder, target)))
    superseded_by = tuple(found.pop("superseded_by"))
    return {kind: tuple(names) for kind, names in found.items() if names}, superseded_by


IMPORTER = documents.importer(
    "decision records of adr-tools or MADR",
    Reader(
        "decision record", is_home=lambda path: bool(_HOME.search(path)), read=_read, weight=0.9
    ),
    is_document=_is_record_file,
)
