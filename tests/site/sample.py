"""A small project in git with one of everything that the site shows, and ways to look at it."""

import os
from datetime import date, timedelta
from pathlib import Path

from bs4 import BeautifulSoup
from playwright.sync_api import expect

from ai_memory_protocol import Workspace
from support import add, commit, git, sphinx_build

NAME = '<img src=x onerror=alert(1)> "Q" & 記憶'
TITLES = {
    "script": "</script><script>alert(1)</script>",
    "quotes": "\"Double\" and 'single' &amp; <!-- \\",
    "stars": "*args and `tick and |pipe| foo_",
    "function": '[[copy("id")]] <<[a]:b>> {{ 1 + 1 }} MEMORY-PAGE-BODY',
    "japanese": "認証はJWTを使う",
    "quoted": ":colon first\tand a tab",
}
TAG = 'x:<b>"bold"</b>'
CODE = "def f(*args):\n\treturn '<i>\\n</i>'  "
RISKS = 55
# Put together here, so that no scanner takes this file for a leak.
SECRET = "AKIA" + "IOSFODNN7QWERTYU"
NOTE = """# Steps

Run **this**, then read [[API port]] and [[Unwritten]] in [the manual](https://example.invalid/m).

<script>alert(1)</script> <img src="https://example.invalid/a.png" onerror="alert(1)">

[one](javascript:alert(1)) [two](JaVa&#83;cript:alert(1)) ![plan](https://example.invalid/b.png)

| Key | Value |
|---|---|
| a | 1 |
"""
CHECKLIST = """- [x] Tag the build
- [ ] Tell https://example.invalid/support.

> [!warning] Freeze
> No releases on Friday.

See [[Setup]], [[web/Setup|the other]], [[memory://web/setup]] and [[FACT_port]].
"""
MANUAL = (
    """[Down](#limits--caps), [[#Limits & caps|down too]], [[Guide#Steps]], [[Guide#Nowhere]],
[[Handbook#Low]].

# Top

## Middle

### Low

A claim.[^why]

"""
    + "More.\n\n" * 60
    + """## Limits & caps

[^why]: A *reason*.
"""
)
HIDDEN = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
FAMILY = "👩\u200d👧"
TOKENS = """class Token:
    def expired(self, now):
        return now > self.issued_at + self.lifetime + 30 and not self.is_exempt_from_every_limit()


def issue(user):
    return Token(user, lifetime=900)
"""
BY_HAND = """By hand
=======

.. fact:: Written by hand
   :id: FACT_hand
   :status: active
   :tags: topic:hand
   :front_matter: packed data

   Some **strong** text about :need:`FACT_port`, in :doc:`../own`.

.. dec:: Dated by hand
   :id: DEC_dated
   :status: active
   :tags: topic:hand
   :created_at: 22.03.2001
   :review_after: 22.03.2002

   Plain text.
"""
WITH_HIDDEN_TEXT = f"""
.. mem:: Hidden{HIDDEN} {FAMILY}
   :id: MEM_hidden
   :status: active
   :tags: topic:hand
   :source: a{HIDDEN}
   :when: b{HIDDEN}
   :supersedes: MEM_before_hidden

   **Marked** up{HIDDEN}.

.. mem:: Before
   :id: MEM_before_hidden
   :status: active
   :tags: topic:hand

   Plain{HIDDEN}.
"""
OWN_PAGE = """Own views
=========

.. fact:: Beside our own text
   :id: FACT_beside
   :status: active
   :tags: topic:hand
   :expires_at: 2001-01-01

   On this page.

We tried :need:`DEC_old`.

Cells
-----

.. needtable::
   :filter: id in ("FACT_code", "Q_quoted")
   :columns: content, source

Flow
----

.. needflow:: Around the risk
   :engine: graphviz
   :root_id: RISK_clash
"""
CY = "element => element.querySelector('.memory-canvas')._cyreg.cy"


def build(project, patch):
    """Make the project and build its site. Return the workspace's folder."""
    for name in [name for name in os.environ if name.startswith(("MEMORY_", "GIT_"))]:
        patch.delenv(name)
    config = project.with_name("sample-gitconfig")
    config.write_text("[user]\nname = Tester\nemail = tester@example.com\n")
    patch.setenv("GIT_CONFIG_GLOBAL", str(config))
    patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    patch.setenv("MEMORY_MODELS", str(project / "no-models"))
    patch.chdir(project)
    git("init", "-b", "main")
    git("remote", "add", "origin", "https://someone:hunter2@github.com/team/shop.git")
    with Workspace.init(project / ".memories", name=NAME) as workspace:
        root = Path(workspace.root)
        _add_standings(workspace)
        _add_texts(workspace)
        _add_rules(workspace)
        _add_citations(workspace, project)
        _merge_and_tidy(workspace)
    (root / "memory/team").mkdir()
    (root / "memory/team/more.rst").write_text(BY_HAND)
    (root / "memory/own.rst").write_text(OWN_PAGE)
    old_dashboards = Path(__file__).parents[1] / "data/format-1/memory/dashboards.rst"
    (root / "memory/earlier.rst").write_bytes(old_dashboards.read_bytes())
    with (root / "memory/goals.rst").open("a", encoding="utf-8") as goals:
        goals.write("\nWe review these every quarter.\n")
    with (root / "memory/team/more.rst").open("a", encoding="utf-8") as more:
        more.write(WITH_HIDDEN_TEXT)
    sphinx_build(root, "html")
    return root


def _add_standings(workspace):
    add(workspace, "API port", id="FACT_port", tags="topic:api", body="Listens on 8080.")
    add(workspace, "Use polling", "dec", id="DEC_old", tags="topic:api")
    links = {"supersedes": "DEC_old", "relates": "FACT_port"}
    add(workspace, "Use webhooks", "dec", id="DEC_new", tags="topic:api,repo:web", links=links)
    add(workspace, "Port 8080 may clash", "risk", id="RISK_clash")
    add(workspace, "The key runs out", "risk", id="RISK_key", fields={"expires_at": "2001-01-01"})
    add(workspace, "The café closes early", id="FACT_cafe", fields={"review_after": "2001-02-03"})
    add(workspace, "Retry twice", "pref", id="PREF_twice")
    for name in ("thrice", "never"):
        add(
            workspace,
            f"Retry {name}",
            "pref",
            id=f"PREF_{name}",
            links={"supersedes": "PREF_twice"},
        )
    workspace.import_records(
        {
            "id": f"{kind.upper()}_{number}",
            "type": kind,
            "title": f"Filler {kind} {number}",
            "body": "Nothing much.",
            "tags": ["topic:filler"],
            "created_at": str(date(2020, 1, 1) + timedelta(number)),
            "review_after": "2999-01-01",
        }
        for kind, count in (("risk", RISKS), ("dec", 12))
        for number in range(count)
    )


def _add_texts(workspace):
    add(workspace, "Code", id="FACT_code", body=CODE)
    add(workspace, "Steps", id="FACT_list", body="To ship:\n  - build\n    it\n  - tag `v1`")
    add(workspace, "Guide", "note", id="NOTE_guide", body=NOTE)
    for folder in ("ops", "web"):
        fields = {"note_path": f"{folder}/Setup.md", "permalink": f"{folder}/setup"}
        add(workspace, "Setup", "note", id=f"NOTE_{folder}", fields=fields)
    options = {"body": CHECKLIST, "tags": "topic:untagged", "fields": {"note_path": "ops/List.md"}}
    add(workspace, "Checklist", "note", id="NOTE_list", **options)
    for name, title in TITLES.items():
        text = {"body": title, "fields": {"source": title}, "tags": ["topic:odd", TAG]}
        add(workspace, title, "q", id=f"Q_{name}", **text)
        add(workspace, title, "dec", id=f"DEC_{name}", links={"contradicts": "RISK_clash"}, **text)


def _add_rules(workspace):
    add(workspace, "Queue in files", "mem", id="MEM_files", tags="topic:queue")
    links = {"supersedes": "MEM_files"}
    add(workspace, "Queue in Redis", "mem", id="MEM_redis", tags="topic:queue", links=links)
    add(workspace, "Queue in SQL", "mem", id="MEM_draft_name", tags="topic:queue")
    workspace.deprecate("MEM_redis", by="MEM_draft_name")
    workspace.rename("MEM_draft_name", "MEM_sql")
    add(
        workspace,
        "Never force a push",
        "goal",
        id="GOAL_push",
        tags="topic:ci,area:pricing,tier:core",
        when="rewriting history on a shared branch",
        on_command="git push .*--force",
        on_code="<force>",
        enforce=True,
    )
    front_matter = "status: blocked\nowners: [Ana, <b>]\nup: '[[Guide]]'\nalias: Handbook\n"
    fields = {"front_matter": front_matter, "note_path": "Manual.md"}
    add(workspace, "Manual", "note", id="NOTE_manual", body=MANUAL, fields=fields)


def _add_citations(workspace, project):
    files = {
        "src/auth/tokens.py": TOKENS,
        "src/limits.py": "PAGE_SIZE = 50\nREQUESTS_PER_MINUTE = 100\n",
        "src/legacy.py": "def legacy_login():\n    return 1\n",
        "src/keys.py": f"REGION = 'north-by-northwest'\nKEY = '{SECRET}'\n",
        "local.cfg": "untracked = words\n",
        ".gitignore": "local.cfg\n",
    }
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    commit("Start")
    for name, cited in {
        "leeway": "src/auth/tokens.py::Token.expired",
        "issue": "src/auth/tokens.py:6-7",
        "limits": "src/limits.py:1-2",
        "legacy": "src/legacy.py",
        "keys": "src/keys.py:1",
        "local": "local.cfg:1",
        "folder": "src/auth/",
    }.items():
        add(workspace, f"About {name}", id=f"FACT_{name}", cite=[cited], body="The first wording.")
    quotes = ["lifetime=900", "class Token"]
    add(workspace, "Tokens", "mem", id="MEM_quoted", cite=["src/auth/tokens.py"], quote=quotes)
    commit("Describe the code")
    workspace.update("FACT_leeway", body="Another wording.", fields={"confidence": "low"})
    commit("Doubt the leeway")
    (project / "src/auth/tokens.py").write_text(TOKENS.replace("+ 30", "+ 120"))
    git("mv", "src/limits.py", "src/quota.py")
    git("rm", "src/legacy.py")
    commit("Allow two minutes")
    changed = TOKENS.replace("+ 30", "+ 120").replace("now >", "now >=")
    (project / "src/auth/tokens.py").write_text(changed)
    commit("Expire on the second")
    (project / "src/auth/tokens.py").write_text(f"{changed}\n\nUNRELATED = 1\n")
    commit("Change other lines")


def _merge_and_tidy(workspace):
    """Merge two branches. The file of the first is folded away, and that of the second stays."""
    for branch in ("first", "second"):
        git("switch", "-c", branch)
        add(workspace, f"From the {branch} branch", id=f"FACT_{branch}")
        commit()
        git("switch", "main")
        git("merge", "--no-ff", "--no-edit", branch)
        if branch == "first":
            workspace.tidy()
            commit("Tidy")


def read(root, name):
    """Return a built page, parsed."""
    return BeautifulSoup(Path(root, "_build/html", name).read_text("utf-8"), "html.parser")


def published(root):
    """Return the text of every page and script of a site."""
    files = (path for path in Path(root).glob("_build/html/**/*") if path.is_file())
    return "\n".join(path.read_bytes().decode(errors="replace") for path in files)


def titles(page):
    return page.locator(".memory-hit .memory-title")


def ask(page, question):
    page.get_by_label("Search memories").fill(question)


def drawn(frame):
    frame.scroll_into_view_if_needed()
    expect(frame).to_have_attribute("aria-busy", "false")
    return set(frame.evaluate(f"element => ({CY})(element).nodes().map(node => node.id())"))


def node_position(frame, memory_id):
    assert memory_id in drawn(frame)
    place = f"(element, id) => ({CY})(element).$id(id).renderedPosition()"
    return frame.evaluate(place, memory_id)


def click_node(frame, memory_id):
    frame.locator(".memory-canvas").click(position=node_position(frame, memory_id))
