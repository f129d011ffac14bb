from pathlib import Path

import pytest

from ai_memory_protocol import InvalidInputError, StorageError
from support import add, memory, snapshot, sphinx_build

VALUES = "# Why\nday: 2026-01-05\nv: 1.10\nzip: 007\nok: yes\nnone:\ntext: |+\n  a\n\n"
# Each file's front matter, and its body.
FILES = {
    "a/values.md": (f"title: 1.10\npermalink: main/a/v\ntags: [X, y z]\n{VALUES}", "\n[[会議]]\n"),
    "crlf.md": ("tags: one, two\r\n", "Line  \r\n\tTabbed\r\n"),
    "日本語/会議.md": ("", "- [決定] @2026-02-30 月曜 [[Absent]]"),
    "a b.md": ("", ""),
    "a-b.md": ("", "TODO: Add description."),
}


@pytest.fixture
def vault(project):
    for name, (front, body) in FILES.items():
        fence = "---\r\n" if "\r" in front else "---\n"
        (path := project / "vault" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(((f"\ufeff{fence}{front}{fence}" if front else "") + body).encode())
    (project / "vault" / ".obsidian").mkdir()
    (project / "vault" / "a.png").write_bytes(b"\x89")
    return project / "vault"


@pytest.mark.slow
def test_import_then_export_returns_each_body_and_value(workspace, root, vault):
    source, empty = snapshot(vault), snapshot(root)
    assert "Would import 5" in memory("import", vault, "--dry-run").stdout
    assert snapshot(root) == empty
    assert "Skipped a.png: it is not a Markdown file" in memory("import", vault).stdout
    assert workspace.get("NOTE_110").links == {"references": ("NOTE_会議",)}
    sphinx_build(root)
    memory("export", "out", "--format", "markdown")
    exported = snapshot("out")
    assert exported.keys() == FILES.keys()
    for name, (front, body) in FILES.items():
        fence = "---\r\n" if "\r" in front else "---\n"
        assert exported[name].decode().endswith(front + fence + body)
    assert snapshot(vault) == source


def test_a_second_import_adds_nothing_even_after_a_move(workspace, root, vault):
    steps = []
    workspace.import_from(str(vault), progress=lambda *step: steps.append(step))
    assert steps[-1] == (10, 10)
    workspace.notes.move("crlf", "elsewhere.md")
    (vault / "a b.md").write_text("Changed")
    before = snapshot(root)
    skipped = dict(workspace.import_from(str(vault)).skipped)
    assert "already here" in skipped["crlf.md"]
    assert "other text" in skipped["a b.md"]
    assert snapshot(root) == before


def test_one_refused_file_stops_the_import_and_all_are_named(workspace, root, vault):
    (vault / "x.md").write_text("---\na: [\n---\n")
    (vault / "y.md").write_bytes(b"caf\xe9")
    before = snapshot(root)
    with pytest.raises(InvalidInputError, match=r"x\.md: .*YAML.*\ny\.md: .*UTF-8"):
        workspace.import_from(str(vault))
    assert snapshot(root) == before


def test_export_replaces_a_differing_file_only_when_told_to(workspace):
    add(workspace, "Two", links={"supports": add(workspace, "One")})
    workspace.export("out", format="markdown")
    two = Path("out/facts/FACT_two.md")
    assert two.read_text().endswith("- supports [[fact-one]]\n")
    assert workspace.import_from("out").added == []
    two.write_text("Mine")
    with pytest.raises(StorageError, match="--force"):
        workspace.export("out", format="markdown")
    assert two.read_text() == "Mine"
    assert workspace.export("out", format="markdown", overwrite=True).written == [
        "facts/FACT_two.md"
    ]


def test_no_exported_path_leaves_the_folder(workspace, project):
    workspace.notes.write("A", "Text", "linked")
    for name in ("out", "beside"):
        (project / name).mkdir()
    (project / "out" / "linked").symlink_to(project / "beside")
    with pytest.raises(StorageError, match="outside"):
        workspace.export("out", format="markdown")
    workspace.update("NOTE_a", fields={"note_path": "../beside/a.md"})
    with pytest.raises(InvalidInputError, match="leaves"):
        workspace.export("out", format="markdown")
    assert snapshot(project / "beside") == {}
