"""Reading a file's symbols, and its code without formatting or comments."""

from .languages import LANGUAGES, PROSE, ending
from .outline import Outline

_LARGEST_PARSED = 2 * 2**20


def outline_of(path: str, lines: list[bytes]) -> Outline | None:
    """Parse a file, if it is in a known language. Only this loads a parser."""
    kind = ending(path)
    if sum(map(len, lines)) > _LARGEST_PARSED:
        return None
    if kind in PROSE:
        from .prose import ProseOutline

        return ProseOutline(lines, is_rst=kind == ".rst")
    if kind not in LANGUAGES:
        return None
    from .tree import parse

    return parse(LANGUAGES[kind], lines)
