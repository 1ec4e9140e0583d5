"""Salted hashes by which a run knows a message or a patient, without holding either."""

import secrets
from collections.abc import Iterator
from itertools import product

from pydantic import BaseModel, Field

from ehrqa.charts.identity import names_of, patient_key, question_key
from ehrqa.hashing import digest
from ehrqa.inputs.sources import Note, Question
from ehrqa.reasons import Reason
from ehrqa.records import Case, one_line

STAND_IN = "\0forgotten"  # the id of every forgotten patient and message, in a join
_ANY = None
_TEXT_MAY_BE_CUT = (Reason.TOO_LARGE, Reason.UNREADABLE)


def finished_marks(salt: str, case: Case) -> Iterator[str]:
    """A case does not say whether its message named the patient or only a note, so both match."""
    return (digest(salt, case.case_id, _text(case), whose) for whose in _whose(case))


def forgotten_marks(salt: str, record: Case | Question) -> Iterator[str]:
    """Wider, as a failed case may have lost its text or its note."""
    text = _ANY if record.failure in _TEXT_MAY_BE_CUT else _text(record)
    return (digest(salt, record.case_id, text, whose) for whose in (_named(record), _ANY))


def failed_mark(salt: str, case_id: str) -> str:
    return digest(salt, case_id)


def marks_of_message(salt: str, record: Case | Question) -> Iterator[str]:
    """Any of these means that an earlier run dealt with it."""
    whose = [_named(record)] if record.patient_id else [_named(record), _ANY]
    return (digest(salt, record.case_id, *rest) for rest in product([_text(record), _ANY], whose))


def _text(record: Case | Question) -> list[str]:
    return [one_line(record.question), one_line(record.narrative)]


def _named(record: Case | Question) -> str:
    if record.patient_id:
        return patient_key(record.patient_id)
    return (isinstance(record, Question) and question_key(record)) or ""


def _whose(case: Case) -> list[str]:
    notes = {sentence.note_id for sentence in case.sentences}
    only = notes.pop() if len(notes) == 1 else None
    names = names_of(Note(note_id=only)) if only else ()
    return [_named(case), *(f"note:{name}" for name in names)]


class Forgotten(BaseModel):
    """What `ehrqa forget` leaves in the manifest."""

    salt: str = Field(default_factory=lambda: secrets.token_hex(16))
    marks: set[str] = set()  # of patients, and of their cases' ids and content digests
    messages: set[str] = set()  # for a run that skips this one
    cases: int = 0  # of those that the run would otherwise have
    pending: bool = False  # some files may still hold them

    def __bool__(self) -> bool:
        return bool(self.marks)

    def add_patient(self, patient_id: str) -> None:
        self.marks.add(digest(self.salt, patient_key(patient_id)))

    def add_case(self, record: Case | Question, message_salt: str) -> None:
        self.marks.add(digest(self.salt, "case", record.case_id))
        self.messages.update(forgotten_marks(message_salt, record))

    def add_content(self, content_digest: str) -> None:
        self.marks.add(digest(self.salt, "content", content_digest))

    def has_patient(self, patient_id: str | None) -> bool:
        if not (self and patient_id):
            return False
        return patient_id == STAND_IN or digest(self.salt, patient_key(patient_id)) in self.marks

    def has_case(self, case_id: str, patient_id: str | None = None) -> bool:
        """By id too, as other settings may leave a case without its patient."""
        by_id = bool(self) and digest(self.salt, "case", case_id) in self.marks
        return by_id or case_id == STAND_IN or self.has_patient(patient_id)

    def without_content(self, digests: list[str]) -> list[str]:
        return [one for one in digests if digest(self.salt, "content", one) not in self.marks]
