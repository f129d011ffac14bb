"""Changing one RST file while every other byte of it stays as it was."""

import re
from collections.abc import Mapping
from functools import cached_property
from itertools import takewhile

from ..model import ids, when
from ..model.errors import StorageError
from ..model.memory import Memory
from ..model.schema import STAMP, Schema
from ..textfile import decode, split_lines
from . import conflicts, reader, verbatim
from .directives import Directive
from .entries import Entries

#: Lines to put in place of those from a start up to an end.
_Span = tuple[int, int, list[str]]
_LONGEST_HEAD = 100


class Document:
    """A file's lines, with its encoding, line ending and indent remembered."""

    def __init__(self, name: str, data: bytes, schema: Schema) -> None:
        self.name = name
        self._schema = schema
        self._file = decode(data)
        self._newline = self._file.newline
        self.lines = split_lines(self._file.text)
        self._entries: Entries | None = None
        self.is_changed = False
        # Every line carries an ending while it is edited; to_bytes removes the one added here.
        self._open_ended = bool(self.lines) and not self.lines[-1].endswith(("\n", "\r"))
        if self._open_ended:
            self.lines[-1] += self._newline

    @cached_property
    def obstacle(self) -> str:
        """Why the file cannot be changed safely, if it cannot."""
        if line := self._file.damaged_line:
            return f"{self.name}:{line} is not valid UTF-8. Save the file as UTF-8, then try again."
        if line := conflicts.first_line(self._file.text):
            return f"{self.name}:{line} has a merge conflict. First run: memory git resolve"
        return ""

    @property
    def entries(self) -> list[Directive]:
        """The memories in the file as it now stands."""
        return self._parsed.all()

    @property
    def _parsed(self) -> Entries:
        if self._entries is None:
            self._entries = Entries(self.lines, self._schema)
        return self._entries

    def to_bytes(self) -> bytes:
        """Return the file's content."""
        text = "".join(self.lines)
        return self._file.encode(text.removesuffix(self._newline) if self._open_ended else text)

    def find(self, memory_id: str, line: int = 0) -> Directive | None:
        """Return the entry with this ID; of several, the one nearest to ``line``."""
        found = self._parsed.with_id(memory_id)
        return min(found, key=lambda entry: abs(entry.start + 1 - line), default=None)

    def memory(self, entry: Directive) -> Memory:
        """Decode an entry."""
        return reader.to_memory(entry, self.name, self._schema, [])

    def source(self, entry: Directive) -> list[str]:
        """Return an entry's lines without their endings."""
        return [line.rstrip("\r\n") for line in self.lines[entry.start : entry.end]]

    def render(self, memory: Memory) -> list[str]:
        """Return the lines of a new entry, indented like the file's others."""
        indent = self._usual_indent
        options: dict[str, str | tuple[str, ...]] = {"id": memory.id, "status": memory.status}
        options["tags"] = memory.tags
        lines = [f".. {memory.type}:: {self._encode(memory.title)}"]
        for name, value in (options | dict(memory.fields) | dict(memory.links)).items():
            lines += self._option_lines(indent, name, value)
        return lines + _body_lines(indent, memory.body)

    def append(self, block: list[str]) -> None:
        """Add an entry at the end, below a blank line."""
        added = ["", *block]
        last_text = next((line for line in reversed(self.lines) if line.strip()), "")
        if last_text.rstrip().endswith("::") and not last_text[0].isspace():
            added[:0] = ["", ".."]  # Or the entry would become that text's literal block.
        if not self.lines or not self.lines[-1].strip():
            del added[0]
        self.replace(len(self.lines), len(self.lines), added)

    def edit(
        self,
        entry: Directive,
        options: Mapping[str, str | tuple[str, ...]],
        title: str | None = None,
        body: str | None = None,
        *,
        as_text: bool = False,
    ) -> None:
        """Set options, the title or the body of an entry. An empty option is removed.

        With ``as_text``, the body is stored as text even if it is the entry's own markup.
        """
        indent = self._indent(entry)
        spans: list[_Span] = []
        added: list[str] = []
        for name, value in options.items():
            lines = self._option_lines(indent, name, value)
            if old := entry.options.get(name):
                spans.append((old.start, old.end, lines))
            else:
                added += lines
        if body is None:
            spans.append((entry.head_end, entry.head_end, added))
        else:
            self._refuse_nested(entry)
            content = _body_lines(indent, body)
            if not as_text and _keeps_markup(entry, body):
                content = _content_lines(indent, body.split("\n") if body else [])
            spans.append((entry.head_end, entry.end, added + content))
        if title is not None:
            opening = self.lines[entry.start].partition("::")[0]
            spans.append((entry.start, entry.argument_end, [f"{opening}:: {self._encode(title)}"]))
        if options.get("updated_at") == "" and STAMP in entry.options:
            # Clearing the date erases the record that the entry was edited, and so its stamp.
            _, start, end = entry.options[STAMP]
            self._rewrite(entry, [*spans, (start, end, [])])
        elif options or title is not None or body is not None:
            self._rewrite(entry, [*self._stamp_span(entry, spans), *spans])

    def add_options(self, added: Memory, options: Mapping[str, tuple[str, ...]]) -> bool:
        """Give an entry that was just appended further options, without parsing the file.

        Return False, and change nothing, if the entry is no longer where it was put.
        """
        head = takewhile(str.strip, self.lines[added.line : added.line + _LONGEST_HEAD])
        lines = [line.rstrip("\r\n") for line in head]
        indent = self._usual_indent
        if lines[:1] != [f"{indent}:id: {added.id}"] or len(lines) == _LONGEST_HEAD:
            return False
        end = added.line + len(lines)
        new = [line for pair in options.items() for line in self._option_lines(indent, *pair)]
        self.replace(end, end, new)
        return True

    def stamp(self, entry: Directive) -> None:
        """Put a digest of an edited entry directly below its ID, where the settings allow one.

        Entries share most of their lines, so git can line one up with another and merge an edit
        into the wrong one. Two different edits of an entry now collide at this line instead.
        """
        self._rewrite(entry, self._stamp_span(entry, []))

    def digest(self, entry: Directive) -> str:
        """Return the stamp that an entry's present text calls for."""
        return _digest(self.source(entry))

    def _stamp_span(self, entry: Directive, spans: list[_Span]) -> list[_Span]:
        """Return the change that stamps an entry as these other changes will leave it."""
        if STAMP not in self._schema.declared or "id" not in entry.options:
            return []
        source = self.source(entry)
        for start, end, lines in _bottom_up(spans):
            source[start - entry.start : end - entry.start] = lines
        below_id = entry.options["id"].end
        _, start, end = entry.options.get(STAMP, ("", below_id, below_id))
        return [(start, end, [f"{self._indent(entry)}:{STAMP}: {_digest(source)}"])]

    def _rewrite(self, entry: Directive, spans: list[_Span]) -> None:
        """Replace runs of an entry's lines, and keep the file's other entries as parsed."""
        entries, size = self._parsed, len(self.lines)
        is_simple = entries.is_simple(entry)
        for start, end, lines in _bottom_up(spans):
            self.replace(start, end, lines)
        if is_simple and entries.update(entry, len(self.lines) - size):
            self._entries = entries

    def set_content(self, entry: Directive, lines: list[str]) -> None:
        """Put RST source, rather than a body to be kept as text, below an entry's options."""
        self.replace(entry.head_end, entry.end, _content_lines(self._indent(entry), lines))

    def remove(self, entry: Directive) -> None:
        """Take an entry out, with the blank line that set it apart."""
        self._refuse_nested(entry)
        start, end = entry.start, entry.end
        if end < len(self.lines) and not self.lines[end].strip():
            end += 1
        elif end == len(self.lines) and start and not self.lines[start - 1].strip():
            start -= 1
        entries = self._parsed
        is_simple = entries.is_simple(entry)
        self.replace(start, end, [])
        if is_simple and entries.update(entry, start - end, is_removed=True):
            self._entries = entries

    def replace(self, start: int, end: int, lines: list[str]) -> None:
        """Put lines, given without endings, in place of those from ``start`` up to ``end``."""
        if self.obstacle:
            raise StorageError(self.obstacle)
        self.lines[start:end] = [line + self._newline for line in lines]
        self._entries = None
        self.is_changed = True

    def _refuse_nested(self, entry: Directive) -> None:
        if nested := self._parsed.first_nested(entry):
            raise StorageError(
                f"{self.name}:{nested.start + 1} has a memory nested in the text that would go. "
                "Move it out of its parent, then try again."
            )

    @cached_property
    def _usual_indent(self) -> str:
        top_level = (entry for entry in self.entries if self.lines[entry.start].startswith(".."))
        return next(map(self._indent, top_level), "   ")

    def _indent(self, entry: Directive) -> str:
        for line in self.lines[entry.start + 1 : entry.end]:
            lead = line[: len(line) - len(line.lstrip())]
            if line.strip() and len(lead.expandtabs(8)) == entry.column:
                return lead
        return " " * entry.column

    def _encode(self, text: str) -> str:
        return verbatim.encode_value(text, self._schema.runs_functions)

    def _option_lines(self, indent: str, name: str, value: str | tuple[str, ...]) -> list[str]:
        if not value:
            return []
        if isinstance(value, str):
            first, *more = verbatim.wrap_value(self._encode(value))
        else:
            # Many links would pass the longest line that docutils reads.
            first, *more = re.findall(r"\S.{0,2000}(?:,(?= )|$)", ", ".join(value))
        return [f"{indent}:{name}: {first}", *(f"{indent}   {line}" for line in more)]


def _bottom_up(spans: list[_Span]) -> list[_Span]:
    """Return spans in the order in which to apply them. Two at one place end up as given."""
    return sorted(spans, key=lambda span: span[:2])[::-1]


def _digest(source: list[str]) -> str:
    lines = (line.strip() for line in source)
    return ids.fingerprint("\n".join(line for line in lines if not line.startswith(f":{STAMP}:")))


def _keeps_markup(entry: Directive, body: str) -> bool:
    """Whether a body is the entry's RST as it stands, apart from a plain ``when`` paragraph."""
    text, line = when.split(body)
    paragraph = when.join("", line)
    is_markup = verbatim.decode_body(entry.content) == entry.content
    is_plain = verbatim.encode_body(paragraph) == paragraph
    return is_markup and is_plain and text == when.split(entry.content)[0]


def _body_lines(indent: str, body: str) -> list[str]:
    return _content_lines(indent, verbatim.encode_body(body).split("\n") if body else [])


def _content_lines(indent: str, lines: list[str]) -> list[str]:
    return ["", *(indent + line if line else "" for line in lines)] if lines else []
