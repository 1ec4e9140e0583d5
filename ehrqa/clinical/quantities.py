"""The dates, frequencies and amounts in a text, in a form that can be compared."""

import calendar
import re
from dataclasses import dataclass
from typing import NamedTuple

from ehrqa.clinical.amounts import UNIT, UNITS, Amount, amounts

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_VALUES = (
    {word: value for value, word in enumerate(_SMALL.split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {word: value for value, word in enumerate(_ORDINALS.split(), 1)}
)
_UNDER_100 = (
    rf"(?:(?:{'|'.join(_TENS.split())})[ -])?(?:{'|'.join((_SMALL + ' ' + _TENS).split())})\b"
)
_SPELLED = re.compile(rf"\b{_UNDER_100}(?: thousand\b| hundred\b(?: (?:and )?{_UNDER_100})?)?")
_NTH = re.compile(
    rf"\b({'|'.join(_ORDINALS.split())}|\d{{1,3}}(?=st|nd|rd|th))(?:st|nd|rd|th)?"
    r" (?:hospital |postoperative )?(day|week)\b"
)

_CLOCK = re.compile(
    r"(?<![\d.:])(?P<hour>\d\d?)(?::(?P<minute>\d\d)|(?= ?[ap]\.?m\b)) ?(?:(?P<half>[ap])\.?m\b)?"
)

_PERIOD = r"(?:(?:a|per|each|every) |/ ?)?(?P<period>da(?:y|ily)|week|month|year)(?:ly)?\b"
_FREQUENCY = re.compile(
    rf"\b(?P<times>once|twice|\d{{1,2}} ?(?:times|doses|x))[ -]?{_PERIOD}"
    r"|\b(?P<pair>morning and (?:(?:at|in the|every|each) )?(?:night|evening|bedtime))\b"
    r"|\bdaily(?= (?:dose|total|limit|max|amount))"
    r"|\b(?:nightly|at bedtime|(?:every|each) (?:day|morning(?! and)|evening|night))\b"
    r"|\b(?:every|each) (?:(?P<count>\d{1,3}|other)(?:(?:-| to | or )(?P<most>\d{1,3}))? ?)?"
    r"(?P<span>min|hour|day|week|month|year)(?:ute)?s?\b"
    r"|\b(?P<adverb>daily|annual|(?:hour|week|month|year)(?=ly))(?:ly)?"
)
_SPANS = {"daily": "day", "annual": "year", None: "day"}

_MONTHS = [name[:3].lower() for name in calendar.month_name[1:]]
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b"
_NUMERIC_MONTH = r"(?P<month>1[0-2]|0?[1-9])"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_NOT_AN_AMOUNT = rf"(?![./]\d| ?{UNIT})"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"\b{_YEAR}[-/]{_NUMERIC_MONTH}[-/]{_DAY}",
        rf"(?<![\d./]){_NUMERIC_MONTH}[-/]{_DAY}[-/](?P<year>\d{{4}}|\d\d)\b{_NOT_AN_AMOUNT}",
        rf"\b{_MONTH} {_DAY}{_NOT_AN_AMOUNT}(?:,? {_YEAR})?",
        rf"(?<![\d.]){_DAY} (?:of )?(?!may [a-z]){_MONTH}(?:,? {_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        rf"(?<![\d./]){_NUMERIC_MONTH}/{_YEAR}",
        # Also a score such as 7/10, which compares just as well as a date.
        rf"(?<![\d./]){_NUMERIC_MONTH}(?:/| out of ){_DAY}{_NOT_AN_AMOUNT}",
        rf"\b(?:in|since|until) {_MONTH}",
    )
]


class Date(NamedTuple):
    written: str
    month: int
    day: int | None
    year: int | None  # without its century


class Frequency(NamedTuple):
    written: str
    hours_apart: float
    loose: bool  # "Every day" and "at bedtime" do not deny a second dose.


@dataclass(frozen=True)
class Quantities:
    dates: list[Date]
    frequencies: list[Frequency]
    amounts: list[Amount]


def quantities(plain_text: str) -> Quantities:
    """Each number is read once: as part of a date, else of a frequency, else as an amount."""
    text = _with_digits(plain_text.lower())
    dates: list[Date] = []
    for pattern in _DATES:
        dates += map(_date, pattern.finditer(text))
        text = pattern.sub(";", text)
    frequencies = [one for match in _FREQUENCY.finditer(text) for one in _frequencies(match)]
    return Quantities(dates, frequencies, amounts(_FREQUENCY.sub(";", text)))


def _with_digits(text: str) -> str:
    text = _NTH.sub(lambda nth: f"{_VALUES.get(nth[1], nth[1])} {nth[2]}", text)
    text = re.sub(r"\b(day|week) (\d{1,3})\b(?![./]\d)", r"\2 \1", _SPELLED.sub(_digits, text))
    text = re.sub(r"(?<=\d) and a half\b", ".5", _CLOCK.sub(_military_time, text))
    text = re.sub(r"\ban? (hour|day|week|month|year) and a half\b", r"1.5 \1", text)
    text = re.sub(rf"(?:\bhalf(?: of)?(?: an?)?|\b1/2|½)(?= {UNIT})", "0.5", text)
    return re.sub(
        r"\b(for|in|within|after|about|than) an? (?=hour|day|week|month|year)", r"\1 1 ", text
    )


def _military_time(clock: re.Match[str]) -> str:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    return f"{hour:02}{clock['minute'] or '00'} "


def _digits(spelled: re.Match[str]) -> str:
    total = 0
    for word in re.split("[ -]", spelled[0]):
        total = total * {"hundred": 100, "thousand": 1000}.get(word, 1) + _VALUES.get(word, 0)
    return str(total)


def _date(match: re.Match[str]) -> Date:
    month, day, year = (match.groupdict().get(part) for part in ("month", "day", "year"))
    assert month
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    return Date(match[0], number, int(day) if day else None, int(year) % 100 if year else None)


def _frequencies(match: re.Match[str]) -> list[Frequency]:
    """Two for a range, such as every 4 to 6 hours."""
    span = match["period"] or match["span"] or match["adverb"]
    hours = UNITS[_SPANS.get(span, span)].size
    count = {None: "1", "other": "2"}.get(match["count"], match["count"])
    times = {None: "1", "once": "1", "twice": "2"}.get(match["times"], match["times"])
    hours /= 2 if match["pair"] else max(1, int(times.rstrip(" timesdox")))
    loose = not (span or match["pair"])
    return [Frequency(match[0], hours * int(n), loose) for n in (count, match["most"]) if n]
