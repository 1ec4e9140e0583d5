"""Dates and times as people write them. The order of day and month is never guessed."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache
from zoneinfo import ZoneInfo

from ehrqa.config import InputSettings
from ehrqa.inputs.cells import BadColumn, BadValue, as_text, is_missing

_PLAIN_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_CLOCK = re.compile(
    r"(?P<day>.+?),?[T ](?P<hour>\d\d?)(?P<rest>:\d\d(:\d\d([.,]\d+)?)?) ?(?P<half>[AP]M)?"
    r" ?(?P<zone>Z|UTC|GMT|[+-]\d\d(:?\d\d)?)?"
)
_UNCLEAR_DAY = re.compile(r"\d\d?[-/. ]+(\d\d?[-/. ]+\d{4}|(\d\d?|[A-Z]+)[-/. ]+\d\d)")
_NUMBER = re.compile(r"\d{5,}([.,]\d+)?")
_LONGEST = 64
_YEARS = range(1800, 3000)  # Beyond these lie placeholders, such as 0001-01-01 and 9999-12-31.


def as_moment(
    value: object, settings: InputSettings, *, day_means: time = time.min
) -> datetime | None:
    """A time with its zone. `day_means` is the time of day for a date that has none."""
    if is_missing(value):
        return None
    if not isinstance(value, date):
        value = _parse(as_text(value), settings.date_format)
    if value.year not in _YEARS:
        raise BadValue(f"is not in the years {_YEARS[0]} to {_YEARS[-1]}")
    moment = value if isinstance(value, datetime) else datetime.combine(value, day_means)
    return moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(settings.timezone))


def _parse(text: str, date_format: str) -> date:
    text = " ".join(text.upper().split())
    with suppress(ValueError):
        if len(text) > _LONGEST:
            raise ValueError
        if "%H" in date_format or "%I" in date_format:
            with suppress(ValueError):
                return datetime.strptime(text, date_format)
        if clock := _CLOCK.fullmatch(text):
            return datetime.combine(_day(clock["day"], date_format), _time(clock))
        return _day(text, date_format)
    raise BadValue("is not a date such as 2024-01-31 or 2024-01-31T14:30:00-05:00")


@lru_cache(maxsize=1 << 14)
def _day(text: str, date_format: str) -> date:
    if date_format:
        with suppress(ValueError):
            return datetime.strptime(text, date_format).date()
    if len(text) == 8 or "-" in text:
        with suppress(ValueError):
            return date.fromisoformat(text)
    if _UNCLEAR_DAY.fullmatch(text):
        if date_format:
            raise BadColumn("does not match input.date_format; check the order of day and month")
        raise BadColumn(
            "is ambiguous, as day, month and year could be in another order. Write YYYY-MM-DD, "
            "or state the order, as in --set input.date_format=%m/%d/%Y or %d/%m/%Y"
        )
    if _NUMBER.fullmatch(text):
        raise BadColumn("is a number, not a date; export it as YYYY-MM-DD or YYYY-MM-DD HH:MM")
    for form in _PLAIN_DAYS:
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"[-/.,]", " ", text).strip(), form).date()
    raise ValueError


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + (12 if clock["half"] == "PM" else 0)
    zone = "Z" if clock["zone"] in ("UTC", "GMT") else clock["zone"] or ""
    return time.fromisoformat(f"{hour:02}{clock['rest']}{zone}")
