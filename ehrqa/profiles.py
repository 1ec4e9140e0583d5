"""From a profile and the user's overrides to settings."""

import difflib
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from ehrqa.config import EngineKind, Settings
from ehrqa.errors import InputError
from ehrqa.migration import FORMAT_VERSION, REMOVED, migrated
from ehrqa.storage import Location, shipped

_OWN_RULE = {"rule", "cut", "weights", "intercept", "fitted_for"}
_FITTED = {"weights", "intercept", "fitted_for", "fitted_on"}


def load_settings(
    profile: str | PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    server: str | None = None,
    model: str | None = None,
) -> Settings:
    """Read a shipped profile or a TOML file. Overrides have dotted keys, as in `vote.samples`.

    A `server` and its `model` take the place of each language model of the profile.
    """
    if bool(server) != bool(model):
        raise InputError("give --server and --model together: the URL, and the model's name there")
    values = _read_profile(str(profile or "") or ("server" if server else "laptop"))
    if server and model:
        values = _served(values, server, model)
    for key, value in (overrides or {}).items():
        for name in reversed(key.split(".")):
            value = {name: value}
        values = _build_on(values, value)
    if "chart.rank" in (overrides or {}):
        values = _merge(values, {"chart": {"rank": (overrides or {})["chart.rank"]}})
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise InputError("\n".join(map(_explain, error.errors()))) from None


def stored_settings(values: dict[str, Any]) -> Settings:
    """A run's own. A setting that was added since takes the value that behaves as before."""
    return Settings.model_validate(_merge(_baseline(), values))


def applicable(settings: Settings, *, messages: bool, charts: bool) -> Settings:
    """Without what concerns patients' messages or raw notes, where the input has none.

    Such a run then keeps its prompts and its fingerprints.
    """
    unused = [
        *([] if messages else ["route", "question.split", "answer.voice"]),
        *([] if charts else ["chart", "select.chart", "vote.candidates"]),
        *([] if messages or charts else ["answer.sensitive"]),
        # The larger budget that comes with a first stage.
        *([] if charts or not settings.vote.candidates else ["input.sentence_budget"]),
    ]
    values = settings.model_dump()
    for name in unused:
        section, _, key = name.partition(".")
        usual = _baseline()[section]
        values[section] = values[section] | {key: usual[key]} if key else usual
    return Settings.model_validate(values)


def departures(settings: Settings) -> dict[str, Any]:
    """The settings that differ from format 1's defaults, by section."""
    found = {}
    for name, value in settings.model_dump(mode="json").items():
        usual = _baseline()[name]
        if value != usual:
            is_section = isinstance(value, dict)
            found[name] = {k: v for k, v in value.items() if v != usual[k]} if is_section else value
    return found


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


def _served(values: dict[str, Any], server: str, model: str) -> dict[str, Any]:
    has_path = urlsplit(server).path.strip("/")
    served = {"engine": "openai", "model": model, "revision": "", "engine_args": {}}
    served["base_url"] = server if has_path else f"{server.rstrip('/')}/v1"
    if values.get("writer", {}).get("engine") == EngineKind.NONE:  # It gains checked replies.
        usual = _read_profile("server")
        values = _merge({name: usual[name] for name in ("writer", "answer", "check")}, values)
    is_small = values.get("classifier", {}).get("engine") == EngineKind.CROSS_ENCODER
    return _merge(values, {"writer": served} | ({} if is_small else {"classifier": served}))


@cache
def _baseline() -> dict[str, Any]:
    return _read_toml(shipped("jobs/profiles/frozen/defaults.toml"))


def _read_profile(profile: str) -> dict[str, Any]:
    if Path(profile).suffix != ".toml":
        return _read_shipped(profile, "jobs/profiles")
    values = _read_toml(profile)
    is_fitted = isinstance(select := values.get("select"), dict) and _FITTED & select.keys()
    version = values.pop("format_version", 1 if is_fitted else None)
    if version not in (None, *range(1, FORMAT_VERSION + 1)):
        raise InputError(f"{profile} was written by a newer ehrqa; upgrade to read it")
    values = migrated(values, version or FORMAT_VERSION)
    if base := values.pop("extends", None):
        # Weights belong with the features and the first stage that they were fitted on.
        folder = "jobs/profiles/frozen/format-1" if version == 1 else "jobs/profiles"
        values = _build_on(_read_shipped(str(base), folder), values)
    is_complete = values.keys() >= {"classifier", "writer"}
    return _merge(_baseline(), values) if version and is_complete else values


def _read_shipped(name: str, folder: str) -> dict[str, Any]:
    known = {path.stem: path for path in shipped(folder).glob("*.toml")}
    if name not in known:
        raise InputError(
            f"no profile named {name}: choose {', '.join(sorted(known))} or a .toml file"
        )
    values = _read_toml(known[name])
    values.pop("format_version", None)
    base = values.pop("extends", None)
    return _merge(_read_shipped(base, folder), values) if base else values


def _read_toml(path: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(Location.of(path).read_text())
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def _build_on(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Whoever sets a rule or its numbers means them for charts too, unless they say otherwise."""
    select = changes.get("select")
    if isinstance(select, dict) and select.keys() & _OWN_RULE and "chart" not in select:
        base = _merge(base, {"chart": {"rank": False}})
    return _merge(base, changes)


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
        if key in REMOVED:
            return f"the setting {key} was removed: {REMOVED[key]}"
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
