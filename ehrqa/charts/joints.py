"""What goes between two rows of a note, which a table has dropped: nothing, a space or a break."""

import re
from itertools import accumulate, pairwise

from ehrqa.charts.splitting import cues
from ehrqa.charts.splitting.marks import FINISHED
from ehrqa.charts.splitting.wrapping import breaks_phrase
from ehrqa.inputs.documents.html import is_markup

_LONGEST_LINE = 200  # A longer row was cut to fit its column, and not at a line's end.
_MARKUP = re.compile(r"<style\b[^<]*|</?[a-z][^<>]*>|&#?\w{1,8};", re.IGNORECASE)


def joined_text(pieces: list[str]) -> str:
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
