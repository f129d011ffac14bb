"""Writing, editing and moving notes. A checksum is compared under the lock of the write."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from ..model import ids, limits, values
from ..model.draft import Change, Draft
from ..model.errors import InvalidInputError, NotFoundError, one_of, shown
from ..model.memory import Memory
from ..model.results import Problem
from ..search.catalog import Catalog
from ..transaction.edit import Edit
from ..transaction.report import report
from ..transaction.storage import Storage
from . import edits, front_matter, paths, tags
from .edits import Operation
from .front_matter import FrontMatter
from .markdown import outline
from .names import Names
from .note import Note, stored_body
from .reading import names_in
from .spellings import FOLDER_AND_TITLE, PATH, PERMALINK, SCHEME


class Saved(NamedTuple):
    """The outcome of writing one note."""

    note: Note
    is_new: bool
    #: The targets of its relations that do not exist yet.
    unresolved: tuple[str, ...] = ()
    #: The gates that it now fails.
    warnings: tuple[Problem, ...] = ()


def write(
    storage: Storage,
    title: str,
    content: str,
    directory: str = "",
    *,
    note_tags: values.Items = (),
    note_type: str = "note",
    metadata: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    expected_checksum: str = "",
    allow_secrets: bool = False,
) -> Saved:
    """Write a note. Front matter in the content overrides all arguments except the title.

    Overwriting replaces the body, and keeps the front matter keys that are not given anew.
    """
    path = paths.path_for(paths.checked(directory), values.title(title))
    inner, body = front_matter.split(values.text("The content", content, limits.BODY))
    given = dict(metadata or {})
    if (kind := paths.kebab(note_type).replace("-", "_")) not in ("", "note"):
        given["type"] = kind
    if listed := tags.plain(note_tags):
        given["tags"] = listed
    front = (FrontMatter.of(given) | inner).without("title")

    def work(edit: Edit, names: Names) -> Saved:
        old = _same_note(names, title, path)
        if not old and overwrite:
            old = _moved_from(names, title, path)
        if not old:
            if expected_checksum:
                raise NotFoundError(
                    f"There is no note at {path} for expected_checksum to match: it was moved or "
                    "removed. Find it, or leave the checksum out to write a new one."
                )
            return _create(edit, names, title, path, front, body)
        if not overwrite:
            raise InvalidInputError(
                f"The note {old.permalink} already exists. Edit it, or set overwrite to replace it."
            )
        _check_checksum(old, expected_checksum)
        return _revise(edit, names, old, title, old.own | front, body)

    return _save(storage, work, project="", allow_secrets=allow_secrets)


def change(
    storage: Storage,
    identifier: str,
    operation: Operation,
    *,
    metadata: Mapping[str, Any] | None = None,
    expected_checksum: str = "",
    project: str = "",
    allow_secrets: bool = False,
) -> Saved:
    """Edit a note. Appending or prepending to one that does not exist starts it."""
    operation = operation._replace(name=one_of("operation", operation.name, edits.NAMES))
    values.text("The content", operation.content, limits.BODY)
    merged = FrontMatter.of(metadata or {}).without("title", "permalink")

    def work(edit: Edit, names: Names) -> Saved:
        if operation.name in edits.ADDING and not (expected_checksum or names.find(identifier)):
            folder, title = posixpath.split(paths.checked(names.local(identifier)))
            title = paths.stem(title)
            path = paths.path_for(folder, values.title(title))
            if not (old := _same_note(names, title, path)):
                inner, body = front_matter.split(operation.content)
                return _create(edit, names, title, path, (inner | merged).without("title"), body)
        else:
            old = _require_note(names, identifier)
        _check_checksum(old, expected_checksum)
        if _is_for_front_matter(operation, old):
            front, body = front_matter.split(edits.apply(operation, old.document))
        else:
            front, body = old.own, edits.apply(operation, old.body)
        return _revise(edit, names, old, front.word("title") or old.title, front | merged, body)

    return _save(storage, work, project=project, allow_secrets=allow_secrets)


def move(
    storage: Storage, identifier: str, path: str = "", *, folder: str = "", project: str = ""
) -> Saved:
    """Give a note another path, or put it into a folder. Its permalink and its ID stay."""
    if bool(path) == bool(folder):
        raise InvalidInputError("Give one destination: either a path or a folder.")

    def work(edit: Edit, names: Names) -> Saved:
        old = _require_note(names, identifier)
        target = path or posixpath.join(paths.checked(folder), posixpath.basename(old.path))
        return Saved(_relocate(edit, names, [(old, paths.checked_file(target))])[0], is_new=False)

    return _save(storage, work, project=project, allow_secrets=False)


def move_directory(storage: Storage, directory: str, destination: str) -> list[Note]:
    """Move every note in and below a directory, or none."""
    source, target = paths.checked(directory.removeprefix(SCHEME)), paths.checked(destination)

    def work(edit: Edit) -> list[Note]:
        names = names_in(edit)
        moves = [
            (note, posixpath.join(target, *note.path.split("/")[source.count("/") + 1 :]))
            for note in map(Note, edit.catalog.load(names.matching(f"{source}/*")))
            if ids.key(note.path).startswith(f"{ids.key(source)}/")
        ]
        if not moves:
            raise NotFoundError(f"No note is in {shown(directory)}. Check the directory's name.")
        return _relocate(edit, names, moves)

    return storage.write(work)


def draft(title: str, path: str, permalink: str, front: FrontMatter, body: str) -> Draft:
    """Return the memory that holds a note."""
    fields = {"permalink": permalink, "note_path": path, "front_matter": front.text.rstrip("\n")}
    if front.text.endswith("\n\n"):
        fields["front_matter"] = front.text  # A block scalar may own those blank lines.
    held = tags.for_memory(tags.plain(front.values.get("tags")))
    return Draft("note", title, tags=held, body=stored_body(body), fields=fields)


def permalinks(memories: Iterable[Memory]) -> set[str]:
    """Return the permalinks in use, as :func:`paths.unused` takes them."""
    return {paths.loose(paths.permalink_of(memory)) for memory in memories}


def _save(
    storage: Storage, work: Callable[[Edit, Names], Saved], *, project: str, allow_secrets: bool
) -> Saved:
    def attempt(edit: Edit) -> Saved:
        names = names_in(edit, project)
        saved = work(edit, names)
        memory = saved.note.memory
        after = Names(edit.catalog, edit.today, written=[memory])
        targets = dict.fromkeys(relation.target for relation in saved.note.relations)
        waiting = [target for target in targets if not after.target(target, memory)]
        return saved._replace(unresolved=tuple(waiting))

    def finish(saved: Saved, catalog: Catalog) -> Saved:
        (stored,) = report([saved.note.memory], catalog)
        note = Note(stored.memory)
        ignored = storage.start_ignore_check([stored.memory])()
        return saved._replace(note=note, warnings=(*stored.warnings, *note.notices(), *ignored))

    return storage.write_then(attempt, finish, allow_secrets=allow_secrets)


def _require_note(names: Names, identifier: str) -> Note:
    memory = names.require(identifier)
    if memory.type != "note":
        raise InvalidInputError(
            f"{memory.id} is a {memory.type}, not a note. Change it with: memory update {memory.id}"
        )
    return Note(memory)


def _same_note(names: Names, title: str, path: str) -> Note | None:
    """Return the note that a write of this title to this path means, if there is one.

    A path drops characters of a title, so the same path alone does not make it the same note.
    """
    folder = posixpath.dirname(path)
    titled = names.notes_named(FOLDER_AND_TITLE, f"{folder}/{title}")
    is_spelled_out = paths.loose(posixpath.basename(paths.stem(path))) == paths.loose(title)
    # An imported or retitled note has a file name of its own, and a write may go by that.
    placed = [
        memory
        for memory in names.notes_named(PATH, paths.stem(path))
        if memory in titled
        or (
            is_spelled_out
            and paths.loose(paths.path_for(folder, memory.title)) != paths.loose(path)
        )
    ]
    numbered = [m for m in titled if paths.path_of(m).startswith(f"{paths.stem(path)}-")]
    found = placed + numbered
    if not found:
        return None
    return Note(min(found, key=lambda m: (m.title != title, paths.path_of(m) != path)))


def _moved_from(names: Names, title: str, path: str) -> Note | None:
    """Return the note that was written with this title at this path, and kept its permalink."""
    holders = names.notes_named(PERMALINK, paths.permalink_for(path))
    return next((Note(m) for m in holders if paths.loose(m.title) == paths.loose(title)), None)


def _free_path(names: Names, path: str) -> str:
    return (
        paths.numbered(paths.stem(path), lambda stem: bool(names.notes_named(PATH, stem))) + ".md"
    )


def _check_checksum(note: Note, expected: str) -> None:
    if expected and expected.strip().lower() != note.checksum:
        raise InvalidInputError(
            f"Revision conflict: {note.permalink} has changed since that checksum was read; it is "
            f"now {note.checksum}. Read the note again, then repeat the change."
        )


def _is_for_front_matter(operation: Operation, note: Note) -> bool:
    """Whether a replacement reaches its expected count only by including the front matter."""
    if operation.name != "find_replace":
        return False
    in_body, in_all = (text.count(operation.find_text) for text in (note.body, note.document))
    return in_all == operation.expected_replacements and in_body != in_all


def _create(
    edit: Edit, names: Names, title: str, path: str, front: FrontMatter, body: str
) -> Saved:
    _refuse_impossible_dates(body, "")
    path = _free_path(names, path)
    permalink = _requested_permalink(front, names) or paths.numbered(
        paths.permalink_for(path), names.has_permalink
    )
    memory = edit.add(draft(title, path, permalink, front.without("permalink"), body))
    return Saved(Note(memory), is_new=True)


def _revise(
    edit: Edit, names: Names, old: Note, title: str, front: FrontMatter, body: str
) -> Saved:
    _refuse_impossible_dates(body, old.body)
    permalink = old.permalink
    if front.word("permalink") not in ("", old.permalink, old.own.word("permalink")):
        permalink = _requested_permalink(front, names, own=old.permalink)
    new, was = draft(title, old.path, permalink, front, body), old.memory
    revision = Change(
        title=title,
        body=None if body == old.body else new.body,
        # New text in a deprecated note would be stored, and then found by nothing.
        status="active" if was.status == "deprecated" and body != old.body else None,
        fields={name: value for name, value in new.fields.items() if value != was.field(name)},
        add_tags=new.tags,
        remove_tags=[tag for tag in was.tags if ids.key(tag) not in values.items(new.tags)],
    )
    return Saved(Note(edit.change(was.id, revision)), is_new=False)


def _requested_permalink(front: FrontMatter, names: Names, own: str = "") -> str:
    """Return the permalink that the front matter asks for, if it asks for one that is free."""
    permalink = front.word("permalink")
    if permalink and paths.loose(permalink) != paths.loose(own) and names.has_permalink(permalink):
        raise InvalidInputError(
            f"The permalink {shown(permalink)} belongs to another note. Give another, or none."
        )
    return permalink


def _relocate(edit: Edit, names: Names, moves: list[tuple[Note, str]]) -> list[Note]:
    moving = {note.memory.id for note, _ in moves}
    moved = []
    for note, path in moves:
        if any(other.id not in moving for other in names.notes_named(PATH, paths.stem(path))):
            raise InvalidInputError(f"Another note is at {path}. Choose another destination.")
        fields = {"note_path": path, "permalink": note.permalink}
        moved.append(Note(edit.change(note.memory.id, Change(fields=fields))))
    return moved


def _refuse_impossible_dates(body: str, earlier: str) -> None:
    """An imported note may hold one already, and must stay open to other edits."""
    known = {observation.fault for observation in outline(earlier).observations}
    for observation in outline(body).observations:
        if observation.fault and observation.fault not in known:
            raise InvalidInputError(observation.fault)
