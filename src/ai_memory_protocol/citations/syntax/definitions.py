"""Finding the named definitions in a syntax tree."""

import re
from typing import NamedTuple

from tree_sitter import Node

from . import names
from .languages import Language
from .names import Name
from .relatives import Relatives

# These begin a definition, but the grammar makes them its parent or its earlier sibling.
_WRAPPERS = ("decorated_definition", "template_declaration")
_PREFIXES = ("attribute_item", "decorator", "annotated_expression")
# Comments by which Go's compiler treats the next definition differently.
_GO_DIRECTIVE = rb"//(export |go:(?!build|generate))"
# These add only a keyword to a definition that is alone in them.
_STATEMENTS = ("lexical_declaration", "variable_declaration", "expression_statement")
_GO_STATEMENTS = ("type_declaration", "const_declaration", "var_declaration")
# JavaScript's ways to give a function its name from outside.
_ASSIGNMENTS = ("variable_declarator", "assignment_expression", "pair")


class Definition(NamedTuple):
    """A name, and the bytes that define it."""

    name: str
    own_name: str
    offsets: tuple[int, int]
    is_prototype: bool
    node: Node


def find(language: Language, root: Node) -> list[Definition]:
    """Return the definitions in the order in which they begin."""
    found = _Finder(language).walk(root)
    defined = {each.name for each in found if not each.is_prototype}
    found = [each for each in found if not (each.is_prototype and each.name in defined)]
    return _joined(found) if language.joins_namesakes else found


class _Finder:
    """One walk down a tree. The tree may be too deep for recursion."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._defining = language.functions | language.types | language.values | language.prototypes
        self._relatives = Relatives()

    def walk(self, root: Node) -> list[Definition]:
        language = self._language
        found: list[Definition] = []
        #: For each line below which a Ruby here-document stands, where that one ends.
        here_documents: dict[int, Node] = {}
        pending: list[tuple[Node, Name, bool]] = [(root, (), False)]
        while pending:
            node, scope, is_local = pending.pop()
            kind = node.type
            if kind in language.scopes:
                named = node.child_by_field_name("type") or node.child_by_field_name("name")
                scope += names.parts(named)
            elif kind in self._defining and self._is_symbol(node, is_local):
                own_names = names.of(language, node)
                found += [self._definition(node, scope + name) for name in own_names]
                if own_names and self._lends_its_name(node):
                    scope += own_names[0]
            elif kind == "heredoc_body":
                here_documents[node.start_point.row] = node
            if kind in language.values and language.name == "python":
                continue
            is_local = kind in language.functions or (is_local and kind not in language.types)
            for child in reversed(self._relatives.enter(node)):
                if child.is_named and (not is_local or self._may_define(child)):
                    pending.append((child, scope, is_local))
        if language.name == "ruby":
            return [_with_here_documents(each, here_documents) for each in found]
        return found

    def _may_define(self, node: Node) -> bool:
        """Most of a function is expressions within one line, which define nothing worth citing."""
        is_declaration = node.type in self._defining or node.type == "lexical_declaration"
        return is_declaration or node.start_point.row != node.end_point.row

    def _lends_its_name(self, node: Node) -> bool:
        """In ``a.b = function c() {...}``, what is inside belongs to ``a.b`` and not to ``c``."""
        if node.type == "function_expression":
            return self._relatives.parent_type(node) not in _ASSIGNMENTS
        name = node.child_by_field_name("name")
        return name is None or not name.type.endswith("_pattern")

    def _definition(self, node: Node, name: Name) -> Definition:
        # Swift's grammar has one node type for a class and for an extension of it.
        keyword = node.child_by_field_name("declaration_kind")
        is_extension = keyword is not None and keyword.type == "extension"
        is_prototype = node.type in self._language.prototypes or is_extension
        return Definition(".".join(name), name[-1], self._extent(node), is_prototype, node)

    def _is_symbol(self, node: Node, is_local: bool) -> bool:
        language, kind, parent = self._language, node.type, self._relatives.parent(node)
        if kind.endswith("_specifier"):
            # "struct point p" only uses the type, and a typedef around a definition names it.
            if node.child_by_field_name("body") is None:
                return False
            if parent is None or parent.type != "type_definition":
                return True
            return names.of(language, node) != names.of(language, parent)[:1]
        if kind == "function_expression" and parent and parent.type in _ASSIGNMENTS:
            return names.of(language, node) != [name[-1:] for name in names.of(language, parent)]
        if kind in language.functions or kind in language.types:
            return True
        value = node.child_by_field_name("value") or node.child_by_field_name("right")
        if value is not None and value.type in language.functions:
            return True
        return not is_local and kind not in ("pair", "assignment_expression")

    def _extent(self, node: Node) -> tuple[int, int]:
        while (parent := self._relatives.parent(node)) is not None:
            is_statement = parent.type in _STATEMENTS + _GO_STATEMENTS
            is_alone = is_statement and parent.named_child_count == 1
            is_group = parent.type in _GO_STATEMENTS and parent.children[-1].type == ")"
            if is_group or not (is_alone or parent.type in _WRAPPERS):
                break
            node = parent
        start = node.start_byte
        for before in self._relatives.before(node):
            is_comment = before.type.endswith("comment")
            if before.type in _PREFIXES or (
                is_comment and re.match(_GO_DIRECTIVE, before.text or b"")
            ):
                start = before.start_byte
            elif before.is_named and not is_comment:
                break
        return start, node.end_byte


def _with_here_documents(definition: Definition, below_line: dict[int, Node]) -> Definition:
    """Extend a definition over the here-documents that its last line opens."""
    last = definition.node
    while last.end_point.row in below_line and below_line[last.end_point.row] != last:
        last = below_line[last.end_point.row]
    return definition._replace(offsets=(definition.offsets[0], last.end_byte))


def _joined(found: list[Definition]) -> list[Definition]:
    """Make one definition of those that have one name and follow each other."""
    joined: list[Definition] = []
    latest_at_depth: dict[int, int] = {}
    for each in found:
        depth = each.name.count(".")
        latest = latest_at_depth.get(depth)
        if latest is not None and joined[latest].name == each.name:
            joined[latest] = each._replace(offsets=(joined[latest].offsets[0], each.offsets[1]))
        else:
            latest_at_depth = {d: at for d, at in latest_at_depth.items() if d < depth}
            latest_at_depth[depth] = len(joined)
            joined.append(each)
    return joined
