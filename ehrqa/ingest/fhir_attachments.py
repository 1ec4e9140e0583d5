"""The text of an attachment or a Binary. No URL is ever fetched."""

import base64
import re
from email.message import Message
from html.parser import HTMLParser

from ehrqa.ingest.fhir import Json, text_at
from ehrqa.ingest.limits import MAX_NOTE_CHARS
from ehrqa.ingest.sources import Skipped
from ehrqa.ingest.text_files import BOM

# In order of preference.
TEXT_TYPES = ("text/plain", "text/html", "application/xhtml+xml", "application/xhtml")

_BLOCKS = re.compile(r"p|div|h[1-6r]|li|d[ltd]|caption|pre|blockquote|section")
# A clinician who strikes text through has retracted it.
_UNSEEN = ("script", "style", "title", "template", "del", "s", "strike")


def media_type(attachment: Json) -> str:
    return text_at(attachment, "contentType").partition(";")[0].strip().lower()


def unsupported(media: str) -> Skipped:
    return Skipped("pdf" if media == "application/pdf" else "unsupported_content_type")


def inline_text(attachment: Json) -> str | Skipped:
    media, data = media_type(attachment), text_at(attachment, "data")
    if media not in TEXT_TYPES and (media or data):
        return unsupported(media)
    if not data:
        return Skipped("external_url" if text_at(attachment, "url") else "no_text")
    try:
        header = Message()
        header["Content-Type"] = text_at(attachment, "contentType")
        raw = base64.b64decode("".join(data.split()), validate=True)
        if raw.startswith((b"%PDF-", b"{\\rtf")):  # labelled as text by mistake
            return unsupported("application/pdf" if raw.startswith(b"%") else "text/rtf")
        text = raw.decode(header.get_content_charset("utf-8")).removeprefix(BOM)
        text.encode()  # Some charsets can spell what is not Unicode.
        if len(text) > MAX_NOTE_CHARS:
            return Skipped("too_large")
        if "\0" in text:
            raise ValueError
        text = text if media == "text/plain" else html_text(text)
    except (ValueError, LookupError, AssertionError):  # The last is html.parser's way to refuse.
        return Skipped("unreadable_attachment")
    return text if text.strip() else Skipped("no_text")


def html_text(html: str) -> str:
    """What a browser would show, with a blank line between blocks and a table row on one line."""
    page = _Page()
    page.feed(html + "\n")
    if page.rawdata or page.hidden:
        raise ValueError("markup that is never closed would swallow the rest")
    lines = (line.strip() for line in "".join(page.parts).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.hidden = 0
        self._preformatted = False
        self._in_row = False
        # What goes before the next text. A cell's bar or a bullet outranks a block's break.
        self._break = ""

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.hidden += tag in _UNSEEN
        self._preformatted |= tag == "pre"
        if tag in ("td", "th"):
            if self._in_row:
                self._add(" |" if self._break == " | " else "", after_break=False)  # an empty cell
                self._break = " | "
            self._in_row = True
        elif tag == "li":
            self._break = "\n\n- "
        elif tag == "br":
            self._add("\n", after_break=False)
        elif tag == "sup":  # 10<sup>9</sup> is not 109.
            self._add("^")
        self._edge(tag)

    def handle_endtag(self, tag: str) -> None:
        self.hidden = max(0, self.hidden - (tag in _UNSEEN))
        self._preformatted &= tag != "pre"
        self._edge(tag)

    def handle_data(self, data: str) -> None:
        if not self._preformatted:
            data = re.sub(r"\s+", " ", data)
            if self._break or (self.parts and self.parts[-1].endswith(" ")):
                data = data.lstrip()
        self._add(data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self._add(data.removeprefix("CDATA["))

    def _edge(self, tag: str) -> None:
        if tag in ("tr", "table", "ul", "ol"):
            self._break = "\n\n"
            self._in_row &= tag in ("ul", "ol")
        elif _BLOCKS.fullmatch(tag):
            self._break = self._break or "\n\n"

    def _add(self, text: str, *, after_break: bool = True) -> None:
        if text and not self.hidden:
            if after_break:
                text, self._break = self._break + text, ""
            self.parts.append(text)
