"""Which glyphs of an upright line are struck through. A PDF only draws a line over them."""

from ehrqa.inputs.documents.pdf.marks import Glyph, Stroke

# In units of the font's size, above the baseline. An underline is below, and a table's rule above.
_LOWEST, _MIDDLE, _HIGHEST = 0.14, 0.3, 0.55
_OVERHANG = 2
_STEEPEST = 0.15


class Strikes:
    def __init__(
        self, line: list[tuple[int, Glyph]], strokes: list[Stroke], boxes: list[list[complex]]
    ) -> None:
        first, last = line[0][1], line[-1][1]
        size, y = max(glyph.size for _, glyph in line), first.origin.imag
        left, right = first.origin.real, last.origin.real + last.width
        self._strokes = []
        for stroke in strokes:
            start, end = sorted((stroke.start, stroke.end), key=lambda point: point.real)
            level = abs((end - start).imag) < _STEEPEST * (end - start).real
            near = min(start.imag, end.imag) - 2 * size < y < max(start.imag, end.imag) + size
            # A title may be printed over a rule, on a patch that hides it.
            behind = (
                stroke.after <= line[0][0]
                and start.real < left - _OVERHANG * size / 4
                and end.real > right + _OVERHANG * size
            )
            if level and near and not behind:
                self._strokes.append((start, end))
        self._boxes = [
            (sorted(corner.real for corner in box), sorted(corner.imag for corner in box))
            for box in boxes
        ]

    def covers(self, glyph: Glyph) -> bool:
        x, base = glyph.origin.real + glyph.width / 2, glyph.origin.imag
        for start, end in self._strokes:
            y = start.imag + (x - start.real) * (end - start).imag / (end - start).real
            if start.real <= x <= end.real and _LOWEST <= (y - base) / glyph.size <= _HIGHEST:
                return True
        y = base + _MIDDLE * glyph.size
        return any(xs[0] <= x <= xs[-1] and ys[0] <= y <= ys[-1] for xs, ys in self._boxes)
