"""Importing architecture decision records: a decision for each, with its status and its links."""

import posixpath
import re
from contextlib import suppress

from ..model import dates, limits
from ..model.errors import InvalidInputError
from ..search import record_numbers
from . import documents
from .entry import WHOLE_FILE, Document, Entry, Reader, Reading
from .parsing import record_fields, record_status
from .parsing import record_words as words
from .parsing.record_fields import Fields

_SUFFIX = r"\.(md|markdown|mdx|rst|adoc)"
_HOME = re.compile(
    r"(?i)(^|/)(\.?adrs?|decisions|[\w-]*decision[-_]?(records?|logs?)|architect\w+[-_]decisions)/"
    rf".*{_SUFFIX}$|(^|/)([\w-]*-)?adr[-_]?\d[^/]*{_SUFFIX}$"
)
_FOR_AGENTS = re.compile(r"(^|/)(AGENTS|CLAUDE|GEMINI)\.md$")
_NOT_A_RECORD = re.compile(
    r"(?i)(readme|_?index|([\w-]*(adr|decision|\d|x{3})[-_]?|_)?template"
    rf"([-_](bare|minimal|short|full|madr|v?\d+))*){_SUFFIX}"
)
_NUMBER = re.compile(r"(?i)^\[?(adr[-_ ]?#?\d+\]?\s*[-.:：–—]?|\d+\s*[.:]|\d+ [-–—]|0\d{2,3})\s+")
_MARK_IN_TITLE = re.compile(r"[\[(（【]([^\[\]()（）【】]+)[\])）】]|^(\w+):| [-–—] (\w+)$")
_ENDED_FOLDER = re.compile(
    r"(?i)(super[sc]eded|rejected|deprecated|obsolete|outdated|withdrawn|retired)"
)
_HAS_PERMALINK = re.compile(r"---(?:\r?\n(?!---).*)*?\r?\npermalink:")
_LONGEST_REASON = 200


def _is_home(path: str) -> bool:
    return bool(_HOME.search(path)) and not _FOR_AGENTS.search(path)


def _is_record_file(path: str) -> bool:
    if not re.search(rf"(?i){_SUFFIX}$", path) or _FOR_AGENTS.search(path):
        return False
    document = Document(path, documents.peek(path))
    try:
        return _is_record(document, record_fields.read(document))
    except InvalidInputError:
        return False


def _is_record(document: Document, fields: Fields) -> bool:
    """Whether two signs agree, of a record's place, number, status and headings."""
    has_number = record_numbers.in_path(document.name) is not None
    is_home = _is_home(document.name)
    has_status = bool(fields.status)
    if _HAS_PERMALINK.match(document.text[:2000]) and not has_number:
        return False  # It is a note of Basic Memory.
    if fields.has_decision:
        return fields.has_context or has_status or (is_home and has_number)
    return sum((is_home, has_number, has_status, fields.has_context)) >= 2


def _read(document: Document) -> Reading:
    name = posixpath.basename(document.name)
    number = record_numbers.in_path(document.name)
    has_own_folder = number is not None and name.lower().startswith(("readme.", "index."))
    if _NOT_A_RECORD.fullmatch(name) and not has_own_folder:
        return Reading([], [(1, "it is a template or an index")])
    fields = record_fields.read(document)
    if not _is_record(document, fields):
        return Reading([], [(1, "it is no decision record: it has no status and no decision")])
    is_untitled = fields.title.lower() in ("", "title")
    written_title = posixpath.splitext(name)[0] if is_untitled else fields.title
    title = _NUMBER.sub("", written_title)[: limits.TITLE]
    if number is None:
        number = next(iter(record_numbers.in_text(written_title[:12])), None)
    status = "\n".join(filter(None, (fields.status, _ending_in_name(document.name, title))))
    state = record_status.state(status)
    links = record_status.links(f"{status}\n{_listed_links(fields.body)}")
    has_ended = state == "ended" or bool(links.superseded_by)
    # A proposal, or one that was turned down, has replaced nothing.
    is_in_force = state in ("accepted", "unknown") or bool(links.superseded_by)
    supersedes = links.supersedes if is_in_force else ()
    relates = links.relates if is_in_force else (*links.relates, *links.supersedes)
    said = " ".join(status.split())[:_LONGEST_REASON]
    folder = posixpath.dirname(document.name)
    entry = Entry(
        type="dec",
        title=title,
        body=fields.body or title,
        topic="architecture",
        general_topic="architecture",
        source=f"{document.name}:1",
        identity=f"{title}\n{fields.body}",
        gist=title,
        path=document.name,
        spans=(WHOLE_FILE,),
        fields=_created(fields.date, name),
        number=number,
        is_draft=state in ("open", "unknown"),
        closed=f"Its record says: {said or 'superseded'}" if has_ended else "",
        supersedes=_from_top(folder, supersedes),
        superseded_by=_from_top(folder, links.superseded_by),
        relates=_from_top(folder, relates),
    )
    if state == "unknown" and not has_ended:
        doubt = f"only its status, {said[:60]!r}, which is not understood. It is a draft for now"
        return Reading([entry], [(1, doubt)])
    return Reading([entry], [])


def _ending_in_name(path: str, title: str) -> str:
    """Return the word that ends a record in its title, as "[Rejected]" does, or in its folder."""
    if re.fullmatch(r"~~.*~~", title):
        return "Withdrawn"
    for found in _MARK_IN_TITLE.finditer(title):
        mark = found[1] or found[2] or found[3]
        # "(deprecated APIs)" is a part of the subject.
        is_alone = len(mark.split()) == 1 or re.match(rf"(?i)({words.SUPERSEDED_BY}) by", mark)
        if is_alone and record_status.state(mark) == "ended":
            return mark
    folder = posixpath.basename(posixpath.dirname(path))
    return folder if _ENDED_FOLDER.fullmatch(folder.strip("_")) else ""


def _created(stated: str, name: str) -> dict[str, str]:
    for text in (stated, *re.findall(r"\d{4}-\d\d-\d\d|^\d{8}", stated or name)):
        with suppress(InvalidInputError):
            return {"created_at": dates.parse(text)[:10]}
    return {}


def _listed_links(body: str) -> str:
    """Return the lines that open with a relation, as MADR lists them under Links."""
    lines = (line[:1_000] for line in body.splitlines())
    return "\n".join(filter(record_status.opens_with_relation, lines))


def _from_top(folder: str, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(posixpath.normpath(posixpath.join(folder, name)) for name in names)


READER = Reader("decision record", is_home=_is_home, read=_read)
IMPORTER = documents.importer(
    "decision records, such as those of adr-tools or MADR", READER, is_document=_is_record_file
)
