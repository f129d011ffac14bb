"""Importing the private notes that Claude Code, VS Code and Gemini CLI keep on a project.

Claude Code writes one note a file, with its type in the front matter. The others write lists.
"""

import os
import posixpath
import re
from functools import partial
from itertools import islice

from ..git import checkout
from ..model import limits
from ..model.errors import InvalidInputError
from ..model.outcomes import Imported
from ..notes.margins import plain_lines
from ..transaction.storage import Storage
from . import documents, markdown, titles
from .entry import WHOLE_FILE, Document, Entry, Reader, Reading
from .markdown import Page
from .parsing import rules_markdown, sections
from .protocol import Importer, Options

_INDEX = "MEMORY.md"
_NO_NOTES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "README.md")
#: The memory's type for each of Claude Code's.
_TYPES = {"user": "pref", "feedback": "pref", "project": "fact", "reference": "fact"}
_HOME = re.compile(
    r"(^|/)(\.claude/(projects/[^/]+/)?memory|\.gemini/tmp/[^/]+/memory"
    r"|memory-tool/memories(/repo(/.+)?)?)/[^/]+\.md$"
)
#: VS Code keeps its notes on the user directly in this folder, and those on the project below it.
_ABOUT_USER_FILE = re.compile(
    r"(?i)(^|/)(memories/[^/]+|(user|personal|about[-_]me)([-_][^/]*)?)\.md$"
)
_ABOUT_USER_HEADING = re.compile(
    r"(?i)\W*((about )?(the )?(user|me)"
    r"|(user|personal|my)('s)? (pref\w+|profile|info\w*|notes))\W*$"
)
_ABOUT_USER = re.compile(
    r"(?im)^\W*(I(['’]\w+)? |my |(the )?user(['’]s | (is|has|prefers|likes|dislikes|wants|works"
    r"|uses|speaks|lives|hates|knows)\b| preferences?:))"
)
_POINTER = re.compile(r"\]\((\./)?[^/:()]+\.md\)|(?i:\bsee|^\W*|[:→—] ?)\W*(?-i:[a-z][\w-]*)\.md\b")
_HOW_TO_APPLY = re.compile(r"(?im)^\W*how to apply\W*(\w.*)")
#: A name of fewer words than this is a subject, and says nothing by itself.
_STATEMENT_WORDS = 4
_LONGEST_TITLE = 200
#: How many of a folder's files are looked at to tell what it holds.
_SAMPLE = 50


def _is_home(path: str) -> bool:
    return bool(_HOME.search(path))


def is_note(path: str) -> bool:
    """Whether a file is a note: by its place, by the index beside it, or by its front matter."""
    folder, name = posixpath.split(path)
    if not name.lower().endswith(".md") or name in _NO_NOTES:
        return False
    has_index = os.path.basename(folder).lower().startswith("memor") and _has_index(folder)
    if _is_home(path) or has_index:
        return True
    front = "\n".join(markdown.front_matter(plain_lines(documents.peek(path)[:5_000])))
    return bool(_note_type(front) and re.search(r"(?m)^(name|description):", front))


def is_note_in(folder: str, path: str) -> bool:
    """Whether a file in or below a folder of notes is one. The others may be skills or drafts."""
    is_beside = posixpath.dirname(path) == documents.absolute(folder)
    return (is_beside and path.lower().endswith(".md")) or is_note(path)


def _has_index(folder: str) -> bool:
    return os.path.isdir(folder) and _INDEX in os.listdir(folder)


def _read(document: Document) -> Reading:
    is_index = posixpath.basename(document.name) == _INDEX
    lines, skipped = plain_lines(document.text), []
    for at, line in enumerate(lines):
        if is_index and _POINTER.search(line):
            lines[at] = ""
            skipped.append((at + 1, "it only points to a note"))
    page = markdown.parse(Document(document.name, "\n".join(lines)))
    if any(map(page.word, ("name", "description", "type", "metadata"))):
        return Reading(_whole_note(document.name, page), skipped)
    entries = _listed_notes(document.name, page)
    return Reading(entries, skipped + page.skipped)


def _note_type(front_matter: str) -> str:
    """Return the note's own type. Later versions of Claude Code nest it under ``metadata``."""
    found = re.search(rf"(?m)(?:^\s*|[{{,] ?)type:\W*({'|'.join(_TYPES)})\b", front_matter)
    return found[1] if found else ""


def _whole_note(path: str, page: Page) -> list[Entry]:
    stem = posixpath.splitext(posixpath.basename(path))[0]
    own_type = _note_type("\n".join(page.front))
    kind = own_type or re.split("[-_]", stem)[0]
    name, description = (page.word(key).replace('\\"', '"') for key in ("name", "description"))
    body = page.text(range(len(page.lines))) or description
    if not body:
        return []
    title = _title(name, description, page)
    applies = _HOW_TO_APPLY.search(body)
    when = description if description != title else ""
    if applies and not when:
        when = applies[1]
    is_about_user = _ABOUT_USER_FILE.search(path) or _ABOUT_USER.match(description or body)
    entry = Entry(
        type=_TYPES.get(kind) or ("pref" if titles.instructs(title) else "fact"),
        title=title,
        body=body,
        topic="",
        general_topic="agent-notes",
        source=f"{path}:1",
        identity=f"{name}\n{description}\n{body}",
        gist=name or title,
        path=path,
        spans=(WHOLE_FILE,),
        when=titles.cut(when, limits.FIELD - 1),
        is_private=True,
        is_personal=kind == "user" or (not own_type and bool(is_about_user)),
    )
    return [entry]


def _title(name: str, description: str, page: Page) -> str:
    """Return words that say what a note says. Its name is often only a subject, or a slug."""
    is_slug = " " not in name and name.isascii()
    if not is_slug and (len(name.split()) >= _STATEMENT_WORDS or not description):
        return titles.cut(name, _LONGEST_TITLE)
    prose = (block for block in page.blocks if block.type != "heading")
    said = description or markdown.joined(map(markdown.words, prose)) or name or "Note"
    subject = () if is_slug or name.casefold() in said.casefold() else (name,)
    return titles.distinct([titles.Parts(subject, "", said)])[0]


def _listed_notes(path: str, page: Page) -> list[Entry]:
    rules = rules_markdown.parse(page)
    title_line = rules_markdown.title_line(page) if path.endswith(_INDEX) else None
    contexts = [rules_markdown.context(rule, title_line) for rule in rules]
    pairs = list(zip(rules, contexts, strict=True))
    named = titles.distinct([titles.Parts(context, rule.lead, rule.own) for rule, context in pairs])
    entries = []
    for (rule, context), title in zip(pairs, named, strict=True):
        above = (*(heading.text for heading in rule.headings), rule.lead)
        is_personal = bool(
            _ABOUT_USER_FILE.search(path)
            or _ABOUT_USER.search(rule.text)
            or any(map(_ABOUT_USER_HEADING.match, above))
        )
        is_rule = is_personal or titles.instructs(rule.own)
        entries.append(
            Entry(
                type=sections.type_under(context) or ("pref" if is_rule else "fact"),
                title=title,
                body=rule.text,
                topic=context[-1] if context else "",
                general_topic="agent-notes",
                source=f"{path}:{rule.lines.start + 1}",
                identity="\n".join((*context, rule.text)),
                gist=rule.own,
                path=path,
                headings=titles.headings(context),
                lead=page.text(rule.lead_lines),
                is_private=True,
                is_personal=is_personal,
            )
        )
    return entries


READER = Reader("agent's note", is_home=_is_home, read=_read)


def _recognises(path: str) -> bool:
    if not os.path.isdir(path):
        return is_note(documents.absolute(path))
    folder = documents.absolute(path)
    own_files = (file for file in documents.files_in(folder) if posixpath.dirname(file) == folder)
    has_a_note = not documents.is_vault(folder) and any(map(is_note, islice(own_files, _SAMPLE)))
    return has_a_note or documents.holds_mostly(folder, is_note)


def _import(storage: Storage, path: str, options: Options) -> Imported:
    if os.path.isdir(path):
        path = _notes_folder(path)
    top = checkout.project_top(storage.root)
    entries, skipped = documents.read_path(top, path, READER, partial(is_note_in, path))
    return documents.store(storage, entries, skipped, options)


def _notes_folder(path: str) -> str:
    """Return the folder of notes in or below a path. Its name may tell where the project is."""
    folders = sorted({os.path.dirname(file) for file in documents.files_in(path) if is_note(file)})
    if all(f"{folder}/".startswith(f"{folders[0]}/") for folder in folders):
        return folders[0]
    raise InvalidInputError(
        f"{path} holds the notes of several projects, such as {folders[0]} and {folders[-1]}. "
        "Name this project's folder, or let memory suggest find it."
    )


IMPORTER = Importer(
    "a folder of private notes of Claude Code, VS Code or Gemini CLI",
    recognises=_recognises,
    run=_import,
    reader=READER,
)
