# ruff: noqa: E501 (a row of a table of cases reads best on one line)
"""Which changes flag, language by language."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory_protocol.citations.code import Code
from ai_memory_protocol.model import citation

# The citation, the file before, and the file after.
COSMETIC = [
    ("a.py::f", "def f(a):\n  return g(a, 'x')\n", '# Top\ndef f(a):\n    """Doc."""\n    return g(\n        a,  # Why\n        "x",\n    )\n'),
    ("a.py::f", "def f(a, b=1):\n    c = a\n    return c\n", "def f(a: int, b: int = 1) -> int:\n    c: int = a\n    return c\n"),
    ("a.py::f", "def f():\n    return 'a b', 'it\\'s'\n", 'def f():\n    return (\n        "a " "b",\n        "it\'s",\n    )\n'),
    ("a.py::f", "def f():\n    x = a + \\\n        b\n    if x: y(); z()\n", "def f():\n    x = (\n        a + b\n    )\n    if x:\n        y()\n        z()\n"),
    ("a.py::A.f", "class A:\n    @property\n    def f(self):\n        return 1\n", "class A:\n    @property\n    def f(self) -> int:\n        return 1\n"),
    ("a.py::f", "def f(a):\n    return a\n", "@overload\ndef f(a: int) -> int: ...\n@overload\ndef f(a: str) -> str: ...\ndef f(a):\n    return a\n"),
    ("a.py::f", "def f():\n    a, = lambda: b\n", "def f():\n    (a,) = lambda: (\n        b\n    )\n"),
    ("a.py::f", "def f():\n    a = g()\n", "def f():\n    a: int\n    a = g()\n"),
    ("a.py:2-3", "def f():\n    # Teh port\n    port = 80\n    run()\n", "def f():\n    # The port\n    port = 80\n    stop()\n"),
    ("a.py:3", "def f():\n    g(\n        a,\n        b,\n    )\n", "def f():\n    g(a, b)\n"),
    ("a.py:2", "def f():\n    port = 80\n", "def f():\n    if x:\n        port = 80\n"),
    ("a.py:1", "def f(a: int):\n    return a\n", "def f(\n    a: int,\n):\n    return a\n"),
    ("a.py", "from a import b, c\nx = {'k':1}\n", '"""Doc."""\nfrom a import (\n    b,\n    c,\n)\n\nx = {"k": 1}\n'),
    ("a.js::f", "const f = x => { g('a'); return [1,2] }\n", '/** Doc */\nconst f = (x) => {\n  g("a");\n  return [\n    1,\n    2,\n  ];\n};\n'),
    ("a.ts::A.f", "class A { f(a) { const b = a; return b } }\n", "class A {\n  f(a: string): string {\n    const b: string = a;\n    return b;\n  }\n}\n"),
    ("a.tsx::F", "function F() { return <p>a b</p> }\n", "function F() {\n  return (\n    <p>\n      a\n      b\n    </p>\n  );\n}\n"),
    ("a.go::T.M", "package a\nfunc (t *T) M() { f(1,2); g() }\n", "package a\n\n// M does.\nfunc (t *T) M() {\n\tf(\n\t\t1,\n\t\t2,\n\t)\n\tg() // Why\n}\n"),
    ("a.rs::T::m", "impl T { fn m() { f(1,2); } }\n", "impl T {\n    /// Doc\n    fn m() {\n        f(\n            1, 2,\n        );\n    }\n}\n"),
    ("A.java::A.m", "class A { int m(){return 1;} }\n", "class A {\n  /** Doc */\n  int m() {\n    return 1; // Why\n  }\n}\n"),
    ("a.c::f", "static int *f(void){return 0;}\n", "static int *\nf (void)\n{\n  /* Why */\n  return 0;\n}\n"),
    ("a.h::M", "#define M(x) g(x,1)\n", "#define M(x) \\\n  g (x, 1) /* Why */\n"),
    ("a.cpp::A::f", "int A::f() const {return 1;}\n", "int A::f() const\n{\n    return 1;  // Why\n}\n"),
    ("a.ts::T", "type T =\n  | 'a'\n  | 'b';\n", "type T = 'a' | 'b';\n"),
    ("a.ts::T", "type T =\n  & A\n  & B;\n", "type T = A & B;\n"),
    ("a.ts::I", "interface I { a: 1, b: 2 }\n", "interface I {\n  a: 1;\n  b: 2;\n}\n"),
    ("a.rs::f", "fn f() { match x { | A | B => 1 } }\n", "fn f() { match x { A | B => 1 } }\n"),
    ("a.ts::f", "function f(a) { return g(a, b.c, {}) }\n", "function f<T>(a) { return g<T>(a as T, b!.c, {} satisfies U) }\n"),
    ("a.ts::f", "function f() { return new M(a.b.c, d) }\n", "function f() { return new M<K, V>((a.b as unknown as T).c, <T>d) }\n"),
    ("a.ts::f", "async function f() { x = await g() }\n", "async function f() { x = (await g()) as T }\n"),
    ("a.ts::f", "function f() { return (a + b) * c }\n", "function f() { return ((a + b) as N) * c }\n"),
    ("a.ts::A", "class A<T> extends B<T> {}\n", "class A<T, U> extends B<U> {}\n"),
    ("a.ts:2", "function f() {\n  g(a as T);\n}\n", "function f() {\n  g(a as U);\n}\n"),
    ("a.js::f", "export function f() {}\n", "function f() {}\nexport { g, f };\n"),
    ("a.js::f", "export default function f() {}\n", "function f() {}\nexport default f;\n"),
    ("a.go::B", "package a\nconst (\n\tA = iota\n\tB\n)\n", "package a\nconst (\n\tZ = iota // Why\n\tB\n\tC\n)\n"),
    ("a.go::B", "package a\nconst (\n\tB = 2\n)\n", "package a\nconst (\n\tA = 1\n\tB = 2\n)\n"),
    ("a.go::T", "package a\n//go:generate x\ntype T int\n", "package a\n//go:generate y\ntype T int\n"),
    ("a.rs::E::B", "enum E {\n  B,\n}\n", "enum E {\n  A,\n  B,\n}\n"),
    ("a.c::B", "enum e {\n  A = 4,\n  B\n};\n", "enum e {\n  Z,\n  A = 4,\n  B,\n  C\n};\n"),
    ("a.h::f", "#ifndef A_H\n#define A_H\nint f();\n#endif\n", "#pragma once\nint f();\n"),
    ("a.c::f", "#ifdef A\nint f() {}\n#endif\n", "#if defined( A ) /* Why */\nint f() {}\n#endif\n"),
    ("a.c::f", "int f() {}\n", "#if 0\nint g() {}\n#endif\n/*\n#if 0\n*/\nint f() {}\n"),
    ("a.py:4", "def f():\n  if a:\n    b()\n  c()\n", "def f():\n    with x:\n        if a:\n            b()\n        c()\n"),
    ("a.md::Set up", "# Set up\n\nRun it\nnow.\n\n# B\nx\n", "Intro\n\n# Set up\n\nRun it now.\n\n# B\ny\n"),
    ("a.rst::Set up", "Set up\n======\n\nRun it\nnow.\n\nB\n==\n", "Set up\n==========\n\nRun it now.\n\nB\n==\n\nx\n"),
]  # fmt: skip
REAL = [
    ("a.py::f", "def f():\n    a()\n", "def f():\n    a()\n    b()\n"),
    ("a.py::f", "def f():\n    if a:\n        b()\n    c()\n", "def f():\n    if a:\n        b()\n        c()\n"),
    ("a.py::f", "def f():\n    return (a + b) * c\n", "def f():\n    return a + b * c\n"),
    ("a.py::f", "def f():\n    return (a,)\n", "def f():\n    return (a)\n"),
    ("a.py::f", "def f():\n    return x[a,]\n", "def f():\n    return x[a]\n"),
    ("a.py::f", "def f():\n    return 'a  b'\n", "def f():\n    return 'a b'\n"),
    ("a.py::f", "def f():\n    return '# a'\n", "def f():\n    return '# b'\n"),
    ("a.py::f", "def f():\n    return '{a}'\n", "def f():\n    return f'{a}'\n"),
    ("a.py::f", "def f():\n    return 1\n", "@cache\ndef f():\n    return 1\n"),
    ("a.py::f", "@app.get('/')\ndef f(a: int):\n    pass\n", "@app.get('/')\ndef f(a: str):\n    pass\n"),
    ("a.py::A", "class A:\n    x: int = 1\n", "class A:\n    x: str = 1\n"),
    ("a.py::A.f", "class A:\n    def f(self) -> int: ...\n", "class A:\n    def f(self) -> str: ...\n"),
    ("a.py:1", "def f(a: int):\n    return a\n", "def f(a: str):\n    return a\n"),
    ("a.py:2", "def f(\n    a: int,\n):\n    return a\n", "def f(\n    a: str,\n):\n    return a\n"),
    ("a.py:2", "def f():\n    a: int\n    g()\n", "def f():\n    a: str\n    g()\n"),
    ("a.py:2", "def f():\n    # Never retry\n    g()\n", "def f():\n    # Always retry\n    g()\n"),
    ("a.py:1-2", 'def f():\n    """Never."""\n    g()\n', 'def f():\n    """Always."""\n    g()\n'),
    ("a.py:2", "def f():\n    x = 1\n", "def f():\n    x = (1\n        + y)\n"),
    ("a.py:2", "def f():\n    x = 1\n", "def f():\n    y = x = 1\n"),
    ("a.py:2", "def f():\n    x = 1\n", "def f():\n    # x = 1\n    pass\n"),
    ("a.py:2", "def f():\n    a(1)\n    b()\n    a( 1 )\n", "def f():\n    a(2)\n    b()\n    a( 1 )\n"),
    ("a.py", "# Never\n", "# Always\n"),
    ("a.js::f", "function f() { return x }\n", "function f() { return\n x }\n"),
    ("a.js::f", "function f() { return `a ${b}` }\n", "function f() { return `a  ${b}` }\n"),
    ("a.js::f", "function f() { g((a, b)) }\n", "function f() { g(a, b) }\n"),
    ("a.js::f", "function f() { return [a,,] }\n", "function f() { return [a,] }\n"),
    ("a.ts::I", "interface I { a: string }\n", "interface I { a: number }\n"),
    ("a.ts::A", "@Injectable()\nclass A { constructor(a: B) {} }\n", "@Injectable()\nclass A { constructor(a: C) {} }\n"),
    ("a.go", "//go:build linux\npackage a\n", "//go:build darwin\npackage a\n"),
    ("a.go::f", "package a\nfunc f(a int) {}\n", "package a\nfunc f(a uint) {}\n"),
    ("a.rs::f", "fn f() -> u8 { g() }\n", "fn f() -> u8 { g(); }\n"),
    ("a.rs::f", "#[cfg(unix)]\nfn f() {}\n", "#[cfg(windows)]\nfn f() {}\n"),
    ("A.java::A.X", "class A { int X = 1; }\n", "class A { int X = 2; }\n"),
    ("a.c:2", "void f() {\n  g();\n}\n", "void f() {\n  if (a) g();\n}\n"),
    ("a.h::M", '#define M "a b"\n', '#define M "a  b"\n'),
    ("a.go::B", "package a\nconst (\n\tA = iota\n\tB\n)\n", "package a\nconst (\n\tA = iota\n\tX\n\tB\n)\n"),
    ("a.go::B", "package a\nconst (\n\tA = iota\n\tB\n)\n", "package a\nconst (\n\tA = 1 << iota\n\tB\n)\n"),
    ("a.go::A", "package a\nconst (\n\tA = iota\n)\n", "package a\nconst (\n\t_ = iota\n\tA = iota\n)\n"),
    ("a.c::B", "enum e {\n  A,\n  B\n};\n", "enum e {\n  A,\n  X,\n  B\n};\n"),
    ("a.c::B", "enum e {\n  A = 1,\n  B\n};\n", "enum e {\n  A = 2,\n  B\n};\n"),
    ("a.rs::E::B", "#[repr(u8)]\nenum E {\n  B,\n}\n", "#[repr(u8)]\nenum E {\n  A,\n  B,\n}\n"),
    ("a.go::s", "package a\n//go:embed a.txt\nvar s string\n", "package a\n//go:embed b.txt\nvar s string\n"),
    ("a.go::s", "package a\nvar (\n\t//go:embed a.txt\n\ts string\n)\n", "package a\nvar (\n\ts string\n)\n"),
    ("a.go::f", "package a\nfunc f() {}\n", "package a\n//go:noinline\nfunc f() {}\n"),
    ("a.go::f", "package a\nfunc f() {}\n", "//go:build ignore\n\npackage a\nfunc f() {}\n"),
    ("a.js::f", "export function f() {}\n", "function f() {}\n"),
    ("a.js::f", "export function f() {}\n", "export default function f() {}\n"),
    ("a.ts::b", "export const a = 1,\n  b = 2;\n", "const a = 1,\n  b = 2;\n"),
    ("a.js::f", "function f() {}\nexport { f };\n", "function f() {}\nexport { f as g };\n"),
    ("a.cpp::A::f", "class A {\n public:\n  void f();\n};\n", "class A {\n  void f();\n};\n"),
    ("a.h::F", "#define F(x) (x+1)\n", "#define F (x) (x+1)\n"),
    ("a.c:1", "#define F(x) (x+1)\n", "#define F (x) (x+1)\n"),
    ("a.c::f", "int f() {}\n", "#if 0\nint f() {}\n#endif\n"),
    ("a.c::f", "#ifdef A\nint f() {}\n#endif\n", "#ifdef A\n#else\nint f() {}\n#endif\n"),
    ("a.h::N", "#ifdef A\n#define N 1\n#endif\n", "#ifndef A\n#define N 1\n#endif\n"),
    ("a.rs::T::m", "impl T {\n  fn m() {}\n}\n", "#[cfg(test)]\nimpl T {\n  fn m() {}\n}\n"),
    ("a.py::f", "def f():\n    g()\n", "if DEBUG:\n    def f():\n        g()\n"),
    ("a.py:4", "def f():\n    if a:\n        b()\n    c()\n", "def f():\n    if a:\n        b()\n        c()\n"),
    ("a.py:4", "def f():\n    if a:\n        b()\n        c()\n", "def f():\n    if a:\n        b()\n    c()\n"),
    ("a.py:4", "for a in b:\n    c()\nd()\ne()\n", "for a in b:\n    c(1)\n    d()\n    e()\n"),
    ("a.js:5", "function f() {\n  if (a) {\n    b();\n  }\n  c();\n}\n", "function f() {\n  if (a) {\n    b();\n    c();\n  }\n}\n"),
    ("a.ts::T", "type T = A<B>;\n", "type T = A<C>;\n"),
    ("a.ts::I", "interface I<T> {}\n", "interface I<T extends A> {}\n"),
    ("a.ts:1", "function f<T>() {\n  g();\n}\n", "function f<T extends A>() {\n  g();\n}\n"),
    ("a.ts:2", "const a = g<\n  T\n>();\n", "const a = g<\n  U\n>();\n"),
    ("a.ts::f", "function f() { return (a + b as N) * c }\n", "function f() { return a + b * c }\n"),
    ("a.ts::f", "function f() { return (a?.b as T).c }\n", "function f() { return a?.b.c }\n"),
    ("a.ts::f", "function f() { return a!.b }\n", "function f() { return a?.b }\n"),
    ("a.rs::f", "fn f() { g::<u8>(a as u8) }\n", "fn f() { g::<u16>(a as u8) }\n"),
    ("a.md::A", "# A\n## B\nold\n# C\n", "# A\n## B\nnew\n# C\n"),
    ("a.md::A", "# A\n```\nif a:\n  b\n```\n", "# A\n```\nif a:\nb\n```\n"),
    ("a.yaml:1", "a: 1\n", "a:  1\n"),
]  # fmt: skip


def state_after(project, cite, before, after):
    path = project / cite.partition(":")[0]
    path.write_text(before)
    (cited,) = citation.unpack(citation.pack([Code(str(project)).cite(cite)]))
    path.write_text(after)
    return Code(str(project)).find(cited).state


@pytest.mark.parametrize(("cite", "before", "after"), COSMETIC)
def test_a_cosmetic_change_leaves_a_citation_intact(project, cite, before, after):
    assert state_after(project, cite, before, after) == "intact"


@pytest.mark.parametrize(("cite", "before", "after"), REAL)
def test_a_real_change_flags(project, cite, before, after):
    assert state_after(project, cite, before, after) == "changed"


def test_a_file_that_does_not_parse_falls_back_to_its_lines(project):
    code = "def f():\n    return 1\n"
    assert state_after(project, "a.py::f", code, "x = (\n" + code) == "intact"
    assert state_after(project, "a.py::f", code, "x = (\n" + code.replace("1", "2")) == "changed"
    assert state_after(project, "a.py::f", code, code.replace("():", "(:")) == "changed"
    assert state_after(project, "a.py:3", "x = (\n" + code, "\nx = (\n" + code) == "intact"


@pytest.mark.slow
def test_half_of_very_many_equal_lines_can_be_cited(project):
    line = "value = value + 1\n"
    assert state_after(project, "a.txt:1-20000", line * 40_000, line * 40_001) == "intact"
    assert state_after(project, "a.txt:1-20001", line * 20_000 + "a\n", line * 40_000) == "changed"


@pytest.mark.slow
def test_very_deep_code_is_read(project):
    code = "x = " + "[" * 3_000 + "{}" + "]" * 3_000 + "\n"
    assert state_after(project, "a.js", code.format(1), code.format(2)) == "changed"


@pytest.mark.slow
@given(path=st.text(min_size=1), symbol=st.text(min_size=1), follows=st.booleans())
def test_any_path_and_symbol_survive_being_stored(path, symbol, follows):
    cited = citation.Citation(path, 1, 2, "ab", "cd", symbol=symbol, follows_symbol=follows)
    assert citation.unpack(citation.pack([cited])) == [cited]
