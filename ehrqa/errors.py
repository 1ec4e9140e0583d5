"""Errors for the user. Their messages name the place and the cure, and never hold patient text."""

import importlib.util
import traceback
from pathlib import Path


class InputError(Exception):
    """Bad usage, settings or input: exit code 2."""


class RunError(Exception):
    """The work could not go on: exit code 1."""


def describe(error: BaseException) -> str:
    """Say what was raised and where, without its message: libraries echo the offending value."""
    if isinstance(error, InputError | RunError):
        return str(error)
    if isinstance(error, OSError):
        return f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in reversed(frames))
    return f"{type(error).__name__} at {places} (message withheld, as it may quote a record)"


def require(module: str, cure: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise InputError(f"{module} is not installed. {cure}")
