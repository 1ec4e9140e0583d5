"""Communication resources from patients and their relatives as questions."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import time

from ehrqa.config import InputSettings
from ehrqa.inputs.cells import BadValue
from ehrqa.inputs.fhir.attachments import media_type, read_inline
from ehrqa.inputs.fhir.bundles import read_resources
from ehrqa.inputs.fhir.people import read_author, read_person
from ehrqa.inputs.fhir.resources import MALFORMED, Resource, find, text_at
from ehrqa.inputs.sources import Person, Question, Skipped, unreadable
from ehrqa.reasons import Reason, Skip
from ehrqa.storage import Location

_SKIPPED_STATUSES = {
    "entered-in-error": Skip.ENTERED_IN_ERROR,
    "preparation": Skip.NOT_SENT,
    "not-done": Skip.NOT_SENT,
}
_WORDS = ("text/plain", "text/html", "application/xhtml+xml", "application/xhtml")


def read_messages(file: Location, settings: InputSettings) -> Iterator[Question | Person | Skipped]:
    last_fault = 0
    for line, resource in read_resources(file):
        if resource and resource.kind != "Communication":
            with suppress(*MALFORMED):
                yield from read_person(resource)
            continue
        question, lost = None, []
        try:
            if resource is None:
                raise BadValue("not a FHIR resource")
            question = Question(case_id=f"Communication/{resource.id}", version=resource.version)
            lost = _fill(question, resource, settings)
        except MALFORMED as problem:
            place = f"{file}, line {line}: {problem}"
            if question:
                question.failure, question.problem = Reason.UNREADABLE, place
            elif line != last_fault:  # A Bundle's entries share the id of its line.
                question, last_fault = unreadable(file, line, place, None), line
        yield from filter(None, [question, *map(Skipped, lost)])


def _fill(question: Question, resource: Resource, settings: InputSettings) -> list[Skip]:
    """Returns why any payload was left out. The text comes first, so that a failure shows it."""
    status = Skip.DELETED if resource.is_deleted else _SKIPPED_STATUSES.get(resource.code("status"))
    kind, sender = resource.party("sender")
    subject = resource.patient_id()
    # Only a patient can be both the sender and the subject, so that settles an untyped reference.
    is_patient = kind == "Patient" or (not kind and sender and sender == subject)
    if status or not (is_patient or kind == "RelatedPerson"):
        question.left_out = status or Skip.NOT_FROM_PATIENT
        return []
    parts = [_payload_text(payload) for payload in find(resource.json, "payload")]
    if not parts:  # the head of a thread
        question.left_out = Skip.NO_TEXT
        return []
    lost = [part for part in parts if isinstance(part, Skip)]
    texts = (part.strip() for part in parts if not isinstance(part, Skip))
    question.narrative = "\n\n".join(texts).strip()
    if lost and not question.narrative:
        raise BadValue(f"the message has no text that can be read ({lost[0]})")
    try:
        question.asked_at = resource.moment(("sent", "received"), settings, time.max)
    except MALFORMED as problem:
        raise BadValue(f"sent {problem}") from None
    if not question.asked_at and find(resource.json, "sent"):
        raise BadValue("sent names no day, so it is unclear which notes came before it")

    about, author = (text_at(resource.json, f"{name}.reference") for name in ("subject", "sender"))
    servers = {resource.server_of(url) for url in (about, author) if url} - {""}
    if is_patient and about and sender and (sender != subject or len(servers) > 1):
        raise BadValue("sender and subject differ, so it is unclear whose chart may be read")
    if not (is_patient or subject):
        raise BadValue("a relative's message needs a subject, which says whose chart may be read")
    question.patient_id = (is_patient and sender) or subject
    question.server = resource.server_of(about or author)
    question.author = read_author(resource, subject) if subject and not sender else None
    question.by_proxy = not is_patient
    question.sender = None if is_patient else f"RelatedPerson/{sender or ''}"
    return lost


def _payload_text(payload: object) -> str | Skip:
    if attachments := find(payload, "contentAttachment"):
        if media_type(attachments[0]) not in _WORDS:  # An attached form is not the message.
            return Skip.UNSUPPORTED
        found = read_inline(attachments[0])
        return found if isinstance(found, Skip) else found.text
    if find(payload, "contentReference"):
        return Skip.REFERENCED_CONTENT
    return text_at(payload, "contentString")
