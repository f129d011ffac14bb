import sys

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from ai_memory_protocol import InvalidInputError
from ai_memory_protocol.model import patterns
from ai_memory_protocol.triggers import commands
from ai_memory_protocol.triggers.literals import required_literals
from support import add

COMMIT = """git commit -m "$(cat <<'EOF'\nDon't run npm install (ever)\nnpm install\nEOF\n)" """


def is_match(pattern, line):
    return commands.matches(patterns.compiled(pattern), commands.commands_in(line))


@pytest.mark.parametrize("pattern", ["npm install", r"^npm\s+(i|install)\b", r"(^|\s)npm install"])
@pytest.mark.parametrize(
    "line",
    [
        "npm install",
        "cd web && npm   install left-pad 2>&1 | tail",
        "(cd web; 'npm' install)",
        "CI=1 sudo -u me timeout 30 /usr/bin/npm install",
        "bash -lc 'cd web && npm install'",
        "docker exec web sh -c 'npm install'",
        'echo "done: $(npm install)"',
        "echo `npm install`",
        "if true; then npm install; fi",
        "npm \\\n install",
        "bash <<EOF\nnpm install\nEOF",
        f"{COMMIT} && npm install",
    ],
)
def test_a_command_matches_wherever_it_runs(pattern, line):
    assert is_match(pattern, line)


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere, both characters mean other things")
@pytest.mark.parametrize("line", ["npm `\n install", "cd C:\\web\\\nnpm install"])
def test_on_windows_a_backtick_continues_a_line_and_a_path_does_not(line):
    assert is_match("^npm install", line)


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("npm install", "pnpm install"),
        ("npm install", "echo npm install"),
        ("npm install", "grep -r 'npm install' docs"),
        ("npm install", "python tool.py 'do npm install'"),
        ("npm install", "ls # npm install"),
        ("npm install", "cat > notes.md <<EOF\nnpm install\nEOF"),
        ("npm install", "echo '$(npm install)'"),
        ("npm install", COMMIT),
        ("terraform", "vim docs/terraform.md"),
        ("git push.*--force", "git push && rm --force x"),
        ("git commit.*--no-verify", "git commit -m 'Never use --no-verify'"),
    ],
)
def test_a_mention_does_not_match(pattern, line):
    assert not is_match(pattern, line)


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("--no-verify", "git commit -m 'A fix' --no-verify"),
        ("^git push.*--force", "git -C api push origin --force"),
        ("pip install", "python -m pip install x"),
        ("psql.*DROP TABLE", "psql -c 'DROP TABLE users'"),
        ("HUSKY=0", "HUSKY=0 git commit"),
        (r"^cat .*\.env", "cat config/.env"),
    ],
)
def test_a_pattern_can_name_options_and_arguments(pattern, line):
    assert is_match(pattern, line)


@pytest.mark.slow
@given(st.text("ab \n'\"`$()<>&|;#\\-=\0", max_size=30))
def test_any_text_is_split_into_words(line):
    assert all(all(words) and words for words in commands.commands_in(line))
    assert not is_match("z", line)


PIECES = [*"abK.|()*+?^$ ", "(?i)", "[ab]", "[]a]", "[^|(]", r"\b", r"\.", r"\x61", "{0,1}", "{2}"]


@pytest.mark.slow
@given(
    st.lists(st.sampled_from(PIECES), max_size=6), st.lists(st.text("abkK\u212a.] ", max_size=4))
)
def test_every_match_holds_one_of_the_required_literals(pieces, texts):
    try:
        pattern = patterns.compiled("".join(pieces))
    except InvalidInputError:
        assume(False)
    for text in filter(pattern.search, texts):
        assert any(each in text.casefold() for each in required_literals("".join(pieces)))


def test_only_current_rules_with_sound_patterns_apply(workspace, root):
    rule = add(workspace, "Use pnpm", on_command="(?i)NPM install|yarn", enforce=True)
    workspace.resolve(add(workspace, "Old", on_command="npm"), "Wrong.")
    with (root / "memory/facts.rst").open("a") as file:
        file.write(
            "\n.. fact:: Bad\n   :id: FACT_bad\n   :tags: topic:x\n   :on_command: npm (\n\n   B\n"
        )
    (found,) = workspace._storage.read(lambda view: commands.rules_for(view, "npm install"))
    assert (found.memory.id, found.is_enforced) == (rule, True)
    (problem,) = workspace.check()
    assert (problem.id, problem.is_fault) == ("FACT_bad", True)
    assert "position 5" in problem.message


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"on_code": "print("}, "position 6"),
        ({"on_code": "ab[c"}, "position 3"),
        ({"on_command": "git (?!status)"}, "position 5.*no lookaround"),
        ({"on_command": "npm|"}, "matches anything"),
        ({"enforce": True}, "with a pattern"),
    ],
)
def test_a_faulty_trigger_is_refused(workspace, capfd, given, message):
    with pytest.raises(InvalidInputError, match=message):
        add(workspace, "Rule", **given)
    assert workspace.list() == []
    assert capfd.readouterr().err == ""
