"""A PDF's phrases in reading order, as headings, lists, tables and paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, groupby, pairwise

from pdfminer.pdfinterp import PDFResourceManager

from ehrqa.inputs.documents.document import MAX_CHARS, Budget, Document, Unreadable
from ehrqa.inputs.documents.layout import (
    BULLETS,
    Block,
    Cell,
    Kind,
    Row,
    reads_as_heading,
    render,
    table,
)
from ehrqa.inputs.documents.pdf.drawing import UNKNOWN, File, Marks
from ehrqa.inputs.documents.pdf.phrases import Phrase, phrases, unwrapped
from ehrqa.reasons import Skip

Line = list[Phrase]
_TALLEST_CELL = 8  # lines
_PROSE = 30  # characters to a line
_MARGIN = 0.1  # of the page's height
_PAGE_NUMBER = re.compile(r"\bpage:? \d+(?: ?(?:of|/) ?\d+)?|\d+ \| p ?a ?g ?e", re.IGNORECASE)
_STAMP = 300  # characters, as a fax or a records system prints on a scan
_BULLET = re.compile(rf"[{BULLETS}]\s*|[o–-] (?=\D)")
_LARGER = 1.15


def _in_order(lines: list[Line]) -> Iterator[Line]:
    """Across each line, except that a cell or a column is drawn whole before the next."""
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
    lines = [line for page in _without_margins(pages) for line in _in_order(page)]
    # Text at an angle, such as a watermark, goes last and once.
    text = render(_blocks(lines) + _blocks(list({_text(line): line for line in asides}.values())))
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


def _blocks(lines: list[Line]) -> list[Block]:
    sizes: Counter[int] = Counter()
    for phrase in (phrase for line in lines for phrase in line):
        sizes[round(phrase.size)] += len(phrase.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    titles = sorted((size for size in sizes if size > _LARGER * body), reverse=True)
    drops = sorted(drop for a, b in pairwise(lines) if (drop := _drop(a[0], b[0])) > 0.8)
    leading = min(drops[len(drops) // 5], 2.4) if drops else 1.2
    found: list[Block] = []
    budget = Budget(MAX_CHARS)
    for tabular, group in groupby(lines, lambda line: len(line) > 1):
        if tabular:
            for rows in _tables(list(group)):
                found += table(list(_rows(rows)), budget)
        else:
            found += _prose([line[0] for line in group], titles, leading)
    return found


def _prose(lines: list[Phrase], titles: list[int], leading: float) -> Iterator[Block]:
    paragraphs: list[list[Phrase]] = []
    for line in lines:
        if not paragraphs or _starts(paragraphs[-1], line, leading):
            paragraphs.append([])
        paragraphs[-1].append(line)
    indents: list[float] = []
    for paragraph in paragraphs:
        first, text = paragraph[0], unwrapped("\n".join(line.text for line in paragraph)).strip()
        if bullet := _BULLET.match(text):
            indents = [left for left in indents if left < first.left - 3] + [first.left]
            yield Block(Kind.ITEM, text[bullet.end() :].replace("\n", " "), len(indents))
            continue
        indents = []
        if round(first.size) in titles and reads_as_heading(text):
            yield Block(Kind.HEADING, text, titles.index(round(first.size)) + 1)
        else:
            yield Block(Kind.PARAGRAPH, text, bold=all(line.bold for line in paragraph))


def _starts(paragraph: list[Phrase], line: Phrase, leading: float) -> bool:
    first, above = paragraph[0], paragraph[-1]
    drop = _drop(above, line)
    if _BULLET.match(line.text) or max(line.size, above.size) > _LARGER * min(
        line.size, above.size
    ):
        return True
    if _BULLET.match(first.text) and line.left < first.left + 2 and not line.text[:1].islower():
        return True
    if drop < 0:  # a new page or column
        return above.text.endswith((".", "!", "?", ":")) or above.bold != line.bold
    if line.text[:1].islower() and not above.text.endswith(".") and drop < 2.5:
        return False
    titled = (above is first and _is_title(above)) or (_is_title(line) and above.text.endswith("."))
    return drop > 1.2 * leading or titled


def _is_title(line: Phrase) -> bool:
    return line.bold and reads_as_heading(line.text)


def _drop(above: Phrase, line: Phrase) -> float:
    return (above.y - line.y) / line.size


def _tables(lines: list[Line]) -> list[list[Line]]:
    """A bold row after a plain one is the header of another table."""
    tables = [lines[:1]]
    for above, line in pairwise(lines):
        if all(phrase.bold for phrase in line) and not all(phrase.bold for phrase in above):
            tables.append([])
        tables[-1].append(line)
    return tables


def _rows(lines: list[Line]) -> Iterator[Row]:
    """An empty cell draws nothing, so each phrase goes under the nearest of the fullest row."""
    fullest = max(lines, key=len)
    for line in lines:
        places = [min(range(len(fullest)), key=lambda n: _apart(p, fullest[n])) for p in line]
        if len(set(places)) < len(places):
            places = list(range(len(line)))
        cells = [Cell([]) for _ in fullest]
        for place, phrase in zip(places, line, strict=True):
            cells[place].blocks.append(Block(Kind.PARAGRAPH, phrase.text, bold=phrase.bold))
        yield Row(cells)


def _apart(a: Phrase, b: Phrase) -> float:
    """Columns are set flush left, flush right or centred."""
    left, right = a.left - b.left, a.right - b.right
    return min(abs(left), abs(right), abs(left + right) / 2)
