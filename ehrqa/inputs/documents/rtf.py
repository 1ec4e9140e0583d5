"""RTF. The libraries for it keep struck text, so it is read here."""

import re

from ehrqa.inputs.documents.document import Document, Source, Unreadable
from ehrqa.inputs.documents.flow import Block, Flow, Look, render
from ehrqa.inputs.documents.limits import MAX_BYTES, MAX_NESTING, check
from ehrqa.inputs.documents.rtf_body import TABLE_WORDS, Body
from ehrqa.inputs.documents.rtf_header import HEADER_WORDS, LONGEST_NAME, Header
from ehrqa.inputs.documents.rtf_state import PLACES, SETTINGS, WANTED, Place, State
from ehrqa.inputs.documents.rtf_tokens import CHARACTERS, tokens
from ehrqa.reasons import Skip

_ENDS = {"par", "sect", "page", "cell", "nestcell", "row", "nestrow"}
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL (\d{1,5}) .{0,20}?\\f "([^"]+)"')
_ASIDES = ("footnote", "shptxt", "dptxbxtext")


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
    for word, number, text in tokens(rtf, decoded=decoded):
        if optional and word not in WANTED:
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
        if word in SETTINGS:
            self.state = self.state.set(word, number)
        elif word in PLACES:
            self.state = self.state._replace(place=PLACES[word])
            self.body.has_marker |= self.state.place is Place.MARKER
        elif word == "u":
            self._add(chr(number % 0x10000))
            self._stand_ins = max(self.state.settings.get("uc", 1), 0)
        elif word in CHARACTERS:
            self._add("" if self._stand_ins else CHARACTERS[word])
            self._stand_ins = max(self._stand_ins - 1, 0)
        elif word in _ENDS and self.state.place is Place.BODY:
            self._end(word)
        elif word in TABLE_WORDS:
            self.body.define(word, number, nested=self.state.depth > 1)
        elif word in HEADER_WORDS:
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
            self._field = (self._field + text)[:LONGEST_NAME]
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
