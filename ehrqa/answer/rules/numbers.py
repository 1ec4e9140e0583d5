"""Each number of a claim, with its whole unit, against those that are cited."""

import math
import re
from collections.abc import Iterator

from ehrqa.answer.rules.problems import Arithmetic, Code, Doubt, Problem, absent
from ehrqa.answer.rules.reading import Reading
from ehrqa.clinical.amounts import Amount, with_header_units

_EMERGENCY_NUMBERS = (911, 988, 999)
_DOSES = ("mass", "volume", "units", "moles")
# Words that show the writer to have worked a number out, or rounded it.
_WORKED_OUT = re.compile(r"\b(?:total|in all|altogether|adds up|combined|ago|earlier|later)\b")
_ROUGHLY = re.compile(
    r"(?:\b(?:about|around|roughly|nearly|almost|approximately|over|under|by|or) |\()$"
)
_ROUNDING = 0.15
_LARGEST_COUNT = 10


def amounts(reading: Reading) -> Iterator[Problem]:
    said, known = reading.claim.quantities.amounts, reading.evidence.quantities.amounts
    # A cited number that the claim leaves out may be the one that it should have had.
    spare = [other for other in known if not any(_agree(amount, other) for amount in said)]
    for amount in said:
        if any(_agree(amount, other) for other in known):
            yield from _unit_added(amount, reading)
            yield from _borrowed_duration(amount, known)
        elif not _elsewhere(amount, reading):
            yield _unmatched(amount, spare, reading)


def _agree(amount: Amount, other: Amount) -> bool:
    if amount.measure and other.measure:
        return amount.equals(other)
    return amount.value == other.value


def _unit_added(amount: Amount, reading: Reading) -> Iterator[Problem]:
    """The cited number is bare, so its unit is in a table's header or is the writer's guess."""
    known = reading.evidence.quantities.amounts
    if amount.measure and not any(amount.equals(other) for other in known):
        bare = Amount(f"{amount.value:f}", amount.value)
        headed = list(with_header_units(bare, reading.evidence.text))
        if headed and "/" in amount.measure:
            if not any(amount.equals(other) for other in headed):
                yield absent(Code.UNIT, amount.written, contradicted=True)
        elif amount.measure in _DOSES:
            yield absent(Code.UNIT, amount.written, contradicted=False)


def _borrowed_duration(amount: Amount, known: list[Amount]) -> Iterator[Problem]:
    """The claim has "for 2 weeks", where the note has "for 6 weeks, follow-up in 2 weeks"."""
    if amount.measure == "time" and amount.before.endswith("for "):
        own = [other for other in known if _agree(amount, other)]
        lasting = any(a.measure == "time" and a.before.endswith("for ") for a in known)
        if lasting and all(other.before.endswith(" in ") for other in own):
            yield absent(Code.NUMBER, f"for {amount.written}", contradicted=True)


def _elsewhere(amount: Amount, reading: Reading) -> bool:
    """It is cited in another form, or needs no source."""
    known = reading.evidence.quantities
    if amount.measure == "time":
        return any(math.isclose(amount.size, f.hours_apart) for f in known.frequencies)
    if amount.measure:
        # A dose is one tablet or one drop unless the note counts them.
        counted = any(other.measure == amount.measure for other in known.amounts)
        return amount.value == 1 and amount.measure in ("tablets", "drops") and not counted
    values: set[float | None] = {1, *_EMERGENCY_NUMBERS}  # "One" is mostly a pronoun.
    values |= {int(passage.date[:4]) for passage in reading.cited if passage.date}
    for date in known.dates:  # which may really be a score, such as 7/10
        values |= {date.month, date.day}
        values |= {century + date.year for century in (1900, 2000) if date.year is not None}
    for other in known.amounts:
        values.add(other.value * 1000)  # Platelets are charted in thousands.
        celsius, fahrenheit = sorted((other.value, amount.value))
        if 35 <= celsius <= 42 and abs(celsius * 1.8 + 32 - fahrenheit) < 0.2:
            return True
    return amount.value in values


def _unmatched(amount: Amount, spare: list[Amount], reading: Reading) -> Problem:
    if not reading.strict and _is_dose(amount, reading):
        return Arithmetic(*absent(Code.NUMBER, amount.written, contradicted=False))
    twins = [other for other in spare if other.value == amount.value and _alike(amount, other)]
    if twins:
        # "250 mg" of a 250 mg/5 mL liquid may be right.
        clipped = all(other.measure == f"{amount.measure}/volume" for other in twins)
        kind = Doubt if clipped else Problem
        return kind(Code.UNIT, f'The cited text says "{twins[0].written}", not "{amount.written}".')
    rivals = [other for other in spare if _rivals(amount, other)]
    excused = (
        any(_agree(amount, other) for other in reading.question.quantities.amounts)
        or _worked_out(amount, reading)
        or (_ROUGHLY.search(amount.before) and any(_near(amount, other) for other in rivals))
    )
    return absent(Code.NUMBER, amount.written, contradicted=bool(rivals) and not excused)


def _alike(amount: Amount, other: Amount) -> bool:
    """One unit could be a slip for the other, as mL for mg, but not tablets for weeks."""
    first, second = ((one.measure or "").partition("/")[0] for one in (amount, other))
    return first == second or (first in _DOSES and second in _DOSES)


def _rivals(amount: Amount, other: Amount) -> bool:
    if amount.measure and other.measure:
        return amount.measure == other.measure
    if _is_count(amount) != _is_count(other):
        return False  # "Your two medicines" has nothing to do with a level of 8.5.
    if _is_year(amount) != _is_year(other):
        return False
    return "time" not in (amount.measure, other.measure)


def _is_count(amount: Amount) -> bool:
    return not amount.measure and amount.written.isdigit() and amount.value <= _LARGEST_COUNT


def _is_year(amount: Amount) -> bool:
    return not amount.measure and 1900 <= amount.value <= 2100


def _near(amount: Amount, other: Amount) -> bool:
    if amount.measure and other.measure:
        return math.isclose(amount.size, other.size, rel_tol=_ROUNDING)
    return math.isclose(amount.value, other.value, rel_tol=_ROUNDING)


def _is_dose(amount: Amount, reading: Reading) -> bool:
    """Tablets times their strength, a volume times its concentration, or a share of a total."""
    known, schedules = reading.evidence.quantities.amounts, reading.evidence.quantities.frequencies
    rates = [a.size / a.hours for a in known if a.hours and a.measure == amount.measure]
    shares = (rate * schedule.hours_apart for rate in rates for schedule in schedules)
    if not amount.hours and any(math.isclose(amount.size, share) for share in shares):
        return True
    factors = {(amount.measure, "tablets"), (f"{amount.measure}/volume", "volume")}
    return any(
        (strength.measure, count.measure) in factors
        and math.isclose(amount.size, strength.size * count.size)
        for strength in known
        if strength.measure in (amount.measure, f"{amount.measure}/volume")
        for count in known
    )


def _worked_out(amount: Amount, reading: Reading) -> bool:
    """It may be a day's total, a sum or a difference."""
    known = reading.evidence.quantities
    same = [other for other in known.amounts if other.measure == amount.measure]
    if amount.hours:
        totals = (
            a.size * amount.hours / (f.hours_apart or 1) for a in same for f in known.frequencies
        )
        if any(math.isclose(amount.size, total) for total in totals):
            return True
    cued = _WORKED_OUT.search(reading.claim.text) or amount.before.endswith(" by ")
    sizes = {round(other.size or other.value, 6) for other in same}
    own = amount.size or amount.value
    return bool(cued) and any({round(own - x, 6), round(own + x, 6)} & sizes for x in sizes)
