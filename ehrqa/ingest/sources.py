"""What the readers of tables, text folders and FHIR yield."""

from dataclasses import dataclass
from datetime import datetime

from ehrqa.records import Record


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
