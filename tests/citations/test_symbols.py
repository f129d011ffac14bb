# ruff: noqa: E501 (a row of a table of cases reads best on one line)
import textwrap

import pytest

from ai_memory_protocol import InvalidInputError
from ai_memory_protocol.citations.code import Code
from support import add, commit, git, memory, memory_json, recalled, sphinx_build

EXPIRED = "    def expired(self):\n        return self.issued + self.lifetime < clock.now()\n"
TOKEN = f"class Token:\n    lifetime = 3600\n\n{EXPIRED}"
SESSION = "class Session:\n    def expired(self):\n        return False\n"


@pytest.fixture
def auth(workspace, repo, write):
    path = write("src/auth.py", f"{TOKEN}\n\n{SESSION}")
    add(workspace, "Hour", cite=["src/auth.py::Token.expired"])
    commit()
    return path


@pytest.mark.parametrize(
    ("name", "text", "given", "symbol", "lines"),
    [
        ("a.py", "def f():\n    @d\n    def g():\n        x = 1\n", "g", "f.g", (2, 4)),
        ("a.py", "class A:\n  @property\n  def x(s): 1\n  @x.setter\n  def x(s, v): 2\n", "x", "A.x", (2, 5)),
        ("a.py", "A = 1\nLIMIT: int = 2\n", "LIMIT", "LIMIT", (2, 2)),
        ("a.js", "A.prototype.f = function () {\n};\n", "A.f", "A.f", (1, 2)),
        ("a.js", "class A {\n  #f = () => 1;\n}\n", "A.#f", "A.#f", (2, 2)),
        ("a.js", "const api = {\n  get() {},\n};\n", "get", "api.get", (2, 2)),
        ("a.ts", "export function f(a: 1): 1;\nexport function f(a) {\n}\n", "f", "f", (1, 3)),
        ("a.ts", "namespace N {\n  export interface I {}\n}\n", "I", "N.I", (2, 2)),
        ("a.go", "package a\nfunc (t *T[K]) M() {\n}\n", "M", "T.M", (2, 3)),
        ("a.go", "package a\nconst (\n\tA = 1\n\tB = 2\n)\n", "B", "B", (4, 4)),
        ("a.rs", "struct T;\nimpl<K> Tr for T<K> {\n  #[inline]\n  fn m() {}\n}\n", "T::m", "T.m", (3, 4)),
        ("A.java", "class A {\n  enum B {\n    X;\n    void m() {}\n  }\n}\n", "B#m", "A.B.m", (4, 4)),
        ("A.java", "class A {\n  A() {}\n}\n", "A", "A", (1, 3)),
        ("a.c", "int f(void);\nint\nf (void) {\n}\n", "f", "f", (2, 4)),
        ("a.c", "typedef struct p {\n  int x;\n} p;\nstruct p q;\n", "p", "p", (1, 3)),
        ("a.cpp", "namespace n {\ntemplate <class T>\nT &A<T>::f() {}\n}\n", "A::f", "n.A.f", (2, 3)),
        ("a.hpp", "class A {\n  bool operator==(A a);\n};\n", "operator==", "A.operator==", (2, 2)),
        ("a.md", "---\nx: 1\n---\n```\n# v1.0\n```\n# v1.0\ntext\n\n# B\n", "v1.0", "v1.0", (7, 8)),
        ("a.md", "# A\n## Set up\n# B\n## Set up\n", "B > set-up", "B > Set up", (4, 4)),
        ("a.rst", "===\nTop\n===\n\nOne\n---\n\ntext\n\nTwo\n---\n", "one", "One", (5, 8)),
    ],
)  # fmt: skip
def test_a_symbol_is_found_by_the_end_of_its_name(project, write, name, text, given, symbol, lines):
    write(name, text)
    cited = Code(str(project)).cite(f"{name}::{given}")
    assert (cited.symbol, (cited.start, cited.end)) == (symbol, lines)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cite", "message"),
    [
        ("src/auth.py::Token.expird", "Did you mean Token.expired"),
        ("src/auth.py::expired", "src/auth.py::Token.expired, src/auth.py::Session.expired"),
        ("A.java::m", "A.java::A.m:2, A.java::A.m:3"),
        ("a.toml::x", "Give its lines"),
        ("src/auth.py::", "no such symbol"),
    ],
)
def test_a_name_that_is_not_one_symbol_is_refused_with_what_would_do(
    workspace, auth, write, cite, message
):
    write("A.java", "class A {\n  void m() {}\n  void m(int a) {}\n}\n")
    write("a.toml", "x = 1\n")
    with pytest.raises(InvalidInputError, match=message):
        add(workspace, "Bad", cite=[cite])


@pytest.mark.slow
@pytest.mark.parametrize("step", ["unstaged", "committed", "shallow"])
def test_a_symbol_is_followed_into_another_file(auth, repo, write, tmp_path, step):
    auth.write_text(SESSION)
    write("lib/tokens.py", "# Tokens\n" + TOKEN.replace(" < ", "<"))
    if step != "unstaged":
        commit()
    if step == "shallow":
        git("clone", "--depth", "1", repo.as_uri(), repo := tmp_path / "shallow")
    assert memory_json("stale", cwd=repo) == {}
    assert list(memory_json("recall", "--file", "lib/tokens.py", cwd=repo)) == ["FACT_hour"]


@pytest.mark.slow
def test_a_symbol_that_moved_and_changed_is_flagged_at_its_new_place(workspace, auth, write, flags):
    auth.write_text(SESSION)
    write("lib/tokens.py", TOKEN.replace("<", "<="))
    assert flags() == [
        "src/auth.py::Token.expired changed, now lib/tokens.py::Token.expired (uncommitted changes)"
    ]
    workspace.verify("FACT_hour")
    assert flags() == []


@pytest.mark.slow
def test_a_renamed_symbol_is_flagged_and_verified_under_its_new_name(workspace, auth, flags):
    auth.write_text(auth.read_text().replace("expired", "is_expired", 1))
    assert "now src/auth.py::Token.is_expired" in flags()[0]
    workspace.verify("FACT_hour")
    assert "cites: src/auth.py::Token.is_expired\n" in memory("get", "FACT_hour").stdout


@pytest.mark.slow
def test_a_renamed_class_is_only_a_notice(workspace, auth, flags):
    auth.write_text(auth.read_text().replace("Token", "Ticket"))
    assert flags() == []
    assert workspace.inspect("FACT_hour").notices[0].notice == "Token.expired is now Ticket.expired"


@pytest.mark.slow
def test_a_copy_that_was_always_there_does_not_hide_a_deletion(workspace, repo, write, flags):
    path = write("a.py", TOKEN + SESSION)
    write("vendor/a.py", TOKEN)
    add(workspace, "Hour", cite=["a.py::Token.expired"])
    commit()
    path.write_text(SESSION)
    assert flags() == ["a.py::Token.expired is gone (uncommitted changes)"]


@pytest.mark.slow
def test_without_git_a_method_of_another_class_does_not_hide_a_deletion(workspace, write, flags):
    write("a.py", f"{TOKEN}class Other:\n{EXPIRED}")
    add(workspace, "Hour", cite=["a.py::Token.expired"])
    write("a.py", f"class Token:\n    pass\nclass Other:\n{EXPIRED}")
    assert flags() == ["a.py::Token.expired is gone"]


@pytest.mark.slow
def test_cited_lines_record_their_symbol_and_follow_it(workspace, auth, write, flags):
    lines = add(workspace, "Lines", cite=["src/auth.py:5"])
    assert lines in recalled(workspace, "Token.expired")
    auth.write_text(SESSION)
    write("lib/tokens.py", TOKEN)
    assert flags() == []


@pytest.mark.slow
def test_short_lines_follow_their_neighbours_into_an_extracted_function(
    workspace, repo, write, flags
):
    loop = "for job in queue.pending(limit):\n    if job.is_cancelled:\n        return None\n"
    write("a.py", "def run():\n    with lock:\n" + textwrap.indent(loop, " " * 8))
    add(workspace, "Cancelling gives nothing", cite=["a.py:5"])
    commit()
    extracted = "def run():\n    with lock:\n        drain()\n\n\ndef drain():\n"
    write("a.py", extracted + textwrap.indent(loop, " " * 4))
    assert flags() == []
    write("a.py", extracted + "    if done:\n        return None\n")
    assert len(flags()) == 1


@pytest.mark.slow
def test_verify_does_not_pin_unrelated_lines_of_a_rewritten_file(workspace, repo, write):
    write("a.cfg", "[server]\nhost = example\nport = 8080\nworkers = 4\n")
    add(workspace, "Port", cite=["a.cfg:3"])
    commit()
    write("a.cfg", "[server]\ninclude defaults\ninclude overrides\n")
    with pytest.raises(InvalidInputError, match="--uncite"):
        workspace.verify("FACT_port")


@pytest.mark.slow
def test_the_new_forms_build_with_sphinx_and_can_be_removed(workspace, root, auth, write):
    write("a.md", "# Use `x`, *not* [[y]] @z\n")
    cites = ["a.md::Use `x`, *not* [[y]] @z", "src/", "src/**/*.{py,pyi}"]
    add(workspace, "Forms", cite=cites)
    sphinx_build(root)
    assert workspace.update("FACT_forms", uncite=cites).memory.field("cites") == ""
