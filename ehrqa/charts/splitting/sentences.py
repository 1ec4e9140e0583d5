"""A raw note to sentences with exact offsets, each with the heading that it stands under."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ehrqa.charts.splitting.breaks import with_line_breaks
from ehrqa.charts.splitting.escapes import Unescaped
from ehrqa.charts.splitting.headings import places
from ehrqa.charts.splitting.layout import Block, blocks
from ehrqa.charts.splitting.outline import entries, without_pages
from ehrqa.charts.splitting.stops import sentence_starts
from ehrqa.charts.splitting.titles import indent_details, mark_titles
from ehrqa.inputs.limits import MAX_SENTENCE_CHARS

_WINDOW_CHARS = 2_000  # also the longest sentence, counting a run of white space as one
_LONGEST_WHOLE_ROW = 300

_WORD = re.compile(rf"\S{{1,{_WINDOW_CHARS}}}")


class Span(NamedTuple):
    start: int
    end: int
    paragraph: int
    section: str | None
    heading: str | None = None  # to be read in front of it, as in "STOP: ibuprofen"
    is_heading: bool = False  # only a heading, lead-in, table header or rule, and so no evidence


def split_note(text: str) -> list[Span]:
    """Every character lies in exactly one span, but for white space and escapes that print none."""
    source = Unescaped(text)
    note = with_line_breaks(source.text)
    layout = blocks(note)
    cuts = [list(_sentences(note, block)) for block in layout]
    outline = entries(note, layout, [[note[start:end] for start, end in cut] for cut in cuts])
    content = without_pages(outline)
    mark_titles(content)
    indent_details(content)
    sentences = [(block, edges) for block, cut in zip(layout, cuts, strict=True) for edges in cut]
    return [
        Span(*source.original(*edges), block.paragraph, block.section, *place)
        for (block, edges), place in zip(sentences, places(outline), strict=True)
    ]


def _sentences(text: str, block: Block) -> Iterator[tuple[int, int]]:
    if block.row and block.end - block.start <= _LONGEST_WHOLE_ROW:
        yield block.start, block.end
        return
    window: list[re.Match[str]] = []
    size = 0
    for word in _WORD.finditer(text, block.start, block.end):
        while window and (
            size + len(word[0]) > _WINDOW_CHARS
            or word.end() - window[0].start() > MAX_SENTENCE_CHARS
        ):
            *complete, last = _cut(window)
            yield from ((words[0].start(), words[-1].end()) for words in complete or [last])
            window = last if complete else []  # The last one may go on past the window.
            size = sum(len(kept[0]) + 1 for kept in window)
        window.append(word)
        size += len(word[0]) + 1
    yield from ((words[0].start(), words[-1].end()) for words in _cut(window))


def _cut(window: list[re.Match[str]]) -> list[list[re.Match[str]]]:
    starts = [0, *sentence_starts([word[0] for word in window])]
    return [window[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
