"""The formatting in force at a point in RTF, which a group inherits and its end restores."""

from enum import Enum, auto
from typing import NamedTuple

from ehrqa.inputs.documents.flow import Look


class Place(Enum):
    BODY = auto()
    SKIPPED = auto()
    FONTS = auto()
    STYLES = auto()
    MARKER = auto()  # a list item's bullet or number
    FIELD = auto()  # a field's instruction


PLACES = {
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
WANTED = {"shpinst", "nesttableprops", "do", "cs", "footnote", *PLACES}

_RETRACTED = ("strike", "striked", "deleted", "mvfrom", "v")
_CHARACTER = {*_RETRACTED, "b", "super", "up", "f", "cs"}
_PARAGRAPH = {"s", "outlinelevel", "ls", "ilvl", "intbl", "itap"}
_RESETS = {"plain": _CHARACTER, "pard": _PARAGRAPH, "nosupersub": {"super"}, "sub": {"super"}}
SETTINGS = {*_CHARACTER, *_PARAGRAPH, *_RESETS, "uc"}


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
