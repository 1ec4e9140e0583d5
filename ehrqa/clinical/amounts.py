"""Numbers with their whole units: 5 mg, 250 mg/5 mL, 18 units/kg/hour."""

import math
import re
from collections.abc import Iterator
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
UNITS = {name: unit for names, unit in _UNIT_TABLE.items() for name in names.split()}
_NAME = "|".join(sorted(UNITS, key=len, reverse=True))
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
    measure, size, exact = UNITS.get(unit) or UNITS[unit[:-1]]
    hours = None
    for count, name in _PART.findall(per or ""):
        divisor = UNITS[name].size * (float(count or 1) or 1)
        if UNITS[name].measure == "time":
            hours = divisor
        else:
            measure, size = f"{measure}/{UNITS[name].measure}", size / divisor
    return Amount(f"{number} {unit}{per}", value, measure, value * size, exact, hours)
