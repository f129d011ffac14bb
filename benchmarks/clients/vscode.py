"""VS Code with Copilot Chat, served by code-server and driven through Chromium."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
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
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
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
    write(data / "User/settings.json", {"chat.disableAIFeatures": False})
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


def _open_project(page, project): ...
def _choose_model(page): ...
def _converse(page, prompt): ...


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
    "code-server/out/node/entry.js", _start, _TOOLS, approves_add=True, notice_may_be_late=True
)
