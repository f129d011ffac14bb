"""Without a quote, every real change to the cited code flags, and no other change is reported."""

import pytest

from ai_memory_protocol import InvalidInputError
from support import add, commit, git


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


def test_verifying_a_retired_memory_says_that_it_stays_retired(workspace):
    old = add(workspace, "Old")
    add(workspace, "New", links={"supersedes": old})
    (written,) = workspace.verify(old)
    assert any("it is superseded" in problem.message for problem in written.warnings)
