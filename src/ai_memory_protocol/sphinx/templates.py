"""Where the files that ``init`` and ``setup`` write are kept."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the templates inside the package; a checkout has them at its top.
TEMPLATES = next(filter(Path.is_dir, (_PACKAGE / "templates", _PACKAGE.parents[1] / "templates")))
