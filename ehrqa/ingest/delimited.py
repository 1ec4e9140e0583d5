"""CSV and TSV as spreadsheets and databases save them."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from ehrqa.errors import InputError
from ehrqa.ingest.columns import Columns, is_name, plain
from ehrqa.ingest.limits import MAX_RECORD_BYTES
from ehrqa.ingest.text_files import BOM, read_lines, too_large
from ehrqa.storage import Location

_DELIMITERS = ",\t;|"
_HEADER_WITHIN_LINES = 30
_LONGEST_HEADER = 100_000
_ID_COLUMN = re.compile(r"(\w+[ _])?(?i:id)|\w*[a-z]I[dD]")
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class _Header:
    cells: list[str]
    delimiter: str
    line: int  # its last


def read_delimited(
    file: Location, encoding: str, columns: Columns
) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The header, and each row below it that is not blank, with its first line."""
    csv.field_size_limit(MAX_RECORD_BYTES)
    lines = read_lines(file, encoding)
    head: list[str] = []
    for line in lines:
        head.append(line)
        if len(head) == _HEADER_WITHIN_LINES or len(line) > _LONGEST_HEADER:
            break
    if not any(line.strip() for line in head):
        raise InputError(f"{file} is empty")
    candidates = sorted(_candidates(head), key=lambda row: (row.line, -len(row.cells)))
    header = next((row for row in candidates if not columns.missing(row.cells)), None)
    if header is None:
        raise columns.refusal(file, _names_to_show(head, candidates, columns))
    return header.cells, _rows(file, header, chain(head[header.line :], lines))


def _candidates(head: list[str]) -> Iterator[_Header]:
    """Titles may come first, so the header is the row, under any delimiter, that has the names."""
    for delimiter in _DELIMITERS:
        reader = csv.reader((line[:_LONGEST_HEADER] for line in head), delimiter=delimiter)
        with suppress(csv.Error):
            for cells in reader:
                if any(cells):
                    yield _Header(cells, delimiter, reader.line_num)


def _names_to_show(head: list[str], candidates: list[_Header], columns: Columns) -> list[str]:
    """A row that is plainly a header, or none: in a file without one, every row is patient text."""
    known = set(map(plain, columns.names.values()))
    for row in candidates:
        cells = [cell.strip() for cell in row.cells if cell.strip()]
        in_quotes = "".join(head[: row.line]).count('"') % 2
        if in_quotes or not cells or _DIGIT.search(cells[0]) or not all(map(is_name, cells)):
            continue
        is_first = row.line == candidates[0].line
        has_known_name = any(plain(cell) in known or _ID_COLUMN.fullmatch(cell) for cell in cells)
        if has_known_name and (is_first or len(cells) > 1):
            return cells
        below = "".join(head[row.line : row.line + 1]).split(row.delimiter)
        if is_first and 1 < len(cells) <= len(below) and _DIGIT.search(below[0]):
            return cells  # Words above a column of ids.
    return []


def _rows(file: Location, header: _Header, lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    start, size = header.line + 1, 0

    def bounded() -> Iterator[str]:
        nonlocal size
        for line in lines:
            size += len(line)
            if size > MAX_RECORD_BYTES:
                raise too_large(file, start)
            yield line

    # Spaces that open a note count in its offsets, unless the header shows them to be padding.
    padded = all(cell.startswith(" ") for cell in header.cells[1:])
    reader = csv.reader(bounded(), delimiter=header.delimiter, skipinitialspace=padded, strict=True)
    names = [cell.strip() for cell in header.cells]
    try:
        for cells in reader:
            stripped = [cell.strip().removeprefix(BOM) for cell in cells]
            if any(stripped) and stripped != names:  # Joined files repeat their header.
                yield start, cells
            start, size = header.line + reader.line_num + 1, 0
    except csv.Error:
        raise InputError(
            f"{file}, line {start}: a quote in this row is not closed where its cell ends. "
            'Put the whole cell in quotes, and write a quote inside it as ""'
        ) from None
