"""Sphinx settings of this memory workspace.

Add your team's own types, fields, links and gates below. The memory commands read this file as
data and never run it, so keep those four settings to plain values.
"""

import sys
from pathlib import Path

project = "Library"
author = ""
memory_format = 3

# Other workspaces to recall from, read-only. Paths start at the folder that holds this one.
memory_includes = []

sys.path.insert(0, str(Path(__file__).parent / "_ext"))
extensions = ["sphinx_needs", "memory_workspace"]
exclude_patterns = ["_build", ".*", "venv"]

needs_types = [
    {"directive": "fact", "title": "Fact", "prefix": "FACT_", "color": "#3b82f6"},
    {"directive": "dec", "title": "Decision", "prefix": "DEC_", "color": "#8b5cf6"},
    {"directive": "pref", "title": "Preference", "prefix": "PREF_", "color": "#14b8a6"},
    {"directive": "goal", "title": "Goal", "prefix": "GOAL_", "color": "#22c55e"},
    {"directive": "mem", "title": "Observation", "prefix": "MEM_", "color": "#94a3b8"},
    {"directive": "risk", "title": "Risk", "prefix": "RISK_", "color": "#ef4444"},
    {"directive": "q", "title": "Open Question", "prefix": "Q_", "color": "#f59e0b"},
    {"directive": "note", "title": "Note", "prefix": "NOTE_", "color": "#ec4899"},
]

TEXT = {"schema": {"type": "string"}, "default": ""}

needs_fields = {
    "title": {"parse_dynamic_functions": False},
    # Without "type", Sphinx sees changed settings on every run and no build is incremental.
    "status": {
        "schema": {
            "type": "string",
            "enum": ["draft", "active", "promoted", "deprecated", "review", "resolved"],
        }
    },
    "confidence": {
        "schema": {"type": "string", "enum": ["", "low", "medium", "high"]},
        "default": "",
    },
    "scope": TEXT,
    "source": TEXT,
    "owner": TEXT,
    "created_at": TEXT,
    "updated_at": TEXT,
    "review_after": TEXT,
    "expires_at": TEXT,
    "valid_from": TEXT,
    "verified_at": TEXT,
    "cites": TEXT,
    "permalink": TEXT,
    "note_path": TEXT,
    "front_matter": TEXT,
    "bank_row": TEXT,
    "named_paths": TEXT,
    "resolved_reason": TEXT,
    "layer_links": TEXT,
    "edit_stamp": TEXT,
    "when": TEXT,
    "quotes": TEXT,
    "on_command": TEXT,
    "on_code": TEXT,
    "enforce": TEXT,
    "former_ids": TEXT,
}

needs_links = {
    "relates": {"outgoing": "relates to", "incoming": "related from"},
    "supports": {"outgoing": "supports", "incoming": "supported by"},
    "depends": {"outgoing": "depends on", "incoming": "needed by"},
    "supersedes": {"outgoing": "supersedes", "incoming": "superseded by"},
    "contradicts": {"outgoing": "contradicts", "incoming": "contradicted by"},
    "example_of": {"outgoing": "example of", "incoming": "shown by"},
    "references": {"outgoing": "references", "incoming": "referenced by"},
}

# Each gate is a filter; a memory that matches it fails `sphinx-build -W`.
needs_warnings = {
    "missing_topic_tag": "not any(tag.lower().startswith('topic:') for tag in tags)",
    "empty_body": "content in ('', 'TODO: Add description.')",
    "deprecated_without_supersede": "status == 'deprecated' and not supersedes_back",
}

UNLINKED = (
    "not (relates or supports or depends or supersedes or contradicts or example_of or references"
    " or relates_back or supports_back or depends_back or supersedes_back or contradicts_back"
    " or example_of_back or references_back)"
)
OPTIONAL_GATES = {
    "tag_case": "any(tag != tag.lower() for tag in tags)",
    "missing_repo_tag": "not any(tag.lower().startswith('repo:') for tag in tags)",
    "isolated_decision": "type == 'dec' and " + UNLINKED,
    "isolated_memory": UNLINKED,
    "short_draft": "status == 'draft' and len(content) < 20",
    "unsourced_high_confidence": "confidence == 'high' and not source",
}
# To switch optional gates on, name them here.
ENABLED_GATES = []
needs_warnings.update({name: OPTIONAL_GATES[name] for name in ENABLED_GATES})

needs_warnings_always_warn = True
needs_id_required = True
needs_id_regex = r"^[\w-]+$"
needs_parse_dynamic_functions = False
needs_build_json = True
needs_json_remove_defaults = True
default_role = "literal"
smartquotes = False

# False leaves quoted code and diffs out of the site, for when more people see it than the code.
memory_site_code = True

# Where Furo is not installed, the site takes Sphinx's own theme.
html_theme = "furo"
html_copy_source = False
html_show_copyright = False
html_show_sphinx = False
html_use_index = False
