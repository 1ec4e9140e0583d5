"""A page's glyphs to phrases, each on one line with no wide gap. Struck glyphs are dropped."""

import cmath
import math
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from ehrqa.inputs.documents import characters
from ehrqa.inputs.documents.pdf.baselines import largest, lines_of
from ehrqa.inputs.documents.pdf.marks import Glyph, Marks, Stroke
from ehrqa.inputs.documents.pdf.strikes import Strikes

# Distances are in units of the font's size.
_WORD_GAP = 0.15
_GUTTER = 0.7
_CELL_GAP = 1.5
_SHORTEST_LINE = 8  # glyphs
_MARKER = re.compile(rf"[{characters.BULLETS}☐☒☑o*–-]|\(?(?:\d{{1,2}}|[a-z])[.)]")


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
        lines = (_split(line, strokes, boxes) for line in lines_of(turned))
        yield [line for line in lines if line]


def _split(
    line: list[tuple[int, Glyph]], strokes: list[Stroke], boxes: list[list[complex]]
) -> list[Phrase]:
    main = largest(line)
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
        apart = gap > (_CELL_GAP if abs(order - drawn) < _SHORTEST_LINE else _GUTTER)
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
            part = characters.raised(part)
        elif text and part[0].isdigit():
            part = " " + part
        text += part
    soft = "\xad" if text.endswith("\xad") else ""  # A hyphenator put it there.
    # A soft hyphen that is drawn within a line is a real one.
    text = characters.plain(text.removesuffix(soft).replace("\xad", "-"))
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
