"""Prompt templates: plain text with $placeholders."""

import re
from functools import cache
from string import Template

from ehrqa.errors import InputError
from ehrqa.storage import Location, shipped

Prompt = tuple[str, ...]
"""One user message in parts, the most widely shared first, so that engines can cache them."""

_PLACEHOLDER = re.compile(r"( ?)\$\{?([a-z_]+)\}?")


def load_templates(folder: str = "") -> dict[str, str]:
    """The shipped templates by name, each replaced by the folder's file of the same name."""
    templates = {
        path.stem: path.read_text("utf-8").strip() for path in shipped("prompts").glob("*.txt")
    }
    files = Location.of(folder).children() if folder else []
    own = [file for file in files if file.suffix == ".txt"]
    if folder and not own:
        raise InputError(f"setting prompts: {folder} holds no .txt templates")
    for file in own:
        name = file.name.removesuffix(".txt")
        if name not in templates:
            raise InputError(f"{file}: name a template one of {', '.join(sorted(templates))}")
        text = "\n".join(file.read_text().strip().splitlines())
        needed = sorted(Template(templates[name]).get_identifiers())
        if sorted(match[2] for match in _PLACEHOLDER.finditer(text)) != needed:
            raise InputError(f"{file}: use ${', $'.join(needed)} once each, and no other")
        templates[name] = text
    return templates


def render(template: str, **values: str) -> Prompt:
    """Fill a template, starting a new part at each placeholder. Values are never re-read."""
    head, fields = _parse(template)
    return (head, *[f"{space}{values[name]}{after}" for space, name, after in fields])


@cache
def _parse(template: str) -> tuple[str, list[tuple[str, str, str]]]:
    # The space goes with the value, as tokenisers join it to the next word.
    head, *rest = _PLACEHOLDER.split(template)
    return head, list(zip(rest[::3], rest[1::3], rest[2::3], strict=True))
