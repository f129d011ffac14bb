import pytest

from ai_memory_protocol import InvalidInputError
from ai_memory_protocol.model import secrets
from support import add, memory, snapshot

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
TOKEN = "ghp_" + RANDOM


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("-----BEGIN OPENSSH " + "PRIVATE KEY-----", "Private Key"),
        ("postgres://app:" + "s3cr3t!@db.example.com/app", "Password in a URL"),
        ("redis://:" + "hunter2@cache.example.com", "Password in a URL"),
        (f"use {TOKEN} here", "GitHub Token"),
        ("github_pat_" + RANDOM, "GitHub Token"),
        ("AKIA" + "IOSFODNN7EXAMPLE", "AWS Access Key"),
        ("xoxb-" + "1234-5678-abcdef", "Slack Token"),
        ("sk_live_" + RANDOM[:24], "Stripe Access Key"),
        ("sk-ant-" + "api03-" + RANDOM, "API Key"),
        ("Authorization: Bearer " + RANDOM, "Bearer Token"),
        ("word " * 500 + "Xy1" * 90 + " " + TOKEN, "GitHub Token"),
    ],
)
def test_a_secret_is_known_by_kind(text, kind):
    assert secrets.find(text) == kind


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "Tenant 123e4567-e89b-12d3-a456-426614174000 and 123E4567-E89B-12D3-A456-426614174000",
        "postgres://app:${DB_PASSWORD}@db.example.com and https://example.com:8080/a@b",
        "The password is in the vault. Send a Bearer token. AbstractSingletonProxyFactoryBean2",
    ],
)
def test_hashes_uuids_and_placeholders_pass(text):
    assert secrets.find(text) is None


@pytest.mark.parametrize(
    "options", [{"title": TOKEN}, {"body": TOKEN}, {"tags": TOKEN}, {"fields": {"source": TOKEN}}]
)
def test_a_write_names_the_kind_and_never_the_value(workspace, root, options):
    before = snapshot(root)
    with pytest.raises(InvalidInputError, match="GitHub Token") as caught:
        add(workspace, **{"title": "Deploy", **options})
    assert RANDOM not in str(caught.value)
    assert snapshot(root) == before


@pytest.mark.slow
def test_a_flag_overrides_and_check_still_finds_it(workspace):
    memory("add", "fact", "Demo", "--tags", "topic:x", "--body", TOKEN, "--allow-secrets")
    found = memory("check", code=1).stdout
    assert "facts.rst:13: secret" in found
    assert RANDOM not in found
    workspace.update("FACT_demo", add_tags="secret:allowed")
    memory("check")
