"""Line breaks that an export turned into spaces, as Epic Clarity does with two for each."""

import re

from ehrqa.charts.splitting import cues
from ehrqa.charts.splitting.grids import LATER_COLUMN
from ehrqa.charts.splitting.marks import BULLETS, FINISHED, split_mark
from ehrqa.charts.splitting.topics import topic_of

_SHORTEST_NOTE = 60
_WIDEST_CELL = 50
_WIDEST_ROW = 200  # Beside real line breaks, a shorter line with gaps is a row of columns.

_GAP = re.compile(rf"([ \xa0]{{2,}}| (?=[{BULLETS}]))")
_ONLY_A_MARK = re.compile(rf"[{BULLETS}*+o-]|[#(]?(?:\d{{1,2}}|[A-Za-z])[.)]|\[[ xX]?\]")
_DRUG = re.compile(r"(?i)(?:[a-z][\w/()-]{3,40} ){1,3}\d[\d.,/-]{0,12} ?(?:mc?g|g|ml|meq|units?)\b")
_CELL = re.compile(
    r"\(?[<>]?\.?\d\S*(?: \S{1,8}){0,2}|--?|[HL]|\([HL]\)|\|.*"
    rf"|(?i:{LATER_COLUMN}|high|low|pending|[a-z]{{1,5}}/(?:[dmu]?l|hr?|min)|%|mmhg)"
)


def with_line_breaks(note: str) -> str:
    """A copy of the same length, with the breaks put back where the spaces plainly were some."""
    shortest = _WIDEST_ROW if len(note.strip().splitlines()) > 1 else _SHORTEST_NOTE
    return "".join(
        _restored(line) if len(line.strip()) >= shortest else line
        for line in note.splitlines(keepends=True)
    )


def _restored(line: str) -> str:
    parts = _GAP.split(line)  # The gaps are at the odd indexes.
    gaps = [i for i in range(1, len(parts), 2) if _may_break(parts[i - 1], parts[i + 1].strip())]
    if sum(_shows_break(*parts[i - 1 : i + 2]) for i in gaps) < 2:
        return line
    widths = [len(parts[i]) for i in gaps if not FINISHED.search(parts[i - 1][-2:])]
    one_break = min((width for width in widths if width > 1), default=2)
    for i in gaps:
        count = min(len(parts[i]) // one_break, 2) or int(parts[i + 1][0] in BULLETS)
        parts[i] = ("\n" * count).rjust(len(parts[i]))
    return "".join(parts)


def _may_break(before: str, after: str) -> bool:
    if not before or not after or _ONLY_A_MARK.fullmatch(before):
        return False
    if before.endswith("|") and after.startswith("|"):
        return True
    is_cell = _CELL.fullmatch(after) and not split_mark(after + " ")[0]
    return not (before.endswith("|") or (is_cell and len(before) <= _WIDEST_CELL))


def _shows_break(before: str, gap: str, after: str) -> bool:
    """Two spaces prove nothing after a full stop or a colon, or in the middle of a phrase."""
    if FINISHED.search(before[-2:]) or before.endswith(":"):
        return len(gap) > 3 or split_mark(after)[0] not in ("", "A")
    return not after[0].islower() or len(gap) > 3 or _lists_drugs(before, after)


def _lists_drugs(before: str, after: str) -> bool:
    """A drug's name is in lower case even at the start of a line."""
    if not _DRUG.match(after):
        return False
    return bool(_DRUG.match(before) or (cues.names_section(before) and topic_of(before)))
