"""The arguments and flags of ``add`` and ``update``."""

from typing import Annotated

from ..model.schema import CLOSED_STATUSES, CONFIDENCES, STATUSES, TYPES
from .options import LINKS_PANEL, TYPES_HELP, among
from .parser import Argument, Option

_STATUSES = tuple(dict.fromkeys((*STATUSES, *CLOSED_STATUSES)))
_FIELDS, _TRIGGERS = "Fields", "Triggers"

Personal = Annotated[
    bool, Option("--personal", help="Keep it in your own workspace for this project, out of git.")
]
Everywhere = Annotated[bool, Option("--everywhere", help="Keep it personal, for all projects.")]
Type = Annotated[str, Argument(help=TYPES_HELP, complete=among(tuple(TYPES)))]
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
    Option(help=f"{', '.join(_STATUSES)}.", complete=among(_STATUSES), panel=_FIELDS),
]
Confidence = Annotated[
    str | None,
    Option(help="low, medium or high.", complete=among(CONFIDENCES), panel=_FIELDS),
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
Targets = Annotated[str, Option(metavar="IDS", help="Link to these.", panel=LINKS_PANEL)]
Links = Annotated[
    list[str] | None,
    Option(metavar="TYPE=IDS", help="Any link, a team's own too.", panel=LINKS_PANEL),
]
Unlinks = Annotated[
    list[str] | None, Option(metavar="TYPE=IDS", help="Remove links.", panel=LINKS_PANEL)
]
Cites = Annotated[
    list[str] | None,
    Option(
        metavar="CODE",
        help="PATH, PATH:START-END, PATH::SYMBOL, a folder or a glob.",
        panel=LINKS_PANEL,
    ),
]
Uncites = Annotated[
    list[str] | None,
    Option(metavar="CODE", help="Remove a citation.", panel=LINKS_PANEL),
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
