# ruff: noqa: E501 (a row of a table of cases reads best on one line)
import pytest

from ai_memory_protocol import InvalidInputError
from ai_memory_protocol.citations.content import matching, symbols
from ai_memory_protocol.citations.content.source import Source
from ai_memory_protocol.model.citation import unpack_item
from support import add, commit

CART = """\
SHOP_BEGIN_NAMESPACE
template <typename T> class Cart {
 public:
  SHOP_CONSTEXPR Cart(const T* s) : n_(0) { while (*s++) ++n_; }
  template <typename S>
  constexpr Cart(const S& s) noexcept : n_(s.size()) {}
  int limit() const { return 20; }
};
SHOP_END_NAMESPACE
"""
OVERLOADS = "class A {\n  int m;\n  void m() {}\n  void m(int a) {}\n  void m(int a, String b) {}\n  void m(int[] a) {}\n}\n"
# The grammar takes this "final" for a keyword, and ends the function early.
MISREAD = "class A {\n  fun f() {\n    while (a) {\n      if (b) {\n        final = true\n        g()\n      } else {\n        h()\n      }\n    }\n  }\n}\n"
RST = """\
Spec
====

.. req:: Log in
   :id: REQ_1
   :status: open

   Users log in with a key.

   .. spec:: Keys
      :id: SPEC_1

.. req:: Log out
   :id: REQ_2

   After an hour.

.. code-block:: rst

   .. req:: An example
      :id: REQ_9
"""
MYST = """\
# Spec

````{req} Log in
:id: REQ_1
:status: open

Users log in with a key.

:::{spec} Keys
---
id: "SPEC_1"
---
:::
````

```{eval-rst}
.. req:: Log out
   :id: REQ_2

   After an hour.
```

````md
```{req} An example
:id: REQ_9
```
````
"""


def pinned(path, text, name):
    source = Source(text.encode(), path)
    return matching.pin_symbol(source, symbols.require(source, name))


@pytest.mark.parametrize(
    ("path", "text", "given", "symbol", "lines"),
    [
        ("a.cs", "namespace N.M;\nclass A {\n  [Key]\n  int P { get; }\n}\n", "N.M.A.P", "A.P", (3, 4)),
        ("a.cs", "class A {\n  const int X = 1,\n    Y = 2;\n}\n", "Y", "A.Y", (2, 3)),
        ("a.cs", "class O {\n  class A {\n    A() {}\n  }\n}\n", "A", "O.A", (2, 4)),
        ("a.cs", "class A {\n  void I.M() {}\n  void M() {}\n}\n", "I.M", "A.I.M", (2, 2)),
        ("a.cs", "class A {\n  public static A operator +(A a, A b) => a;\n}\n", "operator+", "A.operator+", (2, 2)),
        ("a.rb", "module A::B\n  def ok?\n    x = 1\n  end\nend\n", "A::B#ok?", "A.B.ok?", (2, 4)),
        ("a.rb", "class A\n  def self.[](k) = k\nend\n", "self.[]", "A.[]", (2, 2)),
        ("a.rb", "class A\n  SQL = <<~E.strip\n    select 1\n  E\n  B = 2\nend\n", "SQL", "A.SQL", (2, 4)),
        ("a.rb", "class A\n  scope :live, -> {\n    where(x: 1)\n  }\nend\n", "live", "A.live", (2, 4)),
        ("a.rb", "class A\n  attr_accessor :a, :b\nend\n", "b=", "A.b=", (2, 2)),
        ("a.rb", "class A\n  def b; end\n  def b=(v); end\nend\n", "b=", "A.b=", (3, 3)),
        ("a.cs", "class A {\n  public static implicit operator bool(A a) => true;\n}\n", "operator bool", "A.operatorbool", (2, 2)),
        ("a.cs", "class A {\n  A() {}\n  A(int a) {}\n}\n", "A(int)", "A.A", (3, 3)),
        ("a.cs", "class A {\n  A() {}\n  A(int a) {}\n}\n", "A:2", "A.A", (2, 2)),
        ("a.js", "function f() {\n  const g = () => 1;\n}\n", "g", "f.g", (2, 2)),
        ("a.rake", "task :seed do\n  run\nend\n", "seed", "seed", (1, 3)),
        ("a.php", "<?php\nnamespace App\\M;\nclass A {\n  #[X]\n  function m() {}\n}\n", "\\App\\M\\A::m", "A.m", (4, 5)),
        ("a.php", "<?php\nclass A {\n  private int $p = 1;\n}\n", "A::$p", "A.p", (3, 3)),
        ("a.php", "<?php\ndefine('MAX', 1);\n", "MAX", "MAX", (2, 2)),
        ("a.kt", "import a.B\n\n@Throws(E::class)\nfun File.sink(): Sink = open()\n", "sink", "File.sink", (3, 4)),
        ("a.kt", "class A {\n  companion object {\n    const val K = 1\n  }\n}\n", "A.Companion.K", "A.K", (3, 3)),
        ("a.kt", "class A\n// Injected\n@Inject\nconstructor(val b: B) {\n  fun m() {}\n}\n", "A", "A", (1, 6)),
        ("a.kt", "class T {\n  fun `it works`() {}\n}\n", "it works", "T.it works", (2, 2)),
        ("a.swift", "struct A {}\nextension A {\n  @objc var x: Int {\n    1\n  }\n}\n", "A.x", "A.x", (3, 5)),
        ("a.swift", "struct A {}\nextension A {\n}\n", "A", "A", (1, 1)),
        ("a.swift", "class A {\n  init(a: Int) {}\n  init(b c: Int) {}\n}\n", "init(b:)", "A.init", (3, 3)),
        ("a.js", "const {a, b: c} =\n  d;\n", "c", "c", (1, 2)),
        ("a.js", "r.onerror = function handle() {\n};\n", "handle", "r.onerror.handle", (1, 2)),
        ("A.java", "class A {\n  int a, b;\n}\n", "b", "A.b", (2, 2)),
        ("A.java", OVERLOADS, "m()", "A.m", (3, 3)),
        ("A.java", OVERLOADS, "m(int)", "A.m", (4, 4)),
        ("A.java", OVERLOADS, "A#m(int, String)", "A.m", (5, 5)),
        ("A.java", OVERLOADS, "m(int[])", "A.m", (6, 6)),
        ("A.java", OVERLOADS, "m:2", "A.m", (2, 2)),
        ("a.py", "def f(a):\n  pass\n", "f()", "f", (1, 2)),
        ("a.h", CART, "Cart", "Cart", (2, 8)),
        ("a.h", "struct A {\n  void operator()(int) {}\n  void operator()(char) {}\n};\n", "operator()(char)", "A.operator()", (3, 3)),
        ("a.h", "void f() {\n  LIB_TRY {\n    g();\n  }\n  LIB_CATCH(const E&) {\n  }\n}\n", "f", "f", (1, 7)),
        ("a.c", "#define M(a) \\\n  x(a); /* Why */ \\\n  y(a);\nint z;\n", "M", "M", (1, 3)),
        ("a.c", "int a;\nstatic DWORD MAX_X = 1;\n", "MAX_X", "MAX_X", (2, 2)),
        ("a.c", "enum e { ONLY };\n", "ONLY", "e.ONLY", (1, 1)),
        ("a.rst", RST, "REQ_1", "REQ_1", (4, 11)),
        ("a.rst", RST, "spec_1", "SPEC_1", (10, 11)),
        ("a.md", MYST, "REQ_1", "REQ_1", (3, 14)),
        ("a.md", MYST, "SPEC_1", "SPEC_1", (9, 13)),
        ("a.md", MYST, "REQ_2", "REQ_2", (17, 20)),
    ],
)  # fmt: skip
def test_a_definition_is_pinned_to_its_whole_extent(path, text, given, symbol, lines):
    cited = pinned(path, text, given)
    assert (cited.symbol, (cited.start, cited.end)) == (symbol, lines)


@pytest.mark.parametrize(
    ("path", "text", "given"),
    [("a.rst", RST, "REQ_9"), ("a.md", MYST, "REQ_9"), ("A.java", OVERLOADS, "m(long)"), ("A.java", OVERLOADS, "m:1"), ("a.cs", "class A {}\n", "Other.A"), ("a.kt", MISREAD, "f"), ("a.h", CART.replace("SHOP_BEGIN_NAMESPACE", "shop_begin"), "Cart")],
)  # fmt: skip
def test_an_example_a_near_miss_or_a_misread_symbol_is_refused(path, text, given):
    with pytest.raises(InvalidInputError, match="Cannot cite"):
        pinned(path, text, given)


@pytest.mark.parametrize(
    ("path", "text", "harmless", "real"),
    [
        ("a.cs", 'class A {\n  /// Doc\n  string f() => $"a {b}";\n}\nenum E { X, Y }\n', [("Doc", "Docs"), (" => ", "\n#region r\n=>\n#endregion\n")], [('"a {', '"a  {'), ("  ///", "#if X\n[B]\n#endif\n///")]),
        ("a.rb", "class A\n  def f\n    # Adds\n    g('c', \"a #{b} #{c}\", '#{x}')\n    return\n    h\n  end\nend\n", [("Adds", "Sums"), ("'c', ", '"c",\n'), ("return\n", "return;")], [("} #", "}  #"), ("'#{x}'", '"#{x}"'), ("return\n", "return"), ("  def", "  private\n  def")]),
        ("a.rb", "def f\n  <<~E\n    # a\n  E\nend\n", [("end", "end # f")], [("# a", "# b")]),
        ("a.php", "<?php\nfunction f() {\n  # Adds\n  g('c', '$x');\n}\n", [("Adds", "Sums"), ("'c'", '"c"'), ("');", "',);")], [("'$x'", '"$x"'), ("# Adds", "#[A] fn() => 1;")]),
        ("a.kt", 'fun f() {\n  /* Adds */\n  val a = b\n  g("""a $b""")\n}\n', [("Adds", "Sums"), ("= b", "=  b;")], [("val", "var"), ("a $b", "a  $b")]),
        ("a.swift", '#if os(iOS)\nfunc f() {\n  /* Adds */\n  g("a \\(b)")\n}\n#endif\n', [("Adds", "Sums"), ('")', '" );')], [("a \\", "a  \\"), ("iOS", "macOS")]),
        ("a.h", "LIB_API int f() { return 1; }\n", [("{ ", "{ /* One */ ")], [("LIB_API", "LIB_LOCAL")]),
    ],
)  # fmt: skip
def test_formatting_and_comments_are_told_from_code(path, text, harmless, real):
    cited = pinned(path, text, "f")
    for old, new in harmless + real:
        assert old in text
        found = matching.match(Source(text.replace(old, new).encode(), path), cited)
        assert bool(found) == ((old, new) in harmless), (old, new)


@pytest.mark.slow
@pytest.mark.parametrize(("path", "text"), [("docs/spec.rst", RST), ("docs/spec.md", MYST)])
def test_a_need_flags_when_it_changes_and_not_when_its_neighbour_does(
    workspace, repo, write, flags, path, text
):
    write(path, text)
    add(workspace, "Keys", cite=[f"{path}::REQ_1"])
    commit()
    indent = "   " if path.endswith(".rst") else ""
    write(path, text.replace("an hour", "a day").replace("with a", f"with\n{indent}a"))
    assert flags() == []
    write(path, text.replace("open", "closed"))
    assert flags() == [f"{path}::REQ_1 changed (uncommitted changes)"]


@pytest.mark.slow
@pytest.mark.parametrize("path", ["a.c", "a.js", "a.ts", "A.cs"])
def test_a_long_chain_of_else_if_is_read_whole(path):
    head = {"a.c": "int f(int x) {", "A.cs": "int f(int x) {"}.get(path, "function f(x) {")
    text = f"{head}\nif (x) g(1, 2);\n" + "else if (x) g(1, 2);\n" * 1_500 + "else g(3);\n}\n"
    cited = pinned(path, text, "f")
    assert matching.match(Source(text.replace("1, 2", "1,2").encode(), path), cited)
    assert not matching.match(Source(text.replace("g(3)", "g(4)").encode(), path), cited)


@pytest.mark.parametrize(
    "stored",
    [
        "a.h::limit:7-7@d4645e5a.cb291239d0.5e5a.ff14287d.3b402be2b9",
        "a.h:7-7@d4645e5a.cb291239d0.5e5a.ff14287d.3b402be2b9-10-1-80f7-1.3b402be2b9.limit",
    ],
)
def test_a_pin_of_a_release_that_did_not_see_the_class_flags_only_on_a_real_change(stored):
    cited = unpack_item(stored)
    assert matching.match(Source(CART.replace("20;", "20; /* Items */").encode(), "a.h"), cited)
    assert not matching.match(Source(CART.replace("20", "50").encode(), "a.h"), cited)
