"""Keeps forgotten patients out of a join's staging.

Their records leave blanks behind. A blank question holds its place, so no other case changes its
shard. A blank note still shows that a note id or a Binary is somebody else's.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import cast

from ehrqa.charts.exchange import Exchange, R, Send
from ehrqa.charts.identity import question_key
from ehrqa.hashing import digest
from ehrqa.inputs.sources import Binary, Note, Person, Question
from ehrqa.records import Record
from ehrqa.runs.marks import STAND_IN, Forgotten


@dataclass(frozen=True)
class Veiled:
    exchange: Exchange
    forgotten: Forgotten

    @contextmanager
    def sending(self, channel: str, sender: str) -> Iterator[Send]:
        with self.exchange.sending(channel, sender) as send:
            yield lambda part, record: send(part, self._veil(record))

    def receive(self, channel: str, part: int, kind: type[R]) -> Iterator[R]:
        records = self.exchange.receive(channel, part, kind)
        if kind is not Question:
            return records
        return cast(Iterator[R], self._regrouped(cast(list[Question], list(records))))

    def _regrouped(self, questions: list[Question]) -> Iterator[Question]:
        """A blank goes with any message that is left of its chart, as the original did."""
        left = {self._chart(q): q for q in questions if q.case_id != STAND_IN}
        for question in questions:
            is_blank = question.case_id == STAND_IN and question.note_id
            twin = left.get(question.note_id) if is_blank else None
            yield twin.model_copy(update={"case_id": STAND_IN}) if twin else question

    def _chart(self, question: Question) -> str | None:
        """A bucket's cases are ordered by chart, so a blank needs a name for its own."""
        key = question_key(question)
        return key and digest(self.forgotten.salt, "chart", key)

    def _veil(self, record: Record) -> Record:
        is_gone = self.forgotten.has_patient
        match record:
            case Question() if self.forgotten.has_case(record.case_id, record.patient_id):
                return Question(case_id=STAND_IN, note_id=self._chart(record))
            case Note() if is_gone(record.patient_id):
                # With some text, a message that names only this note is seen to be the patient's.
                blank = {"patient_id": STAND_IN, "text": "Erased.", "pointers": [], "owners": []}
                return record.model_copy(update=blank | {"stated_patient": []})
            case Person() if is_gone(record.patient_id):
                kept = {name: getattr(record, name) for name in ("sender", "version", "left_out")}
                return Person(patient_id=STAND_IN, **kept)
            case Binary(owner=owner) if owner and owner.kind == "Patient" and is_gone(owner.id):
                owner = owner.model_copy(update={"id": STAND_IN})
                return record.model_copy(update={"owner": owner})
        return record
