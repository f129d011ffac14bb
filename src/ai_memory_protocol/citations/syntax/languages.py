"""What the nodes of each tree-sitter grammar mean. A further language is one more entry here."""

import os
from collections.abc import Mapping
from typing import Literal, NamedTuple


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
    #: Whether ``#if`` may stand anywhere in the code, and whether macros may.
    has_conditionals: bool = False
    has_macros: bool = False
    #: Whether definitions of one name in a row are one thing, as a getter and its setter are.
    joins_namesakes: bool = False
    #: The way from a definition to its names, where the usual fields do not lead there. The steps
    #: are separated by slashes. Each is ``.FIELD``, or the types of children with ``|`` between.
    name_paths: Mapping[str, str] = {}
    #: Nodes before such a name that are part of it, as the ``List`` of ``fun List.first()`` is.
    qualifiers: frozenset[str] = frozenset()
    #: Definitions that are known by a keyword.
    fixed_names: Mapping[str, str] = {}
    #: Calls, each with the field for what is called; and the functions that define their arguments.
    calls: Mapping[str, str] = {}
    defining_calls: Mapping[str, Literal["first", "all", "all with setters"]] = {}
    #: A pattern whose first group holds line breaks that the grammar cannot read.
    misread_breaks: bytes = b""
    #: Literals that count exactly as they are written, besides those that most grammars share.
    verbatim: frozenset[str] = frozenset()
    #: Strings whose kind of quotes does not matter while they hold only plain text.
    strings: frozenset[str] = frozenset()
    #: What counts as a comment, besides the usual node types.
    comments: frozenset[str] = frozenset()
    #: The beginnings of comments that the language acts on, besides the usual ones.
    directives: tuple[bytes, ...] = ()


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
        "assignment_expression enum_assignment"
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
        "lambda_expression static_initializer annotation_type_element_declaration"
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
    has_conditionals=True,
    has_macros=True,
)
CPP = C._replace(module="tree_sitter_cpp")
CSHARP = Language(
    name="c#",
    module="tree_sitter_c_sharp",
    functions=_types(
        "method_declaration constructor_declaration destructor_declaration operator_declaration "
        "conversion_operator_declaration indexer_declaration property_declaration "
        "event_declaration local_function_statement"
    ),
    types=_types(
        "class_declaration struct_declaration interface_declaration enum_declaration "
        "record_declaration delegate_declaration"
    ),
    values=_types("field_declaration event_field_declaration enum_member_declaration"),
    has_conditionals=True,
    name_paths={
        **dict.fromkeys(_types("method_declaration property_declaration"), ".name"),
        **dict.fromkeys(
            _types("field_declaration event_field_declaration"),
            "variable_declaration/variable_declarator/.name",
        ),
    },
    qualifiers=_types("explicit_interface_specifier"),
    fixed_names={
        "destructor_declaration": "Finalize",
        "indexer_declaration": "this",
        "operator_declaration": "operator",
        "conversion_operator_declaration": "operator",
    },
    verbatim=_types("interpolated_string_expression"),
    comments=_types("documentation_comment # preproc_region preproc_endregion"),
)
RUBY = Language(
    name="ruby",
    module="tree_sitter_ruby",
    functions=_types("method singleton_method"),
    types=_types("class module"),
    values=_types("assignment operator_assignment alias"),
    prototypes=_types("call"),
    blocks=_types("program body_statement block_body then else do begin ensure"),
    name_paths={
        **dict.fromkeys(_types("method singleton_method alias"), ".name"),
        **dict.fromkeys(_types("assignment operator_assignment"), ".left"),
    },
    calls={"call": "method"},
    defining_calls={
        **dict.fromkeys(_types("attr attr_reader delegate"), "all"),
        **dict.fromkeys(_types("attr_accessor attr_writer"), "all with setters"),
        **dict.fromkeys(_types("define_method alias_method attribute enum scope task"), "first"),
        **dict.fromkeys(_types("belongs_to has_one has_many has_and_belongs_to_many"), "first"),
    },
    verbatim=_types("heredoc_body subshell delimited_symbol bare_string bare_symbol"),
    strings=_types("string"),
    directives=(b"# frozen_string_literal:", b"# encoding:"),
)
PHP = Language(
    name="php",
    module="tree_sitter_php",
    loader="language_php",
    functions=_types("function_definition method_declaration anonymous_function arrow_function"),
    types=_types("class_declaration interface_declaration trait_declaration enum_declaration"),
    values=_types("const_declaration property_declaration enum_case"),
    prototypes=_types("function_call_expression"),
    name_paths={
        "const_declaration": "const_element/name",
        "property_declaration": "property_element/variable_name/name",
    },
    calls={"function_call_expression": "function"},
    defining_calls={"define": "first"},
    verbatim=_types("heredoc nowdoc shell_command_expression"),
    strings=_types("string encapsed_string"),
)
KOTLIN = Language(
    name="kotlin",
    module="tree_sitter_kotlin",
    functions=_types(
        "function_declaration secondary_constructor anonymous_initializer anonymous_function "
        "lambda_literal getter setter"
    ),
    types=_types("class_declaration object_declaration companion_object type_alias"),
    values=_types("property_declaration class_parameter enum_entry"),
    blocks=_types("source_file block class_body lambda_literal"),
    name_paths={
        "function_declaration": ".name",
        "type_alias": ".type",
        "property_declaration": "variable_declaration/identifier",
        "class_parameter": "identifier",
        "enum_entry": "identifier",
    },
    qualifiers=_types("user_type nullable_type"),
    fixed_names={"secondary_constructor": "constructor", "anonymous_initializer": "init"},
    # Between a class's name and its constructor.
    misread_breaks=(
        rb"\bclass +\w+(?:<[^\n]*>)?((?:\s|//[^\n]*\n|/\*(?:[^*]|\*(?!/))*\*/)+"
        rb"(?:(?:@[\w.]+(?:\([^()]*\))?|public|protected|internal|private|actual)\s+)*)constructor\b"
    ),
    verbatim=_types("multiline_string_literal"),
)
SWIFT = Language(
    name="swift",
    module="tree_sitter_swift",
    functions=_types(
        "function_declaration protocol_function_declaration init_declaration deinit_declaration "
        "subscript_declaration computed_property willset_didset_block lambda_literal"
    ),
    types=_types(
        "class_declaration protocol_declaration typealias_declaration associatedtype_declaration"
    ),
    values=_types("property_declaration protocol_property_declaration enum_entry"),
    blocks=_types("source_file statements class_body"),
    has_conditionals=True,
    name_paths={
        **dict.fromkeys(
            _types(
                "function_declaration protocol_function_declaration typealias_declaration "
                "associatedtype_declaration"
            ),
            ".name",
        ),
        **dict.fromkeys(
            _types("property_declaration protocol_property_declaration"),
            "pattern/simple_identifier",
        ),
        "enum_entry": "simple_identifier",
    },
    fixed_names={
        "init_declaration": "init",
        "deinit_declaration": "deinit",
        "subscript_declaration": "subscript",
    },
    verbatim=_types(
        "line_string_literal multi_line_string_literal regex_literal directive diagnostic"
    ),
    comments=_types("multiline_comment"),
    directives=(b"// swift-tools-version",),
)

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
    ".cs": CSHARP,
    **dict.fromkeys((".rb", ".rake", ".gemspec", ".ru"), RUBY),
    ".php": PHP,
    **dict.fromkeys((".kt", ".kts"), KOTLIN),
    ".swift": SWIFT,
}
PROSE = (".md", ".markdown", ".mdx", ".mdc", ".rst")


def ending(path: str) -> str:
    """Return a file's ending in lower case."""
    return os.path.splitext(path)[1].lower()


def family(path: str) -> str:
    """Return a name that is the same for files between which code can move."""
    kind = ending(path)
    return LANGUAGES[kind].name if kind in LANGUAGES else kind
