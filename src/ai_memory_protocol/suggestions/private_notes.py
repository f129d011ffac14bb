"""Finding the folders in which agents keep their private notes on this project.

Only the clients' settings and lists of projects are read to find them, and never a transcript.
"""

import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator
from glob import escape, glob
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ..git import checkout
from ..importers.documents import peek

#: Claude Code cuts a longer folder name here, and ends it in a hash.
_LONGEST_NAME = 200


def folders(top: str) -> list[str]:
    """Return the folders of notes on the project at ``top``, or on its main checkout."""
    projects = [top]
    here = checkout.find(top)
    main_checkout, git_folder = os.path.split(os.path.realpath(here.common_dir if here else top))
    if git_folder == ".git":
        projects.append(main_checkout)
    found = (
        os.path.realpath(folder)
        for project in dict.fromkeys(projects)
        for client in (_claude_code, _vs_code, _gemini_cli)
        for folder in client(project)
    )
    return [folder for folder in dict.fromkeys(found) if os.path.isdir(folder)]


def _claude_code(project: str) -> Iterator[str]:
    home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    name = re.sub(r"[^A-Za-z0-9]", "-", project)
    pattern = f"{name[:_LONGEST_NAME]}-*" if len(name) > _LONGEST_NAME else name
    yield from sorted(glob(os.path.join(escape(home), "projects", pattern, "memory")))
    # The committed settings are not asked: a repository could name any folder of the user's.
    for settings in (f"{project}/.claude/settings.local.json", f"{home}/settings.json"):
        chosen = os.path.expanduser(str(_setting(settings, "autoMemoryDirectory")))
        if os.path.isabs(chosen) and "\0" not in chosen:
            yield chosen
            break


def _vs_code(project: str) -> Iterator[str]:
    if sys.platform == "darwin":
        home = os.path.expanduser("~/Library/Application Support")
    else:
        variable = "APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME"
        home = os.environ.get(variable) or os.path.expanduser("~/.config")
    for storage in sorted(
        glob(os.path.join(escape(home), "Code*", "User", "workspaceStorage", "*"))
    ):
        notes = glob(os.path.join(escape(storage), "*", "memory-tool", "memories", "repo"))
        opened = str(_setting(os.path.join(storage, "workspace.json"), "folder")) if notes else ""
        if opened.startswith("file:") and _is_same(url2pathname(urlsplit(opened).path), project):
            yield from sorted(notes)


def _gemini_cli(project: str) -> Iterator[str]:
    home = os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")
    listed = _setting(os.path.join(home, "projects.json"), "projects")
    known = listed.items() if isinstance(listed, dict) else ()
    names = [str(name) for path, name in known if _is_same(path, project)]
    # Earlier versions named the folder by a hash of the path.
    for name in (*names, hashlib.sha256(os.fsencode(project)).hexdigest()):
        yield os.path.join(home, "tmp", name, "memory")


def _setting(path: str, key: str) -> Any:
    """Return a value of a JSON file, or an empty string. Such a file is its client's to report."""
    try:
        return json.loads(peek(path))[key]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""


def _is_same(path: str, project: str) -> bool:
    try:
        return os.path.samefile(path, project)
    except (OSError, ValueError):
        return False
