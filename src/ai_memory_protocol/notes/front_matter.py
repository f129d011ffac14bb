"""YAML front matter, kept as the text it was written in so that no value is respelled."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date
from functools import cached_property
from typing import Any

import yaml

from ..model.errors import InvalidInputError

_FENCED = re.compile(r"\ufeff?---[ \t]*(?:\r\n?|\n)(.*?)(?<=[\r\n])---[ \t]*(?:\r\n?|\n|\Z)", re.S)
# The characters and values that front matter may hold once its aliases are written out.
_LARGEST = 200_000
_DEEPEST = 50
_NO_FOLDING = 2**30
# libyaml reads ten times as fast, but it nests on the C stack, so it gets only short text. Nor does
# it get the characters on which it and PyYAML's own reader may disagree.
_FAST_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_FAST_LENGTH = 2_000
_DISPUTED = re.compile(
    r"[\t\x85\u2028\u2029\ufeff\ud800-\udfff]|[\[{][^\]}]*\?|(?:^|[ \[{,])[!%]|[|>][-+\d]*#", re.M
)


class FrontMatter:
    """The YAML of each top-level key, comments included. A change returns a new object."""

    def __init__(self, entries: Mapping[str, str] | None = None) -> None:
        self._entries = dict(entries or {})
        self.text = "".join(self._entries.values())

    @classmethod
    def parse(cls, text: str) -> "FrontMatter | None":
        """Read YAML. Return ``None`` if it is not a mapping, and refuse it if it is broken."""
        if not text.strip():
            return cls()
        text = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n") + "\n"
        with _reading():
            _Expansion().spend(len(text))
            root = _compose(text)
            if not isinstance(root, yaml.MappingNode):
                return None
            expansion = _Expansion()
            plain = expansion.copy(root)
            is_block = not (root.flow_style or root.start_mark.column or "\n..." in text)
            if expansion.met_alias or not is_block:
                # Each key must stand alone on its own lines, to be replaced without the others.
                plain.flow_style = False
                text = yaml.serialize(plain, allow_unicode=True, width=_NO_FOLDING)
                root = _compose(text)
            keys = [key for key, _ in root.value]
            line_starts = [0, *(found.end() for found in re.finditer("[\n\x85\u2028\u2029]", text))]
            starts = [0, *(line_starts[key.start_mark.line] for key in keys[1:])]
            spans = zip(keys, starts, [*starts[1:], len(text)], strict=False)
            parsed = cls({str(key.value): text[start:end] for key, start, end in spans})
            # Made now, because an impossible date shows only then.
            parsed.values = _values(root)
            return parsed

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "FrontMatter":
        """Return front matter that holds these values."""
        with _reading():
            dumped = yaml.safe_dump(
                dict(values), allow_unicode=True, sort_keys=False, width=_NO_FOLDING
            )
        return (cls.parse(dumped) if values else None) or cls()

    @cached_property
    def values(self) -> dict[str, Any]:
        """The values as JSON can hold them; a date is ISO text."""
        return _values(_compose(self.text))

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def __or__(self, other: "FrontMatter") -> "FrontMatter":
        return FrontMatter(self._entries | other._entries)

    def without(self, *keys: str) -> "FrontMatter":
        """Return the front matter less some keys."""
        return FrontMatter({key: text for key, text in self._entries.items() if key not in keys})

    def word(self, key: str) -> str:
        """Return a single value as it is spelled: ``1.10``, not ``1.1``. Else an empty string."""
        if key not in self:
            return ""
        _key_node, node = _compose(self._entries[key]).value[0]
        is_word = isinstance(node, yaml.ScalarNode) and not node.tag.endswith(":null")
        return node.value if is_word and node.value.strip() else ""


def split(document: str) -> tuple[FrontMatter, str]:
    """Return a Markdown file's front matter, and exactly what follows it."""
    if (found := _FENCED.match(document)) and (front := FrontMatter.parse(found[1])):
        return front, document[found.end() :]
    return FrontMatter(), document


def join(front: FrontMatter, body: str) -> str:
    """Undo :func:`split`, with the line ending that the body uses."""
    head = f"---\n{front.text}---\n"
    if "\r\n" in body:
        return head.replace("\n", "\r\n") + body
    if "\r" in body and "\n" not in body:
        return head.replace("\n", "\r") + body
    return head + body


def _compose(text: str) -> Any:
    if len(text) <= _FAST_LENGTH and not _DISPUTED.search(text):
        with suppress(yaml.YAMLError):  # The slow loader then retries, and reports any error.
            return yaml.compose(text, _FAST_LOADER)
    return yaml.compose(text, yaml.SafeLoader)


def _values(root: Any) -> dict[str, Any]:
    if root is None:
        return {}
    constructor: Any = yaml.constructor.SafeConstructor()
    values: dict[str, Any] = _as_json(constructor.construct_document(root))
    return values


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    # PyYAML lets Python's own errors through for a value that does not fit its type.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 2}" if mark else ""
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise InvalidInputError(
            f"The front matter is not valid YAML{place} ({cause[:200]}). "
            "Correct it, or put the value in quotes."
        ) from None


class _Expansion:
    """Writes aliases out, and stops before a few lines have grown into gigabytes."""

    def __init__(self) -> None:
        self.met_alias = False
        self._seen: set[int] = set()
        self._left = _LARGEST

    def spend(self, size: int, depth: int = 0) -> None:
        self._left -= size
        if self._left < 0 or depth > _DEEPEST:
            raise InvalidInputError(
                f"The front matter, with its aliases written out, is over {_LARGEST:,} characters "
                f"or {_DEEPEST} levels deep. Move the data into the note's text."
            )

    def copy(self, node: Any, depth: int = 0) -> Any:
        if id(node) in self._seen:
            self.met_alias = True
        self._seen.add(id(node))
        if isinstance(node, yaml.ScalarNode):
            self.spend(len(node.value) + 1)
            return yaml.ScalarNode(node.tag, node.value, style=node.style)
        self.spend(1, depth)
        if isinstance(node, yaml.SequenceNode):
            items = [self.copy(item, depth + 1) for item in node.value]
        else:
            items = [tuple(self.copy(part, depth + 1) for part in pair) for pair in node.value]
        return type(node)(node.tag, items, flow_style=node.flow_style)


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [_as_json(item) for item in value]
    if isinstance(value, date):
        return value.isoformat()
    is_foreign = isinstance(value, bytes) or (isinstance(value, float) and not math.isfinite(value))
    return str(value) if is_foreign else value
