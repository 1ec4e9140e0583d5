"""Joins the rows of a note that a table spreads over several."""

import re
from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise

from ehrqa.charts.splitting import cues
from ehrqa.charts.splitting.cues import FINISHED
from ehrqa.charts.splitting.layout import breaks_phrase
from ehrqa.config import InputSettings
from ehrqa.inputs.documents.html import is_markup
from ehrqa.inputs.note_text import with_cell
from ehrqa.inputs.sources import Note
from ehrqa.reasons import Skip

_LONGEST_LINE = 200  # A longer row was cut to fit its column, and not at a line's end.
_MARKUP = re.compile(r"<style\b[^<]*|</?[a-z][^<>]*>|&#?\w{1,8};", re.IGNORECASE)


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
    note = rows[0].but(date=date, filed=filed, line=None)
    if reasons := [row.left_out for row in rows if row.left_out]:
        return [note.without_text(min(reasons, key=lambda reason: reason.is_gap))]
    if len(set(lines)) < len(lines):  # These are two notes with one id.
        return [with_cell(row, row.text, settings) for row in rows]
    # A missing row may hold a heading or a "not", so nothing after it is read.
    whole = sum(line == min(lines[0], 1) + index for index, line in enumerate(lines))
    if not whole:
        return [note.without_text(Skip.MISSING_ROWS)]
    note.lost_part = Skip.MISSING_ROWS if whole < len(rows) else note.lost_part
    return [with_cell(note, _joined_text([row.text for row in rows[:whole]]), settings)]


def _joined_text(pieces: list[str]) -> str:
    if pieces[0].lstrip().startswith("{\\rtf"):
        return "".join(pieces)
    width, in_markup = _cut_width(pieces), _cuts_in_markup(pieces)
    parts = [pieces[0]]
    for (before, after), cut in zip(pairwise(pieces), accumulate(map(len, pieces)), strict=False):
        if len(before) == width:
            joint = ""
        elif cut in in_markup:  # Only the space between a tag's name and an attribute matters.
            is_named = re.search(r"<\w+$", before[-20:]) and re.match(r"[\w-]+=", after)
            joint = " " if is_named else ""
        else:
            joint = _joint(before, after)
        parts += [joint, after]
    return "".join(parts)


def _cut_width(pieces: list[str]) -> int | None:
    """The width at which rows were cut blindly. One that ended in a space may have lost it."""
    widths = [len(piece) for piece in pieces[:-1]]
    width = max(widths, default=0)
    if width <= _LONGEST_LINE or min(widths) < width - 1 or len(pieces[-1]) > width:
        return None
    is_round = width % 50 in (0, 49) or any((width + more).bit_count() == 1 for more in range(3))
    return width if is_round or widths.count(width) > 2 else None


def _cuts_in_markup(pieces: list[str]) -> set[int]:
    if not is_markup(text := "".join(pieces)):
        return set()
    cuts = set(accumulate(map(len, pieces)))
    spans = (range(found.start() + 1, found.end()) for found in _MARKUP.finditer(text))
    return {cut for span in spans for cut in cuts.intersection(span)}


def _joint(before: str, after: str) -> str:
    if before.endswith(("\n", "\r")):
        return ""
    if len(before) > _LONGEST_LINE or _goes_on(before.strip(), after.strip()):
        return "" if before[-1].isspace() or after[:1].isspace() else " "
    return "\n"


def _goes_on(before: str, after: str) -> bool:
    """Lower case alone does not show it, as a list of drugs has that on every row."""
    if not before or not after[:1].islower() or before.endswith(":"):
        return False
    if breaks_phrase(before, after) or (before[-1].isdigit() and cues.DOSE.match(f"1 {after}")):
        return True
    is_list = cues.POINTS_ON.search(before) or (
        cues.DOSE.search(before) and cues.DOSE.search(after)
    )
    return bool(FINISHED.search(after[-2:])) and not (is_list or FINISHED.search(before[-2:]))
