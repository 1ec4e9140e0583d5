"""The amounts, dates and frequencies in a text, in a form that can be compared."""

import calendar
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple


class Unit(NamedTuple):
    measure: str
    size: float
    exact: bool = True  # Four weeks pass for a month, and 9 pounds for 4 kg.


_UNIT_TABLE = {
    "pg picogram": Unit("mass", 1e-9),
    "ng nanogram": Unit("mass", 1e-6),
    "mcg ug microgram": Unit("mass", 1e-3),
    "mg milligram": Unit("mass", 1),
    "g gm gram": Unit("mass", 1e3),
    "kg kilogram kilo": Unit("mass", 1e6),
    "lb pound": Unit("mass", 453_592, exact=False),
    "ul mcl microliter": Unit("volume", 1e-3),
    "ml cc milliliter millilitre": Unit("volume", 1),
    "dl deciliter decilitre": Unit("volume", 100),
    "l liter litre": Unit("volume", 1e3),
    "teaspoon": Unit("volume", 5),
    "tablespoon": Unit("volume", 15),
    "ounce": Unit("volume", 29.6, exact=False),
    "mm millimeter millimetre": Unit("length", 1),
    "cm centimeter centimetre": Unit("length", 10),
    "inch inches": Unit("length", 25.4, exact=False),
    "ft foot feet": Unit("length", 304.8, exact=False),
    "m2 m²": Unit("area", 1),
    "miu mu": Unit("units", 1e-3),
    "uiu µiu μiu": Unit("units", 1e-6),
    "unit iu u": Unit("units", 1),
    "meq milliequivalent mmol millimole": Unit("moles", 1),
    "umol µmol μmol micromole": Unit("moles", 1e-3),
    "nmol": Unit("moles", 1e-6),
    "pmol": Unit("moles", 1e-9),
    "% percent": Unit("percent", 1),
    "tablet pill capsule": Unit("tablets", 1),
    "puff spray": Unit("puffs", 1),
    "drop": Unit("drops", 1),
    "sec second": Unit("time", 1 / 3600),
    "min minute": Unit("time", 1 / 60),
    "h hour": Unit("time", 1),
    "day night": Unit("time", 24),
    "week": Unit("time", 168),
    "month": Unit("time", 730, exact=False),
    "year": Unit("time", 8760, exact=False),
}
_UNITS = {name: unit for names, unit in _UNIT_TABLE.items() for name in names.split()}
_NAME = "|".join(sorted(_UNITS, key=len, reverse=True))
UNIT = rf"(?:{_NAME})s?(?![a-z])"
NUMBER = r"(?:\d{1,15}(?:\.\d{1,15})?|\.\d{1,15})"
_PER = rf"(?: ?/ ?| per | an? | in (?:each|every) )(?:{NUMBER} ?)?{UNIT}"
_PART = re.compile(rf"(?:({NUMBER}) ?)?(?<![a-z])({_NAME})s?(?![a-z])")
# The digits of a name, such as B12 or CA-125, are no amount.
_AMOUNT = re.compile(
    rf"(?<![a-z\d])(?<![a-z]-)(?P<value>{NUMBER})"
    # The ends of a range share a unit: "from 20 to 80 mg".
    rf"(?=(?:(?:-|,? to |,? or |,? and |, |/){NUMBER}){{0,3}}[ -]?(?:more |additional |further )?"
    rf"(?P<unit>(?:{_NAME})s?(?![a-z])(?<! [lu])|[lu](?=/))"
    rf"(?P<per>(?:(?: of [a-z]{{2,30}})?{_PER}){{0,3}}))?"
)
_HEADER_UNIT = re.compile(rf"(?<![a-z\d/])(?<!\d )({UNIT})((?:/{UNIT}){{1,2}})")
_ROUNDING = 0.09  # between systems of units
_CONTEXT = 30  # characters


class Amount(NamedTuple):
    written: str
    value: float
    measure: str | None = None  # such as "mass/volume"; None for a bare number
    size: float = 0  # in the measure's base unit, so that 1 g equals 1000 mg
    exact: bool = True
    hours: float | None = None  # of a rate. Apart, as "2 liters" is fair for "2 L/min".
    before: str = ""  # the text that leads up to it

    def equals(self, other: "Amount") -> bool:
        """The same quantity in any unit. A rate's period counts only if both give one."""
        if self.measure is None or self.measure != other.measure:
            return False
        if self.hours and other.hours:
            return math.isclose(self.size / self.hours, other.size / other.hours)
        tolerance = 1e-9 if self.exact == other.exact else _ROUNDING
        return math.isclose(self.size, other.size, rel_tol=tolerance)


def amounts(text: str) -> list[Amount]:
    """From lower-case text whose numbers are in digits."""
    found = []
    for match in _AMOUNT.finditer(text):
        before = text[max(0, match.start() - _CONTEXT) : match.start()]
        found.append(_amount(match["value"], match["unit"], match["per"])._replace(before=before))
    return found


def with_header_units(amount: Amount, text: str) -> Iterator[Amount]:
    """A bare number with each unit that stands by itself, as in "LDL (mg/dL) | 138"."""
    for unit, per in dict.fromkeys(_HEADER_UNIT.findall(text)):
        yield _amount(amount.written, unit, per)


def _amount(number: str, unit: str | None, per: str | None) -> Amount:
    value = float(number)
    if not unit:
        return Amount(number, value)
    measure, size, exact = _UNITS.get(unit) or _UNITS[unit[:-1]]
    hours = None
    for count, name in _PART.findall(per or ""):
        divisor = _UNITS[name].size * (float(count or 1) or 1)
        if _UNITS[name].measure == "time":
            hours = divisor
        else:
            measure, size = f"{measure}/{_UNITS[name].measure}", size / divisor
    return Amount(f"{number} {unit}{per}", value, measure, value * size, exact, hours)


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
    hours = _UNITS[_SPANS.get(span, span)].size
    count = {None: "1", "other": "2"}.get(match["count"], match["count"])
    times = {None: "1", "once": "1", "twice": "2"}.get(match["times"], match["times"])
    hours /= 2 if match["pair"] else max(1, int(times.rstrip(" timesdox")))
    loose = not (span or match["pair"])
    return [Frequency(match[0], hours * int(n), loose) for n in (count, match["most"]) if n]
