"""The memories that lie in a time that a question names."""

from ..catalog import Catalog
from ..periods import Span

#: What lying in that time weighs, where a word weighs 1.
WEIGHT = 1.5


def rows_in(span: Span, catalog: Catalog) -> dict[int, float]:
    """Return the rows that were created in a span or name a day in it, each with its worth."""
    rows: dict[int, float] = {}
    for worth in sorted(set(span.tokens.values())):
        names = " OR ".join(token for token, its in span.tokens.items() if its == worth)
        rows |= dict.fromkeys(catalog.text.rows(f"dates: ({names})"), worth)
    return rows
