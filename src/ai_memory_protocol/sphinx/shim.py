"""The one file of our code in a workspace: checking it, and putting it in place."""

import re
from itertools import count
from pathlib import Path

from ..store.changeset import Changeset
from ..textfile import read_bytes
from . import released
from .released import COPIED_SITE
from .templates import TEMPLATES

FILE = "_ext/memory_workspace.py"
#: Where an edited file of ours goes when it is replaced.
KEPT = "_ext/kept/"


def has_copied_site(root: str) -> bool:
    """Whether Sphinx would load format 1's copy of the site, and not the shim."""
    return Path(root, COPIED_SITE, "__init__.py").is_file()


def damage(root: str) -> str:
    """Return what is wrong with the extension, or an empty string. Nothing in it is run."""
    if not has_copied_site(root):
        data = read_bytes(root, FILE)
        is_sound = data is None or _is_up_to_date(data) or released.is_unedited(FILE, data)
        return "" if is_sound else f"{FILE} is damaged or out of date"
    for name in released.FORMAT_1:
        if name.startswith(COPIED_SITE) and _is_broken(name, read_bytes(root, name)):
            return f"{name} is missing or damaged"
    return ""


def install(root: str, files: Changeset) -> list[str]:
    """Put the shim in place of whatever extension is there. Return a line for each edit kept."""
    kept = []
    for path in sorted(Path(root, COPIED_SITE).rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            name = path.relative_to(root).as_posix()
            kept += _keep_if_edited(files, name)
            files.put(name, None)
    data = files.read(FILE)
    if data is None or not _is_up_to_date(data):
        kept += _keep_if_edited(files, FILE)
        files.put(FILE, _template())
    return kept


def _template() -> bytes:
    return (TEMPLATES / "workspace" / FILE).read_bytes().replace(b"\r\n", b"\n")


def _is_up_to_date(data: bytes) -> bool:
    """A teammate's later release may have written a later shim, and that one stays."""
    if _version(data) > _version(_template()):
        return not _is_broken(FILE, data)
    return data.replace(b"\r\n", b"\n") == _template()


def _version(data: bytes) -> int:
    found = re.search(rb"(?m)^SHIM_VERSION = (\d{1,9})", data)
    return int(found[1]) if found else 0


def _is_broken(name: str, data: bytes | None) -> bool:
    if not data:
        return True
    if not name.endswith(".py"):
        return False
    try:
        compile(data, name, "exec")
    except (SyntaxError, ValueError):
        return True
    return False


def _keep_if_edited(files: Changeset, name: str) -> list[str]:
    data = files.read(name)
    if not data or released.is_unedited(name, data):
        return []
    wanted = KEPT + name.removeprefix("_ext/")
    targets = (wanted if number == 1 else f"{wanted}.{number}" for number in count(1))
    target = next(target for target in targets if files.read(target) in (None, data))
    files.put(target, data)
    return [f"your version of {name} as {target}, which the build does not use"]
