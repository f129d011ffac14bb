"""What the nodes of each tree-sitter grammar mean. A further language is one more entry here."""

import os
from typing import NamedTuple


class Language(NamedTuple):
    """A grammar, and its node types by their role."""

    name: str
    module: str
    #: Definitions whose insides are statements. A variable in one is not a symbol.
    functions: frozenset[str]
    #: Other definitions, which may hold further symbols.
    types: frozenset[str]
    #: Constants, variables and fields.
    values: frozenset[str]
    #: Declarations, which are symbols only where the file has no definition of that name.
    prototypes: frozenset[str] = frozenset()
    #: Nodes that lend their name to what is inside, but are not symbols.
    scopes: frozenset[str] = frozenset()
    #: Nodes whose children are statements, where a line end can do the work of a semicolon.
    blocks: frozenset[str] = frozenset()
    #: The function of the module that returns the grammar.
    loader: str = "language"
    #: Whether macros and ``#if`` may stand anywhere in the code.
    has_preprocessor: bool = False
    #: Whether definitions of one name in a row are one thing, as a getter and its setter are.
    joins_namesakes: bool = False


def _types(names: str) -> frozenset[str]:
    return frozenset(names.split())


PYTHON = Language(
    name="python",
    module="tree_sitter_python",
    functions=_types("function_definition"),
    types=_types("class_definition"),
    values=_types("assignment type_alias_statement"),
    blocks=_types("module block"),
    joins_namesakes=True,
)
JAVASCRIPT = Language(
    name="javascript",
    module="tree_sitter_javascript",
    functions=_types(
        "function_declaration generator_function_declaration method_definition arrow_function "
        "function_expression generator_function function_signature method_signature "
        "abstract_method_signature"
    ),
    types=_types(
        "class_declaration abstract_class_declaration interface_declaration enum_declaration "
        "type_alias_declaration internal_module module"
    ),
    values=_types(
        "variable_declarator field_definition public_field_definition property_signature pair "
        "assignment_expression"
    ),
    blocks=_types("program statement_block class_body switch_case switch_default"),
    joins_namesakes=True,
)
TYPESCRIPT = JAVASCRIPT._replace(module="tree_sitter_typescript", loader="language_typescript")
TSX = TYPESCRIPT._replace(loader="language_tsx")
GO = Language(
    name="go",
    module="tree_sitter_go",
    functions=_types("function_declaration method_declaration func_literal method_elem"),
    types=_types("type_spec type_alias"),
    values=_types("const_spec var_spec field_declaration"),
    blocks=_types("source_file statement_list field_declaration_list"),
)
RUST = Language(
    name="rust",
    module="tree_sitter_rust",
    functions=_types("function_item function_signature_item macro_definition"),
    types=_types("struct_item enum_item union_item trait_item mod_item type_item"),
    values=_types("const_item static_item field_declaration enum_variant"),
    scopes=_types("impl_item"),
)
JAVA = Language(
    name="java",
    module="tree_sitter_java",
    functions=_types(
        "method_declaration constructor_declaration compact_constructor_declaration "
        "lambda_expression static_initializer"
    ),
    types=_types(
        "class_declaration interface_declaration enum_declaration record_declaration "
        "annotation_type_declaration"
    ),
    values=_types("field_declaration constant_declaration enum_constant"),
)
C = Language(
    name="c",
    module="tree_sitter_c",
    functions=_types("function_definition preproc_function_def lambda_expression"),
    types=_types(
        "struct_specifier union_specifier enum_specifier class_specifier type_definition "
        "alias_declaration"
    ),
    values=_types("preproc_def"),
    prototypes=_types("declaration field_declaration enumerator"),
    scopes=_types("namespace_definition"),
    has_preprocessor=True,
)
CPP = C._replace(module="tree_sitter_cpp")

LANGUAGES = {
    **dict.fromkeys((".py", ".pyi"), PYTHON),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), TYPESCRIPT),
    ".tsx": TSX,
    ".go": GO,
    ".rs": RUST,
    ".java": JAVA,
    ".c": C,
    # A header may be either, and the C++ grammar reads both.
    **dict.fromkeys((".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"), CPP),
}
PROSE = (".md", ".markdown", ".mdx", ".mdc", ".rst")


def ending(path: str) -> str:
    """Return a file's ending in lower case."""
    return os.path.splitext(path)[1].lower()


def family(path: str) -> str:
    """Return a name that is the same for files between which code can move."""
    kind = ending(path)
    return LANGUAGES[kind].name if kind in LANGUAGES else kind
