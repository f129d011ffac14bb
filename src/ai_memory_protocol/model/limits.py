"""Upper bounds on input, far above real use, so that a mistake fails fast."""

from .errors import InvalidInputError

TITLE = 1_000
BODY = 1_000_000
FIELD = 1_000
ID = 200
TAG = 200
TAGS = 100
LINKS = 1_000
CITATIONS = 100
QUERY = 2_000
HOPS = 20
DAYS = 36_500
#: The briefing's size in tokens, unless the caller gives another.
BRIEFING = 1_000
#: The opening list's size: the briefing and the first prompt's titles together.
OPENING = 2 * BRIEFING
#: The days until a new memory is due for review, unless the caller gives another number.
REVIEW_DAYS = 90
FILE_BYTES = 16 * 2**20
IMPORT_BYTES = 256 * 2**20


def at_most(what: str, size: int, limit: int, unit: str = "characters") -> None:
    """Refuse a size over its limit."""
    if size > limit:
        raise InvalidInputError(
            f"{what} has {size:,} {unit}; the limit is {limit:,}. Shorten it or split it up."
        )


def within(what: str, value: int, highest: int | None = None) -> int:
    """Refuse a count that is negative or over ``highest``."""
    if value < 0 or (highest is not None and value > highest):
        span = "0 or more" if highest is None else f"from 0 to {highest:,}"
        raise InvalidInputError(f"{what} is {value}. Give a number {span}.")
    return value
