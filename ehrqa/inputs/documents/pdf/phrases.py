"""A page's glyphs to phrases, each on one line with no wide gap. Struck glyphs are dropped."""

import cmath
import math
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from ehrqa.inputs.documents import layout
from ehrqa.inputs.documents.pdf.drawing import Glyph, Marks, Stroke

# Distances are in units of the font's size.
_WORD_GAP = 0.15
_GUTTER = 0.7
_CELL_GAP = 1.5
_SHORTEST_LINE = 8  # glyphs
_MARKER = re.compile(rf"[{layout.BULLETS}☐☒☑o*–-]|\(?(?:\d{{1,2}}|[a-z])[.)]")
# In units of the font's size, above the baseline. An underline is below, and a table's rule above.
_LOWEST, _MIDDLE, _HIGHEST = 0.14, 0.3, 0.55
_OVERHANG = 2
_STEEPEST = 0.15
_BROKEN = re.compile(r"(?<![\w-])([\w-]*\w)([-‐\xad])\n(\w\S*) ?\n?")
_COMPOUNDS = {
    *("beta", "follow", "full", "half", "high", "left", "long", "low", "non", "once", "right"),
    *("self", "short", "twice", "well", "x"),
}
_ENDINGS = {
    *("acting", "based", "dependent", "dose", "free", "induced", "like", "negative", "old"),
    *("positive", "related", "release", "sided", "term", "up"),
}


@dataclass(eq=False)
class Phrase:
    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool
    order: int  # in which it was drawn


def phrases(marks: Marks) -> Iterator[list[list[Phrase]]]:
    """For each direction that text runs in, commonest first: lines of phrases, from the top."""
    turns = defaultdict(list)
    for order, glyph in enumerate(marks.glyphs):
        # Invisible text over a picture is a scan's text layer. Elsewhere it is hidden.
        if glyph.text and (marks.pictured or not glyph.invisible):
            turns[round(cmath.phase(glyph.direction) / math.tau * 24) % 24].append((order, glyph))
    for turn, glyphs in sorted(turns.items(), key=lambda item: -len(item[1])):
        upright = cmath.rect(1, -turn / 24 * math.tau)
        strokes = [Stroke(s.start * upright, s.end * upright, s.after) for s in marks.strokes]
        boxes = [[corner * upright for corner in box] for box in marks.struck_boxes]
        turned = [(order, g._replace(origin=g.origin * upright)) for order, g in glyphs]
        lines = (_split(line, strokes, boxes) for line in _lines_of(turned))
        yield [line for line in lines if line]


def _split(
    line: list[tuple[int, Glyph]], strokes: list[Stroke], boxes: list[list[complex]]
) -> list[Phrase]:
    main = _largest(line)
    middle = main.origin.imag + 0.3 * main.size
    walls = sorted(s.start.real for s in strokes if _crosses(s, middle, main.size))
    struck = Strikes(line, strokes, boxes)
    groups: list[list[tuple[int, Glyph, str]]] = []
    last, drawn, space = None, 0, False
    for order, glyph in line:
        if glyph.text.isspace():
            space = space or not last or glyph.origin.real + glyph.width / 2 > _right(last)
            continue
        gap = (glyph.origin.real - _right(last)) / max(glyph.size, last.size) if last else math.inf
        if last and last.text == glyph.text and abs(glyph.origin - last.origin) < 0.3 * last.width:
            continue  # drawn twice, to look bold
        # A gutter may be narrow, but the column beyond it was drawn at another time.
        apart = gap < -1 or gap > (_CELL_GAP if abs(order - drawn) < _SHORTEST_LINE else _GUTTER)
        if apart or (last and bisect(walls, _centre(last)) < bisect(walls, _centre(glyph))):
            groups.append([])
        space |= gap > _WORD_GAP
        if not struck.covers(glyph):
            groups[-1].append((order, glyph, " " if space else ""))
            space = False
        last, drawn = glyph, order
    found: list[Phrase] = []
    for phrase in (_phrase(group) for group in groups if group):
        if (
            len(found) == 1
            and _MARKER.fullmatch(found[0].text)
            and phrase.left < found[0].left + 40
        ):
            found[0].text, found[0].right = f"{found[0].text} {phrase.text}", phrase.right
            found[0].bold, found[0].size = phrase.bold, phrase.size
        else:
            found.append(phrase)
    return found


def _phrase(group: list[tuple[int, Glyph, str]]) -> Phrase:
    glyphs = [glyph for _, glyph, _ in group]
    main = max(glyphs, key=lambda glyph: (glyph.text.isalnum(), glyph.size))
    text = ""
    for raised, run in groupby(group, lambda g: (g[1].origin - main.origin).imag > 0.2 * main.size):
        part = "".join(space + glyph.text for _, glyph, space in run)
        if raised:
            part = layout.superscript(part)
        elif text and part[0].isdigit():
            part = " " + part
        text += part
    soft = "\xad" if text.endswith("\xad") else ""  # A hyphenator put it there.
    # A soft hyphen that is drawn within a line is a real one.
    text = layout.plain(text.removesuffix(soft).replace("\xad", "-"))
    return Phrase(
        " ".join(text.split()) + soft,
        glyphs[0].origin.real,
        _right(glyphs[-1]),
        main.origin.imag,
        main.size,
        all(glyph.bold for glyph in glyphs if glyph.text.isalnum()) and main.bold,
        group[0][0],
    )


def _crosses(stroke: Stroke, y: float, size: float) -> bool:
    """Whether it is a table's upright rule at this height, and not the side of a tick box."""
    low, high = sorted((stroke.start.imag, stroke.end.imag))
    return abs(stroke.start.real - stroke.end.real) < 1 and low < y < high and high - low > size


def _right(glyph: Glyph) -> float:
    return glyph.origin.real + glyph.width


def _centre(glyph: Glyph) -> float:
    return glyph.origin.real + glyph.width / 2


def _lines_of(glyphs: list[tuple[int, Glyph]]) -> list[list[tuple[int, Glyph]]]:
    """Runs in the order drawn, so that a superscript stays with its line; then runs by height."""
    runs: list[list[tuple[int, Glyph]]] = []
    for order, glyph in glyphs:
        last = runs[-1][-1][1] if runs else glyph
        step, size = glyph.origin - last.origin - last.width, max(glyph.size, last.size)
        if not runs or abs(step.imag) > 0.6 * size or abs(step.real) > size:
            runs.append([])
        runs[-1].append((order, glyph))
    lines: list[list[list[tuple[int, Glyph]]]] = []
    above = None
    for main, run in sorted(
        ((_largest(run), run) for run in runs), key=lambda r: -r[0].origin.imag
    ):
        reach = 0.3 if above and above.size > 0.85 * main.size else 0.55
        if not above or (above.origin - main.origin).imag > reach * max(main.size, above.size):
            lines.append([])
            above = main
        lines[-1].append(run)
    return list(map(_in_reading_order, lines))


def _in_reading_order(runs: list[list[tuple[int, Glyph]]]) -> list[tuple[int, Glyph]]:
    """From the left. A run that is printed over another follows it, unless it repeats it."""
    placed: list[tuple[float, int, Glyph]] = []
    edge, before = -math.inf, ""
    for run in sorted(runs, key=lambda run: run[0][1].origin.real):
        text = "".join(glyph.text for _, glyph in run).strip()
        start = edge if len(text) > 1 and text not in before else -math.inf
        placed += [(max(start, glyph.origin.real), order, glyph) for order, glyph in run]
        edge, before = max(edge, *(glyph.origin.real for _, glyph in run)), text
    return [(order, glyph) for _, order, glyph in sorted(placed, key=lambda item: item[0])]


def _largest(run: list[tuple[int, Glyph]]) -> Glyph:
    return max((glyph for _, glyph in run), key=lambda glyph: glyph.size)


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


def unwrapped(text: str) -> str:
    """Moves each such word's end up a line. With no dictionary, the text itself is the guide."""
    words = set(re.findall(r"[\w-]+", text.lower()))

    def mend(match: re.Match[str]) -> str:
        start, hyphen, rest = match.groups()
        end = re.split(r"[^\w-]", rest)[0]
        if end in ("and", "or", "to"):  # "pre- and post-operative"
            return match[0]
        compound = (
            not (start.isalpha() and end.isalpha() and start[-1].islower() == end[0].islower())
            or start.lower() in _COMPOUNDS
            or end in _ENDINGS
            or f"{start}-{end}".lower() in words
        )
        keep = hyphen != "\xad" and compound and (start + end).lower() not in words
        ended = "\n" if match[0][-1].isspace() else ""
        return start + ("-" if keep else "") + rest + ended

    return _BROKEN.sub(mend, text).replace("\xad", "-")
