"""VS Code with Copilot Chat, served by code-server and driven through Chromium."""

import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from playwright.sync_api import Error, Page, sync_playwright

from .driver import Converse, Driver, Place, Tools, write
from .model import Call

_ADDRESS = "127.0.0.1:8080"
_PATIENCE_MS = 240_000
_MODEL = "Scripted"
_INPUT = ".interactive-input-part .monaco-editor"


@contextmanager
def _start(program: Path, place: Place) -> Iterator[Converse]:
    with _serve(program, place), sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), env=place.environment
        )
        page = browser.new_page(viewport={"width": 1100, "height": 800}, reduced_motion="reduce")
        page.set_default_timeout(_PATIENCE_MS)
        try:
            _open_project(page, place.project)
            _choose_model(page)
            yield partial(_converse, page)
        except Error:
            page.screenshot(path=place.output.with_name("failure.png"))
            raise


@contextmanager
def _serve(program: Path, place: Place) -> Iterator[None]:
    data = place.home / "data"
    model = {"id": "scripted", "name": _MODEL, "url": f"{place.model_url}/v1/chat/completions"}
    model |= {"toolCalling": True, "maxInputTokens": 200_000, "maxOutputTokens": 8_000}
    provider = {"name": _MODEL, "vendor": "customendpoint", "apiType": "chat-completions"}
    write(data / "User/chatLanguageModels.json", [provider | {"apiKey": "none", "models": [model]}])
    settings = {"chat.disableAIFeatures": False, "workbench.startupEditor": "none"}
    write(data / "User/settings.json", settings)
    node = program.parents[3] / "node/bin/node"
    command = [node, program, "--auth", "none", "--bind-addr", _ADDRESS, "--user-data-dir", data]
    command += ["--disable-telemetry", "--disable-update-check"]
    with place.output.open("ab") as output:
        server = subprocess.Popen(
            command, env=place.environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        while "server listening" not in place.output.read_text():
            if server.poll() is not None:
                raise SystemExit(f"code-server stopped:\n{place.output.read_text()}")
            time.sleep(0.2)
        yield
    finally:
        server.terminate()
        server.wait()


def _open_project(page: Page, project: Path) -> None:
    """Open the folder and trust it, which is all that our hooks and server need."""
    page.goto(f"http://{_ADDRESS}/?folder={project}")
    page.locator(".part.banner").get_by_text("Manage", exact=True).click()
    page.get_by_role("button", name="Trust", exact=True).click()
    page.get_by_text("You trust this folder").wait_for()
    page.wait_for_timeout(5_000)  # The browser stores the trust a moment later.
    page.reload()


def _choose_model(page: Page) -> None:
    """Open the list of models, since the chat extension starts only then."""
    page.locator(".model-picker-name").get_by_text("Auto").click()
    page.get_by_text("Manage Models").first.click()
    page.locator(".model-picker-name").get_by_text(_MODEL).wait_for()
    page.keyboard.press("Escape")


def _converse(page: Page, prompt: str) -> None:
    response = page.locator(".interactive-response").first
    allow = page.get_by_role("button", name=re.compile("^Allow")).first
    keep = page.get_by_role("button", name="Keep All Edits").first
    page.locator(_INPUT).click()
    page.keyboard.insert_text(prompt)
    page.keyboard.press("Enter")
    response.wait_for()
    deadline = time.monotonic() + _PATIENCE_MS / 1000
    while allow.count() or page.locator(".chat-response-loading").count():
        if time.monotonic() > deadline:
            raise Error("The conversation did not end.")
        if allow.count():
            with suppress(Error):  # The button of the last call was on its way out.
                allow.click(timeout=5_000)
        page.wait_for_timeout(500)
    if keep.count():
        keep.click()
    page.get_by_role("button", name="New Chat (Ctrl+N)").click()
    response.wait_for(state="detached")


_TOOLS = Tools(
    read=lambda file: Call("read_file", {"filePath": str(file), "startLine": 1, "endLine": 40}),
    edit=lambda file, old, new: Call(
        "replace_string_in_file", {"filePath": str(file), "oldString": old, "newString": new}
    ),
    create=lambda file, line: Call("create_file", {"filePath": str(file), "content": line}),
    run=lambda command: Call(
        "run_in_terminal",
        {"command": command, "explanation": "Run it.", "goal": "Run it.", "mode": "sync"},
    ),
)
DRIVER = Driver(
    "vscode",
    "code-server/out/node/entry.js",
    _start,
    _TOOLS,
    approves_add=True,
    reminder_copies=2,
    notice_may_be_late=True,
)
