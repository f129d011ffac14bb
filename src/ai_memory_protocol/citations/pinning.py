"""Adding, removing and verifying citations.

Git and the parsers are slow, so a :class:`Plan` is made before the write lock is taken.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..model import citation, dates, limits
from ..model.citation import Citation, citations_of
from ..model.draft import REVIEW_DAYS
from ..model.errors import InvalidInputError, shown
from ..model.memory import Memory
from ..transaction.reading import Transaction
from . import comparison
from .code import Code
from .content import matching, symbols
from .drift_checks import Judge
from .named import Names
from .sighting import Sighting


class Plan(NamedTuple):
    """What a write does to a memory's citations."""

    #: What takes the place of a citation; ``None`` removes it.
    replaced: Mapping[Citation, Citation | None] = {}
    added: Sequence[Citation] = ()
    #: The paths that the text names and that are there, if they are to be recorded.
    named: Sequence[str] | None = None
    verifies: bool = False

    def fields(self, memory: Memory | None) -> dict[str, str]:
        """Return the fields to set on a memory as it is now, or on a new one."""
        fields = {}
        if self.replaced or self.added:
            old = citations_of(memory) if memory else []
            kept = filter(None, (self.replaced.get(cited, cited) for cited in old))
            fields["cites"] = citation.pack({c.label: c for c in (*kept, *self.added)}.values())
        if self.named is not None:
            fields["named_paths"] = citation.pack(map(Citation, self.named))
        if self.verifies and memory:
            fields["verified_at"] = dates.today()
            fields["review_after"] = max(dates.days_on(REVIEW_DAYS), memory.field("review_after"))
        return fields


def plan(
    transaction: Transaction,
    memory: Memory | None,
    *,
    title: str | None = None,
    body: str | None = None,
    cite: Sequence[str] = (),
    uncite: Sequence[str] = (),
    verify: bool = False,
    judge: Judge | None = None,
) -> Plan:
    """Work out the citations of a memory that is to be changed, or of a new one for ``None``."""
    judge = judge or Judge(transaction, thorough=True)
    code, base = judge.verdicts(memory).code, transaction.working_directory
    old = citations_of(memory) if memory else []
    limits.at_most("The citation list", len(old) + len(cite), limits.CITATIONS, "citations")
    seen = judge.sightings([memory])[0][: len(old)] if memory and (uncite or verify) else []
    replaced: dict[Citation, Citation | None] = {}
    for text in uncite:
        replaced |= dict.fromkeys(_meant_by(text, seen, code, base))
    added = [_cited(transaction, code, text) for text in cite]
    if verify and memory:
        renewed = {cited.label for cited in added}
        kept = [s for s in seen if s.citation not in replaced and s.citation.label not in renewed]
        replaced |= {each.citation: _pinned_anew(code, each, memory.id) for each in kept}
    named = None
    if transaction.schema.version >= 2 and (verify or title is not None or body is not None):
        named = _named_paths(code, memory, title, body, forget_missing=verify)
    return Plan(replaced, added, named, verify)


def _cited(transaction: Transaction, code: Code, text: str) -> Citation:
    cited = code.cite(text, transaction.working_directory)
    if cited.follows_symbol or cited.is_pattern:
        transaction.schema.require_format(2, "Citing a symbol, a folder or a glob")
    return cited


def _meant_by(text: str, seen: Sequence[Sighting], code: Code, base: str | None) -> list[Citation]:
    """Return the citations that a text names, as they were written or as they stand now."""
    given, _, name = text.partition("::")
    given, start, end = citation.split_span(given)
    paths = {citation.path_key(p).rstrip("/") for p in (given, code.project.relative(given, base))}

    def is_meant(cited: Citation) -> bool:
        return (
            citation.path_key(cited.path).rstrip("/") in paths
            and (not start or (cited.start, cited.end) == (start, end))
            and (not name or (cited.follows_symbol and f".{cited.symbol}".endswith(f".{name}")))
        )

    meant = [each.citation for each in seen if is_meant(each.citation)]
    meant = meant or [s.citation for s in seen if not s.citation.is_pattern and is_meant(s.now)]
    if not meant:
        cited = ", ".join(each.citation.label for each in seen) or "nothing"
        raise InvalidInputError(f"{shown(text)} is not cited. The memory cites: {cited}.")
    return meant


def _pinned_anew(code: Code, seen: Sighting, memory_id: str) -> Citation:
    cited = seen.citation
    if seen.state == "not_checked_out" or (cited.is_pattern and not seen.is_flagged):
        return cited
    now = comparison.compare(code, seen).successor if seen.is_flagged else seen.now
    source = code.files.source(now.path) if now else None
    if now is None or source is None:
        raise InvalidInputError(
            f"There is no telling where the code of {cited.label} is now. Say so with: "
            f"{way_to_recite(memory_id, cited)}"
        )
    if not now.follows_symbol:
        return matching.pin_lines(source, now.start, now.end)
    if namesakes := symbols.called(source, now.symbol):
        return matching.pin_symbol(source, min(namesakes, key=lambda s: abs(s.start - now.start)))
    # The file does not parse, so the symbol is known by its lines until it does.
    return source.pin(now.start, now.end)._replace(symbol=now.symbol, follows_symbol=True)


def way_to_recite(memory_id: str, cited: Citation) -> str:
    """Return the command that puts other code in the place of a citation."""
    from shlex import quote

    target = "PATH::SYMBOL" if cited.follows_symbol else "PATH:START-END"
    target = "FOLDER" if cited.is_pattern else target
    return f"memory update {memory_id} --uncite {quote(cited.label)} --cite {target}"


def _named_paths(
    code: Code, memory: Memory | None, title: str | None, body: str | None, *, forget_missing: bool
) -> list[str]:
    """Return the paths that a memory's new text names. An edit elsewhere clears no flag."""
    recorded = citation.named_paths(memory) if memory and not forget_missing else {}
    if memory:
        title, body = (
            memory.title if title is None else title,
            memory.body if body is None else body,
        )
    names, found = Names(code), []
    for name in citation.paths_in(f"{title or ''} {body or ''}"):
        meant = [recorded[name]] if recorded.get(name) else names.meant(name)
        if len(meant) == 1:
            found += meant
    return found
