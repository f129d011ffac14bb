"""Examining a workspace and its surroundings."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

from ...git import checkout, command, driver, tracking
from ...model.errors import BuildError, MemoryProtocolError
from ...model.outcomes import ADVICE, FAULT, FIXED, OK, Finding
from ...model.schema import FORMAT_VERSION, Schema
from ...sphinx import build, needs_json, scaffold, shim
from ...store import placement
from ...textfile import decode, read_bytes
from ...transaction import layer_indexes, personal
from ...transaction.edit import Edit
from ...transaction.storage import Storage
from ..semantic import model_status
from .check import check
from .sharing import sharing_problems

#: The oldest SQLite that has all that the index uses. The newest is ``remove_diacritics 2``.
OLDEST_SQLITE = (3, 27)


class _Fixable(NamedTuple):
    finding: Finding
    #: Loses nothing, and runs none of the workspace's code.
    fix: Callable[[], object]


def examine(storage: Storage, fix: bool) -> list[Finding]:
    """Return the findings; with ``fix``, apply the remedies that are safe."""
    findings = list(_versions())
    if any(finding.area == "index" for finding in findings):
        return findings  # Everything else reads the index.
    for examination in (_index, _files, _layers, _personal, _memories, _dependencies, _model, _git):
        for found in examination(storage):
            findings.append(found if isinstance(found, Finding) else _fix_if_asked(found, fix))
    return findings


def _fix_if_asked(found: _Fixable, fix: bool) -> Finding:
    if not fix:
        return found.finding
    try:
        found.fix()
    except (MemoryProtocolError, OSError) as error:
        return found.finding._replace(remedy=str(error))
    return found.finding._replace(level=FIXED, remedy="")


def _schema(storage: Storage) -> Schema:
    return storage.read(lambda transaction: transaction.schema)


def _versions() -> Iterator[Finding]:
    """Yield a fault for a git or an SQLite that is too old, or lacks what is used."""
    try:
        if (found := command.version()) < command.OLDEST_VERSION:
            message = f"git {_dotted(found)} is too old for history and merging."
            remedy = f"install git {_dotted(command.OLDEST_VERSION)} or later"
            yield Finding("git", FAULT, message, remedy)
    except command.GitError:
        yield Finding("git", ADVICE, "git is not installed.", "install it to share the memories")
    if lack := _what_sqlite_lacks():
        remedy = f"use a Python with SQLite {_dotted(OLDEST_SQLITE)} or later, with FTS5 and JSON"
        yield Finding("index", FAULT, f"SQLite {sqlite3.sqlite_version} {lack}.", remedy)


def _what_sqlite_lacks() -> str:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        return "is too old"
    trials = {"FTS5": "CREATE VIRTUAL TABLE trial USING fts5(text)", "JSON": "SELECT json('1')"}
    with closing(sqlite3.connect(":memory:")) as db:
        for feature, statement in trials.items():
            try:
                db.execute(statement)
            except sqlite3.OperationalError:
                return f"lacks {feature}"
    return ""


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def _index(storage: Storage) -> Iterator[Finding | _Fixable]:
    if not storage.index.is_sound():
        finding = Finding("index", FAULT, "The search index is damaged.", "memory doctor --fix")
        yield _Fixable(finding, storage.index.discard)
    else:
        count = storage.read(lambda transaction: transaction.catalog.count)
        yield Finding("index", OK, f"Memories indexed: {count:,}.")
    if os.path.exists(path := os.path.join(storage.root, needs_json.FILE)):
        try:
            needs_json.load(storage.root, _schema(storage))
        except BuildError:
            yield Finding(
                "index", ADVICE, f"{path} is damaged; recall does not need it.", "memory rebuild"
            )


def _files(storage: Storage) -> Iterator[Finding | _Fixable]:
    root = storage.root
    if not os.access(os.path.join(root, "memory"), os.W_OK):
        yield Finding(
            "workspace", ADVICE, f"{root} is read-only.", "make it writable to add memories"
        )
    version = _schema(storage).version
    if not version:
        yield Finding("workspace", FAULT, "The settings are of an older format.", "memory upgrade")
        return
    if version < FORMAT_VERSION:
        message = f"The workspace has format {version}, so it lacks some features."
        yield Finding("workspace", ADVICE, message, "memory upgrade")
    if missing := scaffold.missing_files(root):
        message = f"Files are missing: {', '.join(missing)}."
        finding = Finding("workspace", FAULT, message, "memory doctor --fix")
        yield _Fixable(finding, lambda: scaffold.create(root))
    if damage := shim.damage(root):
        message = f"{damage}. The fix keeps a copy of any edit in {shim.KEPT}."
        finding = Finding("workspace", FAULT, message, "memory doctor --fix")
        yield _Fixable(finding, lambda: storage.write(lambda edit: shim.install(root, edit.files)))


def _layers(storage: Storage) -> Iterator[Finding]:
    found = storage.find_layers()
    for layer in (layer for layer in found.layers if layer.origin):
        yield Finding("layers", OK, f"Recall also reads {layer.origin}: {layer.root}")
    for notice in found.notices:
        yield Finding("layers", ADVICE, f"{notice._replace(remedy='')}.", notice.remedy)


def _personal(storage: Storage) -> Iterator[Finding | _Fixable]:
    if abandoned := layer_indexes.abandoned():
        message = "Indexes of checkouts that are gone still hold personal text."
        finding = Finding("layers", ADVICE, message, "memory doctor --fix")
        yield _Fixable(finding, lambda: layer_indexes.remove(abandoned))
    home = personal.data_folder()
    if os.environ.get("MEMORY_HOME") and read_bytes(home, ".gitignore") == b"*\n":
        message = f"{home}/.gitignore, as earlier releases wrote it, hides all there from git."
        remedy = "if your own files are there, change its * to /everywhere/ and /projects/"
        yield Finding("layers", ADVICE, message, remedy)
    namesakes, marker = personal.namesakes(storage.root)
    if namesakes and not personal.project_folder(storage.root):
        names = " or ".join(map(os.path.basename, namesakes))
        message = "A project with this one's folder name has personal memories; this one has none."
        yield Finding("layers", ADVICE, message, f"if it is the same, write {names} to {marker}")


def _memories(storage: Storage) -> Iterator[Finding | _Fixable]:
    problems = storage.read(lambda transaction: check(transaction, drift=False))
    for problem in sharing_problems(storage):
        yield Finding("git", FAULT, f"{problem._replace(remedy='')}.", problem.remedy)
    for problem in problems:
        finding = Finding("workspace", FAULT, f"{problem._replace(remedy='')}.", problem.remedy)
        if problem.kind == "encoding" and _is_decodable(storage.root, problem.file):
            yield _Fixable(finding, _recoder(storage, problem.file))
        else:
            yield finding if problem.is_fault else finding._replace(level=ADVICE)
    if not problems:
        yield Finding("workspace", OK, f"{storage.root} passes its gates.")


def _is_decodable(root: str, name: str) -> bool:
    return not decode(read_bytes(root, name) or b"").damaged_line


def _recoder(storage: Storage, name: str) -> Callable[[], None]:
    def recode(edit: Edit) -> None:
        edit.files.put(name, decode(edit.files.read(name) or b"").text.encode())

    return lambda: storage.write(recode)


def _dependencies(storage: Storage) -> Iterator[Finding]:
    if missing := build.missing_requirements():
        remedy = f"memory init {storage.root} --install"
        yield Finding("dependencies", FAULT, f"The build lacks {', '.join(missing)}.", remedy)
    else:
        yield Finding("dependencies", OK, "Sphinx and Sphinx-Needs are installed.")


def _model(_: Storage) -> Iterator[Finding]:
    status = model_status()
    level = {"ready": OK, "off": OK, "unusable": FAULT}.get(status.state, ADVICE)
    yield Finding("model", level, f"{status.message.removesuffix('.')}.", status.remedy)


def _git(storage: Storage) -> Iterator[Finding | _Fixable]:
    root = storage.root
    here = checkout.find(root)
    if not here:
        message = "The workspace is in no git repository, so it has no history and is not shared."
        yield Finding("git", ADVICE, message, "git init")
        return
    try:
        command.run(root, "rev-parse", "--git-dir")
    except command.GitError as error:
        yield Finding("git", FAULT, " ".join(str(error).split()), "do as git says")
        return
    frozen = [file.name for file in tracking.tracked(root) if file.is_skipped and file.is_present]
    if frozen:
        message = f"git was told to overlook changes to {', '.join(frozen[:5])}."
        remedy = "git update-index --no-assume-unchanged FILE, and likewise --no-skip-worktree"
        yield Finding("git", FAULT, message, remedy)
    if command.attempt(root, "ls-files", "_build", ".state"):
        remedy = f"git -C {root} rm -r --cached --ignore-unmatch _build .state"
        yield Finding("git", FAULT, "Working files are committed.", remedy)
    if driver.is_named(root) and driver.is_defined(root):
        yield Finding("git", OK, "The merge driver is set up.")
    else:
        finding = Finding("git", ADVICE, "This clone has no merge driver.", "memory git install")
        yield _Fixable(finding, lambda: driver.install(root))
    names = storage.read(lambda transaction: transaction.catalog.files())
    shards = [name for name in names if placement.shard_of(name)]
    if shards and not here.shard():
        yield Finding("git", ADVICE, f"Files of merged branches: {len(shards)}.", "memory tidy")
