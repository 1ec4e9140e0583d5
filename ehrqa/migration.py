"""Brings the settings that an earlier release stored up to today's."""

from copy import deepcopy
from typing import Any

FORMAT_VERSION = 3  # of run folders and fitted profiles

# What a user who still sets one of these is told.
REMOVED = {
    "check.strict": "leave it out. Sentences that cannot be confirmed are marked, and a reply "
    "with nothing supported is withheld",
    "check.batch_size": "leave it out. Each sentence is checked by itself",
}
_TOKENS_FOR_JSON = 512


def migrated(settings: dict[str, Any], version: int) -> dict[str, Any]:
    """From a manifest or a fitted profile of that format."""
    settings = deepcopy(settings)
    if version < 3:
        if settings.get("check", {}).get("strict", version == 1):  # That asked no judge.
            settings.setdefault("check", {})["judge"] = False
        for name in REMOVED:
            section, key = name.split(".")
            settings.get(section, {}).pop(key, None)
        if (answer := settings.get("answer", {})).get("voice") == "patient":
            answer["structured"] = True
            answer["max_tokens"] = max(answer.get("max_tokens", 0), _TOKENS_FOR_JSON)
    return settings
