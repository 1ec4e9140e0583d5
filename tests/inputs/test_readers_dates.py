from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from ehrqa.config import InputSettings
from ehrqa.inputs.cells import BadColumn, BadValue, as_moment


@pytest.mark.parametrize(
    ("text", "date_format", "expected"),
    [
        ("2024-03-05", "", "2024-03-05T00:00:00-06:00"),
        (20240305, "", "2024-03-05T00:00:00-06:00"),
        ("2024/7/5 9:05", "", "2024-07-05T09:05:00-05:00"),
        ("05-MAR-2024", "", "2024-03-05T00:00:00-06:00"),
        ("March 5, 2024 12:30 am", "", "2024-03-05T00:30:00-06:00"),
        ("2024-03-05T10:00:00+11:00", "", "2024-03-05T10:00:00+11:00"),
        ("2024-03-05 10:00:00.1234567 UTC", "", "2024-03-05T10:00:00.123456+00:00"),
        ("01/02/2024", "%d/%m/%Y", "2024-02-01T00:00:00-06:00"),
        ("1/2/2024 2:30 PM", "%m/%d/%Y", "2024-01-02T14:30:00-06:00"),
        ("1/2/2024 14:30", "%m/%d/%Y %H:%M", "2024-01-02T14:30:00-06:00"),
        ("2024-03-05", "%d/%m/%Y", "2024-03-05T00:00:00-06:00"),
    ],
)
def test_dates_are_read(text, date_format, expected):
    settings = InputSettings(timezone="America/Chicago", date_format=date_format)
    assert as_moment(text, settings).isoformat() == expected


@pytest.mark.parametrize(
    "value", ["01/02/2024", "25.12.2024 10:00", "1/2/24", "05-MAR-24", "45356", 1704011200000]
)
def test_what_would_be_a_guess_is_refused(value):
    with pytest.raises(BadColumn):
        as_moment(value, InputSettings())


def test_a_date_that_contradicts_the_format_is_refused():
    with pytest.raises(BadColumn, match="does not match"):
        as_moment("25/12/2024", InputSettings(date_format="%m/%d/%Y"))


@pytest.mark.parametrize(
    "value", ["soon", "2024-02-30", "9999-12-31", "2024-03-05 10:00 CST", True]
)
def test_what_is_no_date_is_a_bad_value(value):
    with pytest.raises(BadValue):
        as_moment(value, InputSettings())


@pytest.mark.parametrize("date_format", ["MM/DD/YYYY", "%d/%M/%Y", "%d/%d/%Y", "%m/%d", "%Q"])
def test_a_format_must_give_back_the_day(date_format):
    with pytest.raises(ValidationError, match="strptime"):
        InputSettings(date_format=date_format)


@given(st.datetimes(datetime(1900, 1, 1), datetime(2300, 1, 1)), st.integers(-720, 840))
def test_iso_times_keep_their_offset(naive, minutes):
    text = naive.replace(tzinfo=timezone(timedelta(minutes=minutes))).isoformat()
    assert as_moment(text, InputSettings(timezone="Asia/Tokyo")).isoformat() == text
