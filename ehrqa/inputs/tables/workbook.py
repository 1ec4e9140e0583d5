"""The sheets of an Excel workbook, as rows of cells."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl

from ehrqa.errors import InputError
from ehrqa.inputs.documents.document import MAX_COLUMNS
from ehrqa.storage import Location

_MAX_UNPACKED_BYTES = 1 << 30


def read_sheets(file: Location) -> Iterator[Iterator[list[Any]]]:
    """A cell that is struck through is empty, and a formula gives its saved value."""
    try:
        data = io.BytesIO(file.read_bytes())
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > _MAX_UNPACKED_BYTES:
            raise InputError(f"{file} unpacks to more than 1 GB; save it as CSV or Parquet")
        book = openpyxl.load_workbook(data, read_only=True, data_only=True)
    except InputError:
        raise
    except Exception:  # Its message may quote a cell.
        raise _damaged(file) from None
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            yield _rows(sheet, file)


def _rows(sheet: Any, file: Location) -> Iterator[list[Any]]:
    try:
        sheet.reset_dimensions()  # Some programs state them wrongly.
        for cells in sheet.iter_rows(max_col=MAX_COLUMNS):
            yield [None if c.value is None or c.font.strike else c.value for c in cells]
    except Exception:
        raise _damaged(file) from None


def _damaged(file: Location) -> InputError:
    return InputError(f"{file} is damaged or has a password; save it again as .xlsx or CSV")
