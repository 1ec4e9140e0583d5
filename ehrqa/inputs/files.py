"""Files of input, taken together."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ehrqa.config import InputSettings
from ehrqa.errors import InputError
from ehrqa.hashing import digest
from ehrqa.inputs import documents, formats
from ehrqa.inputs.sources import Found, Needs
from ehrqa.inputs.tables.notes import named_files
from ehrqa.storage import Location


@dataclass(frozen=True)
class NoteFiles:
    """A group of files that one task of the join reads."""

    files: Sequence[Location]
    settings: InputSettings

    def __call__(self, needs: Needs) -> Iterator[Found]:
        for file in self.files:
            if not file.is_file():
                raise InputError(f"a worker node cannot see {file}; put --notes on shared storage")
            yield from formats.read_notes(file, self.settings, needs)


def find_notes(notes: str, settings: InputSettings) -> list[Location]:
    """Workers read the notes. A look at the first file catches a wrong column or format now."""
    files = Location.of(notes).expand()
    first = next(filter(formats.holds_notes, files), None)
    if first is None:
        raise InputError(
            f"{notes}: give notes as .csv, .tsv, .jsonl, .parquet or FHIR, or as documents such as "
            ".txt, .pdf and .docx"
        )
    next(formats.read_notes(first, settings, lambda _: first.suffix == ".txt"), None)
    return files


def documents_digest(files: Sequence[Location], settings: InputSettings) -> str:
    """Of the files that tables name, and documents' names."""
    named = (
        f for table in filter(formats.is_note_table, files) for f in named_files(table, settings)
    )
    names = [file.name for file in files if file.suffix in documents.ENDINGS]
    return digest(names, content_digests(filter(Location.is_file, named), _named_digest))


def _digest(file: Location) -> str:
    # A text file's name is its note's id.
    content = hashlib.sha256(file.name.encode() if file.suffix == ".txt" else b"")
    with file.open() as stream:
        while chunk := stream.read(1 << 20):
            content.update(chunk)
    return content.hexdigest()


def _named_digest(file: Location) -> str:
    try:
        return _digest(file)
    except InputError:
        if not file.name.lower().endswith(".gz"):
            raise
        return "corrupt"  # Its note is a gap.


def content_digests(
    files: Iterable[Location], of: Callable[[Location], str] = _digest
) -> list[str]:
    with ThreadPoolExecutor(8) as readers:
        return list(readers.map(of, files))
