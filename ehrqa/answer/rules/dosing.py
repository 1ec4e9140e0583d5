"""A dose that has the cited number, but is not taken as the note says."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ehrqa.answer.rules.poles import words
from ehrqa.answer.rules.problems import Code, Doubt, Problem
from ehrqa.answer.rules.reading import Reading
from ehrqa.clinical.amounts import Amount
from ehrqa.clinical.quantities import quantities

_DAY = 24
_DOSES = ("mass", "mass/mass", "mass/area", "units", "units/mass", "moles", "volume")
_NAME = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_SHORT = "(?:mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)"
_RECURRING = words(
    rf"{_NAME}s|(?:every|each) (?:other )?{_NAME}|(?:every |q ?)(?!sat|sun){_SHORT}|m/?w/?f"
    rf"|(?:{_NAME}|{_SHORT})(?:/|, ?| and )(?:{_NAME}|{_SHORT})"
)
_WEEKDAY = words(rf"{_NAME}|{_RECURRING.pattern}")
_WEEKLY = words(rf"week(?:ly)?|{_WEEKDAY.pattern}")
_OTHER_DAYS = re.compile(
    r";|\b(?:(?:other|remaining) days|rest of|except|otherwise|then|hold|skip)\b"
)
_DIVIDED = words(r"divided?|div|split")
_A_TOTAL = words(
    rf"{_DIVIDED.pattern}|total|in all|spread|max\w*|limit|exceed|more than"
    r"|in \w+ doses|up to|under|in (?:a day|24 hours)"
)
_EACH_DOSE = words("(?:each|per|a|every) dose|at a time|each time")
_AS_NEEDED = words("(?:as|if|when) (?:needed|required|necessary)")
_OPTIONAL = words(r"need\w*|required|necessary|if|when(?:ever)?|can|may|up to|more than|at most")


def weekdays(reading: Reading) -> Iterator[Problem]:
    claim, orders = reading.claim, _orders(reading)
    if _RECURRING.search(claim.text) and not _WEEKDAY.search(reading.evidence.text):
        yield Doubt(Code.FREQUENCY, "The cited text does not name these days.")
    daily = any(one.hours_apart <= _DAY for one in claim.quantities.frequencies) or any(
        dose.hours == _DAY for dose in _doses(claim.text)
    )
    if not daily or _WEEKLY.search(claim.text):
        return
    for order in orders:
        often = any(one.hours_apart <= _DAY for one in quantities(order).frequencies)
        if _WEEKDAY.search(order) and not often:
            # "On Monday" may be the day that it starts.
            sure = len(orders) == 1 and _RECURRING.search(order) and not _OTHER_DAYS.search(order)
            kind = Problem if sure else Doubt
            yield kind(Code.FREQUENCY, "The cited text gives it on certain days, not every day.")


def totals(reading: Reading) -> Iterator[Problem]:
    """A day's total, given as each of several doses."""
    daily: list[Amount] = []
    single: list[Amount] = []
    for order in _orders(reading):
        doses, divided = _doses(order), _DIVIDED.search(order)
        shared = _doses(order[: divided.start()])[-1:] if divided else []
        for dose in doses:
            (daily if dose.hours == _DAY or dose in shared else single).append(dose)
    if _A_TOTAL.search(reading.claim.text):
        return
    for clause in reading.claim.clauses:
        hours = [one.hours_apart for one in quantities(clause.text).frequencies]
        repeated = max(hours, default=_DAY) < _DAY or _EACH_DOSE.search(clause.text)
        for dose in _doses(clause.text) if repeated else []:
            if (
                not dose.hours
                and any(map(dose.equals, daily))
                and not any(map(dose.equals, single))
            ):
                yield Problem(Code.UNIT, f'"{dose.written}" is the total for a day, not one dose.')


def as_needed(reading: Reading) -> Iterator[Problem]:
    claim = reading.claim
    if (
        claim.quantities.frequencies
        and not _OPTIONAL.search(claim.text)
        and any(map(_AS_NEEDED.search, _orders(reading)))
    ):
        yield Doubt(Code.FREQUENCY, "The cited text gives it only as needed.")


def tablets(reading: Reading) -> Iterator[Problem]:
    """A tablet's strength as the dose, where the note gives half of one, or two."""
    said = reading.claim.quantities
    if not said.frequencies or any(amount.measure == "tablets" for amount in said.amounts):
        return
    for order in _orders(reading):
        counts = {one.value for one in quantities(order).amounts if one.measure == "tablets"}
        doses = _doses(order)
        if counts - {1} and len(doses) == 1 and any(map(doses[0].equals, said.amounts)):
            yield Doubt(Code.DOSE, "The cited text also says how many tablets to take.")


def _doses(text: str) -> list[Amount]:
    return [amount for amount in quantities(text).amounts if amount.measure in _DOSES]


def _orders(reading: Reading) -> list[str]:
    """The cited text from each of the claim's drugs to the next drug, or else all of it."""
    said = set(reading.drugs(reading.claim.text))
    orders = []
    for passage in reading.cited:
        drugs = list(reading.vocabulary.mentions(passage.body))
        starts, names = [0], [set(drugs[0].generics)] if drugs else []
        for drug, following in pairwise(drugs):
            if re.search(r"\w", passage.body[drug.end : following.start]):
                starts.append(following.start)
                names.append(set())
            names[-1].update(following.generics)
        for start, end, named in zip(starts, [*starts[1:], None], names, strict=False):
            if named & said:
                orders.append(f"{passage.heading}: {passage.body[start:end]}")
    return orders or [passage.text for passage in reading.cited]
