"""Salted hashes by which a run knows a message or a patient, without holding either."""

import secrets
from collections.abc import Iterator

from pydantic import BaseModel, Field

from ehrqa.charts.identity import names_of, patient_key
from ehrqa.hashing import digest
from ehrqa.inputs.limits import MAX_QUESTION_CHARS
from ehrqa.inputs.sources import Note, Question
from ehrqa.records import Case, one_line

STAND_IN = "\0forgotten"  # the id of every forgotten patient and message, in a join


def message_mark(salt: str, record: Case | Question) -> str:
    return digest(salt, record.case_id, _text(record), _whose(record))


def finished_marks(salt: str, record: Case | Question) -> Iterator[str]:
    """A case does not say whether its message named the patient or only a note, so both match."""
    yield message_mark(salt, record)
    if isinstance(record, Case):
        notes = {s.note_id for s in record.sentences} or {n.note_id for n in record.unread_notes}
        if len(notes) == 1 and (only := notes.pop()):
            for name in names_of(Note(note_id=only)):
                yield digest(salt, record.case_id, _text(record), f"note:{name}")


def failed_mark(salt: str, case_id: str) -> str:
    return digest(salt, case_id)


def _text(record: Case | Question) -> list[str]:
    """As its case has it, which keeps none of a message that is too long."""
    texts = record.question, record.narrative
    return ["", ""] if max(map(len, texts)) > MAX_QUESTION_CHARS else list(map(one_line, texts))


def _whose(record: Case | Question) -> str:
    """With neither a patient nor a note's id, only the sentences tell whose a message is."""
    if record.patient_id:
        return patient_key(record.patient_id)
    if isinstance(record, Case):
        return record.sentences_digest
    return f"note:{record.note_id or ''}"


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
        self.messages.update(finished_marks(message_salt, record))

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
