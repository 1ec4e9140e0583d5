"""The heading that each sentence must be read with.

In doubt a heading ends, as a wrong one is worse than none.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from ehrqa.charts.splitting import cues
from ehrqa.charts.splitting.cues import Topic, is_about, topic_of
from ehrqa.charts.splitting.layout import Row, cells
from ehrqa.charts.splitting.outline import Entry, Style, label, leads_list

_CENTRED = 12  # the least indentation of a title that its text does not share
_OPPOSITES = {Topic.STOP, Topic.GO}
_LONGEST_NAME = 400  # characters; it is repeated for every item
_SHORT_NAME = 8  # words
_CLAUSE_END = re.compile(r"[:;,] | [–—(-]")


class Role(Enum):
    HEADING = auto()  # or a lead-in
    LABEL = auto()  # Its line goes on after it.
    PARENT = auto()  # an item or a remark, with a list under it
    COLUMNS = auto()
    GROUP = auto()  # a row across a table


class Scope:
    def __init__(self, name: str, opener: Entry, role: Role) -> None:
        self.name, self.opener, self.role = name, opener, role
        self.topic = topic_of(name) if role not in (Role.PARENT, Role.COLUMNS) else None
        self.first: Entry | None = None  # The rest of the list must look like this.
        self.tight = False  # Its items touch, so a blank line ends it.
        self.nested = False  # One of its items had a list of its own.

    def take(self, entry: Entry) -> None:
        if not self.first or (entry.is_listed and not self.first.is_listed):
            self.first, self.tight = entry, False
        elif not (entry.block.after_blank or entry.is_detail):
            self.tight = True

    def fits(self, name: str) -> bool:
        """Whether a heading is by its sense a part of this, as "Mother" is of "Family history"."""
        if self.topic is Topic.FAMILY:
            return bool(cues.KIN.search(name)) and not cues.KIN.search(self.name)
        if self.topic:
            return bool(cues.CATEGORY.fullmatch(name)) and not cues.CATEGORY.search(self.name)
        groups = cues.DRUGS.search(self.name) and (not self.first or self.first.style)
        return bool(groups) and topic_of(name) in (Topic.STOP, Topic.GO)

    def takes_orders(self) -> bool:
        began_so = self.first and not self.topic and cues.ORDER.match(self.first.text)
        return bool(self.role is Role.PARENT or began_so or cues.TAKES_ORDERS.search(self.name))

    def ends_at(self, sentence: str) -> bool:
        """Whether a sentence that no bullet ties to the heading has turned to something else."""
        if cues.KIN.match(sentence) and cues.KIN.search(self.name):
            return True  # the next relative
        if self.topic and is_about(sentence, self.topic):
            return self.topic is not Topic.WARNING and bool(cues.NEXT_STEP.match(sentence))
        if cues.SIGN_OFF.match(sentence):
            return True
        if self.takes_orders():
            return False
        if cues.ORDER.match(sentence):
            return True
        if self.topic is Topic.WARNING and sentence.lower().startswith("you"):
            return bool(cues.APPOINTMENT.search(sentence) or sentence.startswith("You may"))
        if self.topic in (Topic.STOP, Topic.ALLERGY) and cues.PERMITS.search(sentence):
            return True
        strict = self.topic or cues.INVENTORY.search(self.name)
        return bool(strict and cues.ELSEWHERE.match(sentence))

    def is_narrative(self, entry: Entry) -> bool:
        """Whether an entry is running text, which has no need of a neutral heading."""
        if entry.is_listed or self.topic or self.role is Role.PARENT:
            return False
        text, drugs = entry.text, cues.DRUGS.search(self.name)
        longest = 30 if drugs or not entry.finished else 8  # words
        if cues.NARRATIVE.search(self.name) or len(text.split()) > longest:
            return True
        told = cues.SUBJECT.match(text) or cues.VERB.search(text) or entry.label
        return bool(entry.finished and told) or (len(entry.sentences) > 1 and not drugs)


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
            heads = _only_heads(scope, following)
            yield from [Place(None if heads else _heading_path(scopes), heads)] * len(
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
    while scopes and not _holds(scopes[-1], entry, leads):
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
        yield Place(None if heads else _heading_path(shown), heads)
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
        scopes.append(Scope(_parent_name(entry), entry, Role.PARENT))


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


def _holds(scope: Scope, entry: Entry, leads: bool) -> bool:
    """Whether the next entry is under the heading. `leads` if it has a list of its own."""
    first, apart = scope.first, entry.block.after_blank
    if scope.role is Role.COLUMNS:
        return entry.block.row in (Row.BODY, Row.GROUP) and not (apart and scope.tight)
    if scope.role is Role.GROUP:
        in_table = entry.block.row is Row.BODY or (entry.block.row is Row.HEADER and not first)
        return in_table and not (apart or _strays(scope, entry))
    if entry.block.row is Row.HEADER and {scope.topic, topic_of(entry.text)} == _OPPOSITES:
        return False
    if entry.style and not entry.mark:
        return _holds_heading(scope, entry)
    if _strays(scope, entry):
        return False
    if not first:
        return _begins(scope, entry, leads)
    if entry.is_listed and not first.is_listed:  # A sentence may stand before the list.
        certain = scope.opener.level or not apart or cues.POINTS_ON.search(first.text)
        return bool(certain) and first.finished and not scope.tight and scope.role is Role.HEADING
    if entry.mark != first.mark or first.deeper_than(entry):
        return False
    if entry.block.row and not entry.mark:
        return not apart or not (scope.tight or first.block.row is Row.HEADER)
    if entry.block.number is not None:
        return entry.block.number > 1 or not (apart and scope.tight)
    if entry.mark:
        spaced = (scope.nested or not scope.tight) and not scope.ends_at(entry.text)
        return not apart or bool(entry.style) or spaced
    return _continues_lines(scope, entry, first, leads)


def _holds_heading(scope: Scope, entry: Entry) -> bool:
    opener, first, apart = scope.opener, scope.first, entry.block.after_blank
    indented = entry.deeper_than(opener) and entry.block.indent < _CENTRED
    if (indented and not (first and entry.deeper_than(first))) or scope.fits(entry.name):
        return True
    if scope.role is not Role.HEADING or entry.style is opener.style:
        return False
    if cues.names_section(entry.name):  # "Medications:" straight under "STOP" is no new section.
        return bool(scope.topic is Topic.STOP and cues.DRUGS.fullmatch(entry.name)) and not first
    if first:
        return entry.style is first.style and not (apart or scope.topic)
    return bool(opener.level) or not (scope.topic and (apart or topic_of(entry.name)))


def _strays(scope: Scope, entry: Entry) -> bool:
    """Whether it has a label of its own, or says "continue" in a list of what to stop."""
    name = entry.name if entry.style else entry.label
    if entry.block.row is Row.BODY and not name:
        name = next(iter(cells(entry.text)), None)
    if name and not scope.fits(name) and (scope.topic or not entry.mark):
        changes = topic_of(name) not in (None, Topic.QUALIFIED) and not cues.DETAIL.search(name)
        beside = not entry.deeper_than(scope.opener)
        if (changes and (beside or scope.topic)) or (beside and cues.names_section(name)):
            return True
    opposed = scope.topic not in (None, Topic.GO) and cues.NEXT_STEP.match(entry.text)
    return bool(opposed) and not scope.takes_orders()


def _begins(scope: Scope, entry: Entry, leads: bool) -> bool:
    opener, indented = scope.opener, entry.deeper_than(scope.opener)
    if opener.deeper_than(entry) and opener.block.indent < _CENTRED:
        return False
    if opener.mark and entry.mark == opener.mark and not indented:
        return False
    if scope.role is Role.LABEL and not indented:
        listed = entry.is_listed and not (opener.mark or (scope.topic and opener.finished))
        return (listed or _names_relative(scope, entry)) and not entry.block.after_blank
    if entry.is_listed:
        return True
    if scope.topic:
        # The section may have been left empty.
        doubtful = cues.ORDER.match(entry.text) or (entry.block.after_blank and not opener.level)
        return not (doubtful and scope.ends_at(entry.text))
    return leads or indented or not cues.DOCUMENT.search(scope.name)


def _continues_lines(scope: Scope, entry: Entry, first: Entry, leads: bool) -> bool:
    """Lines without bullets stay in a list only while they are like its first."""
    text, apart = entry.text, entry.block.after_blank
    if scope.ends_at(text):
        return False
    if _names_relative(scope, entry):
        return True
    if first.style or first.block.row or scope.is_narrative(first):
        return False
    dosed = cues.DOSE.search(text)
    if leads and not (scope.nested or dosed):
        return False
    alike = (dosed and cues.DOSE.search(first.text)) or (text[:1] + first.text[:1]).islower()
    if apart and ((scope.tight and not scope.nested) or not (alike or first.block.after_blank)):
        return False
    if entry.is_detail or (first.deeper_than(scope.opener) and not apart):
        return True
    if first.finished:
        brief = alike or (scope.topic and len(entry.sentences) == 1 and len(text.split()) <= 8)
        return not apart or bool(brief and not (cues.VERB.search(text) or entry.label))
    if (alike or (text[:1].islower() and not apart)) and not cues.VERB.search(text):
        return True
    wordy = len(text.split()) > 3 and cues.DOSE.search(first.text)
    told = entry.finished or (cues.VERB.search(text) and not cues.VERB.search(first.text))
    # Capitals may be the next heading, unless they are as short as "COPD".
    shouted = text.replace(" ", "").isalpha() and text.isupper() and not first.text.isupper()
    return not (wordy or told or (shouted and len(text) > 5) or (entry.label and not first.label))


def _names_relative(scope: Scope, entry: Entry) -> bool:
    return scope.topic is Topic.FAMILY and scope.fits(entry.text[:30])


def _heading_path(scopes: list[Scope]) -> str | None:
    kept: list[Scope] = []
    for scope in reversed(scopes):
        if 0 < len(scope.name) <= _LONGEST_NAME and (not kept or _matters(scope, kept)):
            kept.append(scope)
    return " > ".join(scope.name for scope in reversed(kept)) or None


def _parent_name(entry: Entry) -> str:
    """What an item is called in front of the list under it, or nothing if that would be long."""
    name = entry.name
    if len(name.split()) > _SHORT_NAME and not topic_of(name):
        name = _CLAUSE_END.split(name)[0]
    return name if len(name.split()) <= 2 * _SHORT_NAME else ""


def _only_heads(scope: Scope, following: Entry | None) -> bool:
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
