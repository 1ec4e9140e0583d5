"""Which drug, whose dose, and whether it is taken as the note says."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ehrqa.answer.rules.reading import SET_ASIDE, Code, Doubt, Passage, Problem, Reading
from ehrqa.clinical.cues import words
from ehrqa.clinical.quantities import NUMBER, UNIT, Amount, Frequency, quantities
from ehrqa.clinical.wording import drugs_meant

_INSULINS = {"glargine", "lispro", "aspart", "detemir", "degludec", "glulisine"}
_DOSE_MEASURES = ("mass", "mass/mass", "mass/area", "units", "units/mass", "moles", "volume")
_DOSE_FIRST = re.compile(rf"(?<![\d.])({NUMBER} ?{UNIT}) of (?:your |the )?([a-z-]{{4,60}})")
_ONE_PRODUCT = re.compile(r"[ /(-]{0,3}")  # between the names in "insulin glargine"
_DOSE_FOLLOWS = re.compile(r"[^\d;,.]{0,30}\d|\)?, \d")
_CURRENT = re.compile(r"\b(?:now|current(?:ly)?|take|continue)\b")
_DAY = 24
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


class Prescription(NamedTuple):
    drugs: set[str]
    doses: list[Amount]
    schedules: list[Frequency]
    date: str


def names(reading: Reading) -> Iterator[Problem]:
    said, known = reading.drugs(reading.claim.text), set(reading.drugs(reading.evidence.text))
    words = tuple(set(re.findall("[a-z]{4,}", reading.evidence.text)))
    for drug in said:
        # Notes clip names, as in "ceftri", and name the kind where a patient is told "insulin".
        if drug in known or drug.startswith(words) or (drug == "insulin" and known & _INSULINS):
            continue
        # "No NSAIDs" speaks of ibuprofen, unless the text names other NSAIDs.
        is_member = drugs_meant(reading.evidence.text, [drug, *known - set(said)]) == [drug]
        is_aside = SET_ASIDE.search(reading.claim.text.partition(drug)[0])
        is_denied = is_aside and drug in reading.drugs(reading.question.text)
        kind = Doubt if is_member or is_denied else Problem
        yield kind(Code.DRUG, f'The cited text does not mention "{drug}".')


def doses(reading: Reading) -> Iterator[Problem]:
    """A dose or schedule that is in the cited text, but for another drug or an earlier time."""
    known = [one for passage in reading.cited for one in _prescriptions(passage, reading)]
    for said in _prescriptions(reading.claim, reading):
        drug = min(said.drugs)
        own = [other for other in known if other.drugs & said.drugs]
        others = [other for other in known if not other.drugs & said.drugs]
        for dose in said.doses[:1]:
            giving = [one for one in own if _gives(one, dose)]
            if not giving and any(_gives(other, dose) for other in others):
                yield Problem(Code.DOSE, f'The cited text gives "{dose.written}" for another drug.')
            newest = max((one.date for one in own if one.doses), default="")
            outdated = giving and all("" < one.date < newest for one in giving)
            if outdated and len(said.doses) == 1 and _CURRENT.search(reading.claim.text):
                yield Problem(Code.SUPERSEDED, f"A later note gives another dose of {drug}.")
        for schedule in said.schedules[:1]:
            own_hours = {f.hours_apart for one in own for f in one.schedules}
            other_hours = {f.hours_apart for one in others for f in one.schedules}
            vague = schedule.loose and min(own_hours, default=0) < schedule.hours_apart
            if own_hours and schedule.hours_apart in other_hours - own_hours and not vague:
                written = schedule.written
                yield Problem(Code.DOSE, f'The cited text does not give "{written}" for {drug}.')


def _gives(prescription: Prescription, dose: Amount) -> bool:
    return any(dose.equals(other) or dose.value == other.value for other in prescription.doses)


def _prescriptions(passage: Passage, reading: Reading) -> Iterator[Prescription]:
    """Each drug that a number follows, with the doses and schedules up to the next drug."""
    text = _DOSE_FIRST.sub(r"\2 \1", passage.text)
    drugs: set[str] = set()
    for drug, following in pairwise([*reading.vocabulary.mentions(text), None]):
        assert drug
        drugs.update(drug.generics)
        rest = text[drug.end : following.start if following else None]
        if following and _ONE_PRODUCT.fullmatch(rest):
            continue
        if _DOSE_FOLLOWS.match(rest):
            found = quantities(rest)
            amounts = [amount for amount in found.amounts if amount.measure in _DOSE_MEASURES]
            kinds = {"insulin"} if drugs & _INSULINS and passage is not reading.claim else set()
            yield Prescription(drugs | kinds, amounts, found.frequencies, passage.date)
        drugs = set()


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
    return [amount for amount in quantities(text).amounts if amount.measure in _DOSE_MEASURES]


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
