import pytest

from ai_memory_protocol import InvalidInputError
from ai_memory_protocol.notes import front_matter, paths, valid_time
from ai_memory_protocol.notes.markdown import outline

BOMB = "a0: &a0 [x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


def test_an_observation_has_a_category_tags_a_context_and_a_time():
    (seen,) = outline("- [tip] @due:2026-09 Call f(x) #api #a/b (from review)").observations
    assert seen[:4] == ("tip", "Call f(x) #api #a/b", ("api", "a/b"), "from review")
    assert seen.time.kind == "due"


@pytest.mark.parametrize(
    "text",
    ["- [ ] a #b", "- [x] a", "- [a](b) c", "```\n- [a] [[B]]\n```", "`[[B]]`", "    - [a] b"],
)
def test_tasks_links_and_code_say_nothing(text):
    assert outline(text)[:2] == ((), ())


def test_only_a_whole_list_item_gives_a_relation_its_type():
    found = outline('- uses [[A]] (why)\n- "goes with" [[B]]\n- see [[C]] too\n\nuses [[D]]')
    assert [r.type for r in found.relations] == ["uses", "goes with", "references", "references"]


@pytest.mark.parametrize(
    ("qualifier", "inside", "outside"),
    [
        ("@2026", "2026-12-31", "2027-01-01"),
        ("@occurred:2024-02", "2024-02-29", "2024-03-01"),
        ("@effective:2026-06-10", "2099-01-01", "2026-06-09"),
        ("@valid[2026-06-10,2026-07-27)", "2026-06-10", "2026-07-27"),
        ("@valid(,2026-07-27]", "2026-07-27", "2026-07-28"),
        ('@due:"June 10, 2026"', "2026-06-10", "2026-06-09"),
        ("@2026-10-01T12:00:00+02:00", "2026-10-01T10:00:00Z", "2026-10-01T09:59:00Z"),
    ],
)
def test_a_qualifier_holds_for_its_period(qualifier, inside, outside):
    span = valid_time.opening(f"{qualifier} text").span
    assert span.overlaps(valid_time.asked_at(inside))
    assert not span.overlaps(valid_time.asked_at(outside))


@pytest.mark.parametrize("text", ["@occurred:yesterday a", '@due:"2 days ago" a', "@ops a"])
def test_a_relative_time_stays_text(text):
    assert valid_time.opening(text) is None


@pytest.mark.parametrize(
    ("title", "permalink"),
    [("API v2.0 (draft)", "d/api-v2.0-draft"), ("Café myApp", "d/cafe-my-app"), ("メモ", "d/メモ")],
)
def test_a_permalink_is_the_directory_and_the_kebab_title(title, permalink):
    assert paths.permalink_for(paths.path_for("d", title)) == permalink


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [BOMB, "a: &a [*a]", "a: [", "a: 2026-02-30", "a: !!python/name:os.sep", "a: " + "[" * 2000],
    ids=["bomb", "circle", "open", "date", "python", "deep"],
)
def test_unusable_front_matter_is_refused(text):
    with pytest.raises(InvalidInputError, match="front matter"):
        front_matter.split(f"---\n{text}\n---\n")


def test_an_alias_outlives_the_key_that_defined_it():
    front, _ = front_matter.split("---\n{a: &x [007], b: *x}\n---\n")
    assert front.without("a").text == "b: [007]\n"


def test_text_between_two_rules_is_not_front_matter():
    assert front_matter.split("---\nJust words\n---\nMore")[1].startswith("---")


def test_no_break_spaces_hide_no_observation_relation_or_heading():
    found = outline("##\xa0Kiln\n-\xa0[heat]\xa0Slow\n-\xa0needs\xa0[[Gas]]\n")
    assert [each.content for each in found.observations] == ["Slow"]
    assert (found.relations, found.headings[0].text) == ((("needs", "Gas"),), "Kiln")
