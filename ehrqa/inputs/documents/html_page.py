"""A tree of HTML elements to blocks."""

import re
from xml.etree.ElementTree import Element

from ehrqa.inputs.documents.characters import checkbox
from ehrqa.inputs.documents.css import Styles
from ehrqa.inputs.documents.flow import Block, Flow, Kind, Look
from ehrqa.inputs.documents.html_tree import BLOCKS, HEADINGS, LISTS
from ehrqa.inputs.documents.limits import Budget
from ehrqa.inputs.documents.tables import Cell, Row, table

_UNSEEN = ("script", "style", "title", "template", "xml", "datalist")


class Page:
    def __init__(self, styles: Styles, budget: Budget | None = None) -> None:
        self._styles = styles
        self._flow = Flow(budget)
        self._next = (Kind.PARAGRAPH, 0)  # what the next paragraph with any text is
        self._lists = 0

    def blocks(self, element: Element, look: Look) -> list[Block]:
        self._inside(element, look)
        self._end()
        return self._flow.blocks

    def _inside(self, element: Element, look: Look) -> None:
        self._text(element.text, look)
        for child in element:
            self._element(child, look)
            self._text(child.tail, look)

    def _text(self, text: str | None, look: Look) -> None:
        if text and look.verbatim:
            self._flow.add(text.replace("\r\n", "\n"), look)
        elif text:
            self._flow.add(re.sub(r"\s+", " ", text), look)

    def _end(self) -> None:
        if self._flow.end(*self._next):
            self._next = (Kind.PARAGRAPH, 0)

    def _element(self, element: Element, look: Look) -> None:
        tag, look = element.tag, self._look(element, look)
        if tag == "br":
            self._flow.add("\n", look._replace(raised=False))
        elif tag == "input":
            self._text(_field(element), look)
        elif tag == "table":
            self._table(element, look)
        elif tag in BLOCKS or tag in ("tr", "td", "th"):
            self._end()
            kind = Kind.HEADING if tag in (*HEADINGS, "caption", "legend") else None
            if kind or tag == "li":
                self._next = (kind, HEADINGS.get(tag, 0)) if kind else (Kind.ITEM, self._lists or 1)
            self._lists += tag in LISTS
            self._inside(element, look)
            self._end()
            self._lists -= tag in LISTS
            if kind or tag == "li":
                self._next = (Kind.PARAGRAPH, 0)
        else:
            self._inside(element, look)

    def _look(self, element: Element, outer: Look) -> Look:
        tag, style = element.tag, self._styles.of(element)
        weight = style.get("font-weight", "bold" if outer.bold or tag in ("b", "strong") else "")
        spacing = style.get("white-space", "pre" if outer.verbatim else tag)
        return Look(
            bold=weight in ("bold", "bolder", "600", "700", "800", "900"),
            raised=outer.raised or tag == "sup" or style.get("vertical-align") == "super",
            struck=outer.struck
            or tag in ("del", "s", "strike", *_UNSEEN)
            or "line-through" in style.get("text-decoration", "")
            or style.get("display", "none" if "hidden" in element.attrib else "") == "none"
            or style.get("visibility") in ("hidden", "collapse")
            or (tag == "option" and "selected" not in element.attrib),
            verbatim=spacing.startswith("pre") or spacing == "textarea",
            font=style.get("font-family", element.get("face", outer.font)).strip("\"'"),
        )

    def _table(self, element: Element, look: Look) -> None:
        self._end()
        rows: list[Row] = []
        self._collect(element, look, rows, in_head=False)
        self._end()
        self._flow.blocks += table(rows, self._flow.budget)

    def _collect(self, parent: Element, look: Look, rows: list[Row], *, in_head: bool) -> None:
        """Whatever is outside the cells, such as a caption, goes before the table."""
        self._text(parent.text, look)
        for child in parent:
            own = self._look(child, look)
            if child.tag in ("td", "th") and rows:
                blocks = Page(self._styles, self._flow.budget).blocks(child, own)
                rows[-1].cells.append(
                    Cell(blocks, _span(child, "colspan"), _span(child, "rowspan"))
                )
                if child.tag == "td" and blocks and not in_head:
                    rows[-1] = rows[-1]._replace(header=False)
            elif child.tag != "table" and child.tag != "caption" and _holds_cells(child):
                if child.tag == "tr":
                    rows.append(Row([], header=in_head or child.find("th") is not None))
                self._collect(child, own, rows, in_head=in_head or child.tag == "thead")
            else:
                self._element(child, look)
            self._text(child.tail, look)


def _holds_cells(element: Element) -> bool:
    return element.tag == "tr" or any(child.tag in ("tr", "td", "th", "tbody") for child in element)


def _span(cell: Element, name: str) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", cell.get(name, ""))
    return int(digits[1]) if digits else 1


def _field(element: Element) -> str:
    kind = element.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return checkbox("checked" in element.attrib)
    return f" {element.get('value', '')} " if kind in ("text", "number", "date") else ""
