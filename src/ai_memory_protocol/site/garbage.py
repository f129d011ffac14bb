"""Keeping the garbage collector away from data that lives to the end of a build.

It would go through all of that again and again, which is much of a later build's time.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected() -> Iterator[None]:
    """Collect nothing in this block, and never look again at what exists at its end."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_collecting:
            gc.enable()
