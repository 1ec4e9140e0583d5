"""One value of a table or a FHIR resource, as text, an id or a list of sentences."""

import math
import re
from decimal import Decimal
from uuid import UUID

from ehrqa.inputs.limits import MAX_ID_CHARS
from ehrqa.inputs.text_files import parse_json

# What databases, R, pandas and spreadsheets write for "no value".
_NULLS = frozenset({"", "null", "\\n", "na", "n/a", "#n/a", "<na>", "nan", "nat", "none"})
_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d([.,]\d+)?E\+\d+|\d\.\d+E\d\d?", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_LARGEST_EXACT_FLOAT = 2**53


class BadValue(Exception):
    """One record cannot be read. The message never holds the value."""


class BadColumn(Exception):
    """A value shows that its whole column was written in a way that cannot be read safely."""


class Rounded(float):
    """From a type too narrow to tell it from the next whole number."""


def is_missing(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in _NULLS
    return value is None or (isinstance(value, float) and math.isnan(value))


def as_text(value: object) -> str:
    try:
        if isinstance(value, str):
            if not value.isascii():
                value.encode()  # JSON can spell half of a surrogate pair, which nothing can store.
            return "" if value in ("NULL", "\\N") else value
        if isinstance(value, bytes):
            return value.decode()
    except UnicodeError:
        raise BadValue("is not valid Unicode") from None
    if is_missing(value):
        return ""
    if isinstance(value, float | Decimal) and math.isfinite(value) and value == int(value):
        return str(int(value))
    if isinstance(value, int | float | Decimal | UUID) and not isinstance(value, bool):
        return str(value)
    raise BadValue("is not text")


def as_id(value: object) -> str | None:
    text = as_text(value).strip()
    if is_missing(text):  # Otherwise all patients called NULL would share one chart.
        return None
    is_large = isinstance(value, float) and abs(value) >= _LARGEST_EXACT_FLOAT
    if is_large or isinstance(value, Rounded) or _ROUNDED_BY_A_SPREADSHEET.fullmatch(text):
        raise BadColumn(
            "was rounded as a number, so different ids may have become one; export it again as text"
        )
    if len(text) > MAX_ID_CHARS or _CONTROL.search(text):
        raise BadValue(f"is not one line of at most {MAX_ID_CHARS} characters")
    return text


def as_sentences(value: object) -> list[str] | None:
    if is_missing(value):
        return None
    try:
        sentences = parse_json(value) if isinstance(value, str) else value
        if isinstance(sentences, list):
            "".join(sentences).encode()  # Checks every item's type and Unicode at once.
            return sentences
    except (ValueError, TypeError, RecursionError):
        pass
    raise BadValue('is not a JSON list of strings, such as ["One.", "Two."]')
