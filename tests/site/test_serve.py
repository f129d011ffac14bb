"""``memory serve``."""

import os
import re
import signal
import socket
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from ai_memory_protocol.site.reload import STATE_PATH
from support import SCRIPTS, add, commit, git, memory

BUILD_MS = 60_000


@pytest.fixture
def serve(workspace):
    """Start the command; return its process and, once it prints one, its address."""
    started = []

    def start(*arguments):
        command = [SCRIPTS / "memory", "serve", "--port", "0", *arguments]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        started.append(process)
        found = (re.match(r"Serving (http://127\.0\.0\.1:\d+/)", line) for line in process.stdout)
        return process, next(filter(None, found))[1]

    # A suite started in the background ignores Ctrl-C, and the command would inherit that.
    earlier_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield start
    signal.signal(signal.SIGINT, earlier_handler)
    for process in started:
        with process:
            process.kill()


def get(url, path, **headers):
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("GET", path, headers=headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


@pytest.mark.slow
def test_an_open_page_follows_changes_and_outlives_a_failed_build(workspace, root, serve, page):
    page.goto(serve()[1])
    add(workspace, "Just learned")
    expect(page.locator(".memory-hit")).to_contain_text("Just learned", timeout=BUILD_MS)

    conf = (root / "conf.py").read_bytes()
    (root / "conf.py").write_bytes(conf + b"\nraise ValueError('a <b>slip</b>')\n")
    expect(page.get_by_role("alert")).to_contain_text("a <b>slip</b>", timeout=BUILD_MS)
    expect(page.locator(".memory-hit")).to_be_visible()

    (root / "conf.py").write_bytes(conf.replace(b'"Test"', b'"Mended"'))
    expect(page).to_have_title("Mended", timeout=BUILD_MS)
    expect(page.get_by_role("alert")).to_have_count(0)
    published = [path for path in root.glob("_build/html/**/*") if path.is_file()]
    assert not [path for path in published if STATE_PATH.encode() in path.read_bytes()]


@pytest.mark.slow
def test_a_broken_edit_shows_a_banner_with_its_file_and_line(workspace, root, serve, page):
    add(workspace, "Kept", "risk")
    risks, dashboards = root / "memory/risks.rst", root / "memory/dashboards.rst"
    entries, views = risks.read_text(), dashboards.read_text()
    page.goto(f"{serve()[1]}memory/dashboards.html")

    dashboards.write_text(views.replace("{risks}", 'tpye == "risk"').replace("{questions}", '"q'))
    line = views[: views.index("{risks}")].count("\n")
    place = f"memory/dashboards.rst:{line}"
    expect(page.get_by_role("alert")).to_contain_text(place, timeout=BUILD_MS)
    expect(page.locator("#open-risks")).to_contain_text(f"This view is broken, at {place}")
    expect(page.locator("#open-questions")).to_contain_text("This view is broken")
    expect(page.locator("#open-risks")).not_to_contain_text("No risk")

    dashboards.write_text(views)
    risks.write_text(entries.replace(".. risk::", ".. risk:"))
    expect(page.get_by_role("alert")).to_contain_text("memory/risks.rst:4", timeout=BUILD_MS)


@pytest.mark.slow
def test_an_open_memory_comes_back_after_a_typo_and_after_the_build_is_deleted(
    workspace, root, serve, page, faults
):
    add(workspace, "Kept", "risk", id="RISK_kept")
    risks = root / "memory/risks.rst"
    entries = risks.read_text()
    page.goto(f"{serve()[1]}id/RISK_kept.html")
    risks.write_text(entries.replace(".. risk::", ".. risk:"))
    expect(page.get_by_role("link", name="Search for RISK_kept")).to_be_visible(timeout=BUILD_MS)
    expect(page.get_by_role("alert")).to_contain_text("memory/risks.rst:4")
    risks.write_text(entries)
    expect(page.locator("h1")).to_have_text("Kept", timeout=BUILD_MS)

    (root / "_build").rename(root.parent / "deleted")
    assert page.reload().status == 404
    expect(page.locator("h1")).to_have_text("Kept", timeout=BUILD_MS)
    # The 404 page looks for addresses.js in each folder above it.
    faults[:] = [fault for fault in faults if "404" not in fault and "addresses.js" not in fault]


@pytest.mark.slow
def test_a_change_to_cited_code_refreshes_the_page_after_a_move_too(workspace, repo, serve, page):
    (repo / "a.py").write_text("LIMIT = 1\n")
    add(workspace, "The limit", id="FACT_a", cite=["a.py"])
    commit()
    page.goto(f"{serve()[1]}id/FACT_a.html")
    state = page.locator(".memory-citation .memory-mark")
    git("mv", "a.py", "b.py")
    commit()
    expect(state).to_have_text("moved", timeout=BUILD_MS)
    (repo / "b.py").write_text("LIMIT = 22\n")
    expect(state).to_have_text("changed", timeout=BUILD_MS)


@pytest.mark.slow
def test_back_returns_to_the_same_filter_and_the_same_place(workspace, serve, page):
    for number in range(30):
        add(workspace, f"Risk {number}", "risk")
    add(workspace, "A fact")
    page.goto(serve()[1])
    page.get_by_role("button", name="Risk").click()
    page.get_by_role("button", name="Show more").click()
    result = page.locator(".memory-hit .memory-title").nth(25)
    result.scroll_into_view_if_needed()
    title, place = result.text_content(), result.bounding_box()
    result.click()
    expect(page.locator("h1")).to_have_text(title)
    page.go_back()
    expect(result).to_have_text(title)
    assert result.bounding_box() == place
    page.go_back()
    expect(page.get_by_role("status")).to_have_text("31 of 31 memories")


def test_a_browser_may_keep_a_page_for_back_but_must_ask_whether_it_changed(workspace, root):
    (root / "_build/html").mkdir(parents=True)
    (root / "_build/html/a.js").write_text("1")
    with workspace.serve(port=0) as site:
        with urlopen(f"{site.url}a.js") as reply:
            assert reply.headers["Cache-Control"] == "no-cache"
        known = {"If-None-Match": reply.headers["ETag"]}
        assert get(site.url, "/a.js", **known) == (304, "")
        (root / "_build/html/a.js").write_text("2")
        assert get(site.url, "/a.js", **known) == (200, "2")


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process.")
@pytest.mark.slow
def test_it_serves_after_a_first_build_that_fails_and_stops_on_ctrl_c(root, serve):
    (root / "conf.py").write_bytes((root / "conf.py").read_bytes() + b"\nbroken(\n")
    process, url = serve()
    assert "conf.py" in get(url, STATE_PATH)[1]
    assert STATE_PATH in get(url, "/")[1]
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[0] == "Stopped.\n"
    assert process.wait() == 0


@pytest.mark.skipif(os.name == "nt", reason="The stand-in browser is the echo program.")
@pytest.mark.slow
def test_open_hands_the_address_to_the_browser(serve, monkeypatch):
    monkeypatch.setenv("BROWSER", "echo opened %s")
    process, url = serve("--open")
    assert process.stdout.readline() == f"opened {url}\n"


def test_only_the_site_is_served_and_only_under_a_local_name(workspace, root):
    (root / "_build/html").mkdir(parents=True)
    (root / "_build/html/認証.html").write_text("<body>Hello</body>")
    page = "/%E8%AA%8D%E8%A8%BC.html?q=1"
    with workspace.serve(port=0) as site:
        assert get(site.url, page)[1].startswith("<body>Hello")
        assert get(site.url, page, Host="localhost:1234")[0] == 200
        for host in ("example.invalid", "localhost.example.invalid", ""):
            assert get(site.url, page, Host=host)[0] == 403
        for path in (
            "/../../conf.py",
            "/%2e%2e/%2e%2e/conf.py",
            f"/{root.as_posix()}/conf.py",
            "/%00",
        ):
            assert get(site.url, path)[0] == 404


@pytest.mark.slow
def test_a_busy_or_impossible_port_is_a_clear_error(workspace):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: it is in use" in memory("serve", "--port", port, code=1).stderr
    assert "no port 70000" in memory("serve", "--port", 70000, code=1).stderr
