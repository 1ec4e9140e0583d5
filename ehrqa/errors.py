"""Errors for the user. Their messages name the place and the cure, and never hold patient text."""

import importlib.util
import tomllib
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic_core import ValidationError

if TYPE_CHECKING:  # It is slow to import, for --help and for each PDF.
    from pydantic import BaseModel


M = TypeVar("M", bound="BaseModel")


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


def library_words(error: BaseException) -> str:
    """Only for errors that were raised before any record was read."""
    if isinstance(error, ValidationError):
        problems = (
            f"{'.'.join(map(str, problem['loc']))} {problem['msg'].removeprefix('Value error, ')}"
            for problem in error.errors()
        )
        return f"{'; '.join(problems).strip():.600}".rstrip(".")
    return f"{type(error).__name__}: {error!s:.600}".rstrip(".")


def first_fault(error: ValidationError, depth: int | None = None) -> str:
    """Where and what, without the value. Keys below `depth` may be a user's text."""
    fault = error.errors()[0]
    return f"at {'/'.join(map(str, fault['loc'][:depth])) or 'the top'}, {fault['msg']}"


def read_toml(model: type[M], text: str, name: str) -> M:
    """For a site's own lists and wording, which hold no patient text."""
    try:
        return model.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise InputError(f"{name} cannot be used: {first_fault(error)}") from None
