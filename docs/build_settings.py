"""Prints the settings page, from the comments in ehrqa/config.py and the shipped profiles."""

import inspect
import json
import re
from functools import reduce
from typing import Literal, get_args, get_origin

from ehrqa.config import Settings
from ehrqa.profiles import load_settings, setting_names

PROFILES = ("paper", "cluster", "server", "laptop")
INTRODUCTION = """\
# Settings

Start from a [profile](method.md#profiles), and change it with `--set KEY=VALUE`.
The value is TOML or a bare string. You can also write a file, and pass `--profile site.toml`:

```toml
extends = "cluster"

[writer]
replicas = 4
engine_args = { max_model_len = 16384 }    # Tables merge, and {} clears one.
```

Paths are relative to the current folder. `MODEL` stands for `classifier` or `writer`,
whose values you can read in `jobs/profiles/`. `make docs` generates this page.

| setting | default, and profiles that differ | meaning |
|---|---|---|"""


def owner_of(name: str) -> type:
    sections = name.split(".")[:-1]
    return reduce(lambda owner, part: owner.model_fields[part].annotation, sections, Settings)


def meaning(name: str) -> str:
    owner, key = owner_of(name), name.rpartition(".")[2]
    found = re.search(
        rf"^(?:    # (.*)\n)?    {key}: .*?(?:  # (.*))?$", inspect.getsource(owner), re.M
    )
    kind = owner.model_fields[key].annotation
    choices = ", ".join(f"`{one}`" for one in get_args(kind)) if get_origin(kind) is Literal else ""
    return (found[1] or found[2]) + (f" It is one of {choices}." if choices else "")


def values(name: str, profiles: dict[str, Settings]) -> str:
    def shown(value: object) -> str:
        if hasattr(value, "needed"):
            value = "shipped" if value.classifier else ""
        return f"`{json.dumps(value).strip(chr(34))}`" if value not in ("", [], {}) else "none"

    default = shown(owner_of(name).model_fields[name.rpartition(".")[2]].default)
    others: dict[str, list[str]] = {}
    for profile, settings in {} if name.startswith("classifier.") else profiles.items():
        if (own := shown(reduce(getattr, name.split("."), settings))) != default:
            others.setdefault(own, []).append(profile)
    return "; ".join([default, *(f"{own} in {', '.join(names)}" for own, names in others.items())])


def page() -> str:
    served = {"server": ("http://localhost/v1", "model")}
    profiles = {name: load_settings(name, {}, *served.get(name, ())) for name in PROFILES}
    rows = (
        f"| `{name.replace('classifier.', 'MODEL.')}` "
        f"| {values(name, profiles)} | {meaning(name)} |"
        for name in setting_names()
        if not name.startswith("writer.")
    )
    return "\n".join([INTRODUCTION, *rows])


if __name__ == "__main__":
    print(page())
