"""The dates, frequencies and amounts in a text, in a form that can be compared."""

import calendar
import re
from dataclasses import dataclass
from typing import NamedTuple

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_VALUES = (
    {word: value for value, word in enumerate(_SMALL.split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {word: value for value, word in enumerate(_ORDINALS.split(), 1)}
)
_SPELLED = re.compile(
    rf"\b(?:(?:{'|'.join(_TENS.split())})[ -])?(?:{'|'.join((_SMALL + ' ' + _TENS).split())})\b"
    rf"(?: hundred\b| thousand\b)?"
)
_NTH = re.compile(
    rf"\b({'|'.join(_ORDINALS.split())}|\d{{1,3}}(?=st|nd|rd|th))(?:st|nd|rd|th)?"
    r" (?:hospital |postoperative )?(day|week)\b"
)

# Spellings: what is measured, and the size of the unit.
_UNIT_TABLE: dict[str, tuple[str, float]] = {
    "mcg ug microgram": ("mass", 0.001),
    "mg milligram": ("mass", 1),
    "g gm gram": ("mass", 1000),
    "kg kilogram kilo": ("mass", 1e6),
    "lb pound": ("pounds", 1),
    "ml cc milliliter millilitre": ("volume", 1),
    "liter litre": ("volume", 1000),
    "mm millimeter millimetre": ("length", 1),
    "cm centimeter centimetre": ("length", 10),
    "inch inches": ("inches", 1),
    "ft foot feet": ("feet", 1),
    "unit iu": ("units", 1),
    "meq milliequivalent": ("meq", 1),
    "mmol millimole": ("mmol", 1),
    "% percent": ("percent", 1),
    "tablet pill capsule": ("tablets", 1),
    "puff": ("puffs", 1),
    "sec second": ("time", 1 / 60),
    "min minute": ("time", 1),
    "hour": ("time", 60),
    "day night": ("time", 1440),
    "week": ("time", 10080),
    "month": ("months", 1),
    "year": ("months", 12),
}
_UNITS = {name: unit for names, unit in _UNIT_TABLE.items() for name in names.split()}
_UNIT = rf"(?P<unit>{'|'.join(sorted(_UNITS, key=len, reverse=True))})(?P<plural>s?)(?![a-z])"
_NUMBER = r"(?:\d{1,15}(?:\.\d{1,15})?|\.\d{1,15})"
_AMOUNT = re.compile(
    rf"(?<![a-z\d])(?P<value>{_NUMBER})"
    # The ends of a range share a unit: "from 20 to 80 mg".
    rf"(?=(?:(?:-| to | or |/){_NUMBER})?[ -]?(?:more |additional |further )?{_UNIT}"
    r"(?P<by_weight>(?:/| per )(?:kg|kilogram))?)?"
)

_PERIOD = r"(?:(?:a|per|each|every) |/ ?)?(?P<period>da(?:y|ily)|week|month|year)(?:ly)?\b"
_HOURS = {"hour": 1, "day": 24, "daily": 24, "week": 168, "month": 720, "year": 8760}
_FREQUENCY = re.compile(
    rf"\b(?P<times>once|twice|\d{{1,2}} ?(?:times|x))[ -]?{_PERIOD}"
    r"|\bevery (?:(?P<count>\d{1,3}|other) )?(?P<span>hour|day|week|month|year)s?\b"
    r"|\b(?P<adverb>daily|week(?=ly)|month(?=ly)|hour(?=ly))(?:ly)?"
    r"|\b(?:nightly|at bedtime|(?:every|each) (?:day|morning|evening|night))\b"
)

_MONTHS = [name[:3].lower() for name in calendar.month_name[1:]]
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b"
_NUMERIC_MONTH = r"(?P<month>1[0-2]|0?[1-9])"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_NOT_AN_AMOUNT = rf"(?![./]\d| ?{_UNIT})"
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


class Amount(NamedTuple):
    written: str
    value: float
    measure: str | None  # None for a bare number
    size: float  # in the measure's own base unit, so that 1 g equals 1000 mg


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
    frequencies = [_frequency(match) for match in _FREQUENCY.finditer(text)]
    amounts = [_amount(match) for match in _AMOUNT.finditer(_FREQUENCY.sub(";", text))]
    return Quantities(dates, frequencies, amounts)


def _with_digits(text: str) -> str:
    text = _NTH.sub(lambda nth: f"{_VALUES.get(nth[1], nth[1])} {nth[2]}", text)
    text = re.sub(r"\b(day|week) (\d{1,3})\b(?![./]\d)", r"\2 \1", _SPELLED.sub(_digits, text))
    text = re.sub(r"\b(?:half(?: of)?(?: an?)?|1/2)(?= (?:tablet|pill|hour))", "0.5", text)
    return re.sub(r"\b(for|in|within|after|about) an? (?=hour|day|week|month|year)", r"\1 1 ", text)


def _digits(spelled: re.Match[str]) -> str:
    words = re.split("[ -]", spelled[0])
    scale = {"hundred": 100, "thousand": 1000}.get(words[-1], 1)
    return str(scale * sum(_VALUES.get(word, 0) for word in words))


def _date(match: re.Match[str]) -> Date:
    month, day, year = (match.groupdict().get(part) for part in ("month", "day", "year"))
    assert month
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    return Date(match[0], number, int(day) if day else None, int(year) % 100 if year else None)


def _frequency(match: re.Match[str]) -> Frequency:
    hours = _HOURS[match["period"] or match["span"] or match["adverb"] or "day"]
    count = {None: "1", "other": "2"}.get(match["count"], match["count"])
    times = {None: "1", "once": "1", "twice": "2"}.get(match["times"], match["times"])
    return Frequency(match[0], hours * int(count) / max(1, int(times.rstrip(" timesx"))))


def _amount(match: re.Match[str]) -> Amount:
    value = float(match["value"])
    if not match["unit"]:
        return Amount(match["value"], value, None, value)
    measure, size = _UNITS[match["unit"]]
    per = "/kg" if match["by_weight"] else ""
    written = f"{match['value']} {match['unit']}{match['plural']}{per}"
    return Amount(written, value, measure + per, round(value * size, 6))
