import pytest

from ai_memory_protocol.importers import rules
from ai_memory_protocol.importers.entry import Document
from ai_memory_protocol.suggestions import signs

SUBJECT, BODY = "net: one attempt for uploads", "Each retry is billed."
#: For each sign, a message that differs from the plain one only by showing it.
SHOWING = {
    "states a rule": (SUBJECT, "Each upload must be sent whole.", 1),
    "states a choice": (SUBJECT, "One attempt is deliberate.", 1),
    "states a limit": (SUBJECT, "The gateway does not support resuming.", 1),
    "subject is a rule": ("net: never resume an upload", BODY, 1),
    "adds a feature": ("feat: one attempt for uploads", BODY, -1),
    "opens with the change": (SUBJECT, "This makes retries cheaper.", -1),
    "opens with the past": (SUBJECT, "Each retry was billed.", -1),
    "says now": (SUBJECT, "Retries are now cheaper.", -1),
    "lists changes": (SUBJECT, "- cheaper retries\n- smaller files", -1),
}


@pytest.mark.parametrize("name", signs.COMMIT_SIGNS)
def test_each_sign_moves_a_commits_score(name):
    subject, body, points = SHOWING[name]
    assert signs.of_commit(signs.Message.of(SUBJECT, BODY)) == 0
    assert signs.of_commit(signs.Message.of(subject, body)) == points


@pytest.mark.parametrize(
    ("text", "is_firm"),
    [("Never round prices", True), ("It never rounds prices", False), ("Pass `--must`", False)],
)
def test_a_rule_is_firm_if_it_gives_an_order(text, is_firm):
    (rule,) = rules.READER.read(Document("AGENTS.md", text)).entries
    assert signs.is_firm(rule) == is_firm
