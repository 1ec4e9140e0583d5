"""The words of a sentence's heading: as few as keep it true."""

import re

from ehrqa.charts.splitting import cues
from ehrqa.charts.splitting.outline import Entry, Style, leads_list
from ehrqa.charts.splitting.scopes import Role, Scope
from ehrqa.charts.splitting.topics import Topic, topic_of

_LONGEST_NAME = 400  # characters; it is repeated for every item
_SHORT_NAME = 8  # words
_CLAUSE_END = re.compile(r"[:;,] | [–—(-]")


def heading_path(scopes: list[Scope]) -> str | None:
    kept: list[Scope] = []
    for scope in reversed(scopes):
        if 0 < len(scope.name) <= _LONGEST_NAME and (not kept or _matters(scope, kept)):
            kept.append(scope)
    return " > ".join(scope.name for scope in reversed(kept)) or None


def parent_name(entry: Entry) -> str:
    """What an item is called in front of the list under it, or nothing if that would be long."""
    name = entry.name
    if len(name.split()) > _SHORT_NAME and not topic_of(name):
        name = _CLAUSE_END.split(name)[0]
    return name if len(name.split()) <= 2 * _SHORT_NAME else ""


def only_heads(scope: Scope, following: Entry | None) -> bool:
    """A heading that says something itself stays evidence, unless a list carries it."""
    entry, name = scope.opener, scope.name
    if scope.role is Role.COLUMNS or leads_list(entry, following) or cues.VERDICT.fullmatch(name):
        return len(name) <= _LONGEST_NAME
    if entry.style is Style.COLON or cues.names_section(name) or cues.POINTS_ON.search(name):
        return bool(scope.topic) or len(name.split()) <= _SHORT_NAME
    states = re.search(r"[\d,]|^(?i:no)\b", name) or cues.ORDER.match(name)
    return bool(following) and not states


def _matters(outer: Scope, inner: list[Scope]) -> bool:
    if outer.topic:
        return all({outer.topic, scope.topic} != {Topic.STOP, Topic.GO} for scope in inner)
    if outer.role in (Role.PARENT, Role.GROUP):
        return True
    if outer.role is Role.COLUMNS:
        return not topic_of(outer.name)
    if cues.DOCUMENT.search(outer.name):
        return False
    if inner[-1].role is Role.COLUMNS:
        return True
    if len(outer.name.split()) > 3 or len(inner) > 1:
        return False
    if cues.DRUGS.search(outer.name):
        return bool(inner[0].topic) and not cues.DRUGS.search(inner[0].name)
    return not cues.names_section(outer.name)
