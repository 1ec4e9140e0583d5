"""Keeps forgotten patients out of a join's staging.

Their records leave blanks behind. A blank question holds its place, so no other case changes its
shard. A blank note still shows that a note id or a Binary is somebody else's.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ehrqa.charts.exchange import Exchange, R, Send
from ehrqa.inputs.sources import Binary, Note, Person, Question
from ehrqa.reasons import Reason
from ehrqa.records import Record
from ehrqa.runs.marks import STAND_IN, Forgotten

_BLANK_QUESTION = Question(case_id=STAND_IN, patient_id=STAND_IN, failure=Reason.UNREADABLE)


@dataclass(frozen=True)
class Veiled:
    exchange: Exchange
    forgotten: Forgotten

    @contextmanager
    def sending(self, channel: str, sender: str) -> Iterator[Send]:
        with self.exchange.sending(channel, sender) as send:
            yield lambda part, record: send(part, self._veil(record))

    def receive(self, channel: str, part: int, kind: type[R]) -> Iterator[R]:
        return self.exchange.receive(channel, part, kind)

    def _veil(self, record: Record) -> Record:
        is_gone = self.forgotten.has_patient
        match record:
            case Question() if self.forgotten.has_case(record.case_id, record.patient_id):
                return _BLANK_QUESTION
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
