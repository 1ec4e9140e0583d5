"""Patients' Communication resources as questions."""

from collections.abc import Iterator
from datetime import time

from ehrqa.config import InputSettings
from ehrqa.ingest.cells import BadValue
from ehrqa.ingest.fhir import MALFORMED, Resource, find, read_resources, text_at
from ehrqa.ingest.fhir_attachments import inline_text
from ehrqa.ingest.sources import Question, Skipped, unreadable
from ehrqa.storage import Location

_SKIPPED_STATUSES = {
    "entered-in-error": "entered_in_error",
    "preparation": "not_sent",
    "not-done": "not_sent",
}


def read_messages(file: Location, settings: InputSettings) -> Iterator[Question | Skipped]:
    last_fault = 0
    for line, resource in read_resources(file):
        case_id = None
        try:
            if resource is None:
                raise BadValue("not a FHIR resource")
            if resource.kind == "Communication":
                case_id = f"Communication/{resource.id}"
                yield from _message(case_id, resource, settings)
        except MALFORMED as problem:
            if case_id or line != last_fault:  # A Bundle's entries share the id of its line.
                yield unreadable(file, line, f"{file}, line {line}: {problem}", case_id)
            last_fault = last_fault if case_id else line


def _message(case_id: str, resource: Resource, settings: InputSettings) -> list[Question | Skipped]:
    if reason := _SKIPPED_STATUSES.get(resource.code("status")):
        return [Skipped(reason)]
    kind, sender = resource.party("sender")
    subject = resource.patient_id()
    # Only a patient can be both the sender and the subject, so that settles an untyped reference.
    if kind != "Patient" and (kind or not sender or sender != subject):
        return [Skipped("not_from_patient")]
    if find(resource.json, "subject.reference") and sender and sender != subject:
        raise BadValue("sender and subject differ, so it is unclear whose chart may be read")
    parts = [_payload_text(payload) for payload in find(resource.json, "payload")]
    if not parts:  # the head of a thread
        return [Skipped("no_text")]
    narrative = "\n\n".join(part.strip() for part in parts if isinstance(part, str)).strip()
    lost = [part for part in parts if isinstance(part, Skipped)]
    if lost and not narrative:
        raise BadValue(f"the message has no text that can be read ({lost[0].reason})")
    try:
        asked_at = resource.moment(("sent", "received"), settings, time.max)
    except MALFORMED as problem:
        raise BadValue(f"sent {problem}") from None
    if not asked_at and find(resource.json, "sent"):
        raise BadValue("sent names no day, so it is unclear which notes came before it")
    question = Question(
        case_id=case_id, narrative=narrative, patient_id=sender or subject, asked_at=asked_at
    )
    return [question, *lost]


def _payload_text(payload: object) -> str | Skipped:
    if attachments := find(payload, "contentAttachment"):
        return inline_text(attachments[0])
    if find(payload, "contentReference"):
        return Skipped("referenced_content")
    return text_at(payload, "contentString")
