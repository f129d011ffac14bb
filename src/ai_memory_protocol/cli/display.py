"""Tables and progress bars on a terminal; plain lines in a pipe."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from ..model.results import no_progress
from ..render.text import one_line
from .session import say


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], plain: str) -> None:
    """Show rows as a table on a terminal. Elsewhere, or with no rows, print ``plain``."""
    rows = list(rows) if sys.stdout.isatty() else []
    if not rows:
        say(plain)
        return
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(heading, overflow="fold") for heading in headings]
    columns[0].style = "cyan"
    shown = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        # As Text, "[red]" in a title is five characters and no colour.
        shown.add_row(*(Text(one_line(str(cell))) for cell in row))
    Console().print(shown)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function to be told how many steps are done, of how many."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
