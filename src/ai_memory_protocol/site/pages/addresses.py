"""The address of each page. None depends on the file that a memory is stored in."""

import re
from collections.abc import Callable, Set
from functools import cache
from urllib.parse import urlencode, urlsplit

from ...model import ids
from ...model.visible import visible
from ..knowledge.entry import Entry
from ..knowledge.snapshot import Snapshot

_LONGEST_NAME = 60
# Windows has no file of such a name, and hosts give "index" a meaning of its own.
_RESERVED = re.compile(r"(?i)(?:index|con|prn|aux|nul|com\d|lpt\d)(?:\..*)?")


class Addresses:
    """Names the site's own pages as Sphinx names documents: by a path with no suffix."""

    def __init__(
        self, snapshot: Snapshot, *, front: str, documents: Set[str], uri_of: Callable[[str], str]
    ) -> None:
        self._snapshot = snapshot
        self._documents = documents
        self.front = front
        #: Gives a page's address from the top of the site.
        self.uri_of = cache(uri_of)
        self._memory_pages: dict[str, str] = {}

    @property
    def settings(self) -> object:
        """What the addresses depend on, besides the memories."""
        # No page of the site's own is below memory/, where new files come all the time.
        in_the_way = sorted(name for name in self._documents if not name.startswith("memory/"))
        return self.uri_of(self.front), in_the_way

    def memory(self, memory_id: str) -> str:
        """Return the page of a memory."""
        if memory_id not in self._memory_pages:
            entry = self._snapshot.find(memory_id)
            self._memory_pages[memory_id] = self.page("id", entry.memory.id if entry else memory_id)
        return self._memory_pages[memory_id]

    def uri_of_entry(self, entry: Entry) -> str:
        """Return an entry's address from the top. Entries that share an ID share a page."""
        uri = self.uri_of(self.memory(entry.memory.id))
        return uri if entry.number_within_id == 1 else f"{uri}#entry-{entry.number_within_id}"

    def topic(self, tag: str) -> str:
        """Return the page of a ``topic:`` tag."""
        name = ids.key(tag).removeprefix("topic:")
        return self.page("topic", name)

    def folder(self, path: str) -> str:
        """Return the page of a cited folder."""
        if re.fullmatch(r"[a-z0-9_/-]+", path):
            return self.page("code", path.replace("/", "."))
        # The digest keeps a/b and a.b apart, and A and a where file names ignore case.
        return self.page("code", f"{path or 'top'}/")

    def index(self, section: str) -> str:
        """Return the page that lists a section's pages."""
        return self._free(f"{section}/index")

    def page(self, section: str, name: str) -> str:
        """Return the page for any text, with a name that every file system and host takes."""
        is_plain = re.fullmatch(r"\w[\w.-]*", name) and not _RESERVED.fullmatch(name)
        if not is_plain or len(name.encode()) > 3 * _LONGEST_NAME:
            words = "-".join(re.findall(r"\w+", name))[:_LONGEST_NAME]
            name = f"{words}-{ids.fingerprint(name)}".lstrip("-")
        return self._free(f"{section}/{name}")

    def _free(self, page: str) -> str:
        """A team's own document keeps its address."""
        while page in self._documents:
            page += "_"
        return page


class Links:
    """Relative addresses, as they are written on one page."""

    def __init__(self, addresses: Addresses, page: str) -> None:
        self._addresses = addresses
        #: The way to the top of the site.
        self.top = "../" * addresses.uri_of(page).count("/") or "./"

    def page(self, name: str) -> str:
        """Return the address of a page."""
        return self.top + self._addresses.uri_of(name)

    def memory(self, memory_id: str) -> str:
        """Return the address of a memory."""
        return self.page(self._addresses.memory(memory_id))

    def entry(self, entry: Entry) -> str:
        """Return the address of one entry, even if another has its ID."""
        return self.top + self._addresses.uri_of_entry(entry)

    def outside(self, url: str) -> str:
        """Return an address that ``conf.py`` gives, whole or from the top of the site."""
        return url if urlsplit(url).scheme or url.startswith("/") else self.top + url

    def type(self, name: str) -> str:
        """Return the address of a type's page."""
        return self.page(self._addresses.page("type", name))

    def folder(self, path: str) -> str:
        """Return the address of a cited folder's page."""
        return self.page(self._addresses.folder(path))

    def attention(self, kind: str) -> str:
        """Return the address of the full list behind a tile of the dashboards."""
        return self.page(self._addresses.page("attention", kind))

    def tag(self, tag: str) -> str:
        """Return the address of a topic's page or, for another tag, of a search for it."""
        if ids.key(tag).startswith("topic:"):
            return self.page(self._addresses.topic(tag))
        return self.search(tag=visible(ids.key(tag)))

    def search(self, **filters: str) -> str:
        """Return the address of the front page with some filters set."""
        given = {name: value for name, value in filters.items() if value}
        return f"{self.page(self._addresses.front)}?{urlencode(given, errors='replace')}"
