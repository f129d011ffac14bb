"""Looking memories up in one consistent view of the index."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ..model import ids
from ..model.errors import NotFoundError, shown
from ..model.memory import Memory, own_values
from ..model.results import Problem
from ..model.schema import CLOSED_STATUSES, Schema
from . import projections, tables
from .fulltext import FullText
from .projections import Projection
from .sql import AMONG, array

ORDERS = {
    "newest": "created DESC, line DESC",
    "oldest": "created, line",
    "confidence": "confidence DESC, updated DESC",
    "updated": "updated DESC, line DESC",
}
# These are Memory.standing in SQL, and a test holds the two equal.
_SUPERSEDED_KEYS = "SELECT target FROM links INDEXED BY links_supersedes WHERE kind = 'supersedes'"
_IS_OPEN = (
    f"status NOT IN {CLOSED_STATUSES} AND (row IN (SELECT row FROM cycles) "
    f"OR NOT EXISTS ({_SUPERSEDED_KEYS} AND target = key))"
)
_IS_CURRENT = f"{_IS_OPEN} AND coalesce(expires, '9') > ?"
_IS_LISTED = f"status NOT IN {CLOSED_STATUSES} AND coalesce(expires, '9') > ?"
_IS_STALE = f"min(coalesce(expires, '9'), coalesce(review, '9')) <= ? AND {_IS_OPEN}"
_NO_LIMIT = -1
_HAS_TAG = f"row IN (SELECT row FROM tags WHERE tag {AMONG})"


class Filter(NamedTuple):
    """Conditions that must all hold. An empty one holds for every memory."""

    type: str = ""
    status: str = ""
    #: Each must be on the memory. One item may give alternatives, separated by commas.
    tags: Sequence[str] = ()
    #: Keep what is current on this date: not deprecated, resolved, superseded or expired.
    current_on: str = ""
    #: Keep what has expired or is due for review by this date, and has not otherwise ended.
    stale_on: str = ""
    rows: Collection[int] | None = None
    #: Keep what was written or changed on this date or later.
    changed_since: str = ""
    #: Like ``current_on``, but keep what is only superseded.
    listed_on: str = ""


def _sql_of(where: Filter) -> tuple[str, list[str]]:
    """Return a filter as an SQL condition and its parameters."""
    conditions = [
        # The plus keeps SQLite from scanning a whole type when it is given the rows.
        ("type = ?" if where.rows is None else "+type = ?", where.type),
        ("status = ?", where.status),
        *((_HAS_TAG, array(ids.key(tag).split(","))) for tag in where.tags),
        ("updated >= ?", where.changed_since),
        (_IS_CURRENT, where.current_on),
        (_IS_LISTED, where.listed_on),
        (_IS_STALE, where.stale_on),
        (f"row {AMONG}", "" if where.rows is None else array(where.rows)),
    ]
    used = [(clause, value) for clause, value in conditions if value]
    return " AND ".join(clause for clause, _ in used) or "true", [value for _, value in used]


class Catalog:
    """Queries on the index. A row number means something only within one catalog."""

    def __init__(
        self,
        db: sqlite3.Connection,
        meta: Mapping[str, str],
        path: str = "",
        project: Callable[[sqlite3.Connection, Projection], None] = projections.require,
    ) -> None:
        """``project`` sees to it that a projection is up to date."""
        self._project = project
        #: The index's file; empty if it is only in memory.
        self.path = path
        self._db = db
        self._meta = meta
        self._projected: set[str] = set()
        self.text = FullText(db)
        self.count = int(meta["count"])

    @cached_property
    def schema(self) -> Schema:
        """The workspace's types, fields, links and gates."""
        try:
            return Schema.unpack(json.loads(self._meta["schema"]))
        except (ValueError, TypeError) as error:
            raise sqlite3.DatabaseError("the stored schema is damaged") from error

    def rows(self, where: Filter, order: str = "", *, limit: int = 0) -> list[int]:
        """Return the rows that pass a filter, in one of :data:`ORDERS` or else in file order."""
        conditions, parameters = _sql_of(where)
        ordering = f"{ORDERS[order]}, file" if order else "file, line"
        sql = f"SELECT row FROM memories WHERE {conditions} ORDER BY {ordering} LIMIT ?"
        most = min(limit, self.count) if limit else _NO_LIMIT
        return [row for (row,) in self._db.execute(sql, (*parameters, most))]

    def most_useful(self, today: str) -> dict[int, str]:
        """Return each current row and its type: those linked to, then the surest and latest."""
        sql = f"SELECT row, type FROM memories ORDER BY {ORDERS['confidence']}, file"
        ranked = dict(self._db.execute(sql))
        for row in self.retired(today):
            del ranked[row]
        sql = "SELECT DISTINCT m.row FROM links CROSS JOIN memories m ON m.key = target"
        linked_to = {row for (row,) in self._db.execute(sql)}
        return {row: type for row, type in ranked.items() if row in linked_to} | ranked

    def count_of(self, where: Filter) -> int:
        """Return how many rows pass a filter."""
        conditions, parameters = _sql_of(where)
        sql = f"SELECT count(*) FROM memories WHERE {conditions}"
        return int(self._db.execute(sql, parameters).fetchone()[0])

    def rows_of_type(self, type: str) -> set[int]:
        """Return the rows of a type, in no order, and so faster than :meth:`rows`."""
        sql = "SELECT json_group_array(row) FROM memories WHERE type = ?"
        return set(json.loads(self._db.execute(sql, (type,)).fetchone()[0]))

    def load(self, rows: Sequence[int]) -> list[Memory]:
        """Return the memories of these rows, in the same order, with their backlinks."""
        wanted = (array(rows),)
        found = self._db.execute(f"{tables.SELECT_MEMORIES} WHERE row {AMONG}", wanted)
        memories = {row[0]: tables.to_memory(row) for row in found}
        back: dict[int, dict[str, dict[str, None]]] = {}
        for row, kind, source in self._db.execute(
            "SELECT m.row, l.kind, s.id FROM memories m JOIN links l ON l.target = m.key "
            f"JOIN memories s ON s.row = l.row WHERE m.row {AMONG} ORDER BY s.id",
            wanted,
        ):
            back.setdefault(row, {}).setdefault(kind, {})[source] = None
        for row, kinds in back.items():
            backlinks = {kind: tuple(sources) for kind, sources in kinds.items()}
            in_cycle = "supersedes" in kinds and row in self._cycles
            memories[row] = memories[row]._replace(backlinks=backlinks, in_cycle=in_cycle)
        if any(row not in memories for row in rows):
            raise sqlite3.DatabaseError("a row of the index is missing")
        return [memories[row] for row in rows]

    def select(self, where: Filter, order: str = "") -> list[Memory]:
        """Return the memories that pass a filter."""
        return self.load(self.rows(where, order))

    def rows_with_id(self, memory_id: str) -> list[int]:
        """Return the rows with this ID in any letter case. After a merge there can be two."""
        sql = "SELECT row FROM memories WHERE key = ? ORDER BY id != ?, length(file), file, line"
        memory_id = memory_id.strip().encode("utf-8", "replace").decode()
        return [row for (row,) in self._db.execute(sql, (ids.key(memory_id), memory_id))]

    def with_ids(self, memory_ids: Iterable[str]) -> dict[str, Memory]:
        """Return the memories that have exactly these IDs, by ID."""
        keys = array(map(ids.key, memory_ids))
        sql = f"SELECT row FROM memories WHERE key {AMONG} ORDER BY length(file), file, line"
        found = self.load([row for (row,) in self._db.execute(sql, (keys,))])
        return {memory.id: memory for memory in reversed(found)}

    def rows_formerly(self, memory_id: str) -> list[int]:
        """Return the rows of the memories that had this ID before they were renamed."""
        key = ids.key(memory_id.strip().encode("utf-8", "replace").decode())
        return [row for (row,) in self._db.execute("SELECT row FROM former WHERE key = ?", (key,))]

    def rows_named(self, name: str) -> list[int]:
        """Like :meth:`rows_with_id`, for an ID, a former ID or the handle of an ID."""
        rows = self.rows_with_id(name) or self.rows_formerly(name)
        handle = name.strip().lower()
        if rows or len(handle) != ids.HANDLE_LENGTH:
            return rows
        named = {ids.key(each): each for each in self.ids() if ids.handle(each) == handle}
        if len(named) > 1:
            raise NotFoundError(f"{handle} could be {' or '.join(named.values())}. Give the ID.")
        return self.rows_with_id(next(iter(named))) if named else []

    def require(self, memory_id: str) -> list[int]:
        """Like :meth:`rows_named`, but an unknown ID is an error that names the nearest ones."""
        if rows := self.rows_named(memory_id):
            return rows
        from .nearest import nearest_ids

        nearest = nearest_ids(memory_id, self.ids())
        hint = f"Did you mean {', '.join(nearest)}?" if nearest else "Find it with: memory recall"
        raise NotFoundError(f"No memory has the ID {shown(memory_id)}. {hint}")

    def projected(self, projection: Projection) -> sqlite3.Connection:
        """Return the connection, for queries on a projection's tables, brought up to date."""
        if projection.name not in self._projected:
            self._project(self._db, projection)
            self._projected.add(projection.name)
        return self._db

    def layers_with(self, memory_id: str) -> list[int]:
        """Return the numbers of the layers that have an ID, the nearest first."""
        sql = "SELECT DISTINCT layer FROM claims WHERE key = ? AND NOT is_link ORDER BY layer"
        return [layer for (layer,) in self._db.execute(sql, (ids.key(memory_id),))]

    def has_type(self, type: str) -> bool:
        """Whether any memory is of this type."""
        return bool(self._db.execute("SELECT 1 FROM memories WHERE type = ?", (type,)).fetchone())

    def ids(self) -> list[str]:
        """Return every ID."""
        return [memory_id for (memory_id,) in self._db.execute("SELECT id FROM memories")]

    def text_digests(self) -> dict[int, int]:
        """Return a number for each row that changes with what the semantic models read of it."""
        return dict(self._db.execute("SELECT row, digest FROM memories"))

    def files(self, prefix: str = "") -> list[str]:
        """Return the paths of the RST files that begin so."""
        sql = "SELECT name FROM files WHERE substr(name, 1, ?) = ? AND name LIKE '%.rst'"
        return [name for (name,) in self._db.execute(sql, (len(prefix), prefix))]

    def has_tag(self, tag: str) -> bool:
        """Whether any memory has this tag, in any letter case."""
        sql = f"SELECT 1 FROM tags WHERE tag {AMONG}"
        return bool(self._db.execute(sql, (array([ids.key(tag)]),)).fetchone())

    def tags(self) -> list[str]:
        """Return every tag, whatever the standing of the memories that have it."""
        return [tag for (tag,) in self._db.execute("SELECT DISTINCT tag FROM tags")]

    def tag_counts(self, today: str) -> dict[str, int]:
        """Return how many current memories carry each tag."""
        return dict(
            self._db.execute(
                "SELECT tag, count(*) FROM tags JOIN memories USING (row) WHERE "
                f"{_IS_CURRENT} GROUP BY tag ORDER BY tag",
                (today,),
            )
        )

    def cited_paths(self) -> dict[str, list[int]]:
        """Return the rows that cite each path."""
        sql = "SELECT path, json_group_array(DISTINCT row) FROM cites WHERE citation != ''"
        return {path: json.loads(rows) for path, rows in self._db.execute(f"{sql} GROUP BY path")}

    def any_refers_to_code(self, memory_ids: Iterable[str]) -> bool:
        """Whether a memory with one of these IDs cites code or names a path."""
        sql = f"SELECT 1 FROM memories CROSS JOIN cites USING (row) WHERE key {AMONG}"
        return bool(self._db.execute(sql, (array(map(ids.key, memory_ids)),)).fetchone())

    def references(
        self, *, current_on: str = "", paths: Iterable[str] | None = None
    ) -> list[tuple[int, str, str]]:
        """Return the row, path and packed form of each citation.

        A path that a memory only names in its text has no packed form.
        """
        sql, parameters = "SELECT row, path, citation FROM cites", []
        if current_on:
            sql += f" CROSS JOIN memories USING (row) WHERE {_IS_CURRENT}"
            parameters.append(current_on)
        if paths is not None:
            sql += f" {'AND' if current_on else 'WHERE'} path {AMONG}"
            parameters.append(array(paths))
        return self._db.execute(sql, parameters).fetchall()

    def scopes(self) -> dict[str, list[int]]:
        """Return the rows that have each scope other than ``global``."""
        scopes: dict[str, list[int]] = {}
        for scope, row in self._db.execute("SELECT scope, row FROM memories WHERE scope NOTNULL"):
            scopes.setdefault(scope, []).append(row)
        return scopes

    def rows_scoped_to(self, folders: Iterable[str]) -> list[int]:
        """Return the rows whose scope is one of these folders, the deepest folder first."""
        sql = f"SELECT row FROM memories WHERE scope {AMONG} ORDER BY length(scope) DESC, row"
        return [row for (row,) in self._db.execute(sql, (array(folders),))]

    def problems(self) -> list[Problem]:
        """Return what could not be read as meant, and the IDs that two memories share."""
        found = self._db.execute("SELECT problem FROM problems ORDER BY file, rowid")
        problems = [Problem(*json.loads(problem)) for (problem,) in found]
        for key in json.loads(self._meta["duplicates"]):
            first, *others = self.load(self.rows_with_id(key))
            for other in others:
                rename = f"memory rename {other.id} NEW_ID --at {other.place}"
                is_copy = own_values(other) == own_values(first)
                remedy = "memory tidy, which removes the copy" if is_copy else rename
                message = f"the ID is also used at {first.place}"
                if not is_copy:
                    message += " (if one branch was merged twice, memory git resolve joins them)"
                problems.append(
                    Problem("duplicate_id", message, other.file, other.line, other.id, remedy)
                )
        return problems

    def is_copy(self, duplicate: Problem) -> bool:
        """Whether the entry that a ``duplicate_id`` problem points to repeats the first exactly."""
        first, *others = self.load(self.rows_with_id(duplicate.id))
        entries = (m for m in others if (m.file, m.line) == (duplicate.file, duplicate.line))
        return all(own_values(entry) == own_values(first) for entry in entries)

    def without_when(self, rows: Iterable[int]) -> list[int]:
        """Return those of the rows that have no ``when`` line."""
        sql = f"SELECT row FROM memories WHERE row {AMONG} AND NOT has_when"
        return [row for (row,) in self._db.execute(sql, (array(rows),))]

    def surest_first(self, rows: Iterable[int]) -> list[int]:
        """Return rows with the surest first, then the latest, then by ID."""
        sql = f"SELECT row FROM memories WHERE row {AMONG} ORDER BY {ORDERS['confidence']}, key"
        return [row for (row,) in self._db.execute(sql, (array(rows),))]

    def retired(self, today: str) -> set[int]:
        """Return the rows that are not current: deprecated, resolved, superseded or expired."""
        sql = (
            "SELECT row FROM memories INDEXED BY memories_retiring "
            f"WHERE ({tables.MAY_RETIRE}) AND NOT ({_IS_CURRENT})"
        )
        return {row for (row,) in self._db.execute(sql, (today,))} | self.successors.keys()

    @cached_property
    def _cycles(self) -> set[int]:
        return {row for (row,) in self._db.execute("SELECT row FROM cycles")}

    @cached_property
    def successors(self) -> dict[int, list[int]]:
        """For each superseded row, the rows that supersede it."""
        found = tables.successors(self._db)
        return {row: newer for row, newer in found.items() if row not in self._cycles}

    def links_from(self, rows: Iterable[int]) -> list[tuple[int, str, int]]:
        """Return the source row, link type and target row of each link that leaves these rows."""
        return self._links("l.row", rows)

    def links_to(self, rows: Iterable[int]) -> list[tuple[int, str, int]]:
        """Return the source row, link type and target row of each link to these rows."""
        return self._links("t.row", rows)

    def links_naming(self, target: str) -> list[tuple[int, str]]:
        """Return the row and type of each link to an ID, whether or not a memory has that ID."""
        sql = "SELECT row, kind FROM links WHERE target = ? ORDER BY row"
        return self._db.execute(sql, (ids.key(target),)).fetchall()

    def outside_links(self) -> list[tuple[int, str]]:
        """Return the row and the target's key of each link to an ID that no memory has."""
        sql = "SELECT row, target FROM links WHERE target NOT IN (SELECT key FROM memories)"
        return self._db.execute(sql).fetchall()

    def _links(self, end: str, rows: Iterable[int]) -> list[tuple[int, str, int]]:
        return self._db.execute(
            "SELECT l.row, l.kind, t.row FROM links l JOIN memories t ON t.key = l.target "
            f"WHERE {end} {AMONG} ORDER BY t.key, l.row",
            (array(rows),),
        ).fetchall()
