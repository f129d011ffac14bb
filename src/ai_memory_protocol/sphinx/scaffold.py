"""Creating a workspace from the templates."""

import json
import re
from pathlib import Path

from ..git import checkout, command, journaling, tracking
from ..model import limits, values
from ..model.errors import InvalidInputError
from ..model.schema import TYPES
from ..store import journal, location, placement
from ..store.lock import locked, unwritable
from . import shim
from .templates import TEMPLATES


def template_files(name: str = "", author: str = "") -> dict[str, bytes]:
    """Return the files of a new workspace, by path."""
    source = TEMPLATES / "workspace"
    files = {
        path.relative_to(source).as_posix(): path.read_bytes()
        for path in sorted(source.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    # Under its real name, it would govern this repository and the building of its wheel.
    files[".gitignore"] = files.pop("gitignore")
    conf = files.pop(location.CONF).decode()
    for setting, value in {"project": name, "author": author}.items():
        if values.text(f"The {setting}", value, limits.FIELD):
            literal = json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
            start, end = next(re.finditer(rf'(?m)^{setting} = (".*")', conf)).span(1)
            conf = conf[:start] + literal + conf[end:]
    for kind in TYPES.values():
        files[placement.file_name(kind, "", 1)] = placement.heading(kind)
    return files | {location.CONF: conf.encode()}


def missing_files(root: str) -> list[str]:
    """Return the files that a build needs and a workspace lacks."""
    needed = [location.CONF, "index.rst", "memory/index.rst", "Makefile", ".gitignore"]
    if not shim.has_copied_site(root):
        needed.append(shim.FILE)
    return [name for name in needed if not Path(root, name).exists()]


def create(path: str, *, name: str = "", author: str = "") -> str:
    """Write the files that a workspace lacks, overwriting none. Return its real path."""
    folder = Path(path).expanduser().resolve()
    root, files = str(folder), template_files(name, author)
    tracking.refuse_left_out(root)
    deleted = {file.name: file.blob for file in tracking.tracked(root) if not file.is_present}
    if location.CONF in deleted:
        raise InvalidInputError(
            f"Git has a workspace in {path}, and its files were deleted here. Bring it back with: "
            f"git restore {path}\nTo start afresh instead, first run: git rm -r {path}"
        )
    if (folder / location.CONF).exists():
        if not location.is_workspace(root):
            raise InvalidInputError(
                f"{path} holds another Sphinx project. Name a new folder, such as .memories."
            )
        from ..store.settings import read_schema

        if not read_schema(root).version:
            return root  # The present templates need the settings that memory upgrade brings.
    if shim.has_copied_site(root):
        del files[shim.FILE]
    files = _as_git_has_them(root, files, deleted)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(path, error) from error
    with locked(root):
        journaling.recover(root)
        missing = {name: data for name, data in files.items() if not (folder / name).exists()}
        journaling.commit(root, {name: journal.Replacement(None, d) for name, d in missing.items()})
    return root


def _as_git_has_them(
    root: str, files: dict[str, bytes], deleted: dict[str, str]
) -> dict[str, bytes]:
    """Put the team's version, given as a blob, in place of the template of each deleted file."""
    names = [name for name in files if name in deleted]
    if not names:
        return files
    contents = command.blobs(root, [deleted[name] for name in names])
    restored = files | {name: data for name, data in zip(names, contents, strict=True) if data}
    # A file of memories is needed by no build, and its entries may have moved to another.
    for kind in TYPES.values():
        if (name := placement.file_name(kind, "", 1)) in deleted:
            del restored[name]
    return restored


def installed_source() -> str:
    """Return the git URL that pip can install this package from again; empty if it has none."""
    from importlib.metadata import distribution

    origin = json.loads(distribution("ai-memory-protocol").read_text("direct_url.json") or "{}")
    if "vcs_info" in origin and re.fullmatch(r"https://[\w./-]+", origin["url"]):
        return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return ""


def write_workflow(root: str) -> str:
    """Write the GitHub workflow that gates a workspace, unless one is there. Return its path."""
    checkout.require_repository(root, "A GitHub workflow")
    top = checkout.project_top(root)
    target = Path(location.inside(top, ".github/workflows/memory.yml"))
    text = (TEMPLATES / "workflow.yml").read_text(encoding="utf-8")
    # A JSON string is YAML too. An escape is no shield from Actions, which reads the parsed value.
    folder = Path(root).relative_to(top).as_posix()
    if "${{" in folder:
        raise InvalidInputError("GitHub would evaluate '${{' in the folder's name. Rename it.")
    text = text.replace("@SOURCE@", installed_source()).replace('"@FOLDER@"', json.dumps(folder))
    try:
        if not (target.exists() or tracking.left_out(str(target))):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(text, encoding="utf-8")
    except OSError as error:
        raise unwritable(top, error) from error
    return str(target)
