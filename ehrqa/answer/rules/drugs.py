"""Which drug, and whose dose."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ehrqa.answer.rules.problems import Code, Doubt, Problem
from ehrqa.answer.rules.reading import SET_ASIDE, Passage, Reading
from ehrqa.clinical.amounts import NUMBER, UNIT, Amount
from ehrqa.clinical.lay import drugs_meant
from ehrqa.clinical.quantities import Frequency, quantities

_INSULINS = {"glargine", "lispro", "aspart", "detemir", "degludec", "glulisine"}
_DOSES = ("mass", "mass/mass", "units", "moles")
_DOSE_FIRST = re.compile(rf"(?<![\d.])({NUMBER} ?{UNIT}) of (?:your |the )?([a-z-]{{4,60}})")
_ONE_PRODUCT = re.compile(r"[ /(-]{0,3}")  # between the names in "insulin glargine"
_DOSE_FOLLOWS = re.compile(r"[^\d;,.]{0,30}\d|\)?, \d")
_CURRENT = re.compile(r"\b(?:now|current(?:ly)?|take|continue)\b")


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
            amounts = [amount for amount in found.amounts if amount.measure in _DOSES]
            kinds = {"insulin"} if drugs & _INSULINS and passage is not reading.claim else set()
            yield Prescription(drugs | kinds, amounts, found.frequencies, passage.date)
        drugs = set()
