"""The types, fields, links and gates of a workspace."""

from typing import Any, NamedTuple

from .errors import InvalidInputError, one_of

FORMAT_VERSION = 3
STATUSES = ("draft", "active", "promoted", "deprecated", "review")
#: The statuses that end a memory. Format 2 adds ``resolved`` to the statuses above.
CLOSED_STATUSES = ("deprecated", "resolved")
#: The tag of the memories that every conversation opens with.
CORE_TAG = "tier:core"
CONFIDENCES = ("low", "medium", "high")
DATE_FIELDS = ("created_at", "updated_at", "review_after", "expires_at", "valid_from")
CONTRACT_FIELDS = ("confidence", "scope", "source", "owner", *DATE_FIELDS[:4])
# Stored as one option each, so they may be far longer than a field that a person types.
PACKED_FIELDS = ("cites", "quotes", "named_paths", "front_matter", "layer_links", "former_ids")
#: Changes with every edit of an entry, so that git sees two edits of it collide. It is no field.
STAMP = "edit_stamp"
#: In an older workspace, a field with one of these names can only be the team's own.
FORMAT_3_FIELDS = ("when", "quotes", "on_command", "on_code", "enforce", "former_ids")
FIELDS = (
    *CONTRACT_FIELDS,
    *("valid_from", "verified_at", "cites", "named_paths", "resolved_reason", "layer_links"),
    *("permalink", "note_path", "front_matter", "bank_row"),
    *FORMAT_3_FIELDS,
)
CONTRACT_LINKS = ("relates", "supports", "depends", "supersedes", "contradicts", "example_of")
LINKS = (*CONTRACT_LINKS, "references")
# Options that Sphinx-Needs itself gives to every directive.
NEEDS_OPTIONS = frozenset(
    "id status tags links collapse hide style layout template pre_template post_template "
    "constraints delete jinja_content title_from_content duration completion".split()
)


class MemoryType(NamedTuple):
    """A kind of memory, with the file it goes to and the values it starts with."""

    name: str
    label: str
    prefix: str
    stem: str
    status: str = "active"
    confidence: str = "medium"


TYPES = {
    kind.name: kind
    for kind in (
        MemoryType("fact", "Fact", "FACT_", "facts", "promoted", "high"),
        MemoryType("dec", "Decision", "DEC_", "decisions", "active", "high"),
        MemoryType("pref", "Preference", "PREF_", "preferences", "active", "high"),
        MemoryType("goal", "Goal", "GOAL_", "goals", "draft", "medium"),
        MemoryType("mem", "Observation", "MEM_", "observations", "draft", "medium"),
        MemoryType("risk", "Risk", "RISK_", "risks", "active", "medium"),
        MemoryType("q", "Open Question", "Q_", "questions", "active", "low"),
        MemoryType("note", "Note", "NOTE_", "notes", "active", "medium"),
    )
}


def plural(noun: str) -> str:
    """Return the English plural of a type's name, or of any regular noun."""
    if noun[-1:] == "y" and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun.removesuffix("s") + "s"


class Field(NamedTuple):
    """What ``conf.py`` says about the values of one field."""

    kind: str = "string"
    choices: tuple[str, ...] = ()
    default: str = ""


class Schema(NamedTuple):
    """The built-in vocabulary together with whatever a team's ``conf.py`` adds."""

    types: dict[str, MemoryType]
    fields: dict[str, Field]
    links: tuple[str, ...]
    statuses: tuple[str, ...]
    #: Filter strings by name. ``None`` stands for a Python function, which only Sphinx runs.
    gates: dict[str, str | None]
    #: The types, fields and links that ``conf.py`` names, and so that Sphinx accepts.
    declared: frozenset[str]
    id_pattern: str = ""
    #: Whether Sphinx-Needs would run ``[[...]]`` in a title or field.
    runs_functions: bool = False
    excluded: tuple[str, ...] = ()
    version: int = 0
    #: Settings that could not be evaluated without running ``conf.py``, with their lines.
    unread: tuple[tuple[int, str], ...] = ()
    project: str = ""

    def type_named(self, word: str) -> MemoryType:
        """Return the type that has this name, or else this label, singular or plural."""
        wanted = word.strip().lower().replace("_", " ")
        for kind in () if wanted in self.types else self.types.values():
            label = kind.label.lower()
            if {wanted, plural(wanted)} & {label, plural(label), kind.stem, plural(kind.name)}:
                return kind
        return self.types[one_of("type", word, self.types)]

    def require_format(self, version: int, feature: str) -> None:
        """Refuse a feature that this workspace's format does not have."""
        if self.version < version:
            raise InvalidInputError(
                f"{feature} needs a workspace of format {version}. Run: memory upgrade"
            )

    def is_team_field(self, name: str) -> bool:
        """Whether a name that format 3 takes for a field stands for one of the team's own here."""
        return self.version < 3 and name in FORMAT_3_FIELDS and name in self.declared

    def pack(self) -> list[Any]:
        """Return the schema as values that JSON can hold."""
        return [sorted(part) if isinstance(part, frozenset) else part for part in self]

    @classmethod
    def unpack(cls, packed: list[Any]) -> "Schema":
        """Undo :meth:`pack`."""
        loose = cls(*packed)
        return loose._replace(
            types={name: MemoryType(*kind) for name, kind in loose.types.items()},
            fields={
                name: Field(kind, tuple(choices), default)
                for name, (kind, choices, default) in loose.fields.items()
            },
            links=tuple(loose.links),
            statuses=tuple(loose.statuses),
            declared=frozenset(loose.declared),
            excluded=tuple(loose.excluded),
            unread=tuple((line, name) for line, name in loose.unread),
        )
