"""Importing the ``memory.db`` of the Memory Bank MCP Server."""

import os

from ..bank import database, migration
from ..model.outcomes import Imported
from ..transaction.storage import Storage
from .protocol import Importer, Options


def _recognises(path: str) -> bool:
    return path.lower().endswith(".db") and not os.path.isdir(path)


def _import_database(storage: Storage, path: str, options: Options) -> Imported:
    found = database.read(path)
    return storage.write(
        lambda edit: migration.migrate(edit, found, progress=options.progress, report_known=True),
        allow_secrets=options.allow_secrets,
        dry_run=options.dry_run,
    )


IMPORTER = Importer("a memory bank's .db file", recognises=_recognises, run=_import_database)
