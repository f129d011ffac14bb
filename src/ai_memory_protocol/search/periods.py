"""Dates named in text, as tokens that a memory and a question can share."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from ..model.dates import MONTHS, UNIT_DAYS, may_name_date, may_name_relative_time, month_number

_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|sept"
NAMED = (
    r"(?i)(?<![a-z\d])(?:(?P<y1>\d{4})[-/年](?P<m1>\d\d?)(?:[-/月](?P<d1>\d\d?)(?!\d)日?|月|(?![\d-]))"
    r"|(?P<m3>\d\d?)月(?:(?P<d3>\d\d?)日)?"
    rf"|(?:(?P<d2>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<m2>{_MONTH})\b\.?"
    r"(?: (?P<d4>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?:of )?(?P<y2>\d{4})\b)?)"
)
NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()
VAGUE_NUMBERS = {"a": 1, "couple of": 2, "few": 4}
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_COUNT = "|".join((r"\d{1,4}", *NUMBERS, *VAGUE_NUMBERS))
_UNIT, _WEEKDAY = "|".join(UNIT_DAYS), "|".join(WEEKDAYS)
RELATIVE = (
    rf"(?ai)\b(?:(?:last|past|previous) (?P<count>{_COUNT}) (?P<unit>hour|{_UNIT})s?"
    rf"|(?P<ago>{_COUNT}) (?P<ago_unit>{_UNIT})s? ago"
    rf"|(?P<which>this|last|past|previous) (?P<calendar>{_UNIT})"
    rf"|(?:last |on |(?<=since ))(?P<weekday>{_WEEKDAY})"
    r"|today|yesterday|recent(?:ly)?|lately)\b|今日|昨日|今週|先週|今月|先月|最近"
)
IN_ENGLISH = {
    "今日": "today",
    "昨日": "yesterday",
    "今週": "this week",
    "先週": "last week",
    "今月": "this month",
    "先月": "last month",
    "最近": "recently",
}
_RECENT_DAYS = 30
LONGEST_DAYS = 30 * 366
#: "may", "march" and "dec" alone are months only after one of these words.
MONTH_LEADS = ("in", "of", "during", "since", "last", "early", "late")
#: People misremember days, so the rest of a named day's month is worth this much.
REST_OF_MONTH = 0.5


class Period(NamedTuple):
    """A day or a month; a part that the text leaves out is 0."""

    year: int
    month: int
    day: int

    @property
    def token(self) -> str:
        """The period as one word of the index."""
        return f"d{self.year:04}{self.month:02}{self.day:02}"

    def tokens(self) -> list[str]:
        """Every period that a question could name this one by."""
        year, month, day = self
        return [f"d{y:04}{month:02}{d:02}" for y in (year, 0) for d in (day, 0)]


def extract(text: str) -> tuple[list[Period], str]:
    """Return the dates that a text names, and the text without them."""
    periods = []

    def take(found: re.Match[str]) -> str:
        year = int(found["y1"] or found["y2"] or 0)
        day = int(found["d1"] or found["d2"] or found["d3"] or found["d4"] or 0)
        month = month_number(found["m2"]) if found["m2"] else int(found["m1"] or found["m3"])
        before = text[max(0, found.start() - 10) : found.start()].lower().split()[-1:]
        led = before and before[0] in MONTH_LEADS
        if not (1 <= month <= 12 and day <= 31 and (year or day or led or found["m3"])):
            return found[0]
        periods.append(Period(year, month, day))
        return " "

    return periods, re.sub(NAMED, take, text)


class Span(NamedTuple):
    """A time that a question asks about."""

    label: str
    #: Each token of the index that falls in it, with its worth from 0 to 1.
    tokens: dict[str, float]


def asked_about(question: str, words: list[str], today: str) -> tuple[list[Span], str]:
    """Return the times that a question names, and the question without them."""
    now = date.fromisoformat(today)
    is_open_ended = "since" in words
    spans = []

    def take(found: re.Match[str]) -> str:
        first, last = relative_days(found, now)
        spans.append(Span(found[0].lower(), _tokens(first, now if is_open_ended else last)))
        return " "

    if may_name_relative_time(question):
        question = re.sub(RELATIVE, take, question)
    if may_name_date(words, question):
        named, question = extract(question)
        for period in named:
            label = "-".join(f"{part:02}" for part in period if part)
            if is_open_ended:
                spans.append(Span(f"since {label}", _tokens(_start_of(period, now), now)))
            else:
                month = period._replace(day=0)
                spans.append(Span(label, {month.token: REST_OF_MONTH, period.token: 1.0}))
    return spans, question


def first_day(phrase: str, today: str) -> str | None:
    """Return the ISO date on which a period such as "last month" begins, if the phrase is one."""
    if not (found := re.fullmatch(RELATIVE, phrase)):
        return None
    return relative_days(found, date.fromisoformat(today))[0].isoformat()


def relative_days(found: re.Match[str], now: date) -> tuple[date, date]:
    """Return the first and last day of a phrase such as "last week". A vague one is read widely."""

    def back(days: int) -> date:
        return now - timedelta(min(days, LONGEST_DAYS))

    phrase = found[0].lower()
    part = {name: (value or "").lower() for name, value in found.groupdict().items()}
    if phrase in IN_ENGLISH and (english := re.match(RELATIVE, IN_ENGLISH[phrase])):
        return relative_days(english, now)
    if part["unit"] == "hour":
        return back(_number(part["count"]) // 24 + 1), now
    if part["unit"]:
        return back(_number(part["count"]) * UNIT_DAYS[part["unit"]]), now
    if part["ago"]:
        unit = UNIT_DAYS[part["ago_unit"]]
        days = _number(part["ago"]) * unit
        slack = days - unit if part["ago"] == "few" else unit // 2
        return back(days + slack), back(days - slack)
    if part["weekday"]:
        day = back((now.weekday() - WEEKDAYS.index(part["weekday"]) - 1) % 7 + 1)
        return day, day
    if part["calendar"]:
        return _calendar_days(part["which"], part["calendar"], now)
    if phrase == "today":
        return now, now
    if phrase == "yesterday":
        return back(1), back(1)
    return back(_RECENT_DAYS), now


def _calendar_days(which: str, unit: str, now: date) -> tuple[date, date]:
    if which == "past" or unit == "day":
        return now - timedelta(UNIT_DAYS[unit]), now
    if unit == "week":
        # Weeks begin on different days in different places.
        if which == "this":
            return now - timedelta(6), now
        return now - timedelta(13), now - timedelta(1)
    start = now.replace(day=1) if unit == "month" else now.replace(month=1, day=1)
    if which == "this":
        return start, now
    return _calendar_days("this", unit, start - timedelta(1))


def _number(word: str) -> int:
    if word in NUMBERS:
        return NUMBERS.index(word) + 1
    return VAGUE_NUMBERS.get(word) or int(word)


def _start_of(period: Period, now: date) -> date:
    """Return the day on which a period began. With no year, that is the latest one that did."""
    year = period.year or now.year
    if not period.year and (period.month, period.day) > (now.month, now.day):
        year -= 1
    first = date(min(year, now.year + 1), period.month, 1) + timedelta(max(period.day - 1, 0))
    return max(first, now - timedelta(LONGEST_DAYS))


def _tokens(first: date, last: date) -> dict[str, float]:
    """Return the tokens that cover these days: whole months where possible, and else days."""
    found = []
    while first <= last:
        next_month = (first.replace(day=28) + timedelta(4)).replace(day=1)
        if first.day == 1 and next_month - timedelta(1) <= last:
            found.append(Period(first.year, first.month, 0).token)
            first = next_month
        else:
            found.append(Period(first.year, first.month, first.day).token)
            first += timedelta(1)
    return dict.fromkeys(found, 1.0)
