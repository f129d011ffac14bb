"""The script that keeps a served page current. It is added on the way out, never to a file."""

from pathlib import Path

STATE_PATH = "/.memory-build"
NO_PAGE = b"""<!doctype html><html lang="en"><meta name="color-scheme" content="light dark">
<title>No such page</title><link rel="icon" href="data:,">
<body style="font-family: system-ui; margin: 3rem"><h1>No such page</h1>
<p>The site is not built yet. <a href="/">Go to the front page.</a></p></body>"""
_SCRIPT = Path(__file__).with_name("reload.js")


def watching(page: bytes, build: str) -> bytes:
    """Return a page that shows the build's problems, and loads again after another build."""
    opening = f'<script data-state="{STATE_PATH}" data-build="{build}">'
    script = opening.encode() + _SCRIPT.read_bytes() + b"</script>"
    start, end, rest = page.rpartition(b"</body>")
    return start + script + end + rest if end else page + script
