"""The memory bank as text, and as JSON within a budget."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from ..bank.api import Contents
from ..bank.tables import Row
from ..model import limits
from ..model.outcomes import Imported
from ..model.records import to_json
from .budget import Fitted, tokens
from .text import counted, indented, one_line

_NOTES = 3


def status(contents: Contents, root: str) -> dict[str, Any]:
    """Return whether there is a bank, where, and a sentence on what it holds."""
    counts = ", ".join(f"{name} {count:,}" for name, count in contents.counts.items())
    message = f"Rows: {counts}." if contents.exists else "There is no memory bank. Initialize it."
    if contents.waiting:
        message += (
            f" Only in memory-bank/memory.db so far: {counted(contents.waiting, 'row')}."
            " Initialize the bank, so that recall finds them."
        )
    return {"exists": contents.exists, "db_path": root, "message": message}


def arrivals(imported: Imported) -> list[str]:
    """Return lines on what came over from ``memory.db``, and what did not."""
    added = [f"Brought over {counted(len(imported.added), 'row')} from memory-bank/memory.db."]
    skipped = [f"Skipped {where}: {why}" for where, why in imported.skipped]
    return added + skipped if imported.added else skipped


def few(notes: Sequence[str]) -> list[str]:
    """Return the first notes, each of a bounded size, and the number of the rest."""
    kept = [one_line(note).encode()[:300].decode(errors="ignore") for note in notes[:_NOTES]]
    if len(notes) > _NOTES:
        kept.append(f"[{len(notes) - _NOTES:,} more notes left out]")
    return kept


def rows_text(rows: Sequence[Row]) -> str:
    """Return a heading for each row, and below it the columns that are not NULL."""
    lines = []
    for row in rows:
        lines.append(one_line(f"[{row.id}] {row.timestamp or ''}"))
        for name, value in row.columns.items():
            if value is not None:
                lines.append(f"  {name}: {indented(value, '    ').lstrip()}".rstrip())
    return "\n".join(lines) or "The section has no such rows."


def fit(rows: Sequence[Row], offset: int, budget: int) -> Fitted:
    """Return a JSON array of as many whole rows as fit; if none does, of the first, cut short."""
    records = [row.to_record() for row in rows]

    def first(count: int) -> Fitted:
        note = f"[{counted(len(rows) - count, 'row')} left out; go on with offset={offset + count}]"
        return Fitted(to_json(records[:count], None), note if count < len(rows) else "")

    def shortened(length: int) -> Fitted:
        cut = {k: v[:length] + "…" for k, v in rows[0].columns.items() if v and len(v) > length}
        note = f"[Cut short: {', '.join(cut)} of row {rows[0].id}; pass budget=0 for all of it]"
        record = records[0] | cut | {"cut_short": list(cut)}
        return Fitted(to_json([record], None), (note if cut else "") + first(1).note)

    whole = first(len(rows))
    if not limits.within("The budget", budget) or not rows or tokens(str(whole)) <= budget:
        return whole
    if count := bisect_right(range(1, len(rows)), budget, key=lambda n: tokens(str(first(n)))):
        return first(count)
    longest = max(len(value or "") for value in rows[0].columns.values())
    lengths = range(1, longest)
    return shortened(bisect_right(lengths, budget, key=lambda n: tokens(str(shortened(n)))))
