import pytest

from support import add, commit, git, memory

OLD = "def a():\n    print('one')\n    return 1\n\n\ndef b():\n    x = 2\n    return x\n"


@pytest.fixture
def app(repo, workspace):
    (repo / "src").mkdir()
    (path := repo / "src/app.py").write_text(OLD)
    add(workspace, "Log, never print", id="PREF_log", on_code=r"\bprint\(", cite=["src/**/*.py"])
    commit()
    return path


def places(workspace, base="HEAD"):
    return [f"{p.file.removeprefix('../')}:{p.line}" for p in workspace.check(since=base)]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (OLD.replace("x = 2", "print(2)"), ["src/app.py:7"]),
        (OLD.replace("x = 2", "print('one')"), ["src/app.py:7"]),
        ("print('one')\n" + OLD, ["src/app.py:1"]),
        (OLD.replace("print('one')", "print('one')\n    print('ones')"), ["src/app.py:3"]),
        (
            OLD.replace("    print('one')\n", "").replace("x = 2", "print(x, y)"),
            ["src/app.py:6"],
        ),
        (OLD.replace("print('one')", "if x: print(f'{much} else', file=err)"), []),
        (OLD.replace("    print('one')\n", "").replace("x = 2", "print('one!')"), []),
        (OLD.replace("\n", "\r\n").replace("    ", "\t"), []),
        (OLD.replace("x = 2", "print(2)  # pref_log: this is the output"), []),
        (OLD.replace("x = 2", "print('PREF_log')  # PREF_logs"), ["src/app.py:7"]),
    ],
)
def test_only_a_new_match_is_reported(app, workspace, after, expected):
    app.write_bytes(after.encode())
    assert places(workspace) == expected


def test_code_that_moves_to_another_file_is_not_new(app, workspace):
    app.write_text("pass\n")
    app.with_name("other.py").write_text(OLD)
    assert places(workspace) == []


def test_a_rule_keeps_to_the_paths_that_it_cites_and_out_of_the_workspace(app, workspace, repo):
    (repo / "tool.py").write_text("print(1)\n")
    (repo / "src/a new é.py").write_text("\nprint(1)\n", encoding="utf-16")
    assert places(workspace) == ["src/a new é.py:2"]
    workspace.update("PREF_log", uncite=["src/**/*.py"], body="Not print(x).")
    assert places(workspace) == ["src/a new é.py:2", "tool.py:1"]


def test_a_pattern_can_span_lines(app, workspace):
    workspace.update("PREF_log", on_code=r"^\s*except:\s+pass$")
    app.write_text(f"{OLD}\n\nexcept:\n    pass\n")
    assert places(workspace) == ["src/app.py:11"]


@pytest.mark.slow
def test_a_broken_rule_fails_the_check_only_when_it_is_enforced(app, workspace):
    git("switch", "-c", "work")
    app.write_text(f"{OLD}print(3)\n")
    commit()
    said = memory("check", "--since", "main", "--format", "github").stdout
    assert "::warning file=src/app.py,line=9" in said
    workspace.update("PREF_log", enforce=True)
    said = memory("check", "--since", "main", code=1).stdout
    assert "src/app.py:9: broken_rule: PREF_log: Log, never print: 'print(3)'" in said
    assert workspace.check() == []
    assert "enforce" not in workspace.update("PREF_log", on_code="").memory.fields


def test_before_the_first_commit_every_file_is_new(workspace, project):
    git("init")
    (project / "app.py").write_text("print(1)\n")
    add(workspace, "Log", on_code="print")
    assert places(workspace) == ["app.py:1"]


@pytest.mark.slow
def test_saving_a_pattern_reports_what_it_matches_today(app, workspace, repo):
    (repo / "Makefile").write_text("setup:\n\tnpm install\n\techo npm install\n")
    said = memory("update", "PREF_log", "--on-code", "return", "--on-command", "npm install").stderr
    assert "on_code matches 2 lines today, in 1 of 1 file" in said
    assert "  src/app.py:3: return 1\n  src/app.py:8: return x\n" in said
    assert "on_command matches 1 line today" in said
    assert workspace.update("PREF_log", on_code="absent").trials[0].matches == 0
