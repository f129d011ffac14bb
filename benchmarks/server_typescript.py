"""The TypeScript SDK's clients against the server, in each mode, from a checkout and a worktree."""

import argparse
import shutil
import tempfile
from pathlib import Path

from ai_memory_protocol import Workspace

from .processes import MEMORY, timed
from .repository import commit, git

_PACKAGES = {"sdk": "1.32.3", "client": "2.6.0"}
_MODES = [("sdk", "legacy"), ("client", "legacy"), ("client", "auto"), ("client", "2026-07-28")]


def holders(title: str, checkouts: list[Path]) -> list[Path]:
    """Return the checkouts that have a memory of this title."""
    found = []
    for checkout in checkouts:
        with Workspace(checkout / ".memories") as workspace:
            if any(memory.title == title for memory in workspace.list()):
                found.append(checkout)
    return found


def measure(scratch: Path, packages: Path) -> None:
    """Print a row for each mode. The server always starts in the main checkout."""
    main, tree = scratch / "main", scratch / "a worktree"
    Workspace.init(main / ".memories").close()
    git(main, "init")
    commit(main)
    git(main, "worktree", "add", "-b", "task", tree)
    script = shutil.copy(Path(__file__).with_suffix(".mjs"), packages)
    server = MEMORY.with_name("memory-mcp-stdio")
    print("| Package | Mode | Protocol | Root in the checkout | Root in a worktree |")
    print("|---|---|---|---|---|")
    for package, mode in _MODES:
        cells = []
        for root in (main, tree):
            title = f"Written by {package} {mode} in {root.name}"
            version = timed("node", script, package, mode, server, main, root, title)[1].strip()
            cells.append("right" if holders(title, [main, tree]) == [root] else "WRONG")
        print(f"| {package} {_PACKAGES[package]} | {mode} | {version} | {' | '.join(cells)} |")


def main() -> None:
    """Install the clients with npm, unless they are there, and run them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", type=Path, help="a folder for npm to install into")
    packages = parser.parse_args().packages.resolve()
    if not (packages / "node_modules").exists():
        names = [f"@modelcontextprotocol/{name}@{version}" for name, version in _PACKAGES.items()]
        timed("npm", "install", "--prefix", packages, *names)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch).resolve(), packages)


if __name__ == "__main__":
    main()
