"""Weighing a document's entries: is each particular to the project, and does it say what to do?"""

import re
from collections.abc import Iterable, Sequence

from ..importers import titles
from ..importers.entry import WHOLE_FILE, Entry

_DIRECTIVE = re.compile(
    r"(?i)\b(must|should|never|always|only|avoid|prefer|required?|requires|needs? to|do not|don't"
    r"|instead|make sure|ensure)\b|(^|[.:;] |\n\W*)(use|run|keep|add|write|put|pass|call|set)\b"
)
_REASON = re.compile(
    r"(?i)\b(because|since|so that|so it|so the|otherwise|or else|to avoid|to prevent|breaks?"
    r"|generated|automatically|instead of|rather than|silently)\b"
)
_CODE = re.compile(r"`[^`\n]+`|\w/\w+[/.]\w|\b\w+_\w+|(?<!\w)--\w")
_PATH_PART = re.compile(
    r"[\w.-]+(?=/)|(?<=/)[\w.-]*\w|[\w-]+(?:\.\w+)+|Makefile|(?<=`)[\w-]+(?=[`.(])"
)
# A firm limit on how the team works is its own choice, though it names no code.
_POLICY = re.compile(
    r"(?is)(?=.*\b(never|must|do not|don't)\b)"
    r".*\b(commits?|amend|rebase|push|prs?|pull requests?|releases?|branch|changelog|changesets?)\b"
)
# General advice comes with a hedge, or with praise that nobody would dispute.
_ADVICE = re.compile(
    r"(?i)\b(consider|sparingly|judiciously|best practices|descriptive|meaningful|readable|concise"
    r"|clear|proper(ly)?|idiomatic|comprehensive|consistent(ly)?|appropriate(ly)?|secrets"
    r"|(when|where|as|if) (possible|needed|necessary|applicable))\b"
)
_NO_RULES_BELOW = re.compile(
    r"(?i)\b(overview|structure|layout|introduction|about|directories|further reading|resources"
    r"|references?|links|stack|features|examples?|samples?|templates?|quick ?start|progress|status"
    r"|troubleshooting|where to look|key files|code map)\b"
)
# An entry that only sends its reader elsewhere.
_POINTER = re.compile(
    r"(?is)\W*(see|read|refer to|welcome|this (file|document|guide|repo\w*))\b"
    r"|.{0,120}\b(read|see|follow|refer to|consult)\b.{0,100}(\.md\b|mem:).{0,120}$"
)
_LEANS_ON_OTHERS = re.compile(
    r"(?i)\W*(\w+,? ){0,2}(these|those|the same|also)\b|.*\b(above|below)\b"
)
_BOILERPLATE = re.compile(r"(?i)record architecture decisions|use markdown \w+ decision records")
_COMMON_NAMES = frozenset(
    "main index test tests docs utils types config error errors string".split()
)


def project_names(files: Iterable[str]) -> set[str]:
    """Return the names of the project's files and folders, with and without their endings."""
    parts = {part for file in files for part in file.split("/")}
    stems = {part.partition(".")[0] for part in parts}
    return {name for name in parts | stems if len(name) > 3} - _COMMON_NAMES | (
        parts & {"docs", "tests"}
    )


def of_document(entries: Sequence[Entry], weight: float, names: set[str]) -> list[float]:
    """Return each entry's score. ``weight`` is that of the document's kind."""
    texts = [re.sub(r"(?s)```.*?(```|\Z)", "", entry.body[:5_000]) for entry in entries]
    is_ours = [not names.isdisjoint(_PATH_PART.findall(text)) for text in texts]
    # A long file that hardly names anything in the project is a style guide from elsewhere.
    is_stock = len(entries) >= 20 and sum(is_ours) < len(entries) / 8
    usual = weight - 0.3 if is_stock else weight
    return [
        _of_record(entry, weight)
        if entry.spans == (WHOLE_FILE,)
        else usual + _signs(entry, text, ours)
        for entry, text, ours in zip(entries, texts, is_ours, strict=True)
    ]


def _of_record(entry: Entry, weight: float) -> float:
    return weight / 2 if entry.is_draft or _BOILERPLATE.match(entry.title) else weight


def _signs(entry: Entry, prose: str, is_ours: bool) -> float:
    length = len(prose.split()) if prose.isascii() else len(prose.encode()) // 6
    headings = entry.title.partition(": ")[0] if ": " in entry.title else ""
    has_code, is_policy = bool(_CODE.search(entry.body[:5_000])), bool(_POLICY.match(prose))
    signs = (
        (bool(_DIRECTIVE.search(prose)), 0.08, -0.2),
        (is_ours, 0.1, 0),
        (has_code, 0.06, 0),
        (has_code or is_ours or is_policy, 0, -0.3),
        (bool(_REASON.search(prose)), 0.07, 0),
        (titles.bans(prose), 0.06, 0),
        (bool(_ADVICE.search(prose)), -0.1, 0),
        (length < 10 and not is_ours, -0.12, 0),
        (length > 150 or len(entry.body) > 1_500, -0.15, 0),
        (bool(_NO_RULES_BELOW.search(headings)), -0.3, 0),
        (bool(_POINTER.match(prose)), -0.3, 0),
        (bool(_LEANS_ON_OTHERS.match(prose)), -0.15, 0),
        (bool(entry.applies_to), -0.02, 0),
        (entry.type == "mem", -0.2, 0),
    )
    return sum(if_so if is_there else if_not for is_there, if_so, if_not in signs)
