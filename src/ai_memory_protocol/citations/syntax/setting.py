"""The setting of a definition: code outside it that decides its value, or who can use it."""

from collections.abc import Iterator

from tree_sitter import Node

from .languages import Language

#: Each part is a node, whose tokens count, or a plain word.
Parts = list[Node | bytes]


def of(language: Language, definition: Node, root: Node) -> Parts:
    """Return the setting of a definition, apart from the directives of C's preprocessor."""
    ancestors = _ancestors(definition, root)
    if language.name == "python":
        return _conditions(language, ancestors)
    if language.name == "javascript":
        return _conditions(language, ancestors) + _export(definition, root)
    if language.name == "go":
        return _build_constraints(root) + _implied_constant(definition)
    if language.name == "rust":
        return _configurations(ancestors) + _implied_discriminant(definition)
    if language.name == "c":
        return _access(definition, ancestors) + _implied_number(definition, "enumerator")
    if language.name == "c#":
        return _implied_number(definition, "enum_member_declaration")
    if language.name == "ruby":
        return _visibility(definition, ancestors)
    return []


def _conditions(language: Language, ancestors: list[Node]) -> Parts:
    """Return the branches of ``if`` statements in which a definition stands."""
    parts: Parts = []
    for node in ancestors:
        if node.type in language.functions:
            break
        if node.type in ("if_statement", "elif_clause", "else_clause"):
            parts.append(node.child_by_field_name("condition") or b"else")
    return parts


def _export(definition: Node, root: Node) -> Parts:
    """Return the names under which a module exports a definition, in place or in a list."""
    name, statement = definition.child_by_field_name("name"), definition.parent
    if name is None:
        return []
    while statement is not None and statement.type.endswith("_declaration"):
        statement = statement.parent
    if statement is not None and statement.type == "export_statement":
        is_default = any(child.type == "default" for child in statement.children)
        return [b"default" if is_default else _text(name)]
    if statement != root:
        return []
    names = []
    for export in _children(root, "export_statement"):
        if _text(export.child_by_field_name("value")) == name.text:
            names.append(b"default")
        if not export.child_by_field_name("source"):
            items = [i for each in _children(export, "export_clause") for i in each.named_children]
            own = [item for item in items if _text(item.child_by_field_name("name")) == name.text]
            names += [_text(item.child_by_field_name("alias") or name) for item in own]
    return [*sorted(names)]


def _build_constraints(root: Node) -> Parts:
    return [each for each in _children(root, "comment") if _text(each).startswith(b"//go:build")]


def _implied_constant(definition: Node) -> Parts:
    """Return what a Go constant repeats from an earlier one, and its value of ``iota``."""
    if definition.type != "const_spec":
        return []
    specs = _up_to(definition)
    stated = next((s for s in reversed(specs) if s.child_by_field_name("value")), definition)
    parts: Parts = []
    if stated != definition:
        parts += filter(None, map(stated.child_by_field_name, ("type", "value")))
    if b"iota" in _text(stated.child_by_field_name("value")):
        parts.append(b"%d" % len(specs))
    return parts


def _implied_number(definition: Node, kind: str) -> Parts:
    """Return the last stated value in an enumeration, and how far a member is from it."""
    if definition.type != kind or definition.child_by_field_name("value"):
        return []
    members = _up_to(definition)
    for distance, member in enumerate(reversed(members)):
        if value := member.child_by_field_name("value"):
            return [value, b"%d" % distance]
    return [b"0", b"%d" % (len(members) - 1)]


def _implied_discriminant(definition: Node) -> Parts:
    """Return the number of a Rust variant, if its enum shows that the numbers matter."""
    variants = definition.parent
    if definition.type != "enum_variant" or variants is None or variants.parent is None:
        return []
    is_numbered = any(each.child_by_field_name("value") for each in variants.named_children)
    has_layout = any(_text(each).startswith(b"#[repr") for each in _attributes(variants.parent))
    return _implied_number(definition, "enum_variant") if is_numbered or has_layout else []


def _configurations(ancestors: list[Node]) -> Parts:
    """Return the ``#[cfg]`` attributes of the Rust items around a definition."""
    attributes = [each for node in ancestors for each in _attributes(node)]
    return [each for each in attributes if _text(each).startswith(b"#[cfg(")]


def _access(definition: Node, ancestors: list[Node]) -> Parts:
    """Return the label above a member of a C++ class, unless the member is public."""
    member = definition
    for node in ancestors:
        if node.type == "field_declaration_list" and node.parent is not None:
            labels = _children(node, "access_specifier")
            above = [_text(label) for label in labels if label.start_byte < member.start_byte]
            default = b"private" if node.parent.type == "class_specifier" else b"public"
            access = above[-1] if above else default
            return [] if access == b"public" else [access]
        member = node
    return []


def _visibility(definition: Node, ancestors: list[Node]) -> Parts:
    """Return the ``private`` or ``protected`` that stands before a Ruby method, or above it."""
    if definition.type not in ("method", "call"):
        return []
    if ancestors[0].type == "argument_list":
        words = [_text(ancestors[1].child_by_field_name("method"))]
    else:
        above = _children(ancestors[0], "identifier")
        words = [_text(each) for each in above if each.start_byte < definition.start_byte]
    labels = [word for word in words if word in (b"public", b"protected", b"private")]
    return [label for label in labels[-1:] if label != b"public"]


def _attributes(item: Node) -> Iterator[Node]:
    before = item.prev_named_sibling
    while before is not None and (before.type == "attribute_item" or before.is_extra):
        yield before
        before = before.prev_named_sibling


def _ancestors(node: Node, root: Node) -> list[Node]:
    """Return the nodes around one, the nearest first. Going down is quicker than going up."""
    path: list[Node] = []
    step: Node | None = root
    while step is not None and step != node:
        path.append(step)
        step = step.child_with_descendant(node)
    return path[::-1]


def _up_to(node: Node) -> list[Node]:
    """Return the earlier siblings of a node's own type, and then the node."""
    siblings = _children(node.parent, node.type) if node.parent else [node]
    return [each for each in siblings if each.start_byte <= node.start_byte]


def _children(node: Node, kind: str) -> list[Node]:
    return [child for child in node.children if child.type == kind]


def _text(node: Node | None) -> bytes:
    return (node.text or b"") if node else b""
