"""A file that is one note, named after the file."""

from collections.abc import Iterator

from ehrqa.config import InputSettings
from ehrqa.errors import InputError
from ehrqa.inputs.limits import MAX_NOTE_CHARS
from ehrqa.inputs.note_text import with_cell, with_file
from ehrqa.inputs.sources import Needs, Note
from ehrqa.inputs.text_files import BOM, open_text, wrong_encoding
from ehrqa.storage import Location


def read_note_file(file: Location, settings: InputSettings, needs: Needs) -> Iterator[Note]:
    refuse_exclusions(file, settings, "exclude_types", "exclude_security_labels")
    note = Note(note_id=file.name[: file.name.lower().rindex(file.suffix)])
    if not needs(note):
        yield note
    elif file.suffix == ".txt":  # Saved as the tables are, so a wrong encoding stops the run.
        with open_text(file, settings.encoding) as stream:
            text = stream.read(len(BOM) + MAX_NOTE_CHARS + 1).removeprefix(BOM)
        if "\0" in text:  # UTF-16 without its mark passes for UTF-8.
            raise wrong_encoding(file, settings.encoding)
        yield with_cell(note, text, settings)
    else:
        yield with_file(note, file, settings)


def refuse_exclusions(file: Location | str, settings: InputSettings, *names: str) -> None:
    for name in names:
        if getattr(settings, name):
            raise InputError(
                f"input.{name} cannot be applied to {file}, whose format has no such field. "
                "Take those notes out of the input yourself, and remove the setting"
            )
