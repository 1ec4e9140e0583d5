"""Which of several copies counts, whatever order they came in."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ehrqa.inputs.sources import Note, Source
from ehrqa.reasons import EXCLUDED, WITHDRAWN

S = TypeVar("S", bound=Source)


def newest(copies: Sequence[S]) -> list[S]:
    """The copies that no other is known to follow. More than one means that they disagree."""
    left = _latest(copies, lambda copy: copy.version and copy.version.number)
    left = _latest(left, lambda copy: copy.version and copy.version.updated)
    for reason in (*WITHDRAWN, *EXCLUDED):  # Where the order is unknown, these win.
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
    standing = [note for note in notes if note.left_out not in WITHDRAWN]
    # A withdrawn note replaces nothing itself, but what replaces it takes its place.
    withdrawn = {name: n for n in notes if n.left_out in WITHDRAWN for name in _names(n)}
    names: set[str] = set()
    for note in standing:  # It grows.
        own = set(note.replaces) - _names(note)
        standing += [withdrawn.pop(name) for name in own if name in withdrawn]
        names |= own
    last = dict(sorted(note.edition for note in standing if note.edition))
    return [
        note
        for note in notes
        if names & _names(note) or (note.edition and note.edition[1] < last.get(note.edition[0], 0))
    ]


def _names(note: Note) -> set[str]:
    return {note.note_id, *note.other_names}
