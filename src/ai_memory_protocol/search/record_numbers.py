"""The numbers by which people name decision records, such as ADR-0002."""

import re

from ..model.memory import Memory

IN_TEXT = r"(?i)(?<![a-z])adr[-_ ]?#?(\d{1,6})(?!\d)"
# A name that opens with a date, as log4brains writes them, has no number.
_IN_FILE_NAME = r"(?i)(?:(?:.*[-_ ])?(?:m?adr|dr)[-_ ]?(?:[a-z]+-)?)?(\d{1,6})(?!\d|-\d\d-\d\d)"


def in_text(text: str) -> list[int]:
    """Return the numbers of the records that a text names."""
    return [int(digits) for digits in re.findall(IN_TEXT, text)]


def in_path(path: str) -> int | None:
    """Return the number in a record's file name, or in its folder's if it is a README."""
    *folders, name = path.split("/")
    if folders and name.lower().startswith(("readme.", "index.")):
        name = folders[-1]
    found = re.match(_IN_FILE_NAME, name)
    return int(found[1]) if found else None


def of(memory: Memory) -> int | None:
    """Return the number of the record that a memory was imported from, if it has one."""
    if found := re.match(r"(?i)[a-z]+_adr_(\d{1,6})_", memory.id):
        return int(found[1])
    is_whole_file = memory.type == "dec" and memory.field("source").endswith(":1")
    return in_path(memory.field("source")) if is_whole_file else None
