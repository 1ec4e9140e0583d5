"""The sheets of an Excel workbook, as rows of cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl

from ehrqa.errors import InputError
from ehrqa.inputs.documents.document import MAX_COLUMNS
from ehrqa.storage import Location

_MAX_UNPACKED_BYTES = 1 << 30
_RUN_FONT = re.compile(rb"rPr>(?:<[^<>]*/>){1,20}")


def read_sheets(file: Location) -> Iterator[Iterator[list[Any]]]:
    """Struck text is left out, and a formula gives its saved value."""
    try:
        data = io.BytesIO(file.read_bytes())
        parts = zipfile.ZipFile(data)
        if sum(part.file_size for part in parts.infolist()) > _MAX_UNPACKED_BYTES:
            raise InputError(f"{file} unpacks to more than 1 GB; save it as CSV or Parquet")
        # The library sees struck words only among the shared strings, where Excel puts them.
        if any(
            b"strike" in b"".join(_RUN_FONT.findall(parts.read(name)))
            for name in parts.namelist()
            if "/worksheets/" in name
        ):
            raise InputError(f"{file} has struck words that cannot be read; save it again in Excel")
        book = openpyxl.load_workbook(data, read_only=True, data_only=True, rich_text=True)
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
            yield list(map(_value, cells))
    except Exception:
        raise _damaged(file) from None


def _value(cell: Any) -> Any:
    if isinstance(cell.value, list):  # runs of text, each with its own font
        return "".join(
            str(run) for run in cell.value if isinstance(run, str) or not run.font.strike
        )
    if cell.value is None or cell.font.strike:
        return None
    is_share = isinstance(cell.value, int | float) and "%" in cell.number_format
    return f"{100 * cell.value:g}%" if is_share else cell.value


def _damaged(file: Location) -> InputError:
    return InputError(f"{file} is damaged or has a password; save it again as .xlsx or CSV")
