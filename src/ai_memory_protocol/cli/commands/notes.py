"""``memory note``."""

import json
from typing import Annotated, Any

from ... import Operation, Search
from ...model.errors import InvalidInputError, shown
from ...model.records import to_json
from ...model.values import listed
from ...render import notes
from ...render.text import counted
from .. import options as opt
from ..parser import Argument, Option
from ..session import say, show_warnings, wants_json, workspace
from ..writes import text_from

Identifier = Annotated[
    str, Argument(metavar="NOTE", help="A title, permalink, path, ID or memory:// URL.")
]
Content = Annotated[str | None, Option("--content", "-c", help="Markdown; - reads standard input.")]
ContentFile = Annotated[str, Option(metavar="FILE", help="Read the Markdown from a file.")]
Checksum = Annotated[
    str, Option(metavar="SHA256", help="Refuse if the note has changed since it had this checksum.")
]
Metadata = Annotated[
    list[str] | None,
    Option(metavar="KEY=VALUE", help="A front matter key. The value is JSON, or else text."),
]
PageNumber = Annotated[int, Option(help="Which page of the results to show.")]
PageSize = Annotated[int, Option(help="How many results make a page.")]
Compact = Annotated[bool, Option("--compact", help="Leave out the text of the notes.")]


def write(
    title: Annotated[str, Argument(help="The title, which also names the permalink.")],
    *,
    content: Content = None,
    content_file: ContentFile = "",
    directory: Annotated[
        str, Option("--directory", "--folder", help="Where it stands among the notes.")
    ] = "",
    tags: Annotated[str, Option(help="Comma-separated; any words.")] = "",
    type: Annotated[str, Option(help="The type in its front matter, such as guide.")] = "note",
    metadata: Metadata = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace it if it exists.")] = False,
    expected_checksum: Checksum = "",
    allow_secrets: opt.AllowSecrets = False,
) -> None:
    """Write a Markdown note.

    Examples:
    memory note write "Cache" --directory specs --content "- [decision] Use Redis #infra"
    memory note write "Runbook" --content-file runbook.md --overwrite
    """
    saved = workspace().notes.write(
        title,
        _content(content, content_file),
        directory,
        tags=tags,
        note_type=type,
        metadata=_values(metadata),
        overwrite=overwrite,
        expected_checksum=expected_checksum,
        allow_secrets=allow_secrets,
    )
    say(notes.saved_text(saved))


def read(identifier: Identifier, *, format: opt.TextOrJson = "text") -> None:
    """Show a note as a Markdown file. JSON includes its checksum.

    Examples:
    memory note read specs/cache
    memory note read memory://specs/cache --format json
    """

    note = workspace().notes.read(identifier)
    say(to_json(note.to_record()) if wants_json(format) else note.document.removesuffix("\n"))
    show_warnings(note.warnings)


def edit(
    identifier: Identifier,
    operation: Annotated[
        str,
        Argument(
            help="append, prepend, find_replace, replace_section, insert_before_section or "
            "insert_after_section."
        ),
    ],
    *,
    content: Content = None,
    content_file: ContentFile = "",
    section: Annotated[str, Option(help="A heading, such as '## Notes'.")] = "",
    find_text: Annotated[str, Option(help="The exact text to replace.")] = "",
    expected_replacements: Annotated[int, Option(help="How often that text occurs.")] = 1,
    keep_subsections: Annotated[
        bool, Option("--keep-subsections", help="Replace a section only up to the next heading.")
    ] = False,
    metadata: Metadata = None,
    expected_checksum: Checksum = "",
    allow_secrets: opt.AllowSecrets = False,
) -> None:
    """Change part of a note. Appending or prepending to a missing note starts it.

    Examples:
    memory note edit specs/cache append --content "- depends [[Redis cluster]]"
    memory note edit specs/cache find_replace --find-text "Use Redis" --content "Use Valkey"
    """
    text = _content(content, content_file)
    saved = workspace().notes.edit(
        identifier,
        Operation(
            name=operation,
            content=text,
            section=section,
            find_text=find_text,
            expected_replacements=expected_replacements,
            replace_subsections=not keep_subsections,
        ),
        metadata=_values(metadata),
        expected_checksum=expected_checksum,
        allow_secrets=allow_secrets,
    )
    say(notes.saved_text(saved, "Edited"))


def move(
    identifier: Identifier,
    destination: Annotated[str, Argument(help="A new path, or a directory with a closing slash.")],
    *,
    is_directory: Annotated[
        bool, Option("--is-directory", help="NOTE is a directory; move all that is in it.")
    ] = False,
) -> None:
    """Give a note another path. Its permalink stays.

    Examples:
    memory note move specs/cache archive/cache.md
    memory note move archive old/archive --is-directory
    """
    if is_directory:
        moved = workspace().notes.move_directory(identifier, destination)
        say(f"Moved {counted(len(moved), 'note')} to {destination}")
        return
    path, folder = ("", destination) if destination.endswith("/") else (destination, "")
    saved = workspace().notes.move(identifier, path, folder=folder)
    say(notes.saved_text(saved, "Moved"))


def search(
    words: Annotated[
        list[str] | None, Argument(help='Words, "phrases", AND, OR, NOT and tag:name.')
    ] = None,
    *,
    search_type: Annotated[str, Option(help="text, title, permalink or hybrid.")] = "text",
    entity_type: Annotated[list[str] | None, Option(help="entity, observation, relation.")] = None,
    category: Annotated[list[str] | None, Option(help="Observations of this category.")] = None,
    type: Annotated[list[str] | None, Option(help="With this type in the front matter.")] = None,
    tag: opt.TagFilter = None,
    metadata: Metadata = None,
    after_date: Annotated[str, Option(metavar="WHEN", help="Changed since a date, or 7d.")] = "",
    valid_at: opt.ValidAt = "",
    valid_overlaps: Annotated[
        str, Option(metavar="RANGE", help="Only what held at some time in this range.")
    ] = "",
    time_kind: Annotated[str, Option(help="effective, valid, occurred, due or mentioned.")] = "",
    page: PageNumber = 1,
    page_size: PageSize = 10,
    compact: Compact = False,
    format: opt.TextOrJson = "text",
) -> None:
    """Search notes. A category or a time gives single observations.

    Examples:
    memory note search redis --category decision
    memory note search --valid-overlaps "[2026-06-01,2026-07-01)" --format json
    """
    asked = Search(
        " ".join(words or ()),
        search_type,
        entity_types=_each(entity_type),
        categories=_each(category),
        note_types=_each(type),
        tags=_each(tag),
        metadata=_values(metadata),
        after_date=after_date,
        valid_at=valid_at,
        valid_overlaps=valid_overlaps,
        time_kind=time_kind,
    )
    found = workspace().notes.search(asked, page=page, page_size=page_size)
    if wants_json(format):
        say(to_json(notes.matches_record(found, compact)))
    else:
        say(notes.matches_text(found, compact))
    show_warnings(found.warnings)


def context(
    url: Annotated[str, Argument(help="A memory:// URL or a permalink; * matches any text.")],
    *,
    depth: Annotated[int, Option(help="Link hops to follow.")] = 1,
    max_related: Annotated[int, Option(help="The most linked memories for each note.")] = 10,
    page: PageNumber = 1,
    page_size: PageSize = 10,
    compact: Compact = False,
    format: opt.TextOrJson = "text",
) -> None:
    """Show notes together with the notes and memories linked to them.

    Examples:
    memory note context memory://specs/cache --depth 2
    memory note context "memory://specs/*" --compact
    """
    found = workspace().notes.context(
        url, depth=depth, page=page, page_size=page_size, max_related=max_related
    )
    if wants_json(format):
        say(to_json(notes.context_record(found, compact)))
    else:
        say(notes.context_text(found, compact))
    show_warnings(found.warnings)


def _content(text: str | None, file: str) -> str:
    if (content := text_from(text, file)) is None:
        raise InvalidInputError("No text is given. Pass --content TEXT or --content-file FILE.")
    return content


def _each(given: list[str] | None) -> list[str]:
    return [item for text in given or () for item in listed(text)]


def _values(given: list[str] | None) -> dict[str, Any]:
    values = {}
    for pair in given or ():
        key, sign, text = pair.partition("=")
        if not (key and sign):
            raise InvalidInputError(f"{shown(pair)} is not a key and a value. Write KEY=VALUE.")
        try:
            values[key] = json.loads(text)
        except (ValueError, RecursionError):
            values[key] = text
    return values
