"""C-CDA: the narrative of its sections, and the documents embedded in it."""

import re
from dataclasses import replace
from xml.etree.ElementTree import Element

from ehrqa.inputs.documents import xml_tree
from ehrqa.inputs.documents.ccda_entries import acts_in, is_elsewhere, is_note, target, unpack
from ehrqa.inputs.documents.ccda_header import header
from ehrqa.inputs.documents.css import Styles
from ehrqa.inputs.documents.document import Document, Source, Unreadable
from ehrqa.inputs.documents.flow import Block, Kind, Look, render
from ehrqa.inputs.documents.html_page import Page
from ehrqa.inputs.documents.limits import MAX_CHARS, MAX_UNPACKED_BYTES, Budget
from ehrqa.inputs.documents.xml_tree import attribute
from ehrqa.reasons import Skip

_AS_HTML = {"paragraph": "p", "list": "ul", "item": "li"}
_STRUCK = re.compile(r"strike|line-?through|delete", re.IGNORECASE)  # Vendors coin their own codes.


def read(source: Source) -> Document:
    root = xml_tree.parse(source.data, source.charset)
    if root.tag not in ("ClinicalDocument", "section"):
        raise Unreadable(Skip.UNSUPPORTED)
    stated = header(root)
    body = _Body(source, stated)
    for text in root.iterfind("component/nonXMLBody/text"):
        body.embed(text, 0, "")
    sections = root.findall("component/structuredBody/component/section")
    for section in [root] if root.tag == "section" else sections:
        body.section(section, 1)
    if body.failures and all(block.kind is Kind.HEADING for block in body.blocks):
        raise Unreadable(body.failures[0])
    return replace(stated, text=render(body.blocks), partial=body.partial or bool(body.failures))


class _Body:
    def __init__(self, source: Source, stated: Document) -> None:
        self.blocks: list[Block] = []
        self.failures: list[Skip] = []
        self.partial = False
        self._source, self._patient = source, set(stated.patient_ids)
        self._chars, self._unpacked = Budget(MAX_CHARS), Budget(MAX_UNPACKED_BYTES)

    def section(self, section: Element, level: int) -> None:
        title = section.findtext("title", "").strip() or attribute(section, "code", "displayName")
        # Without a heading, its text would pass for more of the section before.
        self.blocks.append(Block(Kind.HEADING, title or "Section", level))
        start = len(self.blocks)
        acts = [act for entry in section.iterfind("entry") for act in acts_in(entry, True)]
        void = {target(act) for act, live in acts if not live}
        void -= {target(act) for act, live in acts if live}
        for narrative in section.iterfind("text"):
            _to_html(narrative, void, struck=False)
            self.blocks += Page(Styles(narrative), self._chars).blocks(narrative, Look())
        shown = _letters(render(self.blocks[start:]))
        for act, live in acts:
            for data in act if live and target(act) not in void else ():
                if is_note(data, act):
                    self.embed(data, level, shown)
        for inner in section.iterfind("component/section"):
            self.section(inner, level + 1)
        if len(self.blocks) == start:
            self.blocks.pop()

    def embed(self, data: Element, level: int, shown: str) -> None:
        try:
            inner = self._source.read_embedded(*unpack(data, self._unpacked))
        except Unreadable as error:
            if error.reason in (Skip.TOO_LARGE, Skip.SEVERAL_PATIENTS):
                raise
            if error.reason is not Skip.NO_TEXT or is_elsewhere(data):
                self.failures.append(error.reason)
            return
        if inner.patient_ids and self._patient.isdisjoint(inner.patient_ids):
            raise Unreadable(Skip.SEVERAL_PATIENTS)
        self.partial |= inner.partial
        if _letters(inner.text) not in shown:  # The narrative often repeats the note.
            self._chars.spend(len(inner.text))
            text = re.sub(r"(?m)^#+(?= )", lambda m: "#" * min(len(m[0]) + level, 6), inner.text)
            self.blocks.append(Block(Kind.PARAGRAPH, text.strip() if level else inner.text))


def _to_html(element: Element, void: set[str], *, struck: bool) -> None:
    """Also adds the ids of struck content to `void`, so that no entry brings it back."""
    codes, name = element.get("styleCode", ""), element.get("ID")
    struck |= element.get("revised") == "delete" or bool(_STRUCK.search(codes)) or name in void
    if struck and name:
        void.add(name)
    if struck or "bold" in codes.lower().split():
        element.set("style", "text-decoration: line-through" if struck else "font-weight: bold")
    for child in element:
        if child.tag == "footnote":
            child.text = " (" + (child.text or "")
            child.append(Element("span"))
            child[-1].text = ")"
        elif child.tag == "caption" and element.tag == "item":  # It labels this item alone.
            child.tag, child.tail = "span", " " + (child.tail or "")
        _to_html(child, void, struck=struck)
    element.tag = _AS_HTML.get(element.tag, element.tag)


def _letters(text: str) -> str:
    return re.sub(r"[\s#|'’-]+", "", text)
