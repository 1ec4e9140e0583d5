"""CSV and TSV as spreadsheets and databases save them."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from ehrqa.errors import InputError
from ehrqa.inputs.limits import MAX_RECORD_BYTES
from ehrqa.inputs.tables.columns import IDS, Columns
from ehrqa.inputs.tables.stray_quotes import RowShape
from ehrqa.inputs.text_files import BOM, read_lines, too_large
from ehrqa.storage import Location

_DELIMITERS = ",\t;|"
_HEADER_WITHIN_LINES = 30
_LONGEST_HEADER = 100_000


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
    return header.cells, _rows(file, header, columns, chain(head[header.line :], lines))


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
    for row in candidates:
        cells = [cell.strip() for cell in row.cells if cell.strip()]
        in_quotes = "".join(head[: row.line]).count('"') % 2
        may_head = not in_quotes and (len(cells) > 1 or row.line == candidates[0].line)
        if may_head and any(shown := columns.safe_to_show(cells)):
            return shown
    return []


def _rows(
    file: Location, header: _Header, columns: Columns, lines: Iterable[str]
) -> Iterator[tuple[int, list[str]]]:
    start, size = header.line + 1, 0
    record: list[str] = []
    places = columns.locate(file, header.cells)
    ids = [places[field] for field in IDS if field in places]

    def bounded() -> Iterator[str]:
        nonlocal size
        for line in lines:
            size += len(line)
            if size > MAX_RECORD_BYTES:
                raise too_large(file, start)
            record.append(line)
            yield line

    # Spaces that open a note count in its offsets, unless the header shows them to be padding.
    padded = all(cell.startswith(" ") for cell in header.cells[1:])
    reader = csv.reader(bounded(), delimiter=header.delimiter, skipinitialspace=padded, strict=True)
    shape = RowShape(header.delimiter, padded, ids)
    names = [cell.strip() for cell in header.cells]
    try:
        for cells in reader:
            if len(record) > 1 and shape.joins_rows(cells, "".join(record)):
                raise InputError(
                    f"{file}, line {start}: a quote that opens a cell here closes in what looks "
                    "like a later row. Put each whole cell in quotes, and write a quote inside it "
                    'as "". If the cell really holds such lines, save the table as JSON or Parquet'
                )
            record.clear()
            stripped = [cell.strip().removeprefix(BOM) for cell in cells]
            if any(stripped) and stripped != names:  # Joined files repeat their header.
                yield start, cells
            start, size = header.line + reader.line_num + 1, 0
    except csv.Error:
        raise InputError(
            f"{file}, line {start}: a quote in this row is not closed where its cell ends. "
            'Put the whole cell in quotes, and write a quote inside it as ""'
        ) from None
