"""RTF. The libraries for it keep struck text, so it is read here."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from ehrqa.inputs.documents.document import (
    MAX_BYTES,
    MAX_COLUMNS,
    MAX_NESTING,
    MAX_RTF_TOKENS,
    Budget,
    Document,
    Source,
    Unreadable,
    check,
)
from ehrqa.inputs.documents.layout import (
    Block,
    Cell,
    Flow,
    Kind,
    Look,
    Row,
    is_symbolic,
    render,
    table,
)
from ehrqa.reasons import Skip

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?[0-9]{1,10})? ?"
    # The second byte of a two-byte character may be written as a letter.
    r"|(?P<hex>(?:\\'[0-9a-fA-F]{2}[\r\n]*)++)(?P<trail>[@-\[\]-z|~])?"
    r"|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}]+)",
    re.DOTALL,
)
_SYMBOLS = {"\\": "\\", "{": "{", "}": "}", "~": " ", "_": "-"}
_CHARACTERS = {
    **{"line": "\n", "tab": "\t", "emspace": " ", "enspace": " ", "qmspace": " ", "bullet": "•"},
    **{"emdash": "—", "endash": "–", "lquote": "‘", "rquote": "’"},
    **{"ldblquote": "“", "rdblquote": "”"},
}
_HEADER_WORDS = {"ansicpg", "deff", "fcharset"}
_LONGEST_NAME = 200
# By a font's \fcharset. The rest use the document's code page.
_CODE_PAGES = {
    **{77: "mac_roman", 128: "cp932", 129: "cp949", 134: "cp936", 136: "cp950", 161: "cp1253"},
    **{162: "cp1254", 163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251"},
    **{222: "cp874", 238: "cp1250"},
}
_TABLE_WORDS = {"trowd", "trhdr", "clvmrg", "cellx"}
_ENDS = {"par", "sect", "page", "cell", "nestcell", "row", "nestrow"}
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL (\d{1,5}) .{0,20}?\\f "([^"]+)"')
_ASIDES = ("footnote", "shptxt", "dptxbxtext")


class Token(NamedTuple):
    word: str  # a control word, a brace, "*", or "" for text
    number: int = 1
    text: str | bytes = ""  # Bytes wait for the font's code page.


def _tokens(rtf: str, *, decoded: bool) -> Iterator[Token]:
    """Unless `decoded`, each character of `rtf` stands for a byte."""
    budget, position = Budget(MAX_RTF_TOKENS), 0
    while match := _TOKEN.match(rtf, position):
        budget.spend()
        position = match.end()
        if match["word"] == "bin":
            position += max(int(match["number"] or 0), 0)
        elif match["word"] or match["brace"]:
            yield Token(match["word"] or match["brace"], int(match["number"] or 1))
        elif match["hex"]:
            text = match["hex"].replace("\\'", "")
            yield Token("", text=bytes.fromhex(text) + (match["trail"] or "").encode())
        elif match["text"]:
            if text := match["text"].replace("\r", "").replace("\n", ""):
                yield Token("", text=text if decoded else text.encode("latin-1"))
        elif match["symbol"] in _SYMBOLS:
            yield Token("", text=_SYMBOLS[match["symbol"]])
        else:
            yield Token("par" if match["symbol"] in "\r\n" else match["symbol"])


class Place(Enum):
    BODY = auto()
    SKIPPED = auto()
    FONTS = auto()
    STYLES = auto()
    MARKER = auto()  # a list item's bullet or number
    FIELD = auto()  # a field's instruction


_PLACES = {
    **{"fonttbl": Place.FONTS, "stylesheet": Place.STYLES, "fldinst": Place.FIELD},
    **{"listtext": Place.MARKER, "pntext": Place.MARKER},
    **dict.fromkeys(
        [
            *("annotation", "colortbl", "filetbl", "info", "listoverridetable", "listtable"),
            *("nonesttables", "objdata", "pict", "pn", "revtbl", "shprslt", "sp", "tc", "xe"),
            *("ftnsep", "ftnsepc", "aftnsep", "aftnsepc"),
            *(part + side for part in ("header", "footer") for side in ("", "l", "r", "f")),
        ],
        Place.SKIPPED,
    ),
}
# A group marked \* is one that a reader may skip, but these hold text or structure.
_WANTED = {"shpinst", "nesttableprops", "do", "cs", "footnote", *_PLACES}

_RETRACTED = ("strike", "striked", "deleted", "mvfrom", "v")
_CHARACTER = {*_RETRACTED, "b", "super", "up", "f", "cs"}
_PARAGRAPH = {"s", "outlinelevel", "ls", "ilvl", "intbl", "itap"}
_RESETS = {"plain": _CHARACTER, "pard": _PARAGRAPH, "nosupersub": {"super"}, "sub": {"super"}}
_SETTINGS = {*_CHARACTER, *_PARAGRAPH, *_RESETS, "uc"}


class State(NamedTuple):
    place: Place
    settings: dict[str, int]

    def set(self, word: str, number: int) -> "State":
        if word not in _RESETS:
            return State(self.place, self.settings | {word: number})
        return State(self.place, {k: v for k, v in self.settings.items() if k not in _RESETS[word]})

    def look(self, font: str) -> Look:
        get = self.settings.get
        return Look(
            bold=bool(get("b")),
            raised=bool(get("super")) or get("up", 0) > 0,
            struck=any(map(get, _RETRACTED)),
            font=font,
        )

    @property
    def depth(self) -> int:
        """How many tables the paragraph is in."""
        return max(self.settings.get("itap", 0), self.settings.get("intbl", 0), 0)


class Header:
    def __init__(self) -> None:
        self._code_page, self._default_font = "cp1252", 0
        self._font_pages: dict[int, str] = {}
        self._names: dict[tuple[Place, int], str] = defaultdict(str)

    def define(self, word: str, number: int, state: State) -> None:
        if word == "fcharset" and number in _CODE_PAGES:
            self._font_pages[self._font(state)] = _CODE_PAGES[number]
        elif word == "ansicpg" and number:
            self._code_page = {10000: "mac_roman", 65001: "utf-8"}.get(number, f"cp{number}")
        elif word == "deff":
            self._default_font = number

    def name(self, text: str, state: State) -> None:
        if "cs" not in state.settings:
            number = self._font(state) if state.place is Place.FONTS else state.settings.get("s", 0)
            key = state.place, number
            self._names[key] = (self._names[key] + text)[:_LONGEST_NAME]

    def font_name(self, state: State) -> str:
        return self._names[Place.FONTS, self._font(state)].strip("; ")

    def decode(self, data: bytes, state: State) -> str:
        # Only the body's text is worth refusing the document for.
        if state.place is not Place.BODY or is_symbolic(self.font_name(state)):
            return data.decode("latin-1")
        return data.decode(self._font_pages.get(self._font(state), self._code_page))

    def role(self, state: State, *, has_marker: bool) -> tuple[Kind, int]:
        get = state.settings.get
        style = self._names[Place.STYLES, get("s", 0)].strip("; ").lower()
        if named := re.fullmatch(r"title|heading ([1-9])", style):
            return Kind.HEADING, int(named[1] or 1)
        if 0 <= get("outlinelevel", 9) < 9:
            return Kind.HEADING, get("outlinelevel", 0) + 1
        if style == "caption":
            return Kind.HEADING, 0
        return (Kind.ITEM, get("ilvl", 0) + 1) if has_marker or get("ls") else (Kind.PARAGRAPH, 0)

    def _font(self, state: State) -> int:
        return state.settings.get("f", self._default_font)


@dataclass
class _Shape:
    """A row's definition, which may come before or after its cells."""

    header: bool = False
    edges: list[int] = field(default_factory=list)
    continued: set[int] = field(default_factory=set)


@dataclass
class _Level:
    blocks: list[Block] = field(default_factory=list)
    cells: list[list[Block]] = field(default_factory=list)
    rows: list[tuple[list[list[Block]], _Shape]] = field(default_factory=list)


class Body:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.has_marker = False
        self.boxes: list[Block] = []  # They follow their paragraph, so as not to split a sentence.
        self._levels = [_Level()]  # the document, then each open table
        self._shapes = {False: _Shape(), True: _Shape()}  # by whether the row is nested

    def end(self, word: str, depth: int, role: tuple[Kind, int]) -> None:
        self.flow.end(*role)
        self.flow.blocks += self.boxes
        self.has_marker, self.boxes = False, []
        if word.endswith(("cell", "row")):
            depth = max(depth, 2) if word.startswith("nest") else 1
        self._place(depth)
        if word.endswith("cell"):
            self._end_cell()
        elif word.endswith("row"):
            self._end_row()

    def _place(self, depth: int) -> None:
        """Moves the paragraphs that have ended into a table at this depth, or out of all at 0."""
        check(depth, MAX_NESTING)
        while len(self._levels) > depth + 1:
            self._close()
        while len(self._levels) <= depth:
            self._levels.append(_Level())
        self._levels[-1].blocks += self.flow.blocks
        self.flow.blocks = []

    def _end_cell(self) -> None:
        level = self._levels[-1]
        level.cells.append(level.blocks)
        level.blocks = []
        check(len(level.cells), MAX_COLUMNS)

    def _end_row(self) -> None:
        level = self._levels[-1]
        if cells := level.cells + ([level.blocks] if level.blocks else []):
            level.rows.append((cells, self._shapes[len(self._levels) > 2]))
        level.cells, level.blocks = [], []

    def define(self, word: str, number: int, *, nested: bool) -> None:
        shape = self._shapes[nested]
        if word == "trowd":
            self._shapes[nested] = _Shape()
        elif word == "trhdr":
            shape.header = bool(number)
        elif word == "clvmrg":
            shape.continued.add(len(shape.edges))
        elif len(shape.edges) < MAX_COLUMNS:
            shape.edges.append(number)

    def finish(self) -> list[Block]:
        self._place(0)
        return self._levels[0].blocks

    def _close(self) -> None:
        self._end_row()
        level = self._levels.pop()
        fullest, grid = max(level.rows, key=lambda row: len(row[0]), default=([], _Shape()))
        rows = []
        for cells, shape in level.rows:
            # A merged cell is only a wider one.
            spans = (
                _spans(shape.edges[: len(cells)], grid.edges) if len(cells) < len(fullest) else {}
            )
            made = [
                Cell(blocks, spans.get(n, 1), continues=n in shape.continued)
                for n, blocks in enumerate(cells)
            ]
            rows.append(Row(made, shape.header))
        self._levels[-1].blocks += table(rows, self.flow.budget)


def _spans(edges: list[int], grid: list[int]) -> dict[int, int]:
    slack = 20  # twips
    ends = [0, *(bisect(grid, edge + slack) for edge in edges)]
    return {n: right - left for n, (left, right) in enumerate(pairwise(ends))}


def read(source: Source) -> Document:
    if source.charset and b"\\bin" not in source.data:
        return read_text(source.decoded())
    return _read(source.data.removeprefix(b"\xef\xbb\xbf").decode("latin-1"))


def read_text(rtf: str) -> Document:
    """RTF that is already decoded, so that what is not ASCII needs no code page."""
    check(len(rtf), MAX_BYTES)
    return _read(rtf.removeprefix("\ufeff"), decoded=True)


def _read(rtf: str, *, decoded: bool = False) -> Document:
    if not rtf.lstrip().startswith("{\\rtf"):
        raise Unreadable(Skip.UNREADABLE_ATTACHMENT)
    reader, optional = _Reader(), False
    for word, number, text in _tokens(rtf, decoded=decoded):
        if optional and word not in _WANTED:
            reader.state = reader.state._replace(place=Place.SKIPPED)
        optional = word == "*"
        if word in ("{", "}"):
            reader.group(word)
        elif reader.state.place is not Place.SKIPPED:
            reader.control(word, number) if word else reader.text(text)
    cut_short = bool(reader.outer)
    while reader.outer:
        reader.group("}")
    text = render(reader.finish(), has_pictures="\\pict" in rtf)
    if cut_short and not text:
        raise Unreadable(Skip.UNREADABLE_ATTACHMENT)
    # \u spells a character past U+FFFF as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    has_strikes = bool(re.search(r"\\(?:striked?|deleted)1?\b", rtf))
    return Document(text, partial=cut_short, has_strikes=has_strikes)


class _Reader:
    def __init__(self) -> None:
        self.body, self._header = Body(Flow()), Header()
        self.state = State(Place.BODY, {})
        self.outer: list[State] = []
        self._asides: dict[int, tuple[str, Body]] = {}  # by depth, with the body it interrupts
        self._field = ""
        self._stand_ins = 0  # characters after \u, which are for older readers

    def group(self, brace: str) -> None:
        self._stand_ins = 0
        if brace == "{":
            self.outer.append(self.state)
            check(len(self.outer), MAX_NESTING)
        elif self.outer:
            if aside := self._asides.pop(len(self.outer), None):
                self._end_aside(*aside)
            elif len(self.outer) == 1:  # The last paragraph may have no \par.
                self._end("par")
            inner, self.state = self.state, self.outer.pop()
            if inner.place is Place.FIELD and self.state.place is not Place.FIELD:
                if symbol := _SYMBOL_FIELD.match(self._field):
                    self.body.flow.add(chr(int(symbol[1])), inner.look(symbol[2]))
                self._field = ""

    def control(self, word: str, number: int) -> None:
        if word in _SETTINGS:
            self.state = self.state.set(word, number)
        elif word in _PLACES:
            self.state = self.state._replace(place=_PLACES[word])
            self.body.has_marker |= self.state.place is Place.MARKER
        elif word == "u":
            self._add(chr(number % 0x10000))
            self._stand_ins = max(self.state.settings.get("uc", 1), 0)
        elif word in _CHARACTERS:
            self._add("" if self._stand_ins else _CHARACTERS[word])
            self._stand_ins = max(self._stand_ins - 1, 0)
        elif word in _ENDS and self.state.place is Place.BODY:
            self._end(word)
        elif word in _TABLE_WORDS:
            self.body.define(word, number, nested=self.state.depth > 1)
        elif word in _HEADER_WORDS:
            self._header.define(word, number, self.state)
        elif word in _ASIDES and len(self.outer) not in self._asides:
            self._asides[len(self.outer)] = word, self.body
            self.body = Body(Flow(self.body.flow.budget))
            self.state = self.state.set("pard", 1)

    def text(self, text: str | bytes) -> None:
        text, self._stand_ins = text[self._stand_ins :], max(self._stand_ins - len(text), 0)
        if isinstance(text, bytes):
            text = self._header.decode(text, self.state)
        if self.state.place is Place.FIELD:
            self._field = (self._field + text)[:_LONGEST_NAME]
        elif self.state.place in (Place.FONTS, Place.STYLES):
            self._header.name(text, self.state)
        else:
            self._add(text)

    def finish(self) -> list[Block]:
        self._end("par")
        return self.body.finish()

    def _add(self, text: str) -> None:
        if text and self.state.place is Place.BODY:
            self.body.flow.add(text, self.state.look(self._header.font_name(self.state)))

    def _end(self, word: str) -> None:
        role = self._header.role(self.state, has_marker=self.body.has_marker)
        self.body.end(word, self.state.depth, role)

    def _end_aside(self, word: str, interrupted: Body) -> None:
        blocks, self.body = self.finish(), interrupted
        if self.outer[-1].look("").struck or not blocks:
            return
        if word == "footnote":
            self.body.flow.add(f" ({' '.join(block.text for block in blocks)})", Look())
        else:
            self.body.boxes += blocks
