"""What the top of an RTF document defines: code pages, and the names of fonts and styles."""

import re
from collections import defaultdict

from ehrqa.inputs.documents.characters import is_symbolic
from ehrqa.inputs.documents.flow import Kind
from ehrqa.inputs.documents.rtf_state import Place, State

HEADER_WORDS = {"ansicpg", "deff", "fcharset"}
LONGEST_NAME = 200
# By a font's \fcharset. The rest use the document's code page.
_CODE_PAGES = {
    **{77: "mac_roman", 128: "cp932", 129: "cp949", 134: "cp936", 136: "cp950", 161: "cp1253"},
    **{162: "cp1254", 163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251"},
    **{222: "cp874", 238: "cp1250"},
}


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
            self._names[key] = (self._names[key] + text)[:LONGEST_NAME]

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
