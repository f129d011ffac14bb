"""Upgrading a workspace of version 0.4, or of an earlier format."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..model import when
from ..model.schema import FORMAT_VERSION
from ..store import directives, reader, settings
from ..store.journal import Replacement
from ..store.location import CONF
from ..textfile import decode
from ..transaction.edit import Edit
from . import conf_upgrade, name_clashes, older_conf, released, scaffold, shim

#: The files of a workspace that begin as our template, and are then the team's to edit.
_EDITABLE = ("index.rst", "memory/index.rst", "memory/dashboards.rst", "Makefile", ".gitignore")


class Upgrade(NamedTuple):
    """What an upgrade changed, and which of the team's own edits it kept."""

    #: The content of each file before and after, by path. ``None`` is a file that does not exist.
    changes: dict[str, Replacement]
    kept: list[str]


def upgrade(edit: Edit) -> Upgrade:
    """Bring a workspace to the current format, and repair its shim."""
    files, template, version = edit.files, scaffold.template_files(), edit.schema.version
    template_conf = template.pop(CONF).decode().replace("\r\n", "\n")
    kept: list[str] = []
    if version < FORMAT_VERSION:
        conf = decode(files.read(CONF) or b"").checked(CONF)
        source = conf.text.replace(conf.newline, "\n")
        if new_names := name_clashes.new_names(edit.schema):
            source = name_clashes.rename_in_conf(source, new_names)
        if version:
            kept += _refresh_templates(edit, template)
        else:
            source = _from_version_0_4(edit, source, template_conf, template)
        source = conf_upgrade.upgraded(source)
        _upgrade_entries(edit, new_names)
        kept += [f"your {old}, under the name {new}" for old, new in new_names.items()]
        files.put(CONF, conf.encode(source.replace("\n", conf.newline)))
        kept += _own_settings(source, template_conf)
    kept += shim.install(edit.root, files)
    return Upgrade(files.replacements(), kept)


def _upgrade_entries(edit: Edit, new_names: dict[str, str]) -> None:
    """Rename the team's fields that are in the way, and move each ``when`` line to its field."""
    for name in edit.catalog.files():
        data = edit.files.read(name) or b""
        if not name.endswith(".rst") or not (new_names or when.LABEL.encode() in data):
            continue
        document = edit.files.open(name)
        name_clashes.rename_in_document(document, new_names)
        for entry in reversed(document.entries):
            body, line = when.split(document.memory(entry).body)
            if line and not document.obstacle:
                document.edit(entry, {"when": line}, body=body)


def _refresh_templates(edit: Edit, template: dict[str, bytes]) -> Iterator[str]:
    """Replace the files that the team has not edited, and yield a line for each that it has."""
    for name in _EDITABLE:
        data = edit.files.read(name)
        if data is None or data == template[name]:
            continue
        if released.is_unedited(name, data):
            edit.files.put(name, template[name])
        else:
            yield f"your {name}"


def _own_settings(source: str, template: str) -> Iterator[str]:
    theirs, ours = settings.assignments(source)[0], settings.assignments(template)[0]
    for values in (theirs, ours):
        values["needs_types"] = {kind["directive"]: kind for kind in values.get("needs_types", ())}
    nouns = {
        "needs_types": "types",
        "needs_fields": "fields",
        "needs_links": "links",
        "needs_warnings": "gates",
    }
    for setting, noun in nouns.items():
        if own := [name for name in theirs.get(setting, ()) if name not in ours[setting]]:
            yield f"your {noun} in conf.py: {', '.join(own)}"
    if changed := [name for name in theirs if name not in nouns and theirs[name] != ours.get(name)]:
        yield f"your settings in conf.py: {', '.join(changed)}"


def _from_version_0_4(
    edit: Edit, source: str, template_conf: str, template: dict[str, bytes]
) -> str:
    """Add and correct the files of the older tool's workspace, and return its new settings."""
    files, names = edit.files, edit.catalog.files()
    all_rst = "\n".join(decode(files.read(name) or b"").text for name in names)
    source = older_conf.upgraded(source, template_conf, all_rst, set(os.listdir(edit.root)))
    for name, data in template.items():
        if files.read(name) is None:
            files.put(name, data)
    _extend_gitignore(edit, template[".gitignore"])
    _list_every_file(edit)
    for name in names:
        _fix_entries(edit, name)
    return source


def _extend_gitignore(edit: Edit, template: bytes) -> None:
    if (data := edit.files.read(".gitignore")) is not None:
        file = decode(data)
        lines = file.text.splitlines()
        lines += [line for line in template.decode().splitlines() if line not in lines]
        edit.files.put(".gitignore", file.encode("".join(line + file.newline for line in lines)))


def _list_every_file(edit: Edit) -> None:
    """A file that no toctree takes in is a warning, and new files come with every branch."""
    name = "memory/index.rst"
    if (data := edit.files.read(name)) is None:
        return
    lines = {line.strip() for line in decode(data).text.splitlines()}
    if {":glob:", "*"} <= lines and "**" not in lines:
        # A single star leaves out the files in subfolders.
        edit.files.put(name, re.sub(rb"(?m)^( +)\*(?= *\r?$)", rb"\1**", data))
    elif not {":glob:", "**"} <= lines:
        edit.files.open(name).append([".. toctree::", "   :glob:", "   :hidden:", "", "   **"])


def _fix_entries(edit: Edit, name: str) -> None:
    """Give each entry an ID, and keep as text each body that RST would warn about."""
    from .markup import is_faulty

    document = edit.files.open(name)
    if document.obstacle:
        return
    for entry in reversed(document.entries):
        has_children = bool(directives.parse(entry.content.split("\n"), edit.schema.types)[0])
        body = entry.content if not has_children and is_faulty(entry.content) else None
        options = {} if "id" in entry.options else {"id": reader.id_of(entry, edit.schema)}
        if options or body:
            document.edit(entry, options, body=body, as_text=True)
