"""What the built site shows, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from support import git

from .sample import (
    CODE,
    CY,
    FAMILY,
    HIDDEN,
    NAME,
    RISKS,
    SECRET,
    TAG,
    TITLES,
    ask,
    click_node,
    drawn,
    published,
    read,
    titles,
)

pytestmark = pytest.mark.slow

REMOTE = "https://github.com/team/shop"


def hrefs(locator):
    return locator.evaluate_all("links => links.map(link => link.getAttribute('href'))")


def test_results_and_pages_mark_what_is_not_simply_active(site, visit):
    page = visit(site, "index.html?status=any")
    marks = {
        "DEC_new": ["active"],
        "DEC_old": ["superseded"],
        "RISK_key": ["expired"],
        "FACT_cafe": ["overdue"],
        "FACT_leeway": ["drifted"],
        "RISK_clash": ["contested"],
    }
    for memory_id, expected in marks.items():
        ask(page, memory_id)
        expect(page.locator(".memory-hit .memory-mark")).to_have_text(expected)
    ask(page, "DEC_old")
    expect(page.locator(".memory-hit")).to_contain_text("Superseded by Use webhooks")
    for memory_id, expected in marks.items():
        visit(site, f"id/{memory_id}.html")
        expect(page.locator(".memory-page > .memory-meta .memory-mark")).to_have_text(expected)


def test_a_page_names_the_successor_and_the_rivals(site, visit):
    page = visit(site, "id/PREF_twice.html")
    expect(page.locator(".memory-standing a")).to_have_text(["Retry never", "Retry thrice"])
    page.locator(".memory-standing").get_by_role("link", name="Retry never").click()
    standing = page.locator(".memory-standing")
    expect(standing).to_contain_text("Supersedes PREF_twice, and so does Retry thrice")
    expect(standing.locator("code")).to_have_text("memory deprecate PREF_thrice --by PREF_never")


def test_a_card_among_the_teams_own_text_is_marked_too(site, visit):
    card = visit(site, "memory/own.html#FACT_beside").locator(":target")
    expect(card.locator(".memory-mark")).to_have_text("expired")
    assert hrefs(card.locator(".memory-title")) == ["../id/FACT_beside.html"]


def test_a_citation_shows_its_state_its_present_place_and_its_code(site, visit):
    for name, state, place, text in (
        ("issue", "unchanged", "src/auth/tokens.py:6-7", "return Token(user, lifetime=900)"),
        ("limits", "moved", "src/quota.py:1-2", "REQUESTS_PER_MINUTE"),
        ("leeway", "changed", "src/auth/tokens.py::Token.expired", "Allow two minutes"),
        ("legacy", "gone", "src/legacy.py", "-def legacy_login():"),
        ("folder", "applies", "src/auth/", "More on this folder"),
    ):
        citation = visit(site, f"id/FACT_{name}.html").locator(".memory-citation")
        expect(citation.locator(".memory-mark")).to_have_text(state)
        expect(citation.locator(".memory-path")).to_have_text(place)
        expect(citation).to_contain_text(text)


def test_a_page_links_to_the_code_the_commit_and_the_editor(site, visit):
    page = visit(site, "id/FACT_leeway.html")
    expect(page.locator(".memory-diff del")).to_contain_text("+ 30")
    expect(page.locator(".memory-diff ins")).to_contain_text("+ 120")
    subjects = ("Allow two minutes", "Expire on the second")
    causes = [git("log", "--format=%H", f"--grep={each}", cwd=site.parent) for each in subjects]
    assert hrefs(page.locator(".memory-citation a")) == [
        f"{REMOTE}/blob/main/src/auth/tokens.py#L2-L3",
        "../code/src.auth.html",
        *(f"{REMOTE}/commit/{cause}" for cause in causes),
    ]
    (edit,) = hrefs(page.get_by_role("link", name="Edit on github.com"))
    line = int(edit.removeprefix(f"{REMOTE}/edit/main/.memories/memory/facts.rst#L"))
    assert "About leeway" in (site / "memory/facts.rst").read_text("utf-8").split("\n")[line - 1]


def test_secrets_untracked_files_and_the_remotes_password_are_not_published(site, visit):
    expect(visit(site, "id/FACT_keys.html").locator(".memory-citation")).to_contain_text("secret")
    expect(visit(site, "id/FACT_local.html").locator(".memory-citation")).to_contain_text("track")
    text = published(site)
    for private in (SECRET, "north-by-northwest", "untracked = words", "hunter2"):
        assert private not in text


def test_the_history_names_each_change_and_keeps_old_bodies_out(site, visit):
    history = visit(site, "id/FACT_leeway.html").locator(".memory-history")
    expect(history.locator(".memory-subject")).to_have_text(
        ["Doubt the leeway", "Describe the code"]
    )
    expect(history.locator(".memory-change")).to_have_text(["confidence: high low", "body changed"])
    expect(history).to_contain_text("Changed by Tester")


def test_the_dashboards_open_with_what_needs_a_person(site, visit):
    page = visit(site, "memory/dashboards.html")
    expect(page.locator("article h2").first).to_contain_text("Drifted")
    expect(page.locator("#drifted .memory-title")).to_have_count(2)
    drifted = page.locator("#drifted [data-id=FACT_leeway]")
    expect(drifted).to_contain_text(re.compile("Allow two minutes; .* Expire on the second"))
    expect(drifted.locator("code")).to_have_text(
        ["memory verify FACT_leeway", "memory resolve FACT_leeway --reason WHY"]
    )
    due = page.locator("#due-for-review")
    expect(due.locator(".memory-title")).to_have_text(["The café closes early", "Dated by hand"])
    expect(due).to_contain_text("since 2002-03-22")
    expect(page.locator("#expired")).to_contain_text("memory resolve RISK_key")
    expect(page.locator("#open-risks")).not_to_contain_text("The key runs out")
    expect(page.locator("#decisions")).not_to_contain_text("Use polling")


@pytest.mark.parametrize(("name", "risks"), [("dashboards", "open-risks"), ("earlier", "risks")])
def test_lists_and_tables_put_the_newest_first_and_hide_nothing(site, visit, name, risks):
    page = visit(site, f"memory/{name}.html")
    page.locator("#decisions").get_by_label("Rows per page").select_option("0")
    days = page.locator("#decisions td.needs_created_at").all_inner_texts()
    assert days == sorted(days, reverse=True)
    assert days[-1] == "2001-03-22"
    listed = page.locator(f"#{risks}")
    expect(listed).to_contain_text(f"Filler risk {RISKS - 1}")
    expect(listed).not_to_contain_text("Filler risk 0")
    listed.get_by_role("link", name="Show all").click()
    expect(page.locator(".memory-row .memory-title").last).to_have_text("Filler risk 0")


def test_dashboards_of_format_1_read_dates_and_mark_standing_as_the_commands_do(site, visit):
    page = visit(site, "memory/earlier.html")
    expect(page.locator("#review-queue td.needs_review_after")).to_have_text(
        ["2001-02-03", "2002-03-22"]
    )
    expect(page.locator("#risks [data-id=RISK_key] .memory-mark")).to_have_text("expired")


def test_each_graph_has_a_list_beside_it(site, visit):
    page = visit(site, "memory/dashboards.html")
    contradictory = page.locator("#contradictory")
    expect(contradictory.locator("[data-id=DEC_script]")).to_contain_text("Port 8080 may clash")
    chains = page.locator("#supersede-chains")
    expect(chains.locator("[data-id=DEC_new]")).to_contain_text("supersedes Use polling")
    assert drawn(chains.locator(".memory-graph")) >= {"DEC_new", "DEC_old"}
    click_node(chains.locator(".memory-graph"), "DEC_old")
    expect(page.locator("h1")).to_have_text("Use polling")


def test_a_count_in_the_overview_leads_to_those_memories(site, visit):
    page = visit(site, "memory/dashboards.html")
    counts = page.locator("#overview tr", has_text="Preference").locator("td a")
    expect(counts).to_have_text(["2", "1", "3"])
    counts.nth(1).click()
    expect(titles(page)).to_have_text(["Retry twice"])


def test_the_menu_has_one_entry_for_a_type_and_none_for_a_file(site, visit):
    assert list(site.glob("memory/facts--second-*.rst"))
    page = visit(site, "memory/own.html")
    expect(page.locator(".sidebar-tree a")).to_have_text(
        [
            *("Home", "Dashboards", "Dashboards", "Own views"),
            *("Facts", "Decisions", "Preferences", "Goals", "Observations"),
            *("Risks", "Open Questions", "Notes"),
            *("Topics", "Cited code"),
        ]
    )
    page.get_by_role("link", name="Cited code").click()
    expect(page.locator(".memory-index span")).to_have_text(["Top folder", "src/", "src/auth/"])
    page.get_by_role("link", name="src/auth/").click()
    expect(page.locator(".memory-row")).to_have_count(4)
    page.get_by_role("link", name="Topics").click()
    page.get_by_role("link", name="api 2").click()
    expect(page.locator(".memory-row").last).to_contain_text("Superseded by Use webhooks")


def test_an_old_address_leads_to_the_memory_or_else_to_its_type(site, visit):
    added = git("log", "--format=", "--name-only", cwd=site)
    tidied = re.search(r"memory/facts--first-\w+", added)[0]
    assert not (site / f"{tidied}.rst").exists()
    for address, heading in {
        f"{tidied}.html#FACT_first": "From the first branch",
        "memory/decisions.html#DEC_old": "Use polling",
        "memory/own.html#FACT_port": "API port",
        f"{tidied}.html": "Facts",
        "memory/risks.html#risks": "Risks",
    }.items():
        expect(visit(site, address).locator("h1")).to_have_text(heading)
    page = visit(site, "memory/facts.html#DEC_webhooks_in_use")
    expect(titles(page).first).to_have_text("Use webhooks")


def test_an_address_that_no_build_knew_is_followed_from_the_404_page(hosted, page, faults):
    page.goto(f"{hosted}memory/facts--lost-123456.html#FACT_port")
    expect(page).to_have_url(f"{hosted}id/FACT_port.html")
    page.goto(f"{hosted}id/DEC_use_webhooks.html")
    expect(titles(page).first).to_have_text("Use webhooks")
    faults[:] = [fault for fault in faults if "404" not in fault]


def test_links_in_a_note_lead_where_the_commands_say(site, visit):
    body = visit(site, "id/NOTE_list.html").locator(".memory-body")
    names = ("NOTE_ops", "NOTE_web", "NOTE_web", "FACT_port")
    assert hrefs(body.locator("p").last.locator("a")) == [f"../id/{name}.html" for name in names]


def test_a_note_has_task_boxes_callouts_and_live_addresses_and_no_placeholder(site, visit):
    page = visit(site, "id/NOTE_list.html")
    boxes = page.locator(".memory-body").get_by_role("checkbox")
    assert [box.is_checked() for box in boxes.all()] == [True, False]
    expect(page.locator(".memory-callout p")).to_have_text(["Freeze", "No releases on Friday."])
    assert hrefs(page.locator(".memory-task a")) == ["https://example.invalid/support"]
    expect(page.locator("body")).not_to_contain_text(re.compile(r"untagged|\[!|\[x\]"))
    ask(visit(site), "checklist")
    expect(page.locator(".memory-hit")).not_to_contain_text(re.compile(r"untagged|\[!|\[x\]"))


def test_a_note_is_markdown_that_runs_and_loads_nothing(site, visit):
    body = visit(site, "id/NOTE_guide.html").locator(".memory-body")
    expect(body.locator("h2, strong, td")).to_have_text(["Steps", "this", "a", "1"])
    expect(body).to_contain_text("<script>alert(1)</script>")
    expect(body.locator("script, img")).to_have_count(0)
    assert hrefs(body.locator("a")) == [
        "../id/FACT_port.html",
        "https://example.invalid/m",
        "https://example.invalid/a.png",
        "https://example.invalid/b.png",
    ]


def test_an_indented_list_is_prose_and_indented_code_is_code(site, visit):
    body = visit(site, "id/FACT_list.html").locator(".memory-body")
    expect(body.locator("li")).to_have_text(["build it", "tag v1"])
    expect(body.locator("pre")).to_have_count(0)
    assert visit(site, "id/FACT_code.html").locator(".memory-body pre").text_content() == CODE


def test_markup_by_hand_is_rendered_with_working_links_and_no_packed_field(site, visit):
    page = visit(site, "id/FACT_hand.html")
    expect(page.locator(".memory-body strong")).to_have_text("strong")
    assert hrefs(page.locator(".memory-body a")) == ["../id/FACT_port.html", "../memory/own.html"]
    expect(page.locator("article")).not_to_contain_text("packed data")


def test_any_text_stays_text(site, visit):
    for name, title in TITLES.items():
        page = visit(site, f"id/DEC_{name}.html")
        for part in ("h1", ".memory-body", "dt:text-is('source') + dd"):
            assert page.locator(part).text_content().strip() == title
        expect(page).to_have_title(f"{title} - {NAME}")
    page.get_by_role("link", name=TAG).click()
    expect(titles(page)).to_have_count(2 * len(TITLES))
    assert set(titles(page).all_text_contents()) == set(TITLES.values())
    expect(page.locator(".sidebar-brand-text")).to_have_text(NAME)
    visit(site, "memory/dashboards.html")
    for view in ("#decisions", "#open-questions", "#contradictory"):
        assert set(page.locator(f"{view} .memory-link").all_text_contents()) >= {*TITLES.values()}


def test_a_teams_own_views_are_decoded_and_drawn(site, visit):
    page = visit(site, "memory/own.html")
    cells = [cell.strip() for cell in page.locator("#cells tbody td").all_text_contents()]
    assert cells == [CODE.strip(), "", TITLES["quoted"], TITLES["quoted"]]
    flow = page.locator(".memory-graph")
    assert drawn(flow) == {"RISK_clash", *(f"DEC_{name}" for name in TITLES)}
    places = flow.evaluate(f"element => ({CY})(element).nodes().map(node => node.position())")
    assert len({(place["x"], place["y"]) for place in places}) == len(places)


def test_a_page_shows_when_triggers_and_quotes(site):
    page = read(site, "id/GOAL_push.html")
    assert page.select_one(".memory-when").text.endswith("rewriting history on a shared branch")
    command, code = (" ".join(each.text.split()) for each in page.select(".memory-trigger"))
    assert command.startswith("A command that matches git push .*--force is refused.")
    assert code.startswith("New code that matches <force> fails")
    page = read(site, "id/MEM_quoted.html")
    assert [each.text for each in page.select(".memory-quotes li")] == [
        "lifetime=900",
        "class Token",
    ]
    assert page.select_one(".memory-citation")["data-state"] == "changed, quotes hold"


def test_the_dashboards_show_core_rules_triggers_and_missing_when_lines(site):
    page = read(site, "memory/dashboards.html")
    for section in ("#core-rules", "#rules-with-triggers"):
        assert [row["data-id"] for row in page.select(f"{section} .memory-row")] == ["GOAL_push"]
    assert "git push .*--force" in page.select_one("#rules-with-triggers").text
    assert page.select_one("#without-a-when-line .memory-rest a")["href"].endswith("no_when.html")
    lacking = read(site, "attention/no_when.html")
    assert lacking.select("[data-id=MEM_sql]")
    assert not lacking.select("[data-id=GOAL_push], [data-id=DEC_old]")


def test_a_chain_of_successors_leads_to_the_current_one(site):
    standing = read(site, "id/MEM_files.html").select_one(".memory-standing")
    assert [" ".join(line.text.split()) for line in standing.select("p")] == [
        "Superseded by Queue in Redis deprecated",
        "The current one is Queue in SQL",
    ]


def test_a_reference_in_the_teams_own_text_gives_the_standing(site):
    link = read(site, "memory/own.html").select_one("article a[href$='DEC_old.html']")
    assert link.text == "Use polling (DEC_old) (superseded)"


def test_a_renamed_memorys_old_addresses_lead_to_it(site, visit):
    for address in ("id/MEM_draft_name.html", "memory/observations.html#MEM_draft_name"):
        expect(visit(site, address).locator("h1")).to_have_text("Queue in SQL")


def test_prose_in_a_types_file_is_on_the_types_page(site):
    prose = read(site, "type/goal.html").select_one(".memory-prose")
    assert prose.p.text == "We review these every quarter."
    assert prose.a["href"] == "../memory/goals.html"


def test_invisible_characters_are_spelt_out_and_emoji_stay_whole(site, visit):
    spelt = HIDDEN.encode("unicode_escape").decode()
    for path in site.glob("_build/html/**/*.html"):
        assert HIDDEN[0] not in path.read_text("utf-8"), path
    page = visit(site, "id/MEM_hidden.html")
    expect(page.locator("h1")).to_have_text(f"Hidden{spelt} {FAMILY}")
    expect(page.locator(".memory-body")).to_have_text(f"Marked up{spelt}.")
    expect(titles(visit(site, "index.html?q=MEM_hidden")).first).to_contain_text(f"Hidden{spelt}")


def test_a_link_to_a_heading_leads_to_that_heading(site, visit):
    page = visit(site, "id/NOTE_manual.html")
    links = page.locator(".memory-body p").first.locator("a")
    assert hrefs(links) == [
        *["../id/NOTE_manual.html#limits--caps"] * 2,
        "../id/NOTE_guide.html#steps",
        "../id/NOTE_guide.html",
        "../id/NOTE_manual.html#low",
    ]
    heading = page.get_by_role("heading", name="Limits & caps")
    expect(heading).not_to_be_in_viewport()
    links.first.click()
    expect(heading).to_be_in_viewport()
    links.nth(2).click()
    expect(page.locator(":target")).to_have_text("Steps")


def test_a_note_shows_its_front_matter_heading_levels_and_footnotes(site, visit):
    page = visit(site, "id/NOTE_manual.html")
    expect(page.locator(".memory-page > .memory-meta .memory-mark")).to_have_text("blocked")
    expect(page.locator(".memory-properties dd")).to_have_text(
        ["blocked", "Ana, <b>", "Guide", "Handbook"]
    )
    assert hrefs(page.locator(".memory-properties a")) == ["../id/NOTE_guide.html"]
    size = "all => all.map(each => parseFloat(getComputedStyle(each).fontSize))"
    title, top, middle, low = page.locator("h1, #top, #middle, #low").evaluate_all(size)
    assert title > top > middle > low
    page.locator(".footnote-ref a").click()
    expect(page.locator(":target em")).to_have_text("reason")


def test_two_notes_of_one_title_are_named_by_folder(site):
    listed = {each.text for each in read(site, "type/note.html").select(".memory-title")}
    assert listed >= {"Setup (ops)", "Setup (web)", "Guide"}
