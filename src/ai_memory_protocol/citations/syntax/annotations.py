"""Telling the type annotations that cannot change what a program does."""

from tree_sitter import Node

from .relatives import Relatives

# Any other decorator may read annotations, as those of web frameworks and validators do.
_INERT_DECORATORS = frozenset(
    b"abstractmethod asynccontextmanager cache cached_property classmethod contextmanager deleter "
    b"final getter lru_cache override property setter staticmethod wraps".split()
)
_TYPESCRIPT_PARAMETERS = ("required_parameter", "optional_parameter")
_TYPESCRIPT_VALUES = ("variable_declarator", "public_field_definition")
# Type arguments in these belong to an expression. Elsewhere they are part of a type.
_GENERIC_EXPRESSIONS = frozenset(
    "call_expression new_expression instantiation_expression extends_clause jsx_opening_element "
    "jsx_self_closing_element".split()
)
#: TypeScript's expressions that only say something about the type of their operand.
CASTS = ("as_expression", "satisfies_expression", "non_null_expression", "type_assertion")
#: The node types that may be, or lead, an annotation.
CANDIDATES = frozenset(
    ": -> type type_annotation type_predicate_annotation asserts_annotation type_arguments "
    "type_parameters decorated_definition assignment".split()
)


def is_inert(language: str, node: Node, relatives: Relatives) -> bool:
    """Whether a node only states a type, in a place where nothing acts on it."""
    if language == "python":
        return _is_inert_in_python(node, relatives)
    if node.type in ("type_arguments", "type_parameters"):
        return _is_generic_code(relatives.parent(node), relatives)
    return node.type.endswith("_annotation") and _is_erased(node, relatives)


def operand(cast: Node) -> Node:
    """Return the expression that is left of a cast when the program runs."""
    parts = [child for child in cast.named_children if not child.is_extra]
    return parts[-1] if cast.type == "type_assertion" else parts[0]


def is_docstring(statement: Node) -> bool:
    """Whether a Python statement is a plain string, which does nothing."""
    if statement.type != "expression_statement" or statement.named_child_count != 1:
        return False
    string = statement.named_children[0]
    return string.type == "string" and all(c.type != "interpolation" for c in string.children)


def _is_inert_in_python(node: Node, relatives: Relatives) -> bool:
    if node.type == "decorated_definition":
        return b"overload" in _decorators(node) and _has_implementation(node)
    if node.type == "assignment":
        owner = None if node.child_by_field_name("right") else _owner(node, relatives)
        return owner is not None and owner.type == "function_definition"
    if not node.is_named:
        following = next((each for each in relatives.after(node) if each.is_named), None)
        if following is None or following.type != "type":
            return False
        return _is_inert_in_python(following, relatives)
    parent = relatives.parent(node)
    if parent is None:
        return False
    owner = _owner(node, relatives)
    if parent.type == "assignment":
        # A class's annotations declare the fields of dataclasses and models.
        if owner is None:
            return parent.child_by_field_name("right") is not None
        return owner.type == "function_definition"
    if parent.type not in ("typed_parameter", "typed_default_parameter", "function_definition"):
        return False
    if owner is None or _is_stub(owner) or b"Annotated" in (node.text or b""):
        return False
    return _decorators(relatives.parent(owner)) <= _INERT_DECORATORS


def _owner(node: Node, relatives: Relatives) -> Node | None:
    owner = relatives.parent(node)
    while owner is not None and owner.type not in ("function_definition", "class_definition"):
        owner = relatives.parent(owner)
    return owner


def _decorators(definition: Node | None) -> set[bytes]:
    if definition is None or definition.type != "decorated_definition":
        return set()
    texts = [child.text or b"" for child in definition.children if child.type == "decorator"]
    names = [text[1:].partition(b"#")[0].partition(b"(")[0] for text in texts]
    return {name.rpartition(b".")[2].strip() for name in names}


def _is_stub(function: Node) -> bool:
    """Whether a function has only ``...`` for a body, so that its types are all that it says."""
    body = function.child_by_field_name("body")
    statements = [s for s in (body.named_children if body else []) if s.type != "comment"]
    return [s.text for s in statements if not is_docstring(s)] == [b"..."]


def _has_implementation(overload: Node) -> bool:
    following = overload.next_named_sibling
    while following and (following.type == "comment" or b"overload" in _decorators(following)):
        following = following.next_named_sibling
    function = following and (following.child_by_field_name("definition") or following)
    return (
        function is not None and function.type == "function_definition" and not _is_stub(function)
    )


def _is_generic_code(owner: Node | None, relatives: Relatives) -> bool:
    """Whether TypeScript's type arguments or parameters belong to code that runs."""
    if owner is None or owner.type == "interface_declaration":
        return False
    if relatives.parent_type(owner) == "ambient_declaration":
        return False
    return owner.type in _GENERIC_EXPRESSIONS or owner.child_by_field_name("body") is not None


def _is_erased(annotation: Node, relatives: Relatives) -> bool:
    """Whether TypeScript drops the annotation from code that runs, with no decorator to see it."""
    owner = relatives.parent(annotation)
    if owner is not None and owner.type in _TYPESCRIPT_PARAMETERS:
        owner = relatives.parent(relatives.parent(owner))
    if owner is None:
        return False
    if not owner.child_by_field_name("value" if owner.type in _TYPESCRIPT_VALUES else "body"):
        return False
    if relatives.parent_type(owner) != "class_body":
        return True
    members = relatives.parent(owner)
    declaration = relatives.parent(members)
    around = [members, declaration, relatives.parent(declaration), owner]
    parameters = owner.child_by_field_name("parameters")
    around += parameters.named_children if parameters else []
    return not any(child.type == "decorator" for node in around if node for child in node.children)
