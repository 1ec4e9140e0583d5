"""Which of a resource's attachments give its note's text.

Attachments of different types are forms of one document; those of one type are its parts.
"""

from dataclasses import replace

from ehrqa.config import InputSettings
from ehrqa.inputs.documents import MEDIA_TYPES, Document
from ehrqa.inputs.fhir.attachments import media_type, read_inline
from ehrqa.inputs.fhir.exclusions import exclusion
from ehrqa.inputs.fhir.resources import Json, Resource, find, server_in, text_at
from ehrqa.inputs.note_text import with_cell, with_document
from ehrqa.inputs.sources import Note, Pointer
from ehrqa.reasons import Skip

_Part = Document | Pointer | Skip


def with_content(note: Note, resource: Resource, settings: InputSettings, is_needed: bool) -> Note:
    """A note that points to a Binary may also have text, which serves if the Binary is lost."""
    lost: list[Skip] = []
    for attachments in _forms(resource):
        parts = [_part(attachment, resource, settings, is_needed) for attachment in attachments]
        if Skip.EXCLUDED_LABEL in parts:
            return note.without_text(Skip.EXCLUDED_LABEL)
        pointers = list({p.binary_id: p for p in parts if isinstance(p, Pointer)}.values())
        documents = list(dict.fromkeys(p for p in parts if isinstance(p, Document)))
        faults = [part for part in parts if isinstance(part, Skip) and part.is_gap]
        if documents:
            note.lost_part = note.lost_part or next(iter(faults), None)
            note.lost_part = Skip.FURTHER_ATTACHMENT if pointers else note.lost_part
            return with_document(note, _joined(documents), settings)
        if pointers and not note.pointer:
            note.pointer = pointers[0]
            note.lost_part = Skip.FURTHER_ATTACHMENT if pointers[1:] else next(iter(faults), None)
        lost += faults
    if not is_needed:
        return note
    if (conclusion := text_at(resource.json, "conclusion")).strip():
        note.lost_part = note.lost_part if note.pointer else next(iter(lost), None)
        return with_cell(note, conclusion, settings)
    if note.pointer:
        return note
    has_results = find(resource.json, "result")
    return note.without_text(next(iter(lost), Skip.CODED_RESULTS if has_results else Skip.NO_TEXT))


def _forms(resource: Resource) -> list[list[Json]]:
    """The best first."""
    forms: dict[str, list[Json]] = {media: [] for media in MEDIA_TYPES}
    for path in ("content.attachment", "presentedForm"):
        for attachment in find(resource.json, path):
            forms.setdefault(media_type(attachment), []).append(attachment)
    images = [forms.pop(media) for media in list(forms) if media.startswith("image/")]
    return [parts for parts in (*forms.values(), *images) if parts]


def _part(attachment: Json, resource: Resource, settings: InputSettings, is_needed: bool) -> _Part:
    url = "" if text_at(attachment, "data") else text_at(attachment, "url")
    for contained in find(resource.json, "contained"):
        if url == f"#{text_at(contained, 'id')}" and contained.get("resourceType") == "Binary":
            if excluded := exclusion(Resource(contained), settings):
                return excluded
            attachment = contained
    kind, binary_id = resource.target(url)
    if binary_id and kind in ("Binary", ""):  # A Binary states its own type.
        server = resource.server_of(url)
        subject = text_at(resource.json, "subject.reference")
        own = ("", server_in(resource.full_url), server_in(subject))
        return Pointer(binary_id=binary_id, server=server, is_local=server in own)
    return read_inline(attachment) if is_needed else Skip.NO_TEXT


def _joined(parts: list[Document]) -> Document:
    return replace(
        parts[0],
        text="\n\n".join(part.text for part in parts),
        partial=any(part.partial for part in parts),
        patient_ids=tuple(stated for part in parts for stated in part.patient_ids),
        types=tuple(name for part in parts for name in part.types),
    )
