"""``import`` and ``export``."""

from typing import Annotated

from ...model.errors import one_of
from ...model.records import to_json_line
from ...render.text import counted, one_line
from .. import options as opt
from ..display import progress
from ..parser import Argument, Option
from ..session import say, show_warnings, workspace


def import_memories(
    source: Annotated[
        str, Argument(help="Rules, decision records, notes, a memory bank or a .jsonl file.")
    ],
    dry_run: opt.DryRun = False,
    allow_secrets: opt.AllowSecrets = False,
) -> None:
    """Bring memories in: all of them, or none. What changed in its source is superseded.

    Examples:
    memory import memories.jsonl --dry-run
    memory import ~/basic-memory
    memory import docs/adr
    """
    opened = workspace()
    with progress("Importing") as advance:
        added, skipped = opened.import_from(
            source, dry_run=dry_run, allow_secrets=allow_secrets, progress=advance
        )
    lines = []
    for memory in added:
        layer = f" ({memory.origin})" if memory.origin else ""
        if dry_run:
            lines.append(f"Would add [{memory.id}] {memory.title}{layer}")
        elif layer:
            lines.append(f"{memory.id} is about you, so it is in your personal layer, not in git")
    lines += [f"Skipped {where}: {why}" for where, why in skipped]
    for memory in added:
        if old := memory.links.get("supersedes"):
            lines.append(f"{memory.id} supersedes {', '.join(old)}")
    for line in lines:
        say(one_line(line))
    verb = "Would import" if dry_run else "Imported"
    say(f"{verb} {counted(len(added))}" + (f"; skipped {len(skipped):,}." if skipped else "."))
    if files := sorted({memory.file for memory in added if not memory.origin}):
        show_warnings(opened.ignored_by_git(*files))


def export(
    target: Annotated[
        str, Argument(metavar="[PATH]", help="Where to write; else standard output.")
    ] = "",
    format: Annotated[str, Option("--format", "-f", help="jsonl or markdown.")] = "jsonl",
    force: Annotated[bool, Option("--force", help="Replace files that differ.")] = False,
) -> None:
    """Write out every memory, deprecated ones too.

    Examples:
    memory export > memories.jsonl
    memory export notes --format markdown
    """
    if one_of("format", format, ("jsonl", "markdown")) == "jsonl" and not target:
        memories = workspace().list(all=True)
        print("".join(map(to_json_line, memories)), end="")
        show_warnings(memories.warnings)
        return
    with progress("Exporting") as advance:
        done = workspace().export(target, format=format, overwrite=force, progress=advance)
    same = f"; {len(done.unchanged):,} unchanged" if done.unchanged else ""
    say(f"Exported {counted(done.memories - len(done.unchanged))} → {target}{same}")
    show_warnings(done.warnings)
