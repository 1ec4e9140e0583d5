"""HTML and XHTML, as a browser would show them."""

import re
from xml.etree.ElementTree import Element

from ehrqa.inputs.documents import html_tree
from ehrqa.inputs.documents.css import Styles
from ehrqa.inputs.documents.document import Document, Source
from ehrqa.inputs.documents.flow import Look, render
from ehrqa.inputs.documents.html_page import Page
from ehrqa.inputs.documents.html_tree import BLOCKS
from ehrqa.inputs.documents.limits import MAX_BYTES, MAX_ELEMENTS, check

_INLINE = "a|b|big|del|em|font|i|ins|mark|s|small|span|strike|strong|sub|sup|u"
_BREAKING = "|".join(["html", "body", "br", "tr", "td", "th", *sorted(BLOCKS)])
_TAG = re.compile(
    rf"<(/?)({_BREAKING}|{_INLINE})(?:\s+(?:hidden|[\w:-]+\s*=)[^<>]*|\s*/?)>", re.IGNORECASE
)


def read(source: Source) -> Document:
    return _document(html_tree.parse(source.decoded()), Look())


def is_markup(text: str) -> bool:
    """Only a known tag with its end, or one that needs none: not "<Name>", nor "a <b or >c"."""
    opened = set()
    for tag in _TAG.finditer(text):
        name = tag[2].lower()
        if name in ("br", "html") or (name in opened and (tag[1] or name in ("p", "li"))):
            return True
        if not tag[1]:
            opened.add(name)
    return False


def read_fragment(text: str) -> Document:
    """In typed text with a few tags, the line breaks and any other "<" are the writer's own."""
    check(len(text), MAX_BYTES)
    check(text.count("<"), 2 * MAX_ELEMENTS)
    typed = not re.search(rf"<(?:{_BREAKING}|style)[\s/>]", text, re.IGNORECASE)
    if typed:
        text = re.sub(
            "<", lambda sign: "<" if _TAG.match(sign.string, sign.start()) else "&lt;", text
        )
    return _document(html_tree.parse(text), Look(verbatim=typed))


def _document(root: Element, look: Look) -> Document:
    styles = Styles(root)
    blocks = Page(styles).blocks(root, look)
    text = render(blocks, has_pictures=root.find(".//img") is not None)
    framed = any(element.tag in ("iframe", "object", "embed") for element in root.iter())
    has_strikes = any(map(_strikes, root.iter()))
    return Document(text, partial=styles.unsure or framed, has_strikes=has_strikes)


def _strikes(element: Element) -> bool:
    css = element.text or "" if element.tag == "style" else element.get("style", "")
    return element.tag in ("del", "s", "strike") or "line-through" in css.lower()
