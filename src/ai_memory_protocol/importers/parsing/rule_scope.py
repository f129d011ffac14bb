"""Where the rules of a file apply, as its place and its front matter say."""

import posixpath
import re
from typing import NamedTuple

from ...store import naming
from ..entry import OUTSIDE
from ..markdown import Page

#: The keys that Cursor, Claude Code, Copilot and Kiro keep their globs in.
_KEYS = ("globs", "paths", "applyTo", "fileMatchPattern")
#: The keys that say when a client loads the file: those of Cursor, Kiro, Windsurf and Augment.
_MODE_KEYS = ("alwaysApply", "inclusion", "trigger", "type")
_ALWAYS = ("true", "always", "always_on", "always_apply")
_ON_OCCASION = ("false", "auto", "manual", "model_decision", "agent_requested")
_SETTINGS_FOLDER = re.compile(
    r"(^|/)\.(cursor|claude|windsurf|roo|continue|clinerules|kiro|amazonq|augment|trae)(/|$)"
)
_FOR_ITS_FOLDER = ("AGENTS.md", "AGENT.md", "CLAUDE.md", "GEMINI.md", ".cursorrules")
_EVERYTHING = ("*", "**", "**/*", "**/**")
_MOST_GLOBS = 80


class Scope(NamedTuple):
    """All empty for rules that apply everywhere."""

    #: The folder that the file speaks for, with a closing slash.
    folder: str = ""
    #: Globs or that folder, from the top of the project.
    applies_to: tuple[str, ...] = ()
    #: The globs or the occasion in the author's words, for the title.
    label: str = ""


def of(name: str, page: Page) -> Scope:
    """Return the scope of the file with this name."""
    folder = _folder(name)
    whole = Scope(folder, (folder,) if folder else ())
    modes = {page.word(key).lower() for key in _MODE_KEYS}
    if modes.intersection(_ALWAYS):
        return whole
    written = [glob for key in _KEYS for line in page.property(key) for glob in _split(line)]
    if not written:
        # The client loads such a file when its description fits the task.
        occasion = page.word("description") if modes.intersection(_ON_OCCASION) else ""
        return whole._replace(label=naming.excerpt(occasion).rstrip("."))
    if any(glob in _EVERYTHING for glob in written):
        return whole
    # Cursor and Kiro let a pattern without a slash match in every folder.
    at_any_depth = bool(page.property("globs") or page.property("fileMatchPattern"))
    globs = [
        _from_top(glob, folder, at_any_depth=at_any_depth)
        for glob in written
        if not glob.startswith("!")
    ]
    label = naming.excerpt("In " + ", ".join(written))
    return Scope(folder, tuple(dict.fromkeys(globs))[:_MOST_GLOBS], label)


def _folder(name: str) -> str:
    folder, file = posixpath.split(name)
    if name.startswith(OUTSIDE):
        return ""
    if settings := _SETTINGS_FOLDER.search(folder):
        folder = folder[: settings.start()]
    elif file not in _FOR_ITS_FOLDER:
        return ""
    return f"{folder}/" if folder else ""


def _split(line: str) -> list[str]:
    """Return the patterns of a YAML list or of a comma-separated string."""
    line = re.sub(r"^\[(?=[\s\"'*]|.*\]$|$)|(?:(?<=[\s\"'])|^)\]$", "", line)
    if line.count("]") > line.count("["):
        line = line.removesuffix("]")
    parts = (part.strip(" \t\"'") for part in re.findall(r"(?:\{[^{}]*\}|[^,])+", line))
    return [part for part in parts if part not in ("", "null", "~")]


def _from_top(glob: str, folder: str, *, at_any_depth: bool) -> str:
    if at_any_depth and "/" not in glob:
        glob = f"**/{glob}"
    glob = glob.removeprefix("./").removeprefix("/")
    return glob if glob.startswith(folder) else folder + glob
