"""The arguments and flags that several commands share."""

from collections.abc import Callable
from typing import Annotated

from .. import Workspace
from ..model.errors import MemoryProtocolError
from ..model.schema import CLOSED_STATUSES, CONFIDENCES, STATUSES, TYPES
from ..render.formats import FORMATS
from .parser import Argument, Option


def _ids(incomplete: str) -> list[str]:
    try:
        known = Workspace().ids()
    except MemoryProtocolError:
        return []
    return [memory_id for memory_id in known if memory_id.startswith(incomplete)]


def _among(choices: tuple[str, ...]) -> Callable[[], tuple[str, ...]]:
    return lambda: choices


_STATUSES = tuple(dict.fromkeys((*STATUSES, *CLOSED_STATUSES)))
_TYPES = f"{', '.join(TYPES)}, or a type from conf.py."
_FIELDS, _LINKS, _TRIGGERS = "Fields", "Links and citations", "Triggers"

Id = Annotated[
    str, Argument(metavar="ID", help="A memory's ID, in any letter case.", complete=_ids)
]
Listing = Annotated[str, Option("--format", "-f", help=f"text, {', '.join(FORMATS)}.")]
Ids = Annotated[list[str], Argument(metavar="ID...", help="One ID or more.", complete=_ids)]
TextOrJson = Annotated[str, Option("--format", "-f", help="text or json.")]
Format = Annotated[
    str, Option("--format", "-f", help=f"{', '.join(FORMATS)}.", complete=_among(FORMATS))
]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would change, and change nothing.")]
AllowSecrets = Annotated[
    bool, Option("--allow-secrets", help="Write text even though it looks like a credential.")
]
Personal = Annotated[
    bool, Option("--personal", help="Keep it in your own workspace for this project, out of git.")
]
Everywhere = Annotated[bool, Option("--everywhere", help="Keep it personal, for all projects.")]
Rebuild = Annotated[
    bool, Option("--rebuild", help="Run Sphinx afterwards. Recall does not need it.")
]

Words = Annotated[list[str] | None, Argument(help="Keywords, or a whole question.")]
TagFilter = Annotated[list[str] | None, Option("--tag", "-t", help="Only with all of these tags.")]
TypeFilter = Annotated[str, Option(help=f"Only this type: {_TYPES}", complete=_among(tuple(TYPES)))]
Expand = Annotated[int, Option("--expand", "-e", help="Link hops to follow from the hits.")]
Limit = Annotated[
    int, Option("--limit", "-l", help="The most memories to show; 0 for no count limit.")
]
ShowBody = Annotated[bool, Option("--body", "-b", help="Show bodies too.")]
Sort = Annotated[str, Option("--sort", "-s", help="newest, oldest, confidence or updated.")]
Stale = Annotated[bool, Option("--stale", help="Only what expired, is due, or cites changed code.")]
Budget = Annotated[
    int | None,
    Option(
        metavar="TOKENS", help="Whole entries up to this size; 0 for all. A question gets 1000."
    ),
]
Explain = Annotated[bool, Option("--explain", help="Show why each hit ranked where it did.")]
Files = Annotated[list[str] | None, Option(metavar="PATH", help="Only about this file or folder.")]
Changed = Annotated[bool, Option("--changed", help="Only about files changed in the working tree.")]
AsOf = Annotated[str, Option(metavar="WHEN", help="As committed at this date or revision.")]
ValidAt = Annotated[str, Option(metavar="DATE", help="Only what held on this date.")]
KeywordsOnly = Annotated[bool, Option("--keywords-only", help="Do not use the semantic model.")]

Type = Annotated[str, Argument(help=_TYPES, complete=_among(tuple(TYPES)))]
Title = Annotated[str, Argument(help="The memory in one line.")]
NewTitle = Annotated[str | None, Option(help="A new title. The ID stays.")]
NewId = Annotated[str, Option(help="An ID of your own, in place of one made from the title.")]
Tags = Annotated[str, Option(help="Required. Comma-separated, such as topic:api or just api.")]
TagList = Annotated[str, Option(metavar="TAGS", help="Comma-separated tags.")]
Body = Annotated[str | None, Option(help="The text; - reads standard input.")]
BodyFile = Annotated[str, Option(metavar="FILE", help="Read the text from a file.")]
When = Annotated[
    str | None, Option(help="The situations in which it is needed, in the words used then.")
]
Status = Annotated[
    str | None,
    Option(help=f"{', '.join(_STATUSES)}.", complete=_among(_STATUSES), panel=_FIELDS),
]
Confidence = Annotated[
    str | None,
    Option(help="low, medium or high.", complete=_among(CONFIDENCES), panel=_FIELDS),
]
Reason = Annotated[str, Option(help="Why it is resolved; with --status resolved.", panel=_FIELDS)]
Source = Annotated[str | None, Option(help="Where this was learned.", panel=_FIELDS)]
Owner = Annotated[str | None, Option(help="Who looks after it.", panel=_FIELDS)]
Scope = Annotated[str | None, Option(help="The folder it applies to, or free text.", panel=_FIELDS)]
Date = Annotated[str | None, Option(metavar="DATE", help="YYYY-MM-DD.", panel=_FIELDS)]
ReviewDays = Annotated[int, Option(help="Days until it is due for review.", panel=_FIELDS)]
Fields = Annotated[
    list[str] | None,
    Option(metavar="NAME=VALUE", help="Any field, a team's own too.", panel=_FIELDS),
]
Targets = Annotated[str, Option(metavar="IDS", help="Link to these.", panel=_LINKS)]
Links = Annotated[
    list[str] | None,
    Option(metavar="TYPE=IDS", help="Any link, a team's own too.", panel=_LINKS),
]
Unlinks = Annotated[
    list[str] | None, Option(metavar="TYPE=IDS", help="Remove links.", panel=_LINKS)
]
Cites = Annotated[
    list[str] | None,
    Option(
        metavar="CODE", help="PATH, PATH:START-END, PATH::SYMBOL, a folder or a glob.", panel=_LINKS
    ),
]
Uncites = Annotated[
    list[str] | None,
    Option(metavar="CODE", help="Remove a citation.", panel=_LINKS),
]
Quotes = Annotated[
    list[str] | None,
    Option(
        metavar="TEXT",
        help="Cited code that makes it true; only its loss flags. '' removes earlier ones.",
        panel=_LINKS,
    ),
]
OnCommand = Annotated[
    str | None,
    Option(metavar="REGEX", help="Show the rule before a matching command runs.", panel=_TRIGGERS),
]
OnCode = Annotated[
    str | None,
    Option(metavar="REGEX", help="Show the rule when an edit adds a match.", panel=_TRIGGERS),
]
Enforce = Annotated[
    bool,
    Option("--enforce", help="Always refuse the command; fail check on the code.", panel=_TRIGGERS),
]
NoEnforce = Annotated[bool, Option("--no-enforce", help="Only remind again.", panel=_TRIGGERS)]

Drift = Annotated[bool, Option("--drift", help="Also fail on citations whose code changed.")]
Since = Annotated[
    str, Option(metavar="BASE", help="Also report code that has broken a rule since this revision.")
]
CheckFormat = Annotated[
    str,
    Option(
        "--format", "-f", help="text, json or github. In GitHub Actions, github is the default."
    ),
]
