import pytest

from ai_memory_protocol.importers import decision_records
from ai_memory_protocol.importers.entry import Document
from support import recalled

PROSE = "\n\n## Context\n\nReceipts must reach the shopper.\n\n## Decision\n\nBy fax.\n"
NEXT = "[ADR-0002](0002-mail.md)"


def read(text, name="adr/0001-fax.md"):
    (entry,) = decision_records.READER.read(Document(name, text)).entries
    return entry


@pytest.mark.parametrize(
    "head",
    [
        f"| Status | Date |\n|---|---|\n| Superseded by {NEXT} | 2024-03-01 |",
        f"| Status | Author |\n|---|---|\n| Superseded by {NEXT} | Ada |",
        f"| | |\n|-|-|\n| **Status** | Accepted |\n| Superseded by: | {NEXT} |",
        f"| Status | Superseded by {NEXT} |\n|-|-|\n| Author | Ada |",
        "<table><tr><th>Status</th><td>Superseded by ADR-2</td></tr></table>",
        f"> **Status:** Superseded by {NEXT} · **Date:** 2024-03-01",
        f"**Date:** 2024-03-01 **Status:** Replaced by {NEXT}",
        f"- status: accepted\n- supersedes: -\n- superseded by: {NEXT}",
        f"## Status\n\nImplemented. Superseded by {NEXT}.",
        f"## Status\n\n~~Accepted~~ superseded by\n{NEXT}",
        f"## 1. Status\n\n- 2023-01-01: Accepted\n- 2024-01-01: Superseded by {NEXT}",
        "## Status: ⛔ SUPERSEDED by ADR 002",
        f"**Status**\n\nDeprecated in favour of {NEXT}",
        f"> [!WARNING]\n> This decision has been superseded by {NEXT}.\n\n## Status\n\nAccepted",
        f"## Status\n\nAccepted\n\n## Superseded by\n\n{NEXT}",
        f"##\xa0Status\n\nSuperseded\xa0by {NEXT}",
        f"## Status\n\nErsetzt durch {NEXT}",
        f"* Statut : remplacé par {NEXT}",
        f"## Estado\n\nReemplazada por {NEXT}",
        f"## Статус\n\nЗаменено {NEXT}",
        f"## ステータス\n\n{NEXT} により置き換え",
        "## 状态 (Status)\n\n已被 ADR-0002 取代",
    ],
)
def test_a_superseded_record_is_closed_and_names_its_successor(head):
    entry = read(f"# Send receipts by fax\n\n{head}{PROSE}")
    assert entry.closed
    assert entry.superseded_by in (("adr/0002-mail.md",), ("adr/#2",))
    assert entry.title == "Send receipts by fax"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("adr/1.md", "# Fax\n\n## Status\n\nReverted by [discussion 3](https://example.com/3)."),
        ("adr/1.md", "# Fax\n\n## Status\n\n- [ ] Accepted\n- [x] Rejected"),
        ("adr/1.md", "# Fax\n\nStatus: Proposed → Withdrawn"),
        ("adr/1.md", "# Fax\n\n![](https://example.com/badge/status-rejected-red)"),
        ("adr/1.md", "# [Rejected] Fax"),
        ("adr/superseded/1.md", "# Fax\n\nStatus: Accepted"),
        ("adr/1.md", "---\nstate: Abgelehnt\n---\n# Fax"),
        ("adr/1.md", "# Fax\n\n- 상태: 폐기됨"),
        ("adr/1.rst", "===\nFax\n===\n\n:Status: Rejected\n"),
        ("adr/1.rst", "Fax\n###\n\nStatus\n******\n\n**Superseded** by :doc:`0002-mail`\n"),
        ("adr/1.rst", "Fax\n###\n\n.. list-table::\n\n   * - Status\n     - Obsolete\n"),
        ("adr/1.adoc", "= Fax\n\n== Status\n\nDeprecated\n"),
    ],
)
def test_a_record_that_has_ended_is_closed(name, text):
    assert read(text + PROSE, name).closed


@pytest.mark.parametrize(
    "head",
    [
        "| | |\n|-|-|\n| Status | Approved |\n| Superseded by: | N/A |",
        "- status: accepted\n- superseded by:\n- date: 2024-03-01",
        f"## Status\n\nImplemented. Parts of this ADR were superseded by {NEXT}.",
        "## Status\n\nAccepted. Supersedes ADR-0002 (deprecated), which was replaced by nothing.",
        "## Status\n\nAccepted, removed the old gateway\n\n<!-- Rejected | Superseded -->",
        "## Status\n\nAccepted\n\n{Deprecated|Proposed|Accepted}\n\n[//]: # (Or Withdrawn)",
        "## Status\n\n- [x] Accepted\n- [ ] Superseded",
        "## ステータス\n\n承認（ADR-0002 を置き換える）",
        "Status: Accepted\n\n## Related\n\n- ADR-3 superseded by ADR-4\n- Replaced the README.md",
    ],
)
def test_a_record_that_holds_is_not_closed(head):
    entry = read(f"# Drop fax (deprecated protocol)\n\n{head}{PROSE}")
    assert (entry.closed, entry.is_draft) == ("", False)


def test_a_status_that_is_not_understood_is_reported_and_makes_a_draft():
    reading = decision_records.READER.read(Document("adr/1.md", f"# Fax\nStatus: Korvattu{PROSE}"))
    assert reading.entries[0].is_draft
    assert "Korvattu" in reading.skipped[0][1]


@pytest.mark.parametrize(
    ("text", "superseded"),
    [
        (
            "# Mail\n\nThis ADR supersedes the decisions in ADRs 60 and 61, but keeps some.",
            (60, 61),
        ),
        ('---\nsupersedes: ["0008", "0032"]\n---\n# Mail\n## Status\nAccepted', (8, 32)),
        ("---\nsupersedes: [8, 32]\n---\n# Mail\n## Status\nAccepted\n\nParts of ADR 32", (8,)),
    ],
)
def test_a_record_may_supersede_several(text, superseded):
    assert read(text + PROSE).supersedes == tuple(f"adr/#{number}" for number in superseded)


def test_the_title_in_front_matter_goes_before_a_sections_heading():
    assert read(f"---\ntitle: Fax\n---\n## Motivation\n\nPaper.{PROSE}").title == "Fax"


@pytest.fixture
def bring(project, workspace):
    def bring(files):
        for name, text in files.items():
            (path := project / "docs/adr" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        return workspace.import_from("docs/adr")

    return bring


@pytest.mark.slow
def test_records_in_rst_and_in_other_languages_become_decisions(workspace, bring):
    japanese = "# {}\n\n## ステータス\n\n{}\n\n## 背景\n\n領収書。\n\n## 決定\n\n{}\n"
    bring(
        {
            "0001-fax.md": japanese.format("ADR-0001: ファクス", f"Superseded by {NEXT}", "紙"),
            "0002-mail.md": japanese.format("ADR-0002: メール", "承認", "電子"),
            "0003-cents.rst": "0003 Use cents\n####\n\nStatus\n******\n\nAccepted\n\nDecision\n"
            "********\n\n.. include:: /etc/hostname\n",
            "0004-logo/README.md": f"# Logo on top\n\nStatus: Accepted{PROSE}",
        }
    )
    assert {each.title: (each.type, each.status) for each in workspace.list(all=True)} == {
        "ファクス": ("dec", "deprecated"),
        "メール": ("dec", "active"),
        "Use cents": ("dec", "active"),
        "Logo on top": ("dec", "active"),
    }
    assert workspace.check(drift=True) == []


@pytest.mark.slow
@pytest.mark.parametrize("status", ["Proposed", "Rejected"])
def test_a_record_that_is_not_in_force_supersedes_nothing(workspace, bring, status):
    old, new = bring(
        {
            "0001-fax.md": f"# Fax\n\nStatus: Accepted{PROSE}",
            "0002-mail.md": f"# Mail\n\nStatus: {status}\n\nSupersedes: ADR-1{PROSE}",
        }
    ).added
    assert (old.status, new.links) == ("active", {"relates": (old.id,)})


@pytest.mark.parametrize("question", ["ADR-0002", "adr 2", "what does ADR002 say?"])
def test_a_record_is_found_by_its_number(workspace, bring, question):
    mail, _ = bring(
        {
            "0002-mail.md": f"# 2. Send receipts by mail\n\nStatus: Accepted{PROSE}",
            "0003-logo.md": f"# 3. Logo\n\nStatus: Accepted\n\nIt goes with ADR-0002.{PROSE}",
        }
    ).added
    assert recalled(workspace, question)[0] == mail.id


def test_a_record_that_was_imported_as_a_note_is_not_doubled_and_ends(project, workspace, bring):
    text = f"# Fax\n\n## Estado\n\nRechazada{PROSE}"
    (project / "vault/.obsidian").mkdir(parents=True)
    (project / "vault/0001-fax.md").write_text(text)
    (note,) = workspace.import_from("vault").added
    added, skipped = bring({"0001-fax.md": text})
    assert (added, workspace.list()) == ([], [])
    assert f"{note.id} is now resolved" in skipped[-1][1]
