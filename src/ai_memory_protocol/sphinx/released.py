"""The files that earlier releases wrote into a workspace, known by digest.

A file that still has its digest holds no edit of the team's, so it can be replaced or deleted.
"""

import hashlib

#: The folder into which format 1 copied the whole site.
COPIED_SITE = "_ext/memory_workspace/"
FORMAT_1 = {
    "Makefile": "67fe0caf4a08943b",
    "_ext/memory_workspace/__init__.py": "0e7b58909e5ac877",
    "_ext/memory_workspace/navigation.py": "37fbb1bd8af02d30",
    "_ext/memory_workspace/note_directive.py": "a6d9b67c6055e4a4",
    "_ext/memory_workspace/site/__init__.py": "cb0a3c0cb26684f8",
    "_ext/memory_workspace/site/cards.py": "07b065a125fb9774",
    "_ext/memory_workspace/site/catalog.py": "17e3118e2229e9e2",
    "_ext/memory_workspace/site/colours.py": "c87a39a3b051431f",
    "_ext/memory_workspace/site/explorer.html": "87325577f39945f7",
    "_ext/memory_workspace/site/explorer.py": "26cbdda5f7de1d42",
    "_ext/memory_workspace/site/flows.py": "23370419d4a038ef",
    "_ext/memory_workspace/site/freshness.py": "1a8b6b19772dc08c",
    "_ext/memory_workspace/site/markdown.py": "cbfc579508972bae",
    "_ext/memory_workspace/site/pages.py": "226de0e919c562f4",
    "_ext/memory_workspace/site/static/dom.js": "a549530e67bcd79d",
    "_ext/memory_workspace/site/static/explorer.js": "fd7006ffdd2d30eb",
    "_ext/memory_workspace/site/static/graph.js": "7f3a6f7975837041",
    "_ext/memory_workspace/site/static/icon.svg": "983a7da0caa3896e",
    "_ext/memory_workspace/site/static/layout.js": "34e8037ef4db07f7",
    "_ext/memory_workspace/site/static/search.js": "ee86a2760e260769",
    "_ext/memory_workspace/site/static/site.css": "8b04dfbbf5e11e9a",
    "_ext/memory_workspace/site/static/vendor/.gitattributes": "28adfaecfb0e443a",
    "_ext/memory_workspace/site/static/vendor/cytoscape.LICENSE": "eb319c6e6f233607",
    "_ext/memory_workspace/site/static/vendor/cytoscape.min.js": "01f8eb13651e2ab5",
    "_ext/memory_workspace/site/stored.py": "23262dd893382e70",
    "_ext/memory_workspace/site/views.py": "f98beb7bb5230dd1",
    "_ext/memory_workspace/theme.py": "258faa54e19427ab",
    ".gitignore": "eb2e0e730377e796",
    "index.rst": "40c5452e84256c61",
    "memory/dashboards.rst": "9680d064d0d9aeb3",
    "memory/index.rst": "19bcbef11ab58e2e",
}
FORMAT_2 = {
    "_ext/memory_workspace.py": "4fdc50b4a3d50519",
    "Makefile": "67fe0caf4a08943b",
    ".gitignore": "783fc1bed3241bf3",
    "index.rst": "40c5452e84256c61",
    "memory/dashboards.rst": "e3e44a000025c3bd",
    "memory/index.rst": "19bcbef11ab58e2e",
}


def is_unedited(name: str, data: bytes) -> bool:
    """Whether a file is as a release wrote it, whichever line endings git gave it."""
    versions = (data, data.replace(b"\r\n", b"\n"))
    digests = (FORMAT_1.get(name), FORMAT_2.get(name))
    return any(hashlib.sha256(each).hexdigest()[:16] in digests for each in versions)
