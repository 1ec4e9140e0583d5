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
    INSTRUCTION = "instruction_not_stated"
    PIECED = "pieced_together"
    LANGUAGE = "other_language"


class Problem(NamedTuple):
    code: Code
    explanation: str  # may quote the record, so it is never logged


class Doubt(Problem):
    """Enough to withhold support from a sentence, but not to reject it."""


def absent(code: Code, written: str, kind: type[Problem] = Problem) -> Problem:
    return kind(code, f'The cited text does not say "{written}".')
