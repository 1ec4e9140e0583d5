"""A document's bytes to note text. docs/inputs.md says what is kept."""

from ehrqa.inputs.documents.document import Document, Unreadable
from ehrqa.inputs.documents.formats import ENDINGS, FORMATS, MEDIA_TYPES, read_cell, read_document

__all__ = [
    "ENDINGS",
    "FORMATS",
    "MEDIA_TYPES",
    "Document",
    "Unreadable",
    "read_cell",
    "read_document",
]
