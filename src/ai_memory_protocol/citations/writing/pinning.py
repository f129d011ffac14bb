"""Adding, removing and verifying a memory's citations and quotes.

Git and the parsers are slow, so a :class:`Plan` is made before the write lock is taken.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...model import citation, dates, limits, quotes, values
from ...model.citation import Citation, citations_of
from ...model.errors import InvalidInputError, shown
from ...model.memory import Memory
from ...model.quotes import in_backticks
from ...model.results import Problem
from ...transaction.reading import Transaction
from .. import comparison
from ..checker import Checker, best_per_quote
from ..code import Code
from ..content import matching, symbols
from ..named import Names
from ..status import CitationStatus
from . import quote_pinning

_MOST_QUOTES, _LONGEST_QUOTE = 20, 500


class Plan(NamedTuple):
    """What a write does to a memory's citations and quotes."""

    #: What takes the place of a citation; ``None`` removes it.
    replaced: Mapping[Citation, Citation | None] = {}
    added: Sequence[Citation] = ()
    #: The paths that the text names and that exist, if they are to be recorded.
    named: Sequence[str] | None = None
    verifies: bool = False
    removed_quotes: Sequence[str] = ()
    added_quotes: Sequence[str] = ()
    #: What the writer should be told, such as that a quote was dropped.
    notices: Sequence[Problem] = ()

    def fields(self, memory: Memory | None) -> dict[str, str]:
        """Return the fields to set on a memory as it is now, or on a new one."""
        fields = {}
        if self.replaced or self.added:
            old = citations_of(memory) if memory else []
            kept = filter(None, (self.replaced.get(cited, cited) for cited in old))
            fields["cites"] = citation.pack(_one_per_place([*kept, *self.added]))
        if self.removed_quotes or self.added_quotes:
            old_quotes = quotes.quotes_of(memory) if memory else []
            kept_quotes = [quote for quote in old_quotes if quote not in self.removed_quotes]
            fields["quotes"] = quotes.pack(quotes.distinct([*kept_quotes, *self.added_quotes]))
        if self.named is not None:
            fields["named_paths"] = citation.pack(map(Citation, self.named))
        if self.verifies and memory:
            fields["verified_at"] = dates.today()
            fields["review_after"] = max(
                dates.days_on(limits.REVIEW_DAYS), memory.field("review_after")
            )
        return fields


def plan(
    transaction: Transaction,
    memory: Memory | None,
    *,
    title: str | None = None,
    body: str | None = None,
    cite: Sequence[str] = (),
    uncite: Sequence[str] = (),
    quote: Sequence[str] = (),
    verify: bool = False,
) -> Plan:
    """Work out the citations and quotes of a memory to be changed, or of a new one for ``None``.

    New quotes take the place of those that are gone. An empty one removes all earlier ones.
    """
    if quote:
        transaction.schema.require_format(3, "A quote")
    checker = Checker(transaction, thorough=True)
    code = checker.cache(memory).code
    result = Plan(verifies=verify)
    if cite or uncite or quote or verify:
        planner = _Planner(checker, memory, quote, verify=verify)
        result = planner.plan(cite, uncite)
    if transaction.schema.version >= 2 and (verify or title is not None or body is not None):
        result = result._replace(named=_named_paths(code, memory, title, body, afresh=verify))
    return result


class _Planner:
    """The steps of one plan, and what they have decided so far."""

    def __init__(
        self, checker: Checker, memory: Memory | None, quote: Sequence[str], *, verify: bool
    ) -> None:
        self._transaction = checker.transaction
        self._code = checker.cache(memory).code
        self._id = memory.id if memory else ""
        self._verify = verify
        for text in quote:
            values.text("A quote", " ".join(text.split()), _LONGEST_QUOTE)
        self._given = quotes.distinct(quote)
        self._clears_quotes = any(not text.strip() for text in quote)
        has_quotes = memory is not None and self._transaction.schema.version >= 3
        self._old_quotes = quotes.quotes_of(memory) if memory and has_quotes else []
        statuses = checker.separate_statuses(memory) if memory else []
        self._citations = [status for status in statuses if not status.citation.quote]
        self._quote_statuses = best_per_quote(statuses)
        self._notices: list[Problem] = []
        standing = memory.standing(self._transaction.today) if memory else "current"
        if verify and standing != "current":
            self._add_notice(f"it is {standing}, and verifying it does not change that")

    def plan(self, cite: Sequence[str], uncite: Sequence[str]) -> Plan:
        count = len(self._citations) + len(cite)
        limits.at_most("The citation list", count, limits.CITATIONS, "citations")
        uncited = {cited for text in uncite for cited in self._meant_by(text)}
        added = [self._cite(text) for text in cite]
        kept = {each.citation: each for each in self._citations if each.citation not in uncited}
        wanted = self._quotes_to_keep(added, uncited)
        limits.at_most("The quote list", len(wanted), _MOST_QUOTES, "quotes")
        citations = [
            self._cited_again(status, added) or self._renewed(status, wanted)
            for status in kept.values()
        ]
        citations += [cited for cited in added if cited not in citations]
        citations = self._with_pins(citations, wanted, uncited)
        removed: dict[Citation, Citation | None] = dict.fromkeys(uncited)
        return Plan(
            replaced=removed | dict(zip(kept, citations, strict=False)),
            added=citations[len(kept) :],
            verifies=self._verify,
            removed_quotes=[quote for quote in self._old_quotes if quote not in wanted],
            added_quotes=[quote for quote in wanted if quote not in self._old_quotes],
            notices=self._notices,
        )

    def _cite(self, text: str) -> Citation:
        cited = self._code.cite(text, self._transaction.working_directory)
        if cited.follows_symbol or cited.is_pattern:
            self._transaction.schema.require_format(2, "Citing a symbol, a folder or a glob")
        return cited

    def _meant_by(self, text: str) -> list[Citation]:
        """Return the citations that a text names, as they were written or as they stand now."""
        given, _, name = text.partition("::")
        given, start, end = citation.split_span(given)
        on_disk = self._code.project.as_typed(given, self._transaction.working_directory)
        paths = {citation.path_key(path).rstrip("/") for path in (given, on_disk)}

        def is_meant(cited: Citation) -> bool:
            if citation.path_key(cited.path).rstrip("/") not in paths:
                return False
            if name:
                return cited.follows_symbol and f".{cited.symbol}".endswith(f".{name}")
            return not start or (cited.start, cited.end) == (start, end)

        statuses = self._citations
        meant = [each.citation for each in statuses if is_meant(each.citation)]
        if not meant:
            meant = [s.citation for s in statuses if not s.citation.is_pattern and is_meant(s.now)]
        if not meant:
            cited = ", ".join(each.citation.label for each in statuses) or "nothing"
            raise InvalidInputError(f"{shown(text)} is not cited. The memory cites: {cited}.")
        return meant

    def _quotes_to_keep(self, added: list[Citation], uncited: set[Citation]) -> list[str]:
        """Return the quotes that the memory will have, with those that are gone dealt with."""
        kept = []
        for quote in [] if self._clears_quotes else self._old_quotes:
            status = self._quote_statuses.get(quote)
            is_settled_now = self._verify or self._given
            if not (status and status.is_flagged and is_settled_now):
                kept.append(quote)
            elif quote_pinning.with_pin(self._code, added, quote):
                kept.append(quote)  # It stands in code that is cited by this very write.
            elif self._given or status.citation.without_quote in uncited:
                self._add_notice(f"the quote {in_backticks(quote)} is gone, and was dropped")
            elif successor := comparison.requoted(self._code, status):
                kept.append(successor)
                change = f"{in_backticks(quote)} is now {in_backticks(successor)}"
                self._add_notice(f"the quote {change}")
            else:
                self._add_notice(
                    f"the quote {in_backticks(quote)} is gone, and was dropped",
                    f"quote what makes it true now: memory verify {self._id} --quote TEXT",
                )
        return quotes.distinct([*kept, *self._given])

    def _cited_again(self, status: CitationStatus, added: list[Citation]) -> Citation | None:
        """Return the new citation of the same place, if there is one. Overloads share a label."""
        for cited in added:
            if cited.label == status.citation.label:
                source = self._code.source(cited.path) if cited.follows_symbol else None
                is_overloaded = source is not None and len(symbols.called(source, cited.symbol)) > 1
                if not is_overloaded or cited.start == status.now.start:
                    return cited
        return None

    def _renewed(self, status: CitationStatus, wanted: list[str]) -> Citation:
        """Return a citation pinned to today's code, if this write verifies or quotes that code."""
        code, cited = self._code, status.citation
        if status.state == "not_checked_out":
            if self._verify:
                self._add_notice(
                    f"{cited.label} is not checked out, so its citation stays as it was"
                )
            return cited
        if cited.is_pattern:
            if self._verify and status.is_flagged:
                raise self._not_found_error(cited)
            has_a_file = self._verify and bool(status.now.path)
            return Citation(cited.path) if has_a_file else cited  # That ends NOT_YET_MATCHED.
        path = status.now.path
        if not self._verify and not any(
            quote_pinning.lines_with(code, path, q) for q in self._given
        ):
            return cited
        if pinned := _pinned_again(code, status) or self._around_a_quote(status, wanted):
            return pinned
        raise self._not_found_error(cited)

    def _around_a_quote(self, lost: CitationStatus, wanted: list[str]) -> Citation | None:
        """For code that cannot be found, cite the lines of a quote from its file."""
        places = []
        for quote in wanted:
            status = self._quote_statuses.get(quote)
            if status and status.state == "intact" and status.citation.path == lost.citation.path:
                places.append(_pinned_again(self._code, status))
            else:
                places.append(quote_pinning.lines_with(self._code, lost.now.path, quote))
        place = next(filter(None, places), None)
        if place:
            self._add_notice(
                f"{lost.citation.label} was not found, so {place.label} is cited instead"
            )
        return place

    def _with_pins(
        self, citations: list[Citation], wanted: list[str], uncited: set[Citation]
    ) -> list[Citation]:
        """Pin each quote that has no pin. One that no cited file has any more leaves ``wanted``."""
        code = self._code
        earlier = [quote for quote in wanted if quote not in self._given]
        citations = [quote_pinning.without_other_pins(cited, earlier) for cited in citations]
        pinned = {pin.digest for c in citations for pin in quotes.unpack_pins(c.quote_pins)}
        for quote in [quote for quote in wanted if quotes.digest(quote) not in pinned]:
            status = self._quote_statuses.get(quote)
            is_uncited = status is not None and status.citation.without_quote in uncited
            has_moved = status is not None and status.state == "intact" and not is_uncited
            if has_moved and status and all(c.path != status.now.path for c in citations):
                citations += filter(None, [_pinned_again(code, status)])
            if result := quote_pinning.with_pin(code, citations, quote):
                citations = result
            elif quote in self._given:
                citations.append(quote_pinning.find_under_patterns(code, citations, quote))
                citations = quote_pinning.with_pin(code, citations, quote) or citations
            elif is_uncited or status is None:
                wanted.remove(quote)
                self._add_notice(
                    f"the quote {in_backticks(quote)} is in no cited file, and was dropped"
                )
        return citations

    def _not_found_error(self, cited: Citation) -> InvalidInputError:
        return InvalidInputError(
            f"There is no telling where the code of {cited.label} is now. Say so with: "
            f"{way_to_recite(self._id, cited)}"
        )

    def _add_notice(self, message: str, remedy: str = "") -> None:
        self._notices.append(Problem("citation_notice", message, id=self._id, remedy=remedy))


def way_to_recite(memory_id: str, cited: Citation) -> str:
    """Return the command that puts other code in the place of a citation."""
    import shlex

    if cited.is_pattern:
        target = "FOLDER"
    elif cited.follows_symbol:
        target = "PATH::SYMBOL"
    else:
        target = "PATH:START-END"
    return f"memory update {memory_id} --uncite {shlex.quote(cited.label)} --cite {target}"


def _one_per_place(citations: list[Citation]) -> list[Citation]:
    """Keep the last of the citations of one place, with the quotes of all."""
    by_place: dict[tuple[str, int], Citation] = {}
    for cited in citations:
        earlier = by_place.get((cited.label, cited.start), cited)
        pins = quotes.unpack_pins(earlier.quote_pins) + quotes.unpack_pins(cited.quote_pins)
        packed = quotes.pack_pins({pin.digest: pin for pin in pins}.values())
        by_place[cited.label, cited.start] = cited._replace(quote_pins=packed)
    return list(by_place.values())


def _pinned_again(code: Code, status: CitationStatus) -> Citation | None:
    """Pin a citation to its code as it is now, or to what took its place."""
    now = comparison.successor(code, status) if status.is_flagged else status.now
    source = code.source(now.path) if now else None
    if now is None or source is None:
        return None
    if not now.follows_symbol:
        return matching.pin_lines(source, now.start, now.end)
    if namesakes := symbols.called(source, now.symbol):
        return matching.pin_symbol(source, min(namesakes, key=lambda s: abs(s.start - now.start)))
    # The file does not parse, so the symbol is known by its lines until it does.
    return source.pin(now.start, now.end)._replace(symbol=now.symbol, follows_symbol=True)


def _named_paths(
    code: Code, memory: Memory | None, title: str | None, body: str | None, *, afresh: bool
) -> list[str]:
    """Return the paths that a memory's new text names. Only ``afresh`` forgets a missing one."""
    recorded = citation.named_paths(memory) if memory and not afresh else {}
    if memory and title is None:
        title = memory.title
    if memory and body is None:
        body = memory.body
    names, found = Names(code), []
    for name in citation.paths_in(f"{title or ''} {body or ''}"):
        meant = [recorded[name]] if recorded.get(name) else names.meant(name)
        if len(meant) == 1:
            found += meant
    return found
