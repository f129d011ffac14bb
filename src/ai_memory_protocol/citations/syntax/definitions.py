"""Finding the named definitions in a syntax tree."""

import re
from typing import NamedTuple

from tree_sitter import Node

from .languages import Language

_NAME_FIELDS = ("name", "declarator", "left", "key", "property")
# These begin a definition, but the grammar makes them its parent or its earlier sibling.
_WRAPPERS = ("decorated_definition", "template_declaration")
_PREFIXES = ("attribute_item", "decorator")
# Comments by which Go's compiler treats the next definition differently.
_GO_DIRECTIVE = rb"//(export |go:(?!build|generate))"
# These add only a keyword to a definition that is alone in them.
_STATEMENTS = ("lexical_declaration", "variable_declaration", "expression_statement")
_GO_STATEMENTS = ("type_declaration", "const_declaration", "var_declaration")


class Definition(NamedTuple):
    """A name, and the bytes that define it."""

    name: str
    own_name: str
    offsets: tuple[int, int]
    is_prototype: bool
    node: Node


def find(language: Language, root: Node) -> list[Definition]:
    """Return the definitions in the order in which they begin."""
    found: list[Definition] = []
    defining = language.functions | language.types | language.values | language.prototypes
    pending: list[tuple[Node, tuple[str, ...], bool]] = [(root, (), False)]
    while pending:
        node, scope, is_local = pending.pop()
        kind = node.type
        if kind in language.scopes:
            scope += _parts(node.child_by_field_name("type") or node.child_by_field_name("name"))
        elif kind in defining and _is_symbol(language, node, is_local) and (name := _name(node)):
            scope += name
            is_prototype = kind in language.prototypes
            found.append(Definition(".".join(scope), name[-1], _extent(node), is_prototype, node))
        if kind in language.values and language.name == "python":
            continue
        is_local = kind in language.functions or (is_local and kind not in language.types)
        for child in reversed(node.named_children):
            # Most of a file is expressions within one line, which define nothing worth citing.
            if not is_local or child.type in defining or b"\n" in (child.text or b""):
                pending.append((child, scope, is_local))
    defined = {each.name for each in found if not each.is_prototype}
    found = [each for each in found if not (each.is_prototype and each.name in defined)]
    return _joined(found) if language.joins_namesakes else found


def _is_symbol(language: Language, node: Node, is_local: bool) -> bool:
    kind = node.type
    if kind.endswith("_specifier"):
        # "struct point p" only uses the type, and a typedef around a definition names it.
        is_in_typedef = node.parent is not None and node.parent.type == "type_definition"
        if is_in_typedef and node.parent and _name(node) == _name(node.parent):
            return False
        return node.child_by_field_name("body") is not None
    if kind in language.functions or kind in language.types:
        return kind != "function_expression" or not _is_assigned(node)
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    if value is not None and value.type in language.functions:
        return True
    return not is_local and kind not in ("pair", "assignment_expression")


def _is_assigned(node: Node) -> bool:
    holders = ("variable_declarator", "assignment_expression", "pair")
    return node.parent is not None and node.parent.type in holders


def _name(node: Node) -> tuple[str, ...]:
    """Return the parts of a definition's name, a Go method's receiver included."""
    if node.type == "lambda_expression":
        return ()
    named = next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
    while named is not None and named.type.endswith("declarator"):
        inner = named.child_by_field_name("declarator") or named.child_by_field_name("name")
        named = inner or next(reversed(named.named_children), None)
    receiver = node.child_by_field_name("receiver")
    if receiver is not None and receiver.named_children:
        return _parts(receiver.named_children[0].child_by_field_name("type")) + _parts(named)
    return _parts(named)


def _parts(node: Node | None) -> tuple[str, ...]:
    text = (node.text or b"").decode("utf-8", "replace") if node else ""
    text, keyword, operator = _split_operator(text)
    text = re.sub(r"(?s)<.*>|\[.*\]|&(?:'\w+ )?(?:mut )?|[*'\"]", "", text).strip()
    parts = [part for part in re.split(r"\.|::", text) if part]
    if not all(re.fullmatch(r"[~#]?[\w$-]+", part) for part in parts):
        return ()  # A pattern or a computed name.
    if keyword:
        parts.append(keyword + "".join(operator.split()))
    return tuple(part for part in parts if part != "prototype")


def _split_operator(text: str) -> tuple[str, str, str]:
    found = re.fullmatch(r"(?s)((?:.*::)?)(operator)\b(.+)", text)
    return (found[1], found[2], found[3]) if found else (text, "", "")


def _extent(node: Node) -> tuple[int, int]:
    while (parent := node.parent) is not None:
        is_alone = parent.type in _STATEMENTS + _GO_STATEMENTS and parent.named_child_count == 1
        is_group = parent.type in _GO_STATEMENTS and parent.children[-1].type == ")"
        if is_group or not (is_alone or parent.type in _WRAPPERS):
            break
        node = parent
    start, before = node.start_byte, node.prev_named_sibling
    while before is not None and (before.type in _PREFIXES or before.type.endswith("comment")):
        if before.type in _PREFIXES or re.match(_GO_DIRECTIVE, before.text or b""):
            start = before.start_byte
        before = before.prev_named_sibling
    return start, node.end_byte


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
