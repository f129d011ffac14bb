"""Reading the names that a definition gives. Each name is a tuple of its parts."""

import re

from tree_sitter import Node

from .languages import Language

Name = tuple[str, ...]
_NAME_FIELDS = ("name", "declarator", "left", "key", "property")


def of(language: Language, node: Node) -> list[Name]:
    """Return a definition's names: none if it is anonymous, and two for ``int a, b;``."""
    if node.type in language.calls:
        return _named_by_call(language, node)
    if node.type in language.fixed_names:
        name = language.fixed_names[node.type]
        if name == "operator":
            # A conversion has a type in the operator's place.
            operator = node.child_by_field_name("operator") or node.child_by_field_name("type")
            name += "".join(_text(operator).split())
        return [(name,)]
    if node.type in language.name_paths:
        found = _follow(node, language.name_paths[node.type])
        names = [_qualifier(language, node, each) + _plain(each) for each in found]
    elif node.type == "lambda_expression":
        names = []
    else:
        found = next(filter(None, map(node.children_by_field_name, _NAME_FIELDS)), [])
        if node.type == "variable_declarator":
            found = [name for each in found for name in _destructured(each)]
        names = [_receiver(node) + parts(_declared(each)) for each in found if each.is_named]
    return [name for name in names if name]


def parts(node: Node | None) -> Name:
    """Split a name such as ``a::B<T>::f``. A pattern or a computed name has no parts."""
    text, operator = _text(node), ""
    if found := re.fullmatch(r"(?s)((?:.*::)?)(operator\b.+)", text):
        text, operator = found[1], "".join(found[2].split())
    text = re.sub(r"(?s)<.*>|\[.*\]|&(?:'\w+ )?(?:mut )?|[*'\"]", "", text).strip()
    split = [part for part in re.split(r"\.|::", text) if part]
    if not all(re.fullmatch(r"[~#]?[\w$-]+", part) for part in split):
        return ()
    if len(split) > 1:
        split = [part for part in split if part != "prototype"]
    return (*split, operator) if operator else tuple(split)


def _declared(node: Node | None) -> Node | None:
    """Return the name within a declarator, such as the ``f`` of ``*f(void)``."""
    while node is not None and node.type.endswith("declarator"):
        inner = node.child_by_field_name("declarator") or node.child_by_field_name("name")
        node = inner or next(reversed(node.named_children), None)
    return node


def _destructured(node: Node) -> list[Node]:
    """Return the variables of a JavaScript pattern such as ``{a, b: c}``, or else the node."""
    if node.type not in ("object_pattern", "array_pattern"):
        return [node]
    return [
        item.child_by_field_name("value") or item.child_by_field_name("left") or item
        for item in node.named_children
    ]


def _receiver(node: Node) -> Name:
    """Return the type that a Go method belongs to."""
    receiver = node.child_by_field_name("receiver")
    if receiver is None or not receiver.named_children:
        return ()
    return parts(receiver.named_children[0].child_by_field_name("type"))


def _follow(node: Node, path: str) -> list[Node]:
    """Return the nodes at the end of one of a language's ``name_paths``."""
    nodes = [node]
    for step in path.split("/"):
        if step.startswith("."):
            nodes = [child for each in nodes if (child := each.child_by_field_name(step[1:]))]
        else:
            types = step.split("|")
            nodes = [child for each in nodes for child in each.children if child.type in types]
    return nodes


def _qualifier(language: Language, node: Node, name: Node) -> Name:
    for child in node.children:
        if child.type in language.qualifiers and child.end_byte <= name.start_byte:
            return tuple(re.findall(r"\w+", re.sub(r"(?s)<.*>", "", _text(child))))
    return ()


def _plain(node: Node) -> Name:
    """Return a name that may be an operator, a setter such as ``a=``, or words in backticks."""
    if node.named_child_count and node.type != "setter":
        return parts(node)
    text = _text(node).strip("`")
    return (text,) if text else ()


def _named_by_call(language: Language, call: Node) -> list[Name]:
    """Return what a call such as ``attr_reader :a, :b`` or ``define('A', 1)`` defines."""
    callee = _text(call.child_by_field_name(language.calls[call.type]))
    arguments = call.child_by_field_name("arguments")
    if callee not in language.defining_calls or arguments is None:
        return []
    names: list[Name] = []
    for argument in arguments.named_children:
        if argument.is_extra:
            continue
        literal = re.fullmatch(r""":?["']?([\w?!=]+)["']?""", _text(argument))
        if literal is None or literal[0] == literal[1]:
            break
        names.append((literal[1],))
    if language.defining_calls[callee] == "all with setters":
        return [*names, *((f"{name}=",) for (name,) in names)]
    return names if language.defining_calls[callee] == "all" else names[:1]


def _text(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""
