"""What is drawn on a page: glyphs, straight lines and pictures. A point is a complex number."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import dict_value, list_value, resolve1
from pdfminer.utils import Matrix, apply_matrix_pt

from ehrqa.inputs.documents.characters import as_shown
from ehrqa.inputs.documents.limits import MAX_PDF_PAGE_MARKS, Budget

UNKNOWN = "\ufffd"
_THICKEST_LINE = 3  # points
_INVISIBLE = (3, 7)  # text rendering modes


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
