"""Finding symbols in C and C++ among macros and conditional directives."""

import pytest

from ai_memory_protocol import InvalidInputError
from ai_memory_protocol.citations.code import Code

POOL = """\
class Pool {
 public:
  void Run(int job);
};
void Pool::Run(int job) {
  start(job);
}
"""
INTERRUPTED = [
    "class Gate {\n  Gate(int n)\n  :\n#if CHECKED\n  most_(n),\n#endif\n  left_(n) {\n  }\n};\n",
    "void f() {\n#ifdef A\n  if (a) {\n#else\n  if (b) {\n#endif\n    g();\n  }\n}\n",
    "#ifdef A\nint f(int a)\n#else\nint f(long a)\n#endif\n{\n  return a;\n}\n",
    "#if 0\nclass Draft {\n#endif\n",
]


@pytest.mark.parametrize("above", INTERRUPTED)
def test_a_directive_within_a_statement_does_not_hide_a_later_definition(project, write, above):
    write("a.cc", above + POOL)
    cited = Code(str(project)).cite("a.cc::Pool::Run")
    offset = above.count("\n")
    assert (cited.symbol, cited.start, cited.end) == ("Pool.Run", offset + 5, offset + 7)


@pytest.mark.parametrize(
    "head",
    [
        "struct SHOP_API Till",
        "class SHOP_API Till final : public Base",
        "class SHOP_API ALIGNED(8) Till",
        "struct Till",
    ],
)
@pytest.mark.parametrize(("member", "line"), [("limit", 2), ("coins", 3), ("Open", 4)])
def test_a_member_is_found_despite_macros(project, write, head, member, line):
    body = "  int limit = 4;\n  int coins GUARDED_BY(lock);\n  void Open() REQUIRES(lock) {}\n"
    write("a.h", f"{head} {{\n{body}}};\n")
    cited = Code(str(project)).cite(f"a.h::Till::{member}")
    assert (cited.symbol, cited.start, cited.end) == (f"Till.{member}", line, line)


def test_a_changed_macro_still_flags(project, write):
    write("a.h", "struct OLD_API Till {\n  int limit;\n};\n")
    cited = Code(str(project)).cite("a.h::Till")
    write("a.h", "struct NEW_API Till {\n  int limit;\n};\n")
    assert Code(str(project)).find(cited).state == "changed"


def test_a_name_in_code_that_does_not_parse_is_refused_with_that_reason(project, write):
    write("a.h", "BEGIN_CLASS(Till) ) limit ( }\n")
    with pytest.raises(InvalidInputError, match="does not parse there"):
        Code(str(project)).cite("a.h::Till::limit")


def test_a_declaration_is_not_pinned_in_place_of_a_definition_that_was_misread(project, write):
    write("a.cc", "namespace n {\n" + POOL.replace("};\n", "};\nEND_NAMESPACE }\n"))
    with pytest.raises(InvalidInputError, match=r"only the declaration.*a\.cc:7-9"):
        Code(str(project)).cite("a.cc::n::Pool::Run")
