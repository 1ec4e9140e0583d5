"""Which of several copies counts, whatever order they came in."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ehrqa.inputs.sources import Note, Source
from ehrqa.reasons import Skip

S = TypeVar("S", bound=Source)
_WITHDRAWN = (Skip.DELETED, Skip.ENTERED_IN_ERROR, Skip.CANCELLED)
_EXCLUDED = (Skip.EXCLUDED_LABEL, Skip.EXCLUDED_TYPE)


def newest(copies: Sequence[S]) -> list[S]:
    """The copies that no other is known to follow. More than one means that they disagree."""
    left = _latest(copies, lambda copy: copy.version and copy.version.number)
    left = _latest(left, lambda copy: copy.version and copy.version.updated)
    for reason in (*_WITHDRAWN, *_EXCLUDED):  # Where the order is unknown, these win.
        if gone := [copy for copy in left if copy.left_out is reason]:
            return gone[:1]
    distinct = {
        copy.model_dump_json(exclude={"version", "group", "problem"}): copy for copy in left
    }
    return [distinct[content] for content in sorted(distinct)]


def _latest(copies: Sequence[S], stamp: Callable[[S], Any]) -> list[S]:
    last = max((stamp(copy) for copy in copies if stamp(copy) is not None), default=None)
    return [copy for copy in copies if stamp(copy) in (None, last)]


def replaced(notes: Sequence[Note]) -> list[Note]:
    """Those that another of these notes says it replaces, or follows in a set of editions."""
    names = {name for note in notes for name in note.replaces if name not in _names(note)}
    last = dict(sorted(note.edition for note in notes if note.edition))
    return [
        note
        for note in notes
        if names & _names(note) or (note.edition and note.edition[1] < last[note.edition[0]])
    ]


def _names(note: Note) -> set[str]:
    return {note.note_id, *note.other_names}
