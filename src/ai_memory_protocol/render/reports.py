"""Plain-text reports that the terminal and the MCP server share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from ..model.errors import BuildError
from ..model.memory import Memory
from ..model.outcomes import PatternTrial, Written
from ..model.results import Problem
from .text import counted, one_line


def outcome(verb: str, written: Written) -> str:
    """Return the text that acknowledges a write."""
    if not written.changed and verb == "Updated":
        return f"Unchanged {written.memory.id}: it already was as asked, so nothing was written."
    memory = written.memory
    origin = f" ({memory.origin})" if memory.origin else ""
    if written.overrules:
        names = ", ".join(old.id for old in written.overrules)
        first = f"{memory.id} now supersedes {names} here → {memory.file}{origin}"
        return "\n".join((first, *map(_left_as_it_is, written.overrules)))
    return f"{verb} {memory.id} → {memory.file}{origin}"


def _left_as_it_is(memory: Memory) -> str:
    if memory.origin:
        return one_line(f"{memory.id} is unchanged where it lives ({memory.origin}).")
    return f"{memory.id} is unchanged in the project's workspace, so the team still has it."


def cautions(written: Written) -> list[str]:
    """Return what the writer should know: gates that will fail, and memories much like this one."""
    memory = written.memory
    lines = [f"warning: {problem}" for problem in written.warnings]
    for other in written.similar:
        if other.id not in memory.links.get("supersedes", ()):
            lines.append(
                f"similar: [{other.id}] {other.title}. If this replaces it: "
                f"memory deprecate {other.id} --by {memory.id}"
            )
    lines += [f"nearest: [{other.id}] {other.title}" for other in written.nearest]
    if written.nearest:
        lines.append(f"If this reverses one of them: memory deprecate ID --by {memory.id}")
    for trial in written.trials:
        lines += _trial_lines(trial)
    return list(map(one_line, lines))


def _trial_lines(trial: PatternTrial) -> list[str]:
    searched = counted(trial.files_searched, "file")
    if not trial.matches and trial.field == "on_command":
        return [f"on_command matches no line of the project's scripts and guides ({searched})."]
    if not trial.matches:
        return [f"{trial.field} matches nothing today, in {searched}."]
    found = f"{counted(trial.matches, 'line')} today, in {trial.files:,} of {searched}"
    advice = "Narrow it if these are fine. Old code is never reported."
    if trial.field == "on_command":
        advice = "Narrow it if these would be fine as commands."
    return [f"{trial.field} matches {found}. {advice}", *(f"  {line}" for line in trial.samples)]


def build(problems: Sequence[Problem]) -> str:
    """Return the verdict of a build."""
    verdict = (
        f"Built, with {counted(len(problems), 'problem')}."
        if problems
        else "Built; every gate passes."
    )
    return "\n".join((*(one_line(str(problem)) for problem in problems), verdict))


def build_after_write(rebuild: Callable[[], Sequence[Problem]]) -> str:
    """Build, and return the verdict. As an error, a failure would invite making the write again."""
    try:
        return build(rebuild())
    except BuildError as error:
        return f"warning: The write was made, but not the build. {error}"


def tag_groups(counts: Mapping[str, int]) -> dict[str, dict[str, int]]:
    """Group tags by prefix, the commonest first."""
    groups: dict[str, dict[str, int]] = {}
    for tag in sorted(counts, key=lambda tag: (tag.partition(":")[0], -counts[tag], tag)):
        groups.setdefault(tag.partition(":")[0], {})[tag] = counts[tag]
    return groups


def tags(counts: Mapping[str, int]) -> str:
    """Return tags under their prefixes."""
    lines = []
    for prefix, group in tag_groups(counts).items():
        lines += [f"{prefix}:", *(f"  {tag} ({count})" for tag, count in group.items())]
    return "\n".join(map(one_line, lines)) or "No tags found."
