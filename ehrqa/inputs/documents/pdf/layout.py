"""Lines in reading order to headings, lists, tables and paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from ehrqa.inputs.documents.characters import BULLETS
from ehrqa.inputs.documents.flow import Block, Kind, reads_as_heading
from ehrqa.inputs.documents.limits import MAX_CHARS, Budget
from ehrqa.inputs.documents.pdf.order import Line
from ehrqa.inputs.documents.pdf.phrases import Phrase
from ehrqa.inputs.documents.pdf.words import unwrapped
from ehrqa.inputs.documents.tables import Cell, Row, table

_BULLET = re.compile(rf"[{BULLETS}]\s*|[o–-] (?=\D)")
_LARGER = 1.15


def blocks(lines: list[Line]) -> list[Block]:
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
