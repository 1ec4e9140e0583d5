"""Joins the rows of a note that a table spreads over several."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from ehrqa.config import InputSettings
from ehrqa.inputs.note_text import with_cell
from ehrqa.inputs.sources import Note
from ehrqa.reasons import Skip

_LONGEST_LINE = 200  # A longer row was cut to fit its column, and not at a line's end.


def join_rows(notes: Sequence[Note], settings: InputSettings) -> list[Note]:
    def name(note: Note) -> tuple[str, str]:
        return note.patient_id or "", note.note_id

    rows = sorted((n for n in notes if n.line is not None), key=lambda n: (name(n), n.line))
    joined = (note for _, own in groupby(rows, name) for note in _joined(list(own), settings))
    return [*(note for note in notes if note.line is None), *joined]


def _joined(rows: list[Note], settings: InputSettings) -> list[Note]:
    rows = list({(row.line, row.text, row.left_out): row for row in rows}.values())
    lines = [row.line or 0 for row in rows]
    dates = {
        name: next(filter(None, (getattr(row, name) for row in rows)), None)
        for name in ("date", "filed")
    }
    note = rows[0].model_copy(update=dates | {"line": None})
    if reasons := [row.left_out for row in rows if row.left_out]:
        return [note.without_text(min(reasons, key=lambda reason: reason.is_gap))]
    if len(set(lines)) < len(lines):  # These are two notes with one id.
        return [with_cell(row, row.text, settings) for row in rows]
    # A missing row may hold a heading or a "not", so nothing after it is read.
    whole = sum(line == min(lines[0], 1) + index for index, line in enumerate(lines))
    if not whole:
        return [note.without_text(Skip.MISSING_ROWS)]
    note.lost_part = Skip.MISSING_ROWS if whole < len(rows) else note.lost_part
    return [with_cell(note, _text([row.text for row in rows[:whole]]), settings)]


def _text(pieces: list[str]) -> str:
    widths = {len(piece) for piece in pieces[:-1]}
    width = widths.pop() if len(widths) == 1 else 0
    is_round = width % 250 == 0 or width & (width - 1) == 0 or width & (width + 1) == 0
    is_cut_blindly = width > _LONGEST_LINE and (is_round or len(pieces) > 3)
    if is_cut_blindly or pieces[0].lstrip().startswith("{\\rtf"):
        return "".join(pieces)
    return pieces[0] + "".join(_joint(*pair) + pair[1] for pair in pairwise(pieces))


def _joint(before: str, after: str) -> str:
    if before.endswith(("\n", "\r")):
        return ""
    if len(before) > _LONGEST_LINE or (before and after.lstrip()[:1].islower()):
        return "" if before[-1].isspace() or after[:1].isspace() else " "
    return "\n"
