"""GitHub's cloud agent, which runs the hooks in ``.github/hooks`` once our programs are installed.

It gets its programs from one job of one workflow. Our step goes last in that job, between two
comments, and no other character of the file changes.
"""

import json
from typing import Any

import yaml

from ..model.errors import InvalidInputError
from ..sphinx.templates import TEMPLATES
from ..textfile import markdown_lines
from .client import PROGRAM
from .config.settings import ProjectFile

WORKFLOW = ".github/workflows/copilot-setup-steps.yml"
_JOB = "copilot-setup-steps"
_START = "# ai-memory-protocol: start. memory setup rewrites this step."
_END = "# ai-memory-protocol: end"


def put(file: ProjectFile) -> list[str]:
    """Add our step to the workflow, or bring it up to date. Return what the user should know."""
    from ..sphinx.scaffold import installed_source

    source = installed_source()
    step = _template("copilot-install-step.yml").replace("@SOURCE@", source)
    text = file.text if file.text.strip() else _new_workflow(file)
    lines = markdown_lines(text)
    if place := _our_lines(file.name, lines):
        margin = _margin(lines[place.start])
    else:
        at, margin = _end_of_steps(file.name, text)
        place = range(at, at)
        if not lines[at - 1].endswith(("\r", "\n")):
            lines[at - 1] += file.newline
    ours = [margin + line + file.newline for line in (_START, *step.splitlines(), _END)]
    file.text = "".join((*lines[: place.start], *ours, *lines[place.stop :]))
    if source:
        return []
    return [
        f"{file.name} cannot install this package yet, since your copy did not come from a git "
        "URL. Set the repository variable MEMORY_SOURCE to one, as git+https://HOST/PATH."
    ]


def delete(file: ProjectFile) -> None:
    """Take our step out, and the whole workflow if it is as we made it."""
    lines = markdown_lines(file.text)
    if place := _our_lines(file.name, lines):
        rest = "".join((*lines[: place.start], *lines[place.stop :]))
        file.text = "" if rest == _new_workflow(file) else rest


def server_entry(folder: str) -> str:
    """Return the JSON for the repository's settings, given the workspace's path from the top."""
    server = {
        "type": "local",
        "command": PROGRAM,
        "args": [],
        "env": {"MEMORY_DIR": f"./{folder}"},
        "tools": ["*"],
    }
    return json.dumps({"mcpServers": {"memory": server}}, indent=2, ensure_ascii=False)


def _template(name: str) -> str:
    return (TEMPLATES / "clients" / name).read_text(encoding="utf-8")


def _new_workflow(file: ProjectFile) -> str:
    return _template("copilot-setup-steps.yml").replace("\n", file.newline)


def _our_lines(name: str, lines: list[str]) -> range:
    marks = [at for at, line in enumerate(lines) if line.strip() in (_START, _END)]
    if marks and [lines[at].strip() for at in marks] != [_START, _END]:
        raise InvalidInputError(
            f"{name}:{marks[-1] + 1}: the ai-memory-protocol comments are not one start and one "
            "end. Delete them and the step between them, then try again."
        )
    return range(marks[0], marks[1] + 1) if marks else range(0)


def _end_of_steps(name: str, text: str) -> tuple[int, str]:
    """Return the line after the job's last step, counted from 0, and the steps' indentation."""
    try:
        node: Any = yaml.compose(text, Loader=yaml.SafeLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InvalidInputError(
            f"{name}:{mark.line + 1 if mark else 1} is not valid YAML. Correct it, then try again."
        ) from None
    for key in ("jobs", _JOB, "steps"):
        pairs = node.value if isinstance(node, yaml.MappingNode) else ()
        node = next((value for label, value in pairs if label.value == key), None)
    if not isinstance(node, yaml.SequenceNode) or node.flow_style:
        raise InvalidInputError(
            f"{name} has no job {_JOB} whose steps each begin with a dash. The cloud agent runs "
            "only the job of that name. Correct the file, then try again."
        )
    lines = markdown_lines(text)
    at = len(lines) if node.end_mark.index == len(text) else node.end_mark.line
    # A step may begin on the line below its dash.
    above_first = reversed(lines[: node.value[0].start_mark.line + 1])
    margin = _margin(next(line for line in above_first if line.lstrip().startswith("-")))
    while _is_outside(lines[at - 1], margin):
        at -= 1
    return at, margin


def _is_outside(line: str, margin: str) -> bool:
    """Whether a line is blank, or a comment that cannot be part of a step's script."""
    return not line.strip() or (line.lstrip().startswith("#") and _margin(line) <= margin)


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" "))]
