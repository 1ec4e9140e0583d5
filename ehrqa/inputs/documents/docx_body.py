"""A DOCX's paragraphs and tables to blocks."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ehrqa.inputs.documents.characters import checkbox
from ehrqa.inputs.documents.docx_styles import Properties, Styles, is_on, role
from ehrqa.inputs.documents.flow import Block, Flow, Look
from ehrqa.inputs.documents.limits import MAX_CHARS, Budget
from ehrqa.inputs.documents.tables import Cell, Row, table
from ehrqa.inputs.documents.xml_tree import attribute

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_INLINE = (*_CHARACTERS, "footnoteReference", "endnoteReference")
_REMOVED = ("del", "moveFrom")


class Body:
    def __init__(self, styles: Styles, notes: dict[tuple[str, str], Element]) -> None:
        self._styles, self._notes = styles, notes
        self._chars = Budget(MAX_CHARS)

    def blocks(self, parent: Element, outer: Properties) -> list[Block]:
        flow = Flow(self._chars)
        for element in _find(parent, "p", "tbl"):
            if element.tag == "tbl":
                flow.blocks += self._table(element, outer)
                continue
            properties = outer | self._styles.paragraph(element)
            boxes = self._runs(element, properties, flow)
            flow.end(*role(properties))
            for box in boxes:
                flow.blocks += self.blocks(box, self._styles.defaults)
        return flow.blocks

    def _runs(self, parent: Element, properties: Properties, flow: Flow) -> list[Element]:
        """Returns the text boxes, which follow the paragraph so as not to split a sentence."""
        boxes = []
        for run in _find(parent, "r", "sup", *_REMOVED):
            if run.tag in _REMOVED:
                flow.add("".join(run.itertext()), Look(struck=True))
            elif run.tag == "sup":  # in an equation
                boxes += self._runs(run, properties | {"vertAlign": "superscript"}, flow)
            else:
                look = self._styles.look(run, properties)
                for part in _find(run, "t", "sym", "checkBox", "txbxContent", *_INLINE):
                    if part.tag != "txbxContent":
                        self._part(part, look, flow)
                    elif not look.struck:
                        boxes.append(part)
        return boxes

    def _part(self, part: Element, look: Look, flow: Flow) -> None:
        if part.tag == "t":
            flow.add((part.text or "").replace("\n", " "), look)
        elif part.tag == "sym":
            flow.add(chr(int(part.get("char", ""), 16)), look._replace(font=part.get("font", "")))
        elif part.tag == "checkBox":
            ticked = _flag(part, "checked" if part.find("checked") is not None else "default")
            flow.add(checkbox(ticked), look)
        elif part.tag in _CHARACTERS:
            flow.add(_CHARACTERS[part.tag], look._replace(raised=False))
        else:  # Each footnote is read once, so none can cite itself.
            note = self._notes.pop((part.tag, part.get("id", "")), Element("missing"))
            if text := " ".join(block.text for block in self.blocks(note, self._styles.defaults)):
                flow.add(f" ({text})", Look(struck=look.struck))

    def _table(self, element: Element, outer: Properties) -> list[Block]:
        style, rows = self._styles.table(element), list[Row]()
        styled_top = (
            "boldFirstRow" in style and attribute(element, "tblPr/tblLook", "firstRow") != "0"
        )
        for row in _find(element, "tr"):
            if row.find("trPr/del") is not None:
                continue
            skipped = int(attribute(row, "trPr/gridBefore", "val") or 0)
            cells = [Cell([], skipped)] if skipped else []
            for cell in _find(row, "tc"):
                deleted = cell.find("tcPr/cellDel") is not None
                merge = cell.find("tcPr/vMerge")
                cells.append(
                    Cell(
                        [] if deleted else self.blocks(cell, outer | style),
                        int(attribute(cell, "tcPr/gridSpan", "val") or 1),
                        continues=merge is not None and merge.get("val") != "restart",
                    )
                )
            rows.append(Row(cells, _flag(row, "trPr/tblHeader") or (styled_top and not rows)))
        return table(rows, self._chars)


def _find(parent: Element, *tags: str) -> Iterator[Element]:
    """The nearest such elements, through whatever wraps them: links, controls, insertions."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag == "AlternateContent":  # the same thing, for each version of Word
            yield from _find(child[0], *tags) if len(child) else ()
        elif not (
            child.tag in _REMOVED
            or child.tag.endswith("Pr")
            or (child.tag == "sdt" and _flag(child, "sdtPr/showingPlcHdr"))
        ):
            yield from _find(child, *tags)


def _flag(element: Element, path: str) -> bool:
    found = element.find(path)
    return found is not None and is_on(found.get("val", ""))
