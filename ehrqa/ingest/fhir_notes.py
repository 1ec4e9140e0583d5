"""DocumentReference, DiagnosticReport and Binary resources as notes."""

from collections.abc import Iterator

from ehrqa.config import InputSettings
from ehrqa.ingest.fhir import MALFORMED, Json, Resource, find, read_resources, text_at
from ehrqa.ingest.fhir_attachments import TEXT_TYPES, inline_text, media_type
from ehrqa.ingest.limits import MAX_NOTE_CHARS
from ehrqa.ingest.sources import Binary, Note, Skipped, is_listed
from ehrqa.storage import Location

# When it was written comes first: a question must not see a result from before it was issued.
_DATES = {
    "DocumentReference": (
        "date",
        "content.attachment.creation",
        "context.period.end",
        "context.period.start",
    ),
    "DiagnosticReport": (
        "issued",
        "effectiveDateTime",
        "effectivePeriod.end",
        "effectivePeriod.start",
    ),
}


def read_fhir_notes(file: Location, settings: InputSettings) -> Iterator[Note | Binary | Skipped]:
    for _, resource in read_resources(file):
        try:
            if resource is None:
                yield Skipped("unreadable_record")
            elif resource.kind == "Binary":
                text = _binary_text(resource, settings)
                if isinstance(text, Skipped):
                    yield Binary(binary_id=resource.id, skipped=text.reason)
                else:
                    yield Binary(binary_id=resource.id, text=text)
            elif resource.kind in _DATES:
                yield from _note(resource, settings)
        except MALFORMED:
            yield Skipped("unreadable_record")


def _note(resource: Resource, settings: InputSettings) -> list[Note | Skipped]:
    json = resource.json
    if "entered-in-error" in (resource.code("status"), resource.code("docStatus")):
        return [Skipped("entered_in_error")]
    if _is_restricted(resource, settings):
        return [Skipped("excluded_security_label")]
    if settings.exclude_types and is_listed(
        _concept_names(json, "type", "code", "category"), settings.exclude_types
    ):
        return [Skipped("excluded_type")]
    note = Note(note_id=f"{resource.kind}/{resource.id}", patient_id=resource.patient_id())
    left_out = _attach(note, resource, settings)
    try:
        note.date = resource.moment(_DATES[resource.kind], settings)
    except MALFORMED:
        return [Skipped("unreadable_date")]
    if not (note.text or note.binary_id):
        note.text = text_at(json, "conclusion")
        if not note.text.strip() or Skipped("excluded_security_label") in left_out:
            return [*left_out] or [Skipped("no_text")]
    return [Skipped("too_large") if len(note.text) > MAX_NOTE_CHARS else note, *left_out]


def _attach(note: Note, resource: Resource, settings: InputSettings) -> list[Skipped]:
    """Fill in the text or the Binary, and say what was lost.

    Attachments of different types are forms of one document; those of one type are its parts.
    """
    forms: dict[str, list[Json]] = {}
    for path in ("content.attachment", "presentedForm"):
        for attachment in find(resource.json, path):
            forms.setdefault(media_type(attachment), []).append(attachment)
    reasons: list[Skipped] = []
    readable = (*TEXT_TYPES, "")  # A Binary states its own type.
    for media in sorted(forms, key=lambda m: readable.index(m) if m in readable else len(readable)):
        parts = [_part(attachment, resource, settings) for attachment in forms[media]]
        lost = [part for part in parts if isinstance(part, Skipped)]
        if Skipped("excluded_security_label") in lost:
            return [Skipped("excluded_security_label")]
        binaries = list(dict.fromkeys(p.binary_id for p in parts if isinstance(p, Binary)))
        note.text = "\n\n".join(dict.fromkeys(part for part in parts if isinstance(part, str)))
        if note.text:
            return lost + [Skipped("further_attachment")] * len(binaries)
        if binaries:
            note.binary_id = binaries[0]
            return lost + [Skipped("further_attachment")] * len(binaries[1:])
        reasons += lost
    return reasons[:1]


def _part(attachment: Json, resource: Resource, settings: InputSettings) -> str | Binary | Skipped:
    text, url = inline_text(attachment), text_at(attachment, "url")
    if text != Skipped("external_url"):
        return text
    for contained in find(resource.json, "contained"):
        if url == f"#{text_at(contained, 'id')}" and contained.get("resourceType") == "Binary":
            return _binary_text(Resource(contained), settings)
    kind, binary_id = resource.target(url)
    return Binary(binary_id=binary_id) if binary_id and kind in ("Binary", "") else text


def _binary_text(binary: Resource, settings: InputSettings) -> str | Skipped:
    if _is_restricted(binary, settings):
        return Skipped("excluded_security_label")
    return inline_text(binary.json)


def _is_restricted(resource: Resource, settings: InputSettings) -> bool:
    if not settings.exclude_security_labels:
        return False
    names = _concept_names(resource.json, "securityLabel")
    for json in (resource.json, *resource.bundles):
        names += _coding_names(find(json, "meta.security"))
    return is_listed(names, settings.exclude_security_labels)


def _concept_names(json: Json, *elements: str) -> list[str]:
    concepts = [concept for element in elements for concept in find(json, element)]
    codings = [coding for concept in concepts for coding in find(concept, "coding")]
    # A bare Coding in place of a CodeableConcept must not slip past an exclusion.
    return [text_at(concept, "text") for concept in concepts] + _coding_names(codings + concepts)


def _coding_names(codings: list[Json]) -> list[str]:
    names = []
    for coding in codings:
        code = text_at(coding, "code")
        names += [code, text_at(coding, "display"), f"{text_at(coding, 'system')}|{code}"]
    return names
