"""The script that keeps a served page current. It is added on the way out, never to a file."""

STATE_PATH = "/.memory-build"
NO_PAGE = b"""<!doctype html><meta name="color-scheme" content="light dark">
<title>No such page</title><link rel="icon" href="data:,">
<body style="font-family: system-ui; margin: 3rem"><h1>No such page</h1>
<p>It is not built yet, or its file is gone. <a href="/">Go to the front page.</a></p></body>"""
_SCRIPT = """<script>
(() => {
  const banner = Object.assign(document.createElement("pre"), { role: "alert" });
  banner.style.cssText = `position: fixed; inset: auto 0 0; z-index: 999; margin: 0; padding: 1rem;
    white-space: pre-wrap; color: #fff; background: #991b1b`;
  async function check() {
    const state = await fetch("%s").then((reply) => reply.json()).catch(() => null);
    if (state && state.build !== "%s") return location.reload();
    banner.textContent = state ? state.failure : "memory serve has stopped.";
    if (banner.textContent) document.body.append(banner);
    else banner.remove();
    setTimeout(check, state ? 500 : 5000);
  }
  setTimeout(check, 500);
})();
</script>"""


def watching(page: bytes, build: str) -> bytes:
    """Return a page that loads again once the server has another build than this."""
    start, end, rest = page.rpartition(b"</body>")
    script = (_SCRIPT % (STATE_PATH, build)).encode()
    return start + script + end + rest if end else page + script
