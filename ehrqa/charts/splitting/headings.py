"""The heading that each sentence must be read with."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ehrqa.charts.splitting import cues
from ehrqa.charts.splitting.grids import Row
from ehrqa.charts.splitting.naming import heading_path, only_heads, parent_name
from ehrqa.charts.splitting.outline import Entry, label, leads_list
from ehrqa.charts.splitting.reach import holds
from ehrqa.charts.splitting.scopes import Role, Scope
from ehrqa.charts.splitting.topics import topic_of

_DEEPEST = 8
_ROLES: dict[Row | None, Role] = {Row.HEADER: Role.COLUMNS, Row.GROUP: Role.GROUP}


class Place(NamedTuple):
    heading: str | None
    is_heading: bool


def places(entries: list[Entry]) -> Iterator[Place]:
    """One for each sentence, in order."""
    scopes: list[Scope] = []  # outermost first
    titles: list[Scope] = []  # Markdown's, which still hold subtitles after their text has ended
    upcoming = iter([entry for entry in entries if not (entry.is_rule or entry.is_page)][1:])
    for entry in entries:
        if entry.is_page:
            yield from [Place(None, True)] * len(entry.sentences)
            continue
        if entry.is_rule:
            if scopes and scopes[-1].first and scopes[-1].role not in _ROLES.values():
                scopes = []
            yield from [Place(None, True)] * len(entry.sentences)
            continue
        following = next(upcoming, None)
        child = following if following and _is_child(following, entry, scopes) else None
        if entry.level:
            scopes = [title for title in titles if title.opener.level < entry.level]
        else:
            _enter(scopes, entry, leads=bool(child))
        if entry.block.row is Row.GROUP:
            scopes = [scope for scope in scopes if scope.role is not Role.GROUP]
        if role := Role.HEADING if entry.style else _ROLES.get(entry.block.row):
            scope = Scope(entry.name, entry, role)
            heads = only_heads(scope, following)
            yield from [Place(None if heads else heading_path(scopes), heads)] * len(
                entry.sentences
            )
            scopes.append(scope)
            titles = scopes.copy() if entry.level else titles
        else:
            yield from _read(scopes, entry, child)
        del scopes[:-_DEEPEST]


def _is_child(following: Entry, entry: Entry, scopes: list[Scope]) -> bool:
    resumes = following.mark and any(scope.opener.mark == following.mark for scope in scopes)
    return leads_list(entry, following) and (following.deeper_than(entry) or not resumes)


def _enter(scopes: list[Scope], entry: Entry, leads: bool) -> None:
    while scopes and not holds(scopes[-1], entry, leads):
        if scopes.pop().opener.level:
            scopes.clear()
    if scopes:
        scopes[-1].take(entry)


def _read(scopes: list[Scope], entry: Entry, child: Entry | None) -> Iterator[Place]:
    """An item or a paragraph, where any sentence may have a label and the last may lead in."""
    narrative = bool(scopes) and scopes[-1].is_narrative(entry)
    for index, sentence in enumerate(entry.sentences):
        last = index == len(entry.sentences) - 1 and not entry.block.row
        lead_in = last and (sentence.endswith(":") or bool(child and _points_on(sentence)))
        name = sentence.rstrip(" :.") if lead_in else None if entry.block.row else label(sentence)
        while index and scopes and _leaves(scopes[-1], entry, sentence, name):
            scopes.pop()
        shown = [s for s in scopes if s.topic or not (narrative or s.opener is entry)]
        heads = sentence.endswith(":") if lead_in else _is_title(entry, child, scopes)
        yield Place(None if heads else heading_path(shown), heads)
        if name and lead_in:
            scopes.append(Scope(name, entry, Role.HEADING))
        elif name and (topic_of(name) or (cues.names_section(name) and not entry.mark)):
            scopes.append(Scope(name, entry, Role.LABEL))
        # Nothing more belongs under "Allergies: none".
        empty = cues.NOTHING.fullmatch(sentence[len(name or "") :].strip(" .:-"))
        if empty and scopes and (scopes[-1].opener if name else scopes[-1].first) is entry:
            del scopes[len(scopes) - (not entry.mark) :]
    if child and not (scopes and scopes[-1].opener is entry) and _has_list(entry, child, scopes):
        if scopes:
            scopes[-1].nested = True
        scopes.append(Scope(parent_name(entry), entry, Role.PARENT))


def _leaves(scope: Scope, entry: Entry, sentence: str, name: str | None) -> bool:
    """Whether a later sentence of an entry is outside a scope that the one before was in."""
    own = scope.opener is entry
    if name and not (scope.fits(name) or cues.DETAIL.search(name)):
        return own or not entry.mark or cues.names_section(name)
    return (own or not entry.is_listed) and scope.ends_at(sentence)


def _has_list(entry: Entry, child: Entry, scopes: list[Scope]) -> bool:
    """Whether the list after an item, or after a line such as "Arthritis.", is about it."""
    if child.deeper_than(entry) and not child.block.row:
        return True
    flat = scopes and scopes[-1].tight and not scopes[-1].nested
    if flat and (child.block.after_blank or scopes[-1].topic):
        return False
    if entry.mark:
        return True
    wordy = len(entry.sentences) > 1 or len(entry.text.split()) > 8 or entry.is_clause
    if wordy or topic_of(entry.label or ""):
        return False
    told = cues.SUBJECT.match(entry.text) or child.block.row or child.block.after_blank
    return not (entry.finished and (told or (scopes and scopes[-1].topic)))


def _is_title(entry: Entry, child: Entry | None, scopes: list[Scope]) -> bool:
    """As "Lungs" is over a list, unlike a drug's name over its details."""
    if not child or entry.mark or entry.finished or entry.label or re.search(r"\d", entry.text):
        return False
    is_item = scopes and (scopes[-1].topic or child.deeper_than(entry))
    return not (is_item or cues.ORDER.match(entry.text)) and _has_list(entry, child, scopes)


def _points_on(sentence: str) -> bool:
    """A lead-in with a full stop. "These can cause bleeding." points back."""
    found = cues.POINTS_ON.search(sentence)
    forward = topic_of(sentence) or re.search(r"(?i)the following|follows", sentence)
    return bool(found and forward) and not label(sentence)
