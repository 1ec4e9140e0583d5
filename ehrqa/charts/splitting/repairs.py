"""Undoes what an export did to a note: escapes left in it, and line breaks turned into spaces."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from ehrqa.charts.splitting import cues
from ehrqa.charts.splitting.cues import BULLETS, FINISHED, split_mark, topic_of
from ehrqa.charts.splitting.layout import LATER_COLUMN

_HL7 = (
    # An interface that escapes twice turns \.br\ into \E\.br\E\ or \\.br\\.
    r"(?P<mark>\\E\\|\\\\|\\)(?P<command>\.(?:br|ce|sp ?\d{0,2}))(?P=mark)(?:\r{0,2}\n|\r)?"
    r"|\\(?P<code>[TFSREHN]|X(?:[0-9A-Fa-f]{2}){1,8}|\.(?:fi|nf|(?:in|ti|sk) ?[+-]?\d{0,3}))\\"
)
_EXCEL = r"_x000D_(?:_x000A_|\r?\n)?|_x000[9A]_"
_FILE = r"(?:\b[A-Z]:|\\)(?:\\[\w-]{1,40}){1,12}\.[a-z]{2,4}\b"
_ESCAPE = re.compile(f"{_HL7}|{_EXCEL}", re.ASCII)
_ESCAPE_OR_LITERAL = re.compile(
    rf"{_HL7}|{_EXCEL}|{_FILE}|(?<!\bw)(?P<literal>\\r\\n|\\n|\\t)", re.ASCII
)
_CHARACTERS = {"T": "&", "F": "|", "S": "^", "R": "~", "E": "\\", "H": "", "N": ""}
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


class Unescaped:
    """A text without its escapes, and the way back to offsets in the original."""

    def __init__(self, original: str) -> None:
        self._starts: list[int] = []  # of each replacement, in the new text
        self._ends: list[int] = []
        self._shifts = [0]  # the characters lost before each, and after the last
        pieces, position = [], 0
        for escape, meaning in _escapes(original):
            pieces += [original[position : escape.start()], meaning]
            position = escape.end()
            self._starts.append(escape.start() - self._shifts[-1])
            self._ends.append(self._starts[-1] + len(meaning))
            self._shifts.append(position - self._ends[-1])
        self.text = "".join([*pieces, original[position:]])

    def original(self, start: int, end: int) -> tuple[int, int]:
        return (
            start + self._shifts[bisect_right(self._ends, start)],
            end + self._shifts[bisect_left(self._starts, end)],
        )


def unescaped(text: str) -> str:
    """A note or one of its sentences, as its writer saw it."""
    return Unescaped(text).text if "\\" in text or "_x000" in text else text


def _escapes(text: str) -> Iterator[tuple[re.Match[str], str]]:
    # Beside real line breaks, a backslash-n is what somebody typed.
    has_breaks = re.search(r"[\r\n]", text.strip())
    for escape in (_ESCAPE if has_breaks else _ESCAPE_OR_LITERAL).finditer(text):
        if (meaning := _meaning(escape)) is not None:
            yield escape, meaning


def _meaning(escape: re.Match[str]) -> str | None:
    if escape[0].startswith("_"):
        return "\t" if escape[0] == "_x0009_" else "\n"
    if command := escape["command"]:
        return "\n\n" if command.startswith(".sp") else "\n"
    if not (code := escape["code"]):
        return {"\\r\\n": "\n", "\\n": "\n", "\\t": "\t"}.get(escape[0])
    if code.startswith("."):
        return " " if code.startswith(".sk") else ""
    if code in _CHARACTERS:
        return _CHARACTERS[code]
    data = bytes.fromhex(code[1:])
    decoded = data.decode("cp1252" if len(data) == 1 else "utf-8", "replace")
    # A sentence cannot end inside an escape, so one that spells several characters stays.
    return decoded if decoded.isspace() or (len(decoded) == 1 and decoded != "\ufffd") else None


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
