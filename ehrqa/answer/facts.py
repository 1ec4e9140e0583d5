"""Details that must be in the cited text. An entailment model often overlooks them."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ehrqa.clinical.drugs import drug_mentions
from ehrqa.clinical.quantities import Amount, Date, Frequency, Quantities, quantities
from ehrqa.clinical.wording import plain

_DOSES = ("mass", "mass/kg", "units", "meq")
# "Left in place" and "right away" name no side.
_SIDE = re.compile(
    r"(?<!patient )\b(left|right)\b(?! (?:in|the|a|an|to|at|on|against|open|alone|untreated"
    r"|away|after|before|now)\b)(?:[ -]sided?)?(?: (\w+))?"
)
_OPPOSITE = {"left": "right", "right": "left"}


class Problem(NamedTuple):
    code: str
    explanation: str  # may quote the record, so it is never logged


def mismatch(claim: str, cited: str) -> Problem | None:
    """The first detail of a claim that the cited text does not have."""
    said, known = plain(claim).lower(), plain(cited).lower()
    checks = (_quantities, _drugs, _doses, _sides)
    return next((problem for check in checks for problem in check(said, known)), None)


def _absent(code: str, written: str) -> Problem:
    return Problem(code, f'The cited text does not say "{written}".')


def _quantities(claim: str, cited: str) -> Iterator[Problem]:
    said, known = quantities(claim), quantities(cited)
    for date in said.dates:
        if not _has_date(known.dates, date):
            yield _absent("date_mismatch", date.written)
    for amount in said.amounts:
        if not _has_amount(known, amount):
            same_number = amount.value in (other.value for other in known.amounts)
            yield _absent("unit_mismatch" if same_number else "number_mismatch", amount.written)
    # "Daily" has too many paraphrases to insist on, unless another schedule is given.
    schedules = {other.hours_apart for other in known.frequencies} or {24}
    for frequency in said.frequencies:
        if frequency.hours_apart not in schedules:
            yield _absent("frequency_mismatch", frequency.written)


def _has_date(known: list[Date], date: Date) -> bool:
    # A day without a year may take it from elsewhere, such as the date of the note.
    years = {other.year for other in known}
    return any(
        date.month == other.month
        and date.day in (None, other.day)
        and (date.year in (None, other.year) or (other.year is None and date.year in years))
        for other in known
    )


def _has_amount(known: Quantities, amount: Amount) -> bool:
    if amount.measure:
        return any((amount.measure, amount.size) == (a.measure, a.size) for a in known.amounts)
    values = {other.value for other in known.amounts}
    years = {
        century + date.year
        for date in known.dates
        if date.year is not None
        for century in (1900, 2000)
    }
    # "One" is as often a pronoun or an article, so only another count speaks against it.
    uncounted = amount.value == 1 and not values & set(range(2, 10))
    return amount.value in values | years or uncounted


def _drugs(claim: str, cited: str) -> Iterator[Problem]:
    # Notes name the kind of insulin where a patient is told "insulin".
    cited = re.sub(r"\b(?:glargine|lispro|aspart|detemir|degludec|nph)\b", r"insulin \g<0>", cited)
    words = tuple(re.findall("[a-z]{4,}", cited))
    for drug in drug_mentions(claim):
        if not drug[0].startswith(words):  # Notes clip names, as in "tacro".
            yield Problem("drug_mismatch", f'The cited text does not mention "{drug[0]}".')


def _doses(claim: str, cited: str) -> Iterator[Problem]:
    """A dose or schedule that is in the cited text, but for another drug."""
    known = list(_prescriptions(cited))
    for drug, doses, schedules in _prescriptions(claim):
        own_doses = {dose.size for name, found, _ in known if name == drug for dose in found}
        own_hours = {f.hours_apart for name, _, found in known if name == drug for f in found}
        wrong = [dose.written for dose in doses[:1] if own_doses and dose.size not in own_doses]
        wrong += [f.written for f in schedules[:1] if own_hours and f.hours_apart not in own_hours]
        if wrong:
            yield Problem("dose_mismatch", f'The cited text does not give "{wrong[0]}" for {drug}.')


def _prescriptions(text: str) -> Iterator[tuple[str, list[Amount], list[Frequency]]]:
    """Each drug that a number follows, with the doses and schedules up to the next drug."""
    for drug, following in pairwise([*drug_mentions(text), None]):
        assert drug
        rest = text[drug.end() : following.start() if following else None].strip()
        if rest[:1].isdigit():
            found = quantities(rest)
            yield drug[0], [a for a in found.amounts if a.measure in _DOSES], found.frequencies


def _sides(claim: str, cited: str) -> Iterator[Problem]:
    known = _SIDE.findall(cited)
    sides = {side for side, _ in known}
    for side, part in _SIDE.findall(claim):
        other = _OPPOSITE[side]
        swapped_part = part and (other, part) in known and (side, part) not in known
        if swapped_part or sides == {other}:
            yield Problem("side_mismatch", f'The cited text says "{other}" here, not "{side}".')
