import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from . import sample

# Only a failing test waits this long, and a busy machine must not fail one.
expect.set_options(timeout=60_000)


# While it runs, Playwright holds the thread's event loop, which tests in other modules need.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("There is no chromium on PATH.")
    with sync_playwright() as playwright:
        # Without a graphics card, emulating one takes most of a test's time.
        flags = ["--disable-gpu", "--disable-software-rasterizer"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def faults():
    """Console errors, dialogs and requests that leave the machine. Any of them fails the test."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def device():
    """The browser's settings. A test for a phone overrides them."""
    return {"viewport": {"width": 1360, "height": 820}}


@pytest.fixture
def page(browser, faults, device):
    def refuse(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    def is_outside(url):
        return urlsplit(url).hostname not in (None, "127.0.0.1")

    with browser.new_context(**device) as context:
        context.route(is_outside, refuse)
        context.set_default_timeout(120_000)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield page


@pytest.fixture
def visit(page):
    """Open a page of a workspace's built site from the disk."""

    def open_page(root, name="index.html"):
        page.goto(f"{Path(root, '_build/html').as_uri()}/{name}")
        return page

    return open_page


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The workspace of the sample project, built. No test may change it."""
    folder = tmp_path_factory.mktemp("sample")
    with pytest.MonkeyPatch.context() as patch:
        return sample.build(folder, patch)


class QuietHandler(SimpleHTTPRequestHandler):
    """Answers an unknown address with the site's 404.html, as static hosts do."""

    def send_error(self, code, *_):
        self.send_response(code)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(Path(self.directory, "_build/html/404.html").read_bytes())

    def log_message(self, *_):
        pass


@pytest.fixture
def hosted(site):
    """The address of the sample's site on a static host, below a path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/_build/html/"
        server.shutdown()
