"""A note whose text is in a FHIR Binary."""

from collections.abc import Sequence

from ehrqa.charts.identity import binary_refusal
from ehrqa.charts.versions import newest
from ehrqa.config import InputSettings
from ehrqa.inputs.note_text import with_document
from ehrqa.inputs.sources import Binary, Note
from ehrqa.reasons import Skip


def choose_binary(
    note: Note, copies: Sequence[Binary], claims: Sequence[Note], settings: InputSettings
) -> Binary | Skip:
    """`copies` are all Binaries with the id that the note and the other `claims` point to."""
    standing = newest(copies)
    if not standing or standing[0].left_out is Skip.DELETED:
        return Skip.BINARY_NOT_FOUND
    if standing[0].left_out is Skip.EXCLUDED_LABEL:
        return Skip.EXCLUDED_LABEL
    addresses = {copy.version.address for copy in copies if copy.version} - {""}
    if len(standing) > 1 or (len(addresses) > 1 and len({copy.content for copy in copies}) > 1):
        return Skip.BINARY_AMBIGUOUS  # Either might be another patient's.
    [binary] = standing
    return binary_refusal(note, binary, claims, settings) or binary.left_out or binary


def with_binary(note: Note, binary: Binary, settings: InputSettings) -> Note:
    if binary.document:
        return with_document(note.model_copy(update={"pointer": None}), binary.document, settings)
    return without_binary(note, binary.left_out or Skip.UNREADABLE_ATTACHMENT)


def without_binary(note: Note, reason: Skip) -> Note:
    """Its conclusion, or its text in another form, is better than nothing."""
    if note.text and reason is not Skip.EXCLUDED_LABEL:
        return note.model_copy(update={"pointer": None, "lost_part": reason})
    return note.without_text(reason)
