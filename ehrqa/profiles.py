"""From a profile and the user's overrides to settings."""

import difflib
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ehrqa.config import Settings
from ehrqa.errors import InputError
from ehrqa.storage import Location, shipped

PROFILE_FORMAT = 1


def load_settings(profile: str = "laptop", overrides: Mapping[str, Any] | None = None) -> Settings:
    """Read a shipped profile or a TOML file. Overrides have dotted keys, as in `vote.samples`."""
    values = _read_profile(profile)
    for key, value in (overrides or {}).items():
        for name in reversed(key.split(".")):
            value = {name: value}
        values = _merge(values, value)
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise InputError("\n".join(map(_explain, error.errors()))) from None


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """Read KEY=VALUE, where the value is TOML or else a bare string."""
    overrides = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set {assignment}: write KEY=VALUE, as in vote.samples=20")
        literal = text.lower() if text in ("True", "False") else text
        try:
            overrides[key] = tomllib.loads(f"value = {literal}")["value"]
        except tomllib.TOMLDecodeError:
            overrides[key] = text
    return overrides


def setting_names(model: type[BaseModel] = Settings, prefix: str = "") -> Iterator[str]:
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from setting_names(field.annotation, f"{prefix}{name}.")
        else:
            yield prefix + name


def _read_profile(profile: str, *, may_be_file: bool = True) -> dict[str, Any]:
    known = {path.stem: path for path in shipped("jobs/profiles").glob("*.toml")}
    if profile not in known and not (may_be_file and Path(profile).suffix == ".toml"):
        raise InputError(
            f"no profile named {profile}: choose {', '.join(sorted(known))} or a .toml file"
        )
    try:
        values = tomllib.loads(Location.of(known.get(profile, profile)).read_text())
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{profile} is not valid TOML: {error}") from None
    if values.pop("format_version", PROFILE_FORMAT) != PROFILE_FORMAT:
        raise InputError(f"{profile} was written by a newer ehrqa; upgrade to read it")
    if base := values.pop("extends", None):
        return _merge(_read_profile(str(base), may_be_file=False), values)
    return values


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        # An empty table clears what the profile had.
        both_tables = isinstance(value, dict) and value and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged


def _explain(problem: Mapping[str, Any]) -> str:
    key = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    if problem["type"] == "extra_forbidden":
        value = problem["input"]
        if isinstance(value, dict) and value:
            key += f".{next(iter(value))}"
        return f"unknown setting {key}; did you mean {_nearest_setting(key)}?"
    if problem["type"] == "missing":
        return f'the profile has no [{key}]; start it with a line such as extends = "cluster"'
    message = str(problem["msg"]).removeprefix("Value error, ")
    return f"setting {key}: {message}" if key else message


def _nearest_setting(key: str) -> str:
    def likeness(name: str) -> float:
        # The last part counts apart, so that a setting put in the wrong section is found.
        pairs = (key, name), (key.rpartition(".")[2], name.rpartition(".")[2])
        return sum(difflib.SequenceMatcher(None, *pair).ratio() for pair in pairs)

    return max(setting_names(), key=likeness)
