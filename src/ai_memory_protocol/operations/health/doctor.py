"""Examining a workspace and its surroundings."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...git import checkout, command, driver
from ...model.errors import BuildError, MemoryProtocolError
from ...model.results import ADVICE, FAULT, FIXED, OK, Finding
from ...model.schema import FORMAT_VERSION, Schema
from ...sphinx import build, needs_json, scaffold, shim
from ...store import placement
from ...textfile import decode, read_bytes
from ...transaction.edit import Edit
from ...transaction.storage import Storage
from ..semantic import model_status
from .check import check


class _Fixable(NamedTuple):
    finding: Finding
    #: Loses nothing, and runs none of the workspace's code.
    fix: Callable[[], object]


def examine(storage: Storage, fix: bool) -> list[Finding]:
    """Return the findings; with ``fix``, apply the remedies that are safe."""
    findings = []
    for examination in (_index, _files, _layers, _memories, _dependencies, _model, _git):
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
    found, notices = storage.find_layers()
    for layer in (layer for layer in found if layer.origin):
        yield Finding("layers", OK, f"Recall also reads {layer.origin}: {layer.root}")
    for notice in notices:
        yield Finding("layers", ADVICE, f"{notice._replace(remedy='')}.", notice.remedy)


def _memories(storage: Storage) -> Iterator[Finding | _Fixable]:
    problems = storage.read(lambda transaction: check(transaction, drift=False))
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
    if command.attempt(root, "ls-files", "--others", "--ignored", "--exclude-standard", "conf.py"):
        yield Finding("git", FAULT, "git ignores the workspace.", "take it out of .gitignore")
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
