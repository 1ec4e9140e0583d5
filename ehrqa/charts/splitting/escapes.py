"""Escapes that an export left in a note's text: HL7 v2's, Excel's, and a literal backslash-n."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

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
