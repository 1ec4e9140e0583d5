"""Joins the rows of a note that a table spreads over several."""

from collections.abc import Sequence
from itertools import groupby

from ehrqa.charts.joints import joined_text
from ehrqa.config import InputSettings
from ehrqa.inputs.note_text import with_cell
from ehrqa.inputs.sources import Note
from ehrqa.reasons import Skip


def join_rows(notes: Sequence[Note], settings: InputSettings) -> list[Note]:
    def name(note: Note) -> tuple[str, str]:
        return note.patient_id or "", note.note_id

    rows = sorted((n for n in notes if n.line is not None), key=lambda n: (name(n), n.line))
    joined = (note for _, own in groupby(rows, name) for note in _joined(list(own), settings))
    return [*(note for note in notes if note.line is None), *joined]


def _joined(rows: list[Note], settings: InputSettings) -> list[Note]:
    date = next((row.date for row in rows if row.date), None)
    # A later row may be an addendum, which an earlier question must not see.
    filed = max(filter(None, (row.filed or row.date for row in rows)), default=None)
    rows = list({(row.line, row.text, row.left_out): row for row in rows}.values())
    lines = [row.line or 0 for row in rows]
    note = rows[0].model_copy(update={"date": date, "filed": filed, "line": None})
    if reasons := [row.left_out for row in rows if row.left_out]:
        return [note.without_text(min(reasons, key=lambda reason: reason.is_gap))]
    if len(set(lines)) < len(lines):  # These are two notes with one id.
        return [with_cell(row, row.text, settings) for row in rows]
    # A missing row may hold a heading or a "not", so nothing after it is read.
    whole = sum(line == min(lines[0], 1) + index for index, line in enumerate(lines))
    if not whole:
        return [note.without_text(Skip.MISSING_ROWS)]
    note.lost_part = Skip.MISSING_ROWS if whole < len(rows) else note.lost_part
    return [with_cell(note, joined_text([row.text for row in rows[:whole]]), settings)]
