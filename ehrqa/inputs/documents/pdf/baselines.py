"""Upright glyphs to lines, from the top. Each glyph keeps its place in the order drawn."""

from ehrqa.inputs.documents.pdf.marks import Glyph


def lines_of(glyphs: list[tuple[int, Glyph]]) -> list[list[tuple[int, Glyph]]]:
    """Runs in the order drawn, so that a superscript stays with its line; then runs by height."""
    runs: list[list[tuple[int, Glyph]]] = []
    for order, glyph in glyphs:
        last = runs[-1][-1][1] if runs else glyph
        step, size = glyph.origin - last.origin - last.width, max(glyph.size, last.size)
        if not runs or abs(step.imag) > 0.6 * size or abs(step.real) > size:
            runs.append([])
        runs[-1].append((order, glyph))
    lines: list[list[tuple[int, Glyph]]] = []
    above = None
    for main, run in sorted(((largest(run), run) for run in runs), key=lambda r: -r[0].origin.imag):
        reach = 0.3 if above and above.size > 0.85 * main.size else 0.55
        if not above or (above.origin - main.origin).imag > reach * max(main.size, above.size):
            lines.append([])
            above = main
        lines[-1] += run
    return [sorted(line, key=lambda item: item[1].origin.real) for line in lines]


def largest(run: list[tuple[int, Glyph]]) -> Glyph:
    return max((glyph for _, glyph in run), key=lambda glyph: glyph.size)
