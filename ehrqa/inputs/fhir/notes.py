"""DocumentReference, DiagnosticReport and Binary resources as notes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from ehrqa.config import InputSettings
from ehrqa.hashing import digest
from ehrqa.inputs.fhir.content import (
    claims_of,
    exclusion,
    labels_of,
    owner_of,
    read_inline,
    with_content,
)
from ehrqa.inputs.fhir.messages import read_person
from ehrqa.inputs.fhir.resources import (
    MALFORMED,
    Resource,
    find,
    read_resources,
    server_in,
    text_at,
    tokens,
)
from ehrqa.inputs.sources import Binary, Found, Needs, Note, Skipped
from ehrqa.reasons import Skip
from ehrqa.storage import Location

T = TypeVar("T")


class _Dates(NamedTuple):
    care: tuple[str, ...]
    filed: tuple[str, ...]


_CREATION = "content.attachment.creation"
_DATES = {
    "DocumentReference": _Dates(
        ("context.period.end", "context.period.start", _CREATION), ("date", _CREATION)
    ),
    "DiagnosticReport": _Dates(
        ("effectiveDateTime", "effectivePeriod.end", "effectivePeriod.start"), ("issued",)
    ),
}
_WITHDRAWN = {"entered-in-error": Skip.ENTERED_IN_ERROR, "cancelled": Skip.CANCELLED}


def read_fhir_notes(file: Location, settings: InputSettings, needs: Needs) -> Iterator[Found]:
    for _, resource in read_resources(file):
        try:
            if resource is None:
                yield Skipped(Skip.UNREADABLE_RECORD)
            elif resource.kind == "Binary":
                yield _binary(resource, settings, needs)
            elif resource.kind in _DATES:
                yield _note(resource, settings, needs)
            else:
                yield from read_person(resource)
        except MALFORMED:
            yield Skipped(Skip.UNREADABLE_RECORD)


def _note(resource: Resource, settings: InputSettings, needs: Needs) -> Note:
    """Every copy gives a note, as even an unreadable one replaces those before it."""
    note = Note(note_id=f"{resource.kind}/{resource.id}", version=resource.version)
    try:
        excluded = exclusion(resource, settings)
        note.patient_id = resource.patient_id()  # Only now, lest a gap name an excluded note.
        note.server = resource.server_of(text_at(resource.json, "subject.reference"))
        statuses = (_WITHDRAWN.get(resource.code(name)) for name in ("status", "docStatus"))
        withdrawn = Skip.DELETED if resource.is_deleted else next(filter(None, statuses), None)
        note.claims = [] if withdrawn else _or_none(claims_of, resource)
        # One that is left out may still replace another, from the time that it was filed.
        note.replaces = (
            _or_none(_replaced, resource) if withdrawn or excluded else _replaced(resource)
        )
        note.other_names = _or_none(_identifiers, resource)
        is_dated = _add_dates(note, resource, settings)
        if reason := withdrawn or excluded or (None if is_dated else Skip.UNREADABLE_DATE):
            return note.without_text(reason)
        note.security_labels = labels_of(resource)
        return with_content(note, resource, settings, needs(note))
    except MALFORMED:
        return note.without_text(Skip.UNREADABLE_RECORD)


def _or_none(read: Callable[[Resource], list[T]], resource: Resource) -> list[T]:
    try:
        return read(resource)
    except MALFORMED:
        return []


def _identifiers(resource: Resource) -> list[str]:
    return tokens(resource.json, "masterIdentifier") + tokens(resource.json, "identifier")


def _replaced(resource: Resource) -> list[str]:
    names = []
    for relation in find(resource.json, "relatesTo"):
        if text_at(relation, "code") == "replaces":
            kind, target = resource.target(text_at(relation, "target.reference"))
            by_identifier = tokens(relation, "target.identifier")
            names += [f"{kind or resource.kind}/{target}"] if target else by_identifier
    return names


def _add_dates(note: Note, resource: Resource, settings: InputSettings) -> bool:
    care, filed = _DATES[resource.kind]
    try:
        note.filed = resource.moment(filed, settings)
        note.date = resource.moment(care, settings)
        if note.filed and not note.date:  # Care of 2015 must not pass for the day it was filed.
            vague = resource.vague_moment(care, settings)
            note.date = vague if vague and vague.year < note.filed.year else None
        stated = tuple(path for path in care if path != _CREATION)
        note.is_date_inferred = bool(note.date) and not resource.moment(stated, settings)
    except MALFORMED:
        return False
    if note.date and note.filed:  # A stay's period may end after a note that was written during it.
        note.date = min(note.date, note.filed)
    return True


def _binary(resource: Resource, settings: InputSettings, needs: Needs) -> Binary:
    binary = Binary(
        binary_id=resource.id, version=resource.version, server=server_in(resource.full_url)
    )
    try:
        binary.owner, binary.security_labels = owner_of(resource), labels_of(resource)
        binary.content = digest(
            resource.id, text_at(resource.json, "contentType"), text_at(resource.json, "data")
        )
        binary.left_out = Skip.DELETED if resource.is_deleted else exclusion(resource, settings)
        if not binary.left_out and needs(binary):
            found = read_inline(resource.json)
            binary.left_out, binary.document = (
                (found, None) if isinstance(found, Skip) else (None, found)
            )
    except MALFORMED:
        binary.left_out = Skip.UNREADABLE_RECORD
    return binary
