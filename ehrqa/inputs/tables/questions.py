"""A table's rows as questions."""

from collections.abc import Iterator
from datetime import time
from functools import partial
from typing import get_args

from ehrqa.config import InputSettings, QuestionColumn
from ehrqa.inputs.cells import BadValue, as_id, as_sentences, as_text, is_missing
from ehrqa.inputs.dates import as_moment
from ehrqa.inputs.limits import MAX_NOTE_CHARS
from ehrqa.inputs.sources import Question, unreadable
from ehrqa.inputs.tables.columns import UNREAD, Columns
from ehrqa.inputs.tables.rows import Row, read_rows, refuse_unread_patient_column
from ehrqa.reasons import Reason
from ehrqa.storage import Location

_USUAL = [field for field in get_args(QuestionColumn) if field not in ("proxy", "message_id")]
_NO_PROXY = {"0", "f", "false", "n", "no", "patient", "pt", "self"}


def read_question_table(file: Location, settings: InputSettings) -> Iterator[Question]:
    required: list[tuple[str, ...]] = [("case_id",), ("question", "narrative")]
    columns = Columns.of(_USUAL, settings.columns, required, "input.columns")
    for row in read_rows(file, settings.encoding, columns):
        question = read_question(row, settings)
        by_note_alone = not (question.patient_id or question.note or question.sentences)
        if question.note_id and by_note_alone and "patient_id" not in settings.columns:
            refuse_unread_patient_column(row, "input.columns")
            question = _unless_patient_is_unread(question, row)
        yield question


def _unless_patient_is_unread(question: Question, row: Row) -> Question:
    for field, value in row.values.items():
        if field.startswith(UNREAD) and not is_missing(value):
            problem = (
                f"{row.place}: patient_id is empty, though {field.removeprefix(UNREAD)} is not"
            )
            return unreadable(row.file, row.number, problem, question.case_id)
    return question


def read_question(row: Row, settings: InputSettings) -> Question:
    case_id = patient_id = None
    narrative = ""  # It is kept if another cell is bad, so that the case can still be routed.
    try:
        case_id = row.get("case_id", as_id)
        if row.damage or not case_id:
            raise BadValue(row.damage or "case_id is empty")
        narrative = row.get("narrative", as_text).strip()
        patient_id = row.get("patient_id", as_id)
        note = row.get("note", as_text)
        is_too_large = len(note) > MAX_NOTE_CHARS
        return Question(
            case_id=case_id,
            question=row.get("question", as_text).strip(),
            narrative=narrative,
            patient_id=patient_id,
            note_id=row.get("note_id", as_id),
            asked_at=row.get("asked_at", partial(as_moment, settings=settings, day_means=time.max)),
            note=note if note.strip() and not is_too_large else None,
            sentences=row.get("sentences", as_sentences),
            failure=Reason.TOO_LARGE if is_too_large else None,
            by_proxy=row.get("proxy", partial(_is_proxy, patient_id=patient_id)),
            message_id=row.get("message_id", as_id),
        )
    except BadValue as problem:
        failed = unreadable(row.file, row.number, f"{row.place}: {problem}", case_id, patient_id)
        return failed.model_copy(update={"narrative": narrative})


def _is_proxy(value: object, patient_id: str | None) -> bool:
    """The column may hold a flag, a relationship, or the sender's own id."""
    if isinstance(value, bool) or is_missing(value):
        return value is True
    text = as_text(value).strip()
    return text != patient_id and text.lower() not in _NO_PROXY
