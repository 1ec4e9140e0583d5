"""What a PDF's pages draw: glyphs, straight lines and pictures. A point is a complex number."""

import io
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import (
    LITERALS_FLATE_DECODE,
    PDFObjRef,
    PDFStream,
    dict_value,
    list_value,
    resolve1,
)
from pdfminer.utils import Matrix, apply_matrix_pt

from ehrqa.inputs.documents.document import (
    MAX_PAGES,
    MAX_PDF_INFLATED_BYTES,
    MAX_PDF_PAGE_MARKS,
    Budget,
    Unreadable,
    check,
)
from ehrqa.inputs.documents.layout import as_shown
from ehrqa.reasons import Skip

UNKNOWN = "\ufffd"
_THICKEST_LINE = 3  # points
_INVISIBLE = (3, 7)  # text rendering modes


class File(PDFParser):
    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        self.inflated = Budget(MAX_PDF_INFLATED_BYTES)
        self.damaged = False

    def pages(self) -> list[PDFPage]:
        try:
            document = _Document(self)  # It opens a file that only forbids printing or copying.
        except PDFEncryptionError:
            raise Unreadable(Skip.ENCRYPTED) from None
        pages = list(islice(PDFPage.create_pages(document), MAX_PAGES + 1))
        check(len(pages), MAX_PAGES)
        tree = resolve1(document.catalog.get("Pages")) or {}
        self.damaged |= not pages or resolve1(tree.get("Count", 0)) > len(pages)
        return pages

    def push(self, *entries: Any) -> None:
        super().push(
            *((at, _Stream(it, self) if type(it) is PDFStream else it) for at, it in entries)
        )


class _Document(PDFDocument):
    def getobj(self, objid: int) -> object:
        found = super().getobj(objid)
        if isinstance(found, PDFObjRef):  # pdfminer would follow a ring of these for ever.
            return self.getobj(found.objid)
        return found


class _Stream(PDFStream):
    def __init__(self, stream: PDFStream, file: File) -> None:
        super().__init__(stream.attrs, stream.rawdata or b"", stream.decipher)
        self._file = file

    def get_data(self) -> bytes:
        data = super().get_data()
        self._file.inflated.spend(len(data))  # at every use, as one form may be drawn many times
        return data

    def decode(self) -> None:
        """Tries the usual filter first, since pdfminer neither bounds it nor tells of damage."""
        data, filters = self.rawdata or b"", self.get_filters()
        if self.decipher:
            data = self.decipher(self.objid or 0, self.genno or 0, data, self.attrs)
        for name, _ in filters:
            if name not in LITERALS_FLATE_DECODE or not data:
                break
            inflater = zlib.decompressobj()
            try:
                data = inflater.decompress(data, self._file.inflated.left + 1)
            except zlib.error:
                data = b""
            check(len(data), self._file.inflated.left)
            self._file.damaged |= not inflater.eof
        super().decode()


class Glyph(NamedTuple):
    text: str
    origin: complex
    direction: complex
    width: float
    size: float
    bold: bool
    invisible: bool


class Stroke(NamedTuple):
    start: complex
    end: complex
    after: int  # how many glyphs were drawn before it


class Marks(PDFTextDevice):
    def __init__(self, resources: PDFResourceManager, page: PDFPage) -> None:
        super().__init__(resources)
        self.glyphs: list[Glyph] = []
        self.strokes: list[Stroke] = []
        self.struck_boxes: list[list[complex]] = []
        self.pictured = 0.0  # the share of the page
        self.curves = 0
        self.filled_in = False  # Fields or typed comments lie over the page, and are not read.
        left, bottom, right, top = page.mediabox
        self.height = abs(right - left if page.rotate % 180 else top - bottom)
        self._area = abs((right - left) * (top - bottom)) or 1
        self._budget, self._mode = Budget(MAX_PDF_PAGE_MARKS), 0
        self._forms: list[Matrix | None] = []
        PDFPageInterpreter(resources, self).process_page(page)
        self.ctm = self._page_ctm
        for annotation in list_value(page.annots or []):
            self._annotate(dict_value(annotation))

    def begin_page(self, page: PDFPage, ctm: Matrix) -> None:
        self._page_ctm = ctm

    def begin_figure(self, *_: Any) -> None:
        self._budget.spend()
        self._forms.append(self.ctm)

    def end_figure(self, name: str) -> None:
        self.ctm = self._forms.pop()  # pdfminer leaves the form's matrix in force.

    def render_image(self, *_: Any) -> None:
        corner = self._point(0, 0)
        across, up = self._point(1, 0) - corner, self._point(0, 1) - corner
        self.pictured += abs((across.conjugate() * up).imag) / self._area

    def render_string(self, textstate: Any, *rest: Any) -> None:
        self._mode = textstate.render
        super().render_string(textstate, *rest)

    def render_char(
        self,
        matrix: Matrix,
        font: PDFFont,
        size: float,
        scale: float,
        rise: float,
        cid: int,
        *_: Any,
    ) -> float:
        self._budget.spend()
        name = str(font.fontname).rpartition("+")[2]
        try:
            text = font.to_unichr(cid)
        except PDFUnicodeNotDefined:
            text = UNKNOWN
        # pdfminer reads the built-in Symbol font as if it were Latin.
        if name == "Symbol" and not getattr(font, "unicode_map", None) and cid < 256:
            text = as_shown(chr(cid), name)
        elif "\uf020" <= text <= "\uf0ff":
            text = as_shown(text, name)
        advance = font.char_width(cid) * size * scale
        across, up = complex(*matrix[:2]), complex(*matrix[2:4])
        if across and up and size:
            bold = self._mode == 2 or any(
                word in name.lower() for word in ("bold", "black", "demi")
            )
            origin, direction = complex(*matrix[4:]) + rise * up, across * size / abs(across * size)
            shape = abs(advance * across), abs(size * up)
            self.glyphs.append(
                Glyph(text, origin, direction, *shape, bold, self._mode in _INVISIBLE)
            )
        return advance

    def paint_path(self, state: Any, stroke: bool, fill: bool, evenodd: bool, path: Any) -> None:
        for points, curved in self._subpaths(path):
            self.curves += curved
            if stroke and not curved:
                for start, end in pairwise(points):
                    self._line(start, end)
            elif fill and not curved:
                self._bar(points)

    def _subpaths(self, path: Sequence[Any]) -> Iterator[tuple[list[complex], bool]]:
        points, curved = list[complex](), False
        for operator, *operands in [*path, ("m", 0, 0)]:
            if operator == "m" and points:
                yield points, curved
                points, curved = [], False
            points += [self._point(*operands[-2:])] if operands else points[:1]
            curved |= operator in "cvy"

    def _bar(self, points: list[complex]) -> None:
        """Most programs draw a line as a thin filled box."""
        xs, ys = [point.real for point in points], [point.imag for point in points]
        low, span = complex(min(xs), min(ys)), complex(max(xs) - min(xs), max(ys) - min(ys))
        if min(span.real, span.imag) <= _THICKEST_LINE:
            along = span.real if span.real > span.imag else span.imag * 1j
            self._line(low + (span - along) / 2, low + (span + along) / 2)

    def _line(self, start: complex, end: complex) -> None:
        self._budget.spend()
        self.strokes.append(Stroke(start, end, len(self.glyphs)))

    def _annotate(self, annotation: dict[str, Any]) -> None:
        kind = getattr(resolve1(annotation.get("Subtype")), "name", "")
        if kind == "StrikeOut":
            corners = self._points(annotation.get("QuadPoints"))
            quads = [corners[n : n + 4] for n in range(0, len(corners), 4)]
            self.struck_boxes += quads or [self._points(annotation["Rect"])]
        elif kind in ("Line", "Ink"):
            for path in list_value(annotation.get("InkList", [annotation.get("L")])):
                if points := self._points(path):
                    self._line(points[0], points[-1])
        elif kind in ("Widget", "FreeText"):
            parent = dict_value(annotation.get("Parent", {}))
            self.filled_in |= kind == "FreeText" or bool(annotation.get("V") or parent.get("V"))

    def _points(self, numbers: object) -> list[complex]:
        flat = [resolve1(number) for number in list_value(numbers or [])]
        return [self._point(x, y) for x, y in zip(flat[::2], flat[1::2], strict=False)]

    def _point(self, x: float, y: float) -> complex:
        return complex(*apply_matrix_pt(self.ctm or self._page_ctm, (x, y)))
