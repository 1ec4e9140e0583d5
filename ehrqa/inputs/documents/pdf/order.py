"""Reading order: across each line, except where text wraps within cells or columns.

The order of drawing tells them apart. A cell or a column is drawn whole before the next.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from ehrqa.inputs.documents.pdf.phrases import Phrase
from ehrqa.inputs.documents.pdf.words import unwrapped

Line = list[Phrase]

_TALLEST_CELL = 8  # lines
_PROSE = 30  # characters to a line


def in_order(lines: list[Line]) -> Iterator[Line]:
    for band in _bands(lines):
        columns = _columns(band)
        tall = [column for column in columns if len(column) > 1]
        drawn = [phrase.order for column in columns for phrase in column]
        sizes = [phrase.size for line in band for phrase in line]
        if len(columns) < 2 or drawn != sorted(drawn) or _side_by_side(tall):
            yield from band
        elif len(tall) > 1 and (all(map(_is_prose, columns)) or len(band) > 2 * _TALLEST_CELL):
            yield from ([phrase] for column in columns for phrase in column)
        elif max(sizes) > 1.25 * min(sizes):  # such as a title beside an address
            yield from band
        else:
            yield [_cell(column, band[0][0].y) for column in columns]


def _bands(lines: list[Line]) -> Iterator[list[Line]]:
    band: list[Line] = []
    for line in lines:
        if band and not _belongs(line, band):
            yield band
            band = []
        band.append(line)
    if band:
        yield band


def _belongs(line: Line, band: list[Line]) -> bool:
    first, above = line[0], [phrase for earlier in band for phrase in earlier]
    drop = (band[-1][0].y - first.y) / first.size
    if drop < 3 and any(first.order < p.order and first.right < p.left for p in above):
        return True
    # The last cell of a row may be the one that wraps.
    last = max(above, key=lambda phrase: phrase.order)
    return (
        len(line) == 1
        and drop < 1.4
        and first.order > last.order
        and first.left < last.right
        and last.left < first.right
        and any(phrase.right < min(first.left, last.left) for phrase in above)
    )


def _columns(band: list[Line]) -> list[list[Phrase]]:
    columns: list[list[Phrase]] = []
    right = 0.0
    for phrase in sorted((phrase for line in band for phrase in line), key=lambda p: p.left):
        if not columns or phrase.left > right:
            columns.append([])
            right = phrase.right
        columns[-1].append(phrase)
        right = max(right, phrase.right)
    return [sorted(column, key=lambda p: (-round(p.y), p.left)) for column in columns]


def _side_by_side(columns: list[list[Phrase]]) -> bool:
    """Whether these are rows of a table that was drawn a column at a time."""
    return any(
        {round(phrase.y) for phrase in listed} <= {round(phrase.y) for phrase in other}
        and not any(phrase.text[:1].islower() for phrase in listed[1:])
        for pair in combinations(columns, 2)
        for listed, other in (pair, pair[::-1])
    )


def _is_prose(column: list[Phrase]) -> bool:
    return len(column) > 3 and sum(len(phrase.text) for phrase in column) > _PROSE * len(column)


def _cell(column: list[Phrase], y: float) -> Phrase:
    return replace(
        column[0],
        text=unwrapped("\n".join(phrase.text for phrase in column)).replace("\n", " "),
        right=max(phrase.right for phrase in column),
        y=y,
    )
