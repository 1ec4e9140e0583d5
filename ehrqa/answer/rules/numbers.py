"""Each number of a claim, with its whole unit, against those that are cited."""

import math
from collections.abc import Iterator

from ehrqa.answer.rules.problems import Code, Doubt, Problem, absent
from ehrqa.answer.rules.reading import SET_ASIDE, Reading
from ehrqa.clinical.amounts import Amount, with_header_units

_EMERGENCY_NUMBERS = (911, 988, 999)
_DOSES = ("mass", "volume", "units", "moles")


def amounts(reading: Reading) -> Iterator[Problem]:
    said, known = reading.claim.quantities.amounts, reading.evidence.quantities.amounts
    for amount in said:
        if any(_agree(amount, other) for other in known):
            yield from _unit_added(amount, reading)
            yield from _borrowed_duration(amount, known)
        elif not _elsewhere(amount, reading):
            # "Not 25 mg" may deny the patient's own number.
            is_asked = any(_agree(amount, other) for other in reading.question.quantities.amounts)
            is_count = not (amount.measure or known) and amount.value in (2, 3)  # "your two pills"
            kind = Doubt if is_count or (is_asked and SET_ASIDE.search(amount.before)) else Problem
            is_unit = any(amount.value == other.value for other in known)
            yield absent(Code.UNIT if is_unit else Code.NUMBER, amount.written, kind)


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
                yield absent(Code.UNIT, amount.written)
        elif amount.measure in _DOSES:
            yield absent(Code.UNIT, amount.written, Doubt)


def _borrowed_duration(amount: Amount, known: list[Amount]) -> Iterator[Problem]:
    """The claim has "for 2 weeks", where the note has "for 6 weeks, follow-up in 2 weeks"."""
    if amount.measure == "time" and amount.before.endswith("for "):
        own = [other for other in known if _agree(amount, other)]
        lasting = any(a.measure == "time" and a.before.endswith("for ") for a in known)
        if lasting and all(other.before.endswith(" in ") for other in own):
            yield absent(Code.NUMBER, f"for {amount.written}")


def _elsewhere(amount: Amount, reading: Reading) -> bool:
    """It is cited in another form, or needs no source."""
    known = reading.evidence.quantities
    if amount.measure == "time":
        spans = [*(f.hours_apart for f in known.frequencies), *(a.hours for a in known.amounts)]
        return any(math.isclose(amount.size, hours or 0) for hours in spans)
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
