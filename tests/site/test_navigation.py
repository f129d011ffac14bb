"""Getting around the site: the graph, Back, the keyboard and a phone."""

import pytest
from playwright.sync_api import expect

from .sample import CY, TITLES, ask, click_node, drawn, node_position, titles

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
on_a_phone = pytest.mark.parametrize("device", [PHONE], ids=["phone"])
at_390_px = pytest.mark.parametrize(
    "device", [PHONE | {"viewport": {"width": 390, "height": 844}}], ids=["phone"]
)


def view_of(frame):
    drawn(frame)
    return frame.evaluate(f"element => [({CY})(element).zoom(), ({CY})(element).pan()]")


def test_pointing_at_a_box_keeps_the_view_and_the_click_opens_that_memory(hosted, page):
    page.goto(f"{hosted}?q=webhooks")
    graph = page.locator(".memory-graph")
    fitted = view_of(graph)
    page.get_by_label("Zoom in").click()
    zoomed = view_of(graph)
    assert zoomed != fitted
    graph.locator(".memory-canvas").hover(position=node_position(graph, "FACT_port"))
    expect(graph.locator(".memory-graph-bar span")).to_have_text("API port")
    page.wait_for_timeout(300)  # Cytoscape looks for a resize 100 ms after a change.
    assert view_of(graph) == zoomed
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("h1")).to_have_text("API port")
    page.go_back()
    assert view_of(graph) == zoomed


def test_the_graph_follows_the_colour_scheme(site, visit):
    page = visit(site)
    assert drawn(page.locator(".memory-graph"))
    colour = f"({CY})(document).nodes()[0].numericStyle('color')[0]"
    assert page.evaluate(colour) < 80
    page.emulate_media(color_scheme="dark")
    page.wait_for_function(f"{colour} > 170")


def test_back_undoes_each_filter_and_a_whole_question(site, visit):
    page = visit(site, "index.html?tag=topic:api")
    page.get_by_role("button", name="Decision").click()
    page.get_by_label("Standing").select_option("any")
    page.get_by_label("Search memories").press_sequentially("polling")
    expect(titles(page)).to_have_text(["Use polling"])
    page.reload()
    for earlier in (["Use webhooks", "Use polling"], ["Use webhooks"]):
        page.go_back()
        expect(titles(page)).to_have_text(earlier)
    page.go_back()
    expect(titles(page)).to_have_count(2)
    expect(page.get_by_label("Search memories")).to_have_value("")


def test_back_returns_to_the_same_result_far_down_the_list(site, visit):
    page = visit(site)
    page.get_by_role("button", name="Show more").click()
    result = titles(page).nth(33)
    result.scroll_into_view_if_needed()
    place = result.bounding_box()
    result.click()
    page.go_back()
    expect(result).to_be_focused()
    assert result.bounding_box() == place


def test_back_returns_to_the_same_page_of_a_table_and_the_same_graph(site, visit):
    page = visit(site, "memory/dashboards.html")
    page.locator("#decisions .needstable-pager button", has_text="2").click()
    link = page.locator("#decisions tbody a").first
    title = link.text_content()
    graph = page.locator("#supersede-chains .memory-graph")
    drawn(graph)
    graph.get_by_label("Zoom out").click()
    view, place = view_of(graph), graph.bounding_box()
    click_node(graph, "DEC_old")
    expect(page.locator("h1")).to_have_text("Use polling")
    page.go_back()
    expect(link).to_have_text(title)
    assert graph.bounding_box() == pytest.approx(place, abs=1)
    assert view_of(graph) == view


def test_the_first_result_is_one_key_or_a_few_tabs_away(site, visit):
    page = visit(site)
    page.keyboard.type("8080")
    for _ in range(4):
        page.keyboard.press("Tab")
    expect(titles(page).first).to_be_focused()
    page.keyboard.press("ArrowUp")
    expect(page.get_by_label("Search memories")).to_be_focused()
    for key in ("Enter", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("API port")


def test_arrow_keys_apply_no_tag_and_the_focus_is_never_dropped(site, visit):
    page = visit(site)
    menu = page.get_by_role("button", name="Tags", exact=True)
    menu.focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Escape"):
        page.keyboard.press(key)
    assert "tag=" not in page.url
    expect(menu).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.type("repo:w")
    page.keyboard.press("Enter")
    expect(titles(page)).to_have_text(["Use webhooks"])
    for key in ("Tab", "ArrowRight", "Space"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Decision", pressed=True)).to_be_focused()
    page.keyboard.press("End")
    expect(page.get_by_label("Remove repo:web")).to_be_focused()
    page.keyboard.press("Enter")
    expect(menu).to_be_focused()
    page.get_by_role("button", name="Decision").press("Space")
    page.get_by_role("button", name="Show more").press("Enter")
    expect(titles(page).nth(20)).to_be_focused()


def test_the_themes_search_box_leads_to_the_search(site, visit):
    page = visit(site, "id/FACT_port.html")
    page.locator(".sidebar-search").fill("認証")
    page.keyboard.press("Enter")
    expect(titles(page)).to_have_text([TITLES["japanese"]] * 2)


@on_a_phone
def test_on_a_phone_the_graph_is_on_the_first_screen_and_lets_a_swipe_scroll(site, visit):
    page = visit(site)
    ask(page, "webhooks")
    expect(titles(page).first).to_be_in_viewport()
    page.get_by_role("button", name="Graph", exact=True).tap()
    graph = page.locator(".memory-graph")
    expect(graph).to_be_in_viewport(ratio=0.8)
    view, box, start = view_of(graph), graph.bounding_box(), page.evaluate("scrollY")
    touch = page.context.new_cdp_session(page)
    for kind, distance in (("touchStart", 0), *(("touchMove", 20 * n) for n in range(1, 6))):
        point = {"x": box["x"] + 20, "y": box["y"] + 200 - distance}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("start => scrollY > start", arg=start)
    assert view_of(graph) == view
    page.reload()
    graph.locator(".memory-canvas").tap(position=node_position(graph, "FACT_port"))
    expect(page.locator("h1")).to_have_text("API port")


@on_a_phone
def test_on_a_phone_pages_fit_code_scrolls_and_dates_are_whole(site, visit):
    for name in ("index", "type/dec", "id/NOTE_guide", "id/FACT_leeway", "memory/dashboards"):
        page = visit(site, f"{name}.html")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
    for cell in page.locator("#decisions td.needs_created_at").all():
        box = cell.bounding_box()
        assert box["x"] + box["width"] <= 360
    code = visit(site, "id/FACT_leeway.html").locator(".memory-diff")
    assert code.evaluate("element => element.scrollWidth > element.clientWidth")
    assert code.locator("ins").bounding_box()["height"] < 25


@at_390_px
def test_two_fingers_close_together_move_the_graph_and_spread_to_zoom_it(site, visit):
    page = visit(site, "index.html?q=webhooks&view=graph")
    graph = page.locator(".memory-graph")
    (zoom, pan), box = view_of(graph), graph.bounding_box()
    touch = page.context.new_cdp_session(page)

    def gesture(*steps):
        """Each step is how far the fingers have moved, and how far apart they are."""
        for number, (moved, apart) in enumerate(steps):
            x, y = box["x"] + 150 + moved, box["y"] + 100 + moved
            points = [{"x": x + side * apart / 2, "y": y, "id": side + 1} for side in (-1, 1)]
            kind = "touchMove" if number else "touchStart"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    gesture(*((moved, 40) for moved in range(0, 61, 20)))
    moved_zoom, moved_pan = view_of(graph)
    assert moved_zoom == pytest.approx(zoom)
    assert moved_pan == pytest.approx({"x": pan["x"] + 60, "y": pan["y"] + 60}, abs=1)
    gesture((0, 60), (0, 90), (0, 120))
    assert view_of(graph)[0] == pytest.approx(2 * zoom)


@at_390_px
def test_on_a_phone_the_graphs_labels_link_names_and_hint_can_be_read(site, visit):
    graph = visit(site, "index.html?view=graph").locator(".memory-graph")
    assert len(drawn(graph)) > 6
    labels = graph.evaluate(
        f"""element => ({CY})(element).elements().map(
            each => [
                each.style('label') || each.style('source-label') || each.style('target-label'),
                each.numericStyle('font-size') * each.cy().zoom(),
            ])"""
    )
    assert all(text and size >= 11.99 for text, size in labels)
    hint = graph.locator(".memory-graph-bar span")
    assert hint.evaluate("element => element.scrollWidth <= element.clientWidth")


@at_390_px
def test_on_a_phone_the_filters_in_use_are_in_view(site, visit):
    page = visit(site, "index.html?type=risk&tag=topic:filler")
    expect(page.get_by_role("button", name="Risk", pressed=True)).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Remove topic:filler")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Risk").tap()
    page.get_by_role("button", name="Decision").tap()
    expect(page.get_by_role("button", name="Decision", pressed=True)).to_be_in_viewport(ratio=1)
    expect(titles(page).first).to_have_text("Filler dec 11")


@at_390_px
def test_on_a_phone_open_questions_and_risks_have_a_tile_on_the_first_screen(site, visit):
    tiles = visit(site, "memory/dashboards.html").locator(".memory-tiles")
    for name in ("Open questions", "Open risks"):
        expect(tiles.get_by_role("link", name=name)).to_be_in_viewport(ratio=1)
    tiles.get_by_role("link", name="Open questions").tap()
    expect(tiles.page.locator(".memory-row")).to_have_count(len(TITLES))
