"""What one build has worked out and the next can use again. It is kept with Sphinx's doctrees."""

import hashlib
import pickle
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from ...search import fulltext
from ...version import __version__

_SITE_PACKAGE = Path(__file__).parents[1]


def digest(*values: object) -> str:
    """Return a digest of values whose ``repr`` tells all about them."""
    return hashlib.blake2b(repr(values).encode(errors="replace"), digest_size=12).hexdigest()


def digest_of_our_code() -> str:
    """Return a digest that changes with the code that builds the site."""
    sources = chain(_SITE_PACKAGE.rglob("*.py"), _SITE_PACKAGE.rglob("*.html"))
    times = sorted((str(path), path.stat().st_mtime_ns) for path in sources)
    return digest(__version__, fulltext.VERSION, times)


class BuildCache:
    """Tables of values by the digest of their inputs. Only what this build stores is saved."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "memory-site.pickle"
        self._code = digest_of_our_code().encode()
        self._earlier: dict[str, dict[str, Any]] = {}
        self._stored: dict[str, dict[str, Any]] = {}
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            data = self._file.read_bytes()
            if data.startswith(self._code):
                self._earlier = pickle.loads(data.removeprefix(self._code))

    def earlier(self, table: str) -> dict[str, Any]:
        """Return a table as the last build stored it."""
        return self._earlier.get(table, {})

    def store(self, table: str, values: dict[str, Any]) -> None:
        """Keep a table for the next build."""
        self._stored[table] = values

    def save(self) -> None:
        """Write the stored tables."""
        self._file.write_bytes(self._code + pickle.dumps(self._stored))
