"""Dates as people spell them. They are stored and compared as ISO text."""

import re
from datetime import date, timedelta

from . import limits
from .errors import InvalidInputError, shown

MONTHS = (
    "january february march april may june july august september october november december".split()
)
UNIT_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
_MONTH_WORDS = frozenset((*MONTHS, *(name[:3] for name in MONTHS), "sept"))
#: One of these is in every phrase that :mod:`search.periods` reads as a time relative to today.
_RELATIVE_SIGNS = (*UNIT_DAYS, "hour", "recent", "lately", "日", "週", "月", "最近")


def today() -> str:
    """Return the local date. Nothing else asks the system what day it is."""
    return date.today().isoformat()


def days_on(days: int) -> str:
    """Return the date that many days from today."""
    span = timedelta(limits.within("The day count", days, limits.DAYS))
    return (date.fromisoformat(today()) + span).isoformat()


def month_number(word: str) -> int:
    """Return 1 to 12 for an English month's name or its short form, else 0."""
    word = word.lower()
    found = (n for n, name in enumerate(MONTHS, 1) if len(word) > 2 and name.startswith(word))
    return next(found, 0)


def may_name_date(words: list[str], text: str) -> bool:
    """A quick test, given a text and its lower-case words, that spares most texts the search."""
    return not _MONTH_WORDS.isdisjoint(words) or "月" in text or bool(re.search(r"\d{4}[-/]", text))


def may_name_relative_time(text: str) -> bool:
    """A quick test that is False for most texts with no phrase such as "last week"."""
    lowered = text.lower()
    return any(sign in lowered for sign in _RELATIVE_SIGNS)


def parse(text: str, what: str = "The date") -> str:
    """Return a date as ISO text. An ISO date with a time of day is returned as it is."""
    text = text.strip()
    try:
        if len(text) == 10 and text[4] == text[7] == "-":
            return date.fromisoformat(text).isoformat()
        if re.fullmatch(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|[+-][\d:]+)?", text):
            date.fromisoformat(text[:10])
            return text
        return date(*_year_month_day(text, what)).isoformat()
    except ValueError:
        raise InvalidInputError(
            f"{what} is {shown(text)}, which is not a date. Write it as YYYY-MM-DD."
        ) from None


def _year_month_day(text: str, what: str) -> tuple[int, int, int]:
    if found := re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d{4})(\d\d)(\d\d)", text):
        year, month, day = (int(part) for part in found.groups() if part)
        return year, month, day
    if found := re.fullmatch(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})", text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        # With dots, the day comes first wherever that spelling is in use.
        if found[2] == "." or first > 12 or first == second:
            return year, second, first
        if second > 12:
            return year, first, second
        raise InvalidInputError(
            f"{what} is {shown(text)}, where day and month could be either way round. "
            "Write it as YYYY-MM-DD."
        )
    if found := re.fullmatch(r"(\d\d?)(?:st|nd|rd|th|\.)?[ -]([A-Za-z]+)[.,]*[ -](\d{4})", text):
        return int(found[3]), month_number(found[2]), int(found[1])
    if found := re.fullmatch(r"([A-Za-z]+)\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})", text):
        return int(found[3]), month_number(found[1]), int(found[2])
    raise ValueError(text)
