"""Without a quote, every real change to the cited code flags, and no other change is reported."""

import pytest

from ai_memory_protocol import InvalidInputError
from ai_memory_protocol.model.citation import citations_of
from support import add, commit, git


@pytest.mark.slow
def test_a_small_fix_in_a_long_function_flags(workspace, repo, write, flags):
    steps = "".join(f"        store.field_{n} = patch.field_{n}\n" for n in range(40))
    code = "def run(patches, store):\n    for patch in {}:\n" + steps
    write("a.py", code.format("patches.values()"))
    add(workspace, "Two patches of one field are applied in dict order", cite=["a.py::run"])
    commit()
    write("a.py", code.format("sorted(patches.values(), key=rank)"))
    git("commit", "-am", "Sort")
    (flag,) = flags()
    assert flag.startswith("a.py::run changed")
    assert flag.endswith(" Sort)")


@pytest.mark.slow
def test_a_change_beside_cited_lines_is_not_reported(workspace, repo, write):
    code = "def send():\n    retries = 3\n    pause = {}\n"
    write("a.py", code.format(1))
    add(workspace, "Retries", cite=["a.py:2"])
    commit()
    write("a.py", code.format(2))
    assert workspace.stale() == workspace.notices() == workspace.check(drift=True) == []
    assert workspace.inspect("FACT_retries").notices == ()
    workspace.verify("FACT_retries")
    assert "+    pause = 2" in workspace.diff("HEAD").verified[0][1][0].diff


def test_a_symbol_that_cannot_be_cited_is_refused_with_its_lines_and_a_quote(workspace, write):
    write("a.lua", "-- greet says hello\nlocal x = 1\nfunction greet(name)\n  print(name)\nend\n")
    with pytest.raises(InvalidInputError) as refusal:
        add(workspace, "Greet", cite=["a.lua::greet"])
    assert "a.lua:3-5" in str(refusal.value)
    assert "--cite a.lua --quote 'function greet(name)'" in str(refusal.value)


@pytest.mark.slow
def test_verifying_a_retired_memory_says_that_it_stays_retired(workspace):
    old = add(workspace, "Old")
    add(workspace, "New", links={"supersedes": old})
    (written,) = workspace.verify(old)
    assert any("it is superseded" in problem.message for problem in written.warnings)


def test_a_name_that_is_not_read_as_a_symbol_is_refused_with_its_lines(workspace, write):
    write("a.py", "def main():\n    pass\n\n\nregister(\n    'greet',\n)\n")
    with pytest.raises(InvalidInputError, match=r"Did you mean main\?.* a\.py:5-7"):
        add(workspace, "Register", cite=["a.py::register"])


@pytest.mark.slow
def test_overloads_are_cited_and_verified_each_as_itself(workspace, repo, write):
    code = "class A {{\n{}  int m(int a) {{ return {}; }}\n  int m(long a) {{ return 2; }}\n}}\n"
    write("A.java", code.format("", 1))
    both = add(workspace, "Both", cite=["A.java::m(int)", "A.java::m(long)"])
    commit()
    write("A.java", code.format("\n" * 5, 3))

    def starts(written):
        return [cited.start for cited in citations_of(written.memory)]

    assert starts(workspace.update(both, cite=["A.java::m(long)"])) == [2, 8]
    assert starts(workspace.verify(both)[0]) == [7, 8]
