"""Accessibility by axe-core, and the main path in Firefox."""

import shutil

import pytest

pytestmark = pytest.mark.slow

PAGES = (
    *(
        "index.html?q=retry+port&status=any&tag=topic:test",
        "memory/dashboards.html",
        "type/dec.html",
    ),
    *("code/index.html", "id/FACT_leeway.html", "id/NOTE_list.html", "id/PREF_twice.html"),
)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(site, page, visit, scheme):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    page.emulate_media(color_scheme=scheme)
    serious = []
    for name in PAGES:
        visit(site, name)
        if name.startswith("index"):
            page.get_by_role("button", name="Tags", exact=True).click()
        # Preloading would fetch the style sheets, which a page opened from a file may not.
        found = axe.run(page, options={"preload": False, "resultTypes": ["violations"]})
        serious += [
            (name, violation["id"], violation["nodes"][0]["html"])
            for violation in found.response["violations"]
            if violation["impact"] in ("serious", "critical")
        ]
    assert serious == []


@pytest.fixture
def firefox():
    webdriver = pytest.importorskip("selenium.webdriver")
    program = shutil.which("firefox") or shutil.which("firefox-esr")
    if not (program and (driver := shutil.which("geckodriver"))):
        pytest.skip("Firefox and geckodriver are not both on PATH.")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    # With no name look-ups, Firefox cannot reach its own services.
    options.set_preference("network.dns.disabled", True)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.set_window_size(1360, 900)
        browser.implicitly_wait(10)
        yield browser


def test_the_main_path_in_firefox(site, firefox):
    from selenium.webdriver import Keys
    from selenium.webdriver.support.wait import WebDriverWait

    def find(selector):
        return firefox.find_element("css selector", selector)

    def shows(selector, text):
        script = "return document.querySelector(arguments[0])?.textContent"
        WebDriverWait(firefox, 10).until(lambda _: firefox.execute_script(script, selector) == text)

    top = (site / "_build/html").as_uri()
    firefox.get(f"{top}/index.html")
    find(".memory-controls input").send_keys("Which ports are clashing?")
    shows(".memory-hit .memory-title", "Port 8080 may clash")
    find(".memory-graph[aria-busy=false] canvas")
    find(".memory-chips button[value=fact]").click()
    shows(".memory-hit .memory-title", "API port")
    firefox.back()
    shows(".memory-hit .memory-title", "Port 8080 may clash")
    find(".memory-controls input").send_keys(Keys.ENTER)
    firefox.switch_to.active_element.send_keys(Keys.ENTER)
    shows("h1", "Port 8080 may clash")
    find(".sidebar-tree a[href$='dashboards.html']").click()
    find("#drifted [data-id=FACT_leeway] .memory-title").click()
    shows(".memory-citation .memory-mark", "changed")
    firefox.get(f"{top}/memory/decisions.html#DEC_old")
    shows("h1", "Use polling")
