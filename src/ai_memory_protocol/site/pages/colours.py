"""A colour for each type of memory."""

import re
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

NEUTRAL = "#94a3b8"
_USUAL = {
    "fact": "#3b82f6",
    "dec": "#8b5cf6",
    "pref": "#14b8a6",
    "goal": "#22c55e",
    "mem": NEUTRAL,
    "risk": "#ef4444",
    "q": "#f59e0b",
    "note": "#ec4899",
}
_SPARE = ("#a16207", "#06b6d4", "#84cc16", "#f97316", "#d946ef", "#6366f1")


def of_types(types: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    """Return each type's declared colour, or another where that is grey or shared."""
    declared = {kind["directive"]: str(kind.get("color", "")).lower() for kind in types}
    spare, taken = cycle(_SPARE), list(declared.values())
    return {
        name: colour
        if _has_hue(colour) and taken.count(colour) == 1
        else _USUAL.get(name) or next(spare)
        for name, colour in declared.items()
    }


def _has_hue(colour: str) -> bool:
    return bool(re.fullmatch(r"#(?!(.)\1\1$|(..)\2\2$)(?:[0-9a-f]{3}){1,2}", colour))
