"""Questions and notes from one file of any supported format, as a stream."""

from collections.abc import Iterator, Mapping
from datetime import time
from functools import partial
from itertools import islice
from typing import Any, Literal, get_args

from ehrqa.config import InputSettings, NoteColumn, QuestionColumn
from ehrqa.errors import InputError
from ehrqa.ingest.cells import BadValue, as_id, as_sentences, as_text
from ehrqa.ingest.columns import Columns
from ehrqa.ingest.dates import as_moment
from ehrqa.ingest.fhir_messages import read_messages
from ehrqa.ingest.fhir_notes import read_fhir_notes
from ehrqa.ingest.limits import MAX_NOTE_CHARS
from ehrqa.ingest.sources import Binary, Note, Question, Skipped, is_listed, unreadable
from ehrqa.ingest.tables import JSON_ENDINGS, Row, read_rows
from ehrqa.ingest.text_files import BOM, open_text, read_json_records, wrong_encoding
from ehrqa.records import Reason
from ehrqa.storage import Location

ENDINGS = (".csv", ".tsv", ".txt", ".parquet", *JSON_ENDINGS)
_RECORDS_TO_TELL_BY = 100
_Content = Literal["unknown_file_type", "empty_file", "text", "table", "fhir", "export log"]


def is_readable(file: Location) -> bool:
    return file.suffix in ENDINGS


def read_questions(file: Location, settings: InputSettings) -> Iterator[Question | Skipped]:
    match _content(file):
        case "unknown_file_type" | "empty_file" as reason:
            yield Skipped(reason)
        case "fhir":
            yield from read_messages(file, settings)
        case "table" | "text":  # Excel saves tab-separated tables as .txt.
            required: list[tuple[str, ...]] = [("case_id",), ("question", "narrative")]
            columns = _columns(get_args(QuestionColumn), settings.columns, required, "columns")
            for row in read_rows(file, settings.encoding, columns):
                yield _question(row, settings)


def read_notes(file: Location, settings: InputSettings) -> Iterator[Note | Binary | Skipped]:
    match _content(file):
        case "unknown_file_type" | "empty_file" as reason:
            yield Skipped(reason)
        case "fhir":
            yield from read_fhir_notes(file, settings)
        case "text":
            _refuse_exclusions(file, settings, "exclude_types", "exclude_security_labels")
            yield _text_file(file, settings.encoding)
        case "table":
            _refuse_exclusions(file, settings, "exclude_security_labels")
            required: list[tuple[str, ...]] = [("note_id",), ("text",)]
            if settings.note_columns.get("patient_id") != "":
                required.append(("patient_id",))
            if settings.exclude_types:
                required.append(("type",))
            fields = get_args(NoteColumn)
            columns = _columns(fields, settings.note_columns, required, "note_columns")
            for row in read_rows(file, settings.encoding, columns):
                yield _note(row, settings)


def _content(file: Location) -> _Content:
    if not is_readable(file):
        return "unknown_file_type"
    if file.suffix not in JSON_ENDINGS:
        return "text" if file.suffix == ".txt" else "table"
    try:
        records = islice(read_json_records(file, "utf-8"), _RECORDS_TO_TELL_BY)
        if (opening := next(records, None)) is None:
            return "empty_file"
        first = opening[1] or next((record for _, record in records if record), {})
    except InputError:  # FHIR is UTF-8. The table's reader names the fault, if it is one.
        return "table"
    if "resourceType" in first:
        return "fhir"
    if first.keys() >= {"exportId", "eventId"} or first.keys() >= {"transactionTime", "output"}:
        return "export log"
    return "table"


def _columns(
    fields: tuple[str, ...], mapped: Mapping[Any, str], required: list[tuple[str, ...]], name: str
) -> Columns:
    names = {field: column for field in fields if (column := mapped.get(field, field))}
    # A column that the user named must be there: a misspelt asked_at would lift the time limit.
    named = [(field,) for field, column in mapped.items() if column]
    return Columns(names, required, f"input.{name}", named)


def _refuse_exclusions(file: Location, settings: InputSettings, *names: str) -> None:
    for name in names:
        if getattr(settings, name):
            raise InputError(
                f"input.{name} cannot be applied to {file}, whose format has no such field. "
                "Take those notes out of the input yourself, and remove the setting"
            )


def _question(row: Row, settings: InputSettings) -> Question:
    case_id = patient_id = None
    try:
        case_id = row.get("case_id", as_id)
        if row.damage or not case_id:
            raise BadValue(row.damage or "case_id is empty")
        patient_id = row.get("patient_id", as_id)
        note = row.get("note", as_text)
        if len(note) > MAX_NOTE_CHARS:
            return Question(case_id=case_id, patient_id=patient_id, failure=Reason.TOO_LARGE)
        return Question(
            case_id=case_id,
            question=row.get("question", as_text).strip(),
            narrative=row.get("narrative", as_text).strip(),
            patient_id=patient_id,
            note_id=row.get("note_id", as_id),
            asked_at=row.get("asked_at", partial(as_moment, settings=settings, day_means=time.max)),
            note=note if note.strip() else None,
            sentences=row.get("sentences", as_sentences),
        )
    except BadValue as problem:
        return unreadable(row.file, row.number, f"{row.place}: {problem}", case_id, patient_id)


def _note(row: Row, settings: InputSettings) -> Note | Skipped:
    if row.damage:
        if row.file.suffix in JSON_ENDINGS:
            return Skipped("unreadable_record")
        raise InputError(f"{row.place}: {row.damage}")  # The note above may have been cut short.
    try:
        if settings.exclude_types and is_listed([row.get("type", as_text)], settings.exclude_types):
            return Skipped("excluded_type")
        note_id, patient_id = row.get("note_id", as_id), row.get("patient_id", as_id)
        text = row.get("text", as_text)
    except BadValue:
        return Skipped("unreadable_record")
    if not note_id:
        return Skipped("no_id")
    try:
        date = row.get("date", partial(as_moment, settings=settings))
    except BadValue:
        return Skipped("unreadable_date")
    return _screen(Note(note_id=note_id, patient_id=patient_id, text=text, date=date))


def _text_file(file: Location, encoding: str) -> Note | Skipped:
    with open_text(file, encoding) as stream:
        text = stream.read(len(BOM) + MAX_NOTE_CHARS + 1).removeprefix(BOM)
    if "\0" in text:  # UTF-16 without its mark passes for UTF-8.
        raise wrong_encoding(file, encoding)
    return _screen(Note(note_id=file.name[: file.name.lower().rindex(".txt")], text=text))


def _screen(note: Note) -> Note | Skipped:
    if len(note.text) > MAX_NOTE_CHARS:
        return Skipped("too_large")
    return note if note.text.strip() else Skipped("no_text")
