"""``conf.py`` is data to us."""

import pytest

from ai_memory_protocol import InvalidInputError, StorageError, Workspace
from ai_memory_protocol.store.settings import assignments
from support import add, built_needs, memory, sphinx_build


def extend(root, text):
    with (root / "conf.py").open("a") as conf:
        conf.write(text)


@pytest.mark.slow
def test_a_teams_type_field_link_and_gate_are_honoured(workspace, root):
    extend(
        root,
        'needs_types.append(dict(directive="runbook", title="Runbook", prefix="RB_"))\n'
        'needs_fields["size"] = {"schema": {"type": "integer"}}\n'
        'needs_links.update(mends={"incoming": "mended by"})\n'
        'needs_warnings |= {"too_big": "size is not None and size > 3"}\n',
    )
    fact = add(workspace, "Queue jams")
    done = memory(
        "add",
        "runbook",
        "Drain",
        "--tags",
        "topic:x",
        "--body",
        "b",
        "--field",
        "size=5",
        "--link",
        f"mends={fact}",
    )
    assert done.stdout == "Added RB_drain → memory/runbooks.rst\n"
    assert "too_big" in done.stderr
    assert "### Runbook" in memory("recall", "drain").stdout
    assert "too_big" in sphinx_build(root, code=1).stderr
    assert built_needs(root)[fact]["mends_back"] == ["RB_drain"]
    with pytest.raises(InvalidInputError, match="integer"):
        workspace.update("RB_drain", fields={"size": "big"})


@pytest.mark.slow
def test_only_a_build_runs_conf_py(workspace, root, project):
    add(workspace, "Port")
    extend(root, f"open({str(project / 'ran')!r}, 'w').close()\n")
    extend(
        root,
        f"""needs_warnings["evil"] = "open({str(project / "ran")!r}, 'w')"\n""".replace(
            "\\\\", "/"
        ),
    )
    for command in (
        "recall port",
        "list",
        "check",
        "stale",
        "prime",
        "stats",
        "update FACT_port --owner x",
    ):
        memory(*command.split())
    assert "only Sphinx can run the gate evil" in memory("check").stdout
    assert not (project / "ran").exists()
    memory("rebuild")
    assert (project / "ran").exists()


def test_a_setting_beyond_us_is_named(workspace, root):
    extend(root, "needs_types += load_more_types()\n")
    (notice,) = workspace.check()
    assert "needs_types" in notice.message
    assert not notice.is_fault


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("memory_format = 4\n", "newer ai-memory-protocol"),
        ("needs_types = [\n", r"conf.py:\d+"),
        ("needs_links = 3\n", "not in the form"),
    ],
)
def test_settings_that_cannot_be_used_are_refused(workspace, root, text, cause):
    extend(root, text)
    for act in (workspace.list, lambda: add(workspace, "New")):
        with pytest.raises(StorageError, match=cause):
            act()


@pytest.mark.slow
def test_a_project_name_stays_text(project):
    name = 'A "name"\n\\ """; raise SystemExit  # 日本語 🙂'
    Workspace.init("named", name=name, author=name)
    values = assignments((project / "named/conf.py").read_text("utf-8"))[0]
    assert values["project"] == values["author"] == name
    sphinx_build(project / "named")
