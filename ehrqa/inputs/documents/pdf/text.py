"""The text of a PDF's pages, without what is repeated in their margins."""

import re
from collections import Counter
from collections.abc import Iterator

from pdfminer.pdfinterp import PDFResourceManager

from ehrqa.inputs.documents.document import Document, Unreadable
from ehrqa.inputs.documents.flow import render
from ehrqa.inputs.documents.limits import MAX_CHARS, Budget
from ehrqa.inputs.documents.pdf.file import File
from ehrqa.inputs.documents.pdf.layout import blocks
from ehrqa.inputs.documents.pdf.marks import UNKNOWN, Marks
from ehrqa.inputs.documents.pdf.order import Line, in_order
from ehrqa.inputs.documents.pdf.phrases import phrases
from ehrqa.reasons import Skip

_MARGIN = 0.1  # of the page's height
_PAGE_NUMBER = re.compile(r"\bpage:? \d+(?: ?(?:of|/) ?\d+)?|\d+ \| p ?a ?g ?e", re.IGNORECASE)
_STAMP = 300  # characters, as a fax or a records system prints on a scan


def read_pdf(data: bytes) -> Document:
    file, resources, chars = File(data), PDFResourceManager(), Budget(MAX_CHARS)
    pages: list[tuple[list[Line], float]] = []
    asides: list[Line] = []
    scanned = partial = False
    for page in file.pages():
        marks = Marks(resources, page)
        chars.spend(len(marks.glyphs))
        unknown = sum(glyph.text == UNKNOWN for glyph in marks.glyphs)
        garbled = 2 * unknown > len(marks.glyphs)
        scanned |= garbled or _is_picture(marks)
        partial |= bool(unknown) or marks.filled_in
        if not garbled:
            main, *others = [*phrases(marks)] or [[]]
            pages.append((main, marks.height))
            asides += (line for lines in others for line in lines)
    lines = [line for page in _without_margins(pages) for line in in_order(page)]
    # Text at an angle, such as a watermark, goes last and once.
    text = render(blocks(lines) + blocks(list({_text(line): line for line in asides}.values())))
    if not text and (scanned or file.damaged):
        raise Unreadable(Skip.UNREADABLE_ATTACHMENT if file.damaged else Skip.SCANNED)
    return Document(text, partial=partial or scanned or file.damaged)


def _is_picture(marks: Marks) -> bool:
    """A scan, or letters drawn as outlines."""
    count = sum(not glyph.text.isspace() for glyph in marks.glyphs)
    if not count:
        return bool(marks.pictured or marks.curves)
    layered = any(glyph.invisible for glyph in marks.glyphs)
    return count < _STAMP and not layered and (marks.pictured > 0.4 or marks.curves > _STAMP)


def _without_margins(pages: list[tuple[list[Line], float]]) -> Iterator[list[Line]]:
    """Keeps a running header's first and a footer's last, so that neither splits a sentence."""
    total = Counter(_key(line) for lines, _ in pages for line in lines)
    seen: Counter[tuple[str, int]] = Counter()
    for number, (lines, height) in enumerate(pages, 1):
        kept = []
        for line in lines:
            key, y = _key(line), line[0].y / (height or 1)
            seen[key] += 1
            if 0 < y < _MARGIN or y > 1 - _MARGIN:
                counter = re.fullmatch(rf"(?:- )?{number}(?: -| of \d+|/{len(pages)})?|", key[0])
                if counter or seen[key] != (total[key] if y < _MARGIN else 1):
                    continue
            kept.append(line)
        yield kept


def _key(line: Line) -> tuple[str, int]:
    return _PAGE_NUMBER.sub("", _text(line)).strip(), round(line[0].y)


def _text(line: Line) -> str:
    return " ".join(phrase.text for phrase in line)
