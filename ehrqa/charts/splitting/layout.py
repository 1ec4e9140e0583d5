"""A note's layout: its blocks of running text, and where paragraphs and sections begin."""

import re
from typing import NamedTuple

from ehrqa.charts.splitting.grids import Row, rows
from ehrqa.charts.splitting.marks import NUMBER, RULE, framed, split_mark
from ehrqa.charts.splitting.wrapping import (
    HEADING,
    LABEL,
    Line,
    begins_anew,
    lines_of,
    wrap_width,
    wraps,
)

_TITLE_CASE = re.compile(r"[A-Z][a-z]{2,20}(?: (?:of|and|on|at|[A-Z][a-z]{2,20})){0,4}")


class Block(NamedTuple):
    """Running text: no sentence crosses its ends."""

    start: int
    end: int
    paragraph: int
    section: str | None
    indent: int
    after_blank: bool
    row: Row | None
    number: int | None  # in a numbered list


def blocks(note: str) -> list[Block]:
    lines = list(lines_of(note))
    width = wrap_width(lines)
    found: list[Block] = []
    paragraph, section, previous, next_item, sealed = -1, None, "", "1", True
    opening, hangs = Line(0, "", True, 0), False
    indented = [" " * line.indent + line.text for line in lines]
    for line, row in zip(lines, rows(indented, [line.after_blank for line in lines]), strict=True):
        start, text, after_blank, indent = line
        end = start + len(text)
        apart = after_blank or sealed or row or begins_anew(opening, previous, line, width)
        # Where wrapped items are indented, a line that is not has left the list.
        marked = bool(split_mark(opening.text)[0])
        outside = hangs and marked and indent <= opening.indent and text[0].isupper()
        if not (apart or outside) and wraps(previous, text, width, next_item):
            found[-1] = found[-1]._replace(end=end)
            hangs |= marked and indent > opening.indent
        else:
            heading = None if row else _heading(text, after_blank)
            title = heading or _inline_heading(text, after_blank)
            paragraph += bool(after_blank or title)
            section, opening = title or section, line
            sealed = bool(heading or row or framed(text) or RULE.fullmatch(text))
            item = NUMBER.match(text)
            number = int(item[1]) if item and item[1].isdigit() else None
            next_item = next_item if number is None else str(number + 1)
            found.append(Block(start, end, paragraph, section, indent, after_blank, row, number))
        previous = text
    return found


def _heading(line: str, after_blank: bool) -> str | None:
    match = HEADING.fullmatch(line)
    # Within a paragraph, a bare "COPD" is an entry in a list.
    if not match or (match["capitals"] and not after_blank and line.isalpha() and len(line) < 6):
        return line if after_blank and _TITLE_CASE.fullmatch(line) else None
    return match[match.lastgroup or 0].strip()


def _inline_heading(line: str, after_blank: bool) -> str | None:
    """As in "PLAN: Rest.", but neither "Sodium: 137" nor "He said this: no"."""
    if not (label := LABEL.match(line)):
        return None
    name = label[1]
    if line[label.end() :].lstrip()[:1].isdigit():
        return name if name.isupper() and (after_blank or len(name) > 4) else None
    titled = all(word[0].isupper() or len(word) <= 3 for word in name.split())
    return name if titled else None
