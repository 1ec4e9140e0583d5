"""What can be wrong with a sentence."""

from enum import StrEnum
from typing import NamedTuple


class Code(StrEnum):
    NO_CITATION = "no_citation"
    WRONG_CITATION = "wrong_citation"
    CONTRADICTED = "contradicted"
    NOT_STATED = "not_stated"
    JUDGED = "judged_unsupported"
    NUMBER = "number_mismatch"
    UNIT = "unit_mismatch"
    FREQUENCY = "frequency_mismatch"
    DATE = "date_mismatch"
    DRUG = "drug_mismatch"
    DOSE = "dose_mismatch"
    SIDE = "side_mismatch"
    SUPERSEDED = "superseded"
    PERSON = "person_mismatch"
    ORDER = "order_mismatch"
    STATUS = "status_mismatch"
    DIRECTION = "direction_mismatch"


class Problem(NamedTuple):
    code: Code
    explanation: str  # may quote the record, so it is never logged


class Doubt(Problem):
    """Enough to withhold support from a sentence, but not to reject it."""


class Arithmetic(Doubt):
    """Not for the small model, which takes a number that was worked out for a wrong one."""


def absent(code: Code, written: str, *, contradicted: bool) -> Problem:
    kind = Problem if contradicted else Doubt
    return kind(code, f'The cited text does not say "{written}".')
