"""What the readers of tables, text folders and FHIR yield."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from ehrqa.records import Reason, Record, one_line
from ehrqa.storage import Location


class Question(Record):
    case_id: str
    question: str = ""
    narrative: str = ""
    patient_id: str | None = None
    note_id: str | None = None
    asked_at: datetime | None = None  # always with a time zone
    note: str | None = None
    sentences: list[str] | None = None
    failure: str | None = None  # a Reason, for a row that has an id but is otherwise unreadable
    problem: str | None = None  # the place and cause of that failure, safe to print


class Note(Record):
    note_id: str
    patient_id: str | None = None
    text: str = ""
    date: datetime | None = None  # always with a time zone
    binary_id: str | None = None  # the FHIR Binary that holds the text, when it is not inline


class Binary(Record):
    """The text of a FHIR Binary, which a note in any file of the export may point to."""

    binary_id: str
    text: str = ""
    skipped: str | None = None  # why it has no text


@dataclass(frozen=True)
class Skipped:
    """Something left out on purpose. The summary counts these by reason."""

    reason: str


def unreadable(
    file: Location, line: int, problem: str, case_id: str | None, patient_id: str | None = None
) -> Question:
    """A failed question. One without an id is named after its place, so that it is still seen."""
    return Question(
        case_id=case_id or f"{file.name[-200:]}:{line}",
        patient_id=patient_id,
        failure=Reason.UNREADABLE,
        problem=problem,
    )


def is_listed(names: Iterable[str], excluded: Iterable[str]) -> bool:
    """Whether an exclusion setting names any of these, whatever their case and spacing."""
    listed = {one_line(name).casefold() for name in excluded}
    return any(name and one_line(name).casefold() in listed for name in names)
