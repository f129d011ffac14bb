"""Replay real commits as an agent's work, and count what the hooks deliver.

Each commit is one conversation. Its files are opened whole, and then written one by one. The
memories that cite the changed code are found from git's own hunks, without our detector: each
memory's cited lines are carried from commit to commit, and it counts when a hunk touches them.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path
from statistics import median, quantiles

from ai_memory_protocol import Agents, MemoryProtocolError, Workspace
from ai_memory_protocol.model.citation import citations_of
from ai_memory_protocol.render.budget import tokens

from .repository import git

_DATA = Path(__file__).with_name("data") / "replay"
#: A hunk's first old line, number of old lines, first new line and number of new lines.
Hunk = tuple[int, int, int, int]
#: A path with its first and last line; 0 and 0 for the whole file.
Span = tuple[str, int, int]


def changes(folder: Path, before: str, after: str) -> dict[str, tuple[str, list[Hunk]]]:
    """Return the new path and the hunks of each changed file, by its old path."""
    found = {}
    listing = iter(git(folder, "diff", "-z", "-M", "--name-status", before, after).split("\0")[:-1])
    for status in listing:
        old = next(listing)
        new = next(listing) if status[0] == "R" else old
        patch = git(folder, "diff", "-U0", "-M", before, after, "--", old, new)
        headers = re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", patch)
        found[old] = (new, [tuple(int(number or 1) for number in header) for header in headers])
    return found


def is_touched(span: Span, hunks: list[Hunk]) -> bool:
    """Whether a hunk changes or removes a line of the span, or adds one inside it."""
    _, first, last = span
    if not first:
        return bool(hunks)
    return any(
        start <= last and start + count > first if count else first <= start < last
        for start, count, _, _ in hunks
    )


def carried(span: Span, path: str, hunks: list[Hunk]) -> Span | None:
    """Return where a span is after some hunks; ``None`` if nothing stands in its place."""

    def moved(line: int, *, is_last: bool) -> int:
        shift = 0
        for start, count, new_start, new_count in hunks:
            if start <= line < start + count:
                if not new_count:
                    return new_start if is_last else new_start + 1
                return new_start + new_count - 1 if is_last else new_start
            if start + max(count, 1) <= line:
                shift += new_count - count
        return line + shift

    _, first, last = span
    if not first:
        return path, 0, 0
    first, last = moved(first, is_last=False), moved(last, is_last=True)
    return (path, first, last) if 0 < first <= last else None


def _hook(folder: Path, conversation: str, event: str, **payload: object) -> str:
    given = json.dumps({"session_id": conversation, "cwd": str(folder), **payload}).encode()
    reply = json.loads(Agents.answer_hook("claude", event, given) or "{}")
    return reply.get("reason") or reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def _work(folder: Path, commit: str, changed: dict[str, tuple[str, list[Hunk]]]) -> list[str]:
    """Make a commit's changes without committing them, and return what each hook said."""

    def tool(name: str, path: str) -> str:
        arguments = {"file_path": str(folder / path)}
        return _hook(folder, commit, "tool", tool_name=name, tool_input=arguments)

    said = [tool("Read", old) for old in changed if (folder / old).is_file()]
    for old, (new, _) in changed.items():
        paths = dict.fromkeys((old, new))
        git(folder, "restore", f"--source={commit}", "--staged", "--worktree", "--", *paths)
        said += [tool("Write", path) for path in paths]
    return [*said, _hook(folder, commit, "stop")]


def replay(data: dict, clone: Path, folder: Path, *, upkeep: bool) -> dict[str, str]:
    """Return the figures for one repository."""
    git(folder, "clone", "--quiet", "--no-checkout", clone, ".")
    git(folder, "checkout", "--detach", data["start"])
    (folder / ".git/info/exclude").write_text(".memories\n.claude\n.mcp.json\n")
    workspace = Workspace.init(folder / ".memories")
    settings = {"command": "memory-mcp-stdio", "env": {"MEMORY_DIR": "./.memories"}}
    (folder / ".mcp.json").write_text(json.dumps({"mcpServers": {"memory": settings}}))
    spans: dict[str, list[Span]] = {}
    for memory in data["memories"]:
        fields = {name: memory[name] for name in ("id", "tags", "body", "cite")}
        added = workspace.add(memory["type"], memory["title"], **fields).memory
        spans[added.id] = [(cited.path, cited.start, cited.end) for cited in citations_of(added)]
    history = git(folder, "rev-list", "--reverse", "--first-parent", f"HEAD..{data['end']}").split()
    wanted = delivered = largest = 0
    sizes: dict[bool, list[int]] = {True: [], False: []}
    for commit in history:
        changed = changes(folder, "HEAD", commit)
        concerned = {
            memory_id
            for memory_id, cited in spans.items()
            if any(span[0] in changed and is_touched(span, changed[span[0]][1]) for span in cited)
        }
        said = _work(folder, commit, changed)
        git(folder, "checkout", "--force", "--detach", commit)
        wanted += len(concerned)
        delivered += sum(f"[{memory_id}]" in "".join(said) for memory_id in concerned)
        sizes[bool(concerned)].append(sum(map(tokens, said)))
        largest = max(largest, *map(tokens, said))
        for memory_id, cited in spans.items():
            now = (carried(s, *changed[s[0]]) if s[0] in changed else s for s in cited)
            spans[memory_id] = [span for span in now if span]
        if upkeep:
            _settle(workspace, data, commit, spans)
    workspace.close()
    everything = sizes[True] + sizes[False]
    return {
        "Commits": str(len(history)),
        "Memories of changed code that were delivered": (
            f"{delivered} of {wanted} ({delivered / wanted:.0%})"
        ),
        "Tokens a commit, median": f"{median(everything):.0f}",
        "Tokens a commit, 90th percentile": f"{quantiles(everything, n=10)[-1]:.0f}",
        "Median of the commits that change cited code": f"{median(sizes[True]):.0f}",
        "Most tokens in one event": str(largest),
    }


def _settle(workspace: Workspace, data: dict, commit: str, spans: dict[str, list[Span]]) -> None:
    """Retire what this commit made false, and verify the rest, as the notice asks."""
    retired = [memory["id"] for memory in data["memories"] if memory["false_at"] == commit]
    for hit in workspace.stale():
        if hit.drifted and hit.memory.id not in retired:
            try:
                workspace.verify([hit.memory.id])
            except MemoryProtocolError:  # Its code is gone.
                retired.append(hit.memory.id)
    if retired := [memory_id for memory_id in retired if memory_id in spans]:
        workspace.deprecate(retired)
        for memory_id in retired:
            del spans[memory_id]


def main() -> None:
    """Run the benchmark, and print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder with a clone of each repository")
    parser.add_argument("--upkeep", action="store_true", help="settle each flag at its commit")
    parser.add_argument("--only", default="*", metavar="NAME", help="one repository")
    options = parser.parse_args()
    results = {}
    for file in sorted(_DATA.glob(f"{options.only}.json")):
        with tempfile.TemporaryDirectory() as folder:
            data, clone = json.loads(file.read_bytes()), options.clones.resolve() / file.stem
            results[file.stem] = replay(data, clone, Path(folder).resolve(), upkeep=options.upkeep)
    print("| |", " | ".join(results), "|")
    print("|---" + "|---:" * len(results) + "|")
    for name in next(iter(results.values())):
        print(f"| {name} |", " | ".join(figures[name] for figures in results.values()), "|")


if __name__ == "__main__":
    main()
