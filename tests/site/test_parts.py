"""Addresses, remotes and plain text, without a build."""

import pytest
from bs4 import BeautifulSoup

from ai_memory_protocol.site.knowledge import remote
from ai_memory_protocol.site.pages import prose
from ai_memory_protocol.site.pages.addresses import Addresses
from support import git


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("git@github.com:a/b.git", "https://github.com/a/b/blob/main/x%20y.py#L1-L2"),
        ("ssh://git@GitHub.com:22/a/b", "https://github.com/a/b/blob/main/x%20y.py#L1-L2"),
        (
            "https://ci:t@k@gitlab.com/a/b/c.git/",
            "https://gitlab.com/a/b/c/-/blob/main/x%20y.py#L1-2",
        ),
        ("git@bitbucket.org:7/b.git", "https://bitbucket.org/7/b/src/main/x%20y.py#lines-1:2"),
        ("https://github.com.example.invalid/a/b", None),
        ("../elsewhere", None),
    ],
)
def test_only_a_known_host_is_linked_to(repo, url, expected):
    git("remote", "add", "origin", url)
    found = remote.of(str(repo))
    assert (found and found.file("x y.py", 1, 2)) == expected


def test_any_topic_or_folder_gets_a_page_of_its_own_with_a_safe_name():
    addresses = Addresses(None, front="index", documents={"topic/api"}, uri_of=str)
    topics = ("api", "c", "c++", "c#", "../x", "index", "con", "a/b", "a-b", "語" * 200, "…")
    folders = ("", "top", "a/b", "a.b", "A/b", ".github", "index")
    pages = [*(addresses.topic(f"topic:{t}") for t in topics), *map(addresses.folder, folders)]
    assert len({page.casefold() for page in pages}) == len(pages)
    for page in pages:
        _, name = page.split("/")
        assert name[0].isalnum()
        assert len(name.encode()) < 240
    assert not {"topic/api", "topic/index", "topic/con", "code/index"} & set(pages)


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("One\ntwo\n\nThree", [("p", "One\ntwo"), ("p", "Three")]),
        (
            "Run:\n\n    a\n\n    b\n\nDone",
            [("p", "Run:"), ("pre", "    a\n\n    b"), ("p", "Done")],
        ),
        ("Run:\n```sh\n- a\n\nb\n```\nDone", [("p", "Run:"), ("pre", "- a\n\nb\n"), ("p", "Done")]),
        ("1. a\n   * b\n\n2. <c>", [("li", "a"), ("li", "b"), ("li", "<c>")]),
        ("- a\n\n  more of a", [("li", "a"), ("p", "more of a")]),
        ("```\nnever closed", [("pre", "never closed")]),
    ],
)
def test_plain_text_is_laid_out_as_paragraphs_lists_and_code(text, blocks):
    found = BeautifulSoup(prose.render(text), "html.parser").select("p, pre, li")
    assert [(block.name, block.text) for block in found] == blocks


def test_an_address_in_text_ends_before_the_sentences_punctuation():
    html = prose.linked('(See https://a.invalid/x_(y)?q=1&r=2.) "https://b.invalid"')
    links = BeautifulSoup(html, "html.parser").select("a")
    assert [link["href"] for link in links] == [
        "https://a.invalid/x_(y)?q=1&r=2",
        "https://b.invalid",
    ]
