"""Which of the workspace's files are pages, and their part of the menu.

A file that holds nothing but entries is only storage: its name says which branch wrote it, and
``tidy`` may take it away. It gets no page and no place in the menu.
"""

from collections.abc import Iterator, Set

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ..needs_internals import Need
from ..pages.menu import Group, Item

DASHBOARDS = "memory/dashboards"
_INDEX = "memory/index"
_IS_STORAGE = "memory-storage"
_PARAGRAPHS = "memory-paragraphs"


def setup(app: Sphinx) -> None:
    """Look at each file as it is read, whichever builder reads it."""
    app.connect("doctree-read", _note_storage)


def _note_storage(app: Sphinx, doctree: nodes.document) -> None:
    document = app.env.docname
    sections = list(doctree.findall(nodes.section))
    parts = [*doctree.children, *(sections[0].children if sections else ())]
    entry_ids = {name for need in doctree.findall(Need) for name in need["ids"]}

    def is_bare(node: nodes.Node) -> bool:
        if isinstance(node, nodes.target):
            return node.get("refid") in entry_ids and not node["names"]
        if isinstance(node, nodes.compound):
            return document == _INDEX and "toctree-wrapper" in node["classes"]
        return isinstance(node, nodes.section | nodes.title | nodes.comment | Need)

    is_front = document == app.config.root_doc
    if not is_front and len(sections) <= 1 and all(map(is_bare, parts)):
        app.env.metadata[document][_IS_STORAGE] = True
    else:
        paragraphs = [part.astext() for part in parts if isinstance(part, nodes.paragraph)]
        app.env.metadata[document][_PARAGRAPHS] = paragraphs


def storage_documents(env: BuildEnvironment) -> set[str]:
    """Return the documents that hold nothing but entries."""
    return {name for name in env.found_docs if env.metadata.get(name, {}).get(_IS_STORAGE)}


def paragraphs_of(env: BuildEnvironment, document: str) -> list[str]:
    """Return the text that stands in a document's first section, outside its entries."""
    return list(env.metadata.get(document, {}).get(_PARAGRAPHS, ()))


def leave_out_of_toctrees(doctree: nodes.document, storage: Set[str]) -> None:
    """Keep the files that are only storage out of a page's tables of contents."""
    for tree in doctree.findall(addnodes.toctree):
        tree["entries"] = [
            (title, target) for title, target in tree["entries"] if target not in storage
        ]
        if _INDEX in tree["includefiles"]:
            # Its own toctree would list them again.
            tree["maxdepth"] = 1


def menu(env: BuildEnvironment, left_out: Set[str]) -> list[Group]:
    """Return the team's pages as their toctrees order them, each once, after the dashboards."""
    listed = {env.config.root_doc, DASHBOARDS}

    def toctrees(document: str) -> list[addnodes.toctree]:
        return list(env.tocs[document].findall(addnodes.toctree))

    def items(tree: addnodes.toctree) -> Iterator[Item]:
        for title, target in tree["entries"]:
            if "://" in target:
                yield Item(title or target, target)
            elif target in env.titles and target not in listed:
                listed.add(target)
                children = [item for below in toctrees(target) for item in items(below)]
                if target in left_out:
                    yield from children
                else:
                    yield Item(title or env.titles[target].astext(), target, children)

    first = [Item("Home", env.config.root_doc)]
    if DASHBOARDS in env.found_docs - left_out:
        first.append(Item(env.titles[DASHBOARDS].astext(), DASHBOARDS))
    groups = [Group("", first)]
    for tree in toctrees(env.config.root_doc):
        if tree.get("caption"):
            groups.append(Group(tree["caption"], list(items(tree))))
        else:
            first.extend(items(tree))
    return groups
