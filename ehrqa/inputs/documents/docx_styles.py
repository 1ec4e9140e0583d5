"""The formatting of a DOCX's paragraphs and runs, whether set directly or through styles."""

import re
from xml.etree.ElementTree import Element

from ehrqa.inputs.documents.flow import Kind, Look
from ehrqa.inputs.documents.xml_tree import attribute

Properties = dict[str, str]

_RETRACTED = ("strike", "dstrike", "vanish")
_USED = (*_RETRACTED, "b", "vertAlign", "rFonts", "outlineLvl", "numId", "ilvl")
_LONGEST_CHAIN = 20  # A style may be based on itself.


class Styles:
    def __init__(self, root: Element) -> None:
        self.defaults = _own(root.find("docDefaults/rPrDefault"))
        styles = {style.get("styleId", ""): style for style in root.iterfind("style")}
        self._own = {key: _own(style) | _by_name(style) for key, style in styles.items()}
        self._parents = {key: attribute(style, "basedOn", "val") for key, style in styles.items()}
        self._normal = attribute(root, "style[@type='paragraph'][@default='1']", "styleId")

    def table(self, table: Element) -> Properties:
        return self._style(attribute(table, "tblPr/tblStyle", "val"))

    def paragraph(self, paragraph: Element) -> Properties:
        style = self._style(attribute(paragraph, "pPr/pStyle", "val") or self._normal)
        return style | _own(paragraph)

    def look(self, run: Element, outer: Properties) -> Look:
        found = outer | self._style(attribute(run, "rPr/rStyle", "val")) | _own(run)
        return Look(
            bold=is_on(found.get("b")),
            raised=found.get("vertAlign") == "superscript",
            struck=any(is_on(found.get(name)) for name in _RETRACTED),
            font=found.get("rFonts", ""),
        )

    def _style(self, key: str) -> Properties:
        found: Properties = {}
        for _ in range(_LONGEST_CHAIN):
            if key not in self._own:
                break
            found, key = self._own[key] | found, self._parents[key]
        return found


def is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


def role(paragraph: Properties) -> tuple[Kind, int]:
    if (outline := int(paragraph.get("outlineLvl") or 9)) < 9:
        return Kind.HEADING, max(outline + 1, 0)
    if is_on(paragraph.get("numId")):
        return Kind.ITEM, int(paragraph.get("ilvl") or 0) + 1
    return Kind.PARAGRAPH, 0


def _own(element: Element | None) -> Properties:
    if element is None:
        return {}
    # Not pPr/rPr, which is the paragraph mark's, nor the old values under rPrChange.
    found = [
        setting for path in ("rPr/*", "pPr/*", "pPr/numPr/*") for setting in element.iterfind(path)
    ]
    return {s.tag: s.get("val", s.get("ascii", "")) for s in found if s.tag in _USED}


def _by_name(style: Element) -> Properties:
    """Built-in styles have English names in every language."""
    name = attribute(style, "name", "val").lower()
    if heading := re.fullmatch(r"title|heading ([1-9])", name):
        return {"outlineLvl": str(int(heading[1] or 1) - 1)}
    if item := re.fullmatch(r"list (?:bullet|number)(?: ([2-9]))?", name):
        return {"numId": "1", "ilvl": str(int(item[1] or 1) - 1)}
    if name == "caption":
        return {"outlineLvl": "-1"}
    bold = style.find("tblStylePr[@type='firstRow']/rPr/b")
    return {"boldFirstRow": ""} if bold is not None and is_on(bold.get("val", "")) else {}
