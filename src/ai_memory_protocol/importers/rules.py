"""Importing ``AGENTS.md`` or ``CLAUDE.md``: a preference for each rule."""

import os
from pathlib import Path

from ..git import checkout
from ..model import ids, naming
from ..model.draft import Draft
from ..model.errors import InvalidInputError
from ..model.results import Imported
from ..search.catalog import Filter
from ..store import location
from ..textfile import read_text
from ..transaction.edit import Edit
from ..transaction.storage import Storage
from . import rules_markdown
from .protocol import Importer, Options
from .rules_markdown import Rule

_TYPE = "pref"


def import_rules(storage: Storage, path: str, options: Options) -> Imported:
    """Import a file of rules. A rule is known by its words, so it may move within the file."""
    file = read_text(path)
    name, found = _source_name(storage.root, path), rules_markdown.parse(path, file.text)

    def work(edit: Edit) -> Imported:
        prefix, pattern = edit.schema.types[_TYPE].prefix, edit.schema.id_pattern
        by_text = {_words(m.body): m.id for m in edit.catalog.select(Filter(type=_TYPE))}
        headings: dict[str, list[str]] = {}
        added, skipped = [], list(found.skipped)
        for done, rule in enumerate(found.rules, 1):
            # The same words under another heading are about something else.
            under = headings.setdefault(words := _words(rule.text), [])
            under += [rule.heading] * (rule.heading not in under)
            repeat = under.index(rule.heading)
            memory_id = naming.marked_id(prefix, rule.gist, f"{repeat} {words}", pattern)
            duplicate = (
                memory_id if edit.is_taken(memory_id) else "" if repeat else by_text.get(words)
            )
            if duplicate:
                skipped.append((rule.line, f"it is already here as {duplicate}"))
            else:
                try:
                    added.append(edit.add(_draft(rule, memory_id, name)))
                except InvalidInputError as error:
                    skipped.append((rule.line, str(error)))
            options.progress(done, len(found.rules))
        return Imported(added, [(f"{name}:{line}", why) for line, why in sorted(skipped)])

    return storage.write(work, allow_secrets=options.allow_secrets, dry_run=options.dry_run)


def _draft(rule: Rule, memory_id: str, name: str) -> Draft:
    # Without its heading, a rule under "Never" would read as its opposite.
    title = f"{rule.heading.rstrip(':')}: {rule.gist}" if rule.heading else rule.gist
    topic = ids.slug(rule.heading).replace("_", "-") or "rules"
    fields = {"source": f"{name}:{rule.line}"}
    return Draft(
        _TYPE, naming.excerpt(title), f"topic:{topic}", rule.text, memory_id, fields=fields
    )


def _words(text: str) -> str:
    return " ".join(text.split())


def _source_name(root: str, path: str) -> str:
    """Return a name for the file that means the same in every clone."""
    top = checkout.project_top(root)
    folder, name = os.path.split(os.path.abspath(path))
    if not location.contains(top, folder):
        return name
    return Path(os.path.realpath(folder), name).relative_to(top).as_posix()


def _recognises(path: str) -> bool:
    return path.lower().endswith(".md") and not os.path.isdir(path)


IMPORTER = Importer("a Markdown file of rules", recognises=_recognises, run=import_rules)
