"""Which statements about a drug are no longer true.

The newest order wins. A later list that only repeats what stood before that order was copied
forward, and is not new.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from ehrqa.clinical import cues
from ehrqa.clinical.lay import drugs_meant
from ehrqa.clinical.quantities import quantities
from ehrqa.clinical.vocabulary import DEFAULT, drug_names, spelled_out
from ehrqa.records import Sentence

_DOSES = ("mass", "units", "moles")
_CLAUSE_END = re.compile(r";|\. |, (?:and |but |so )|, (?=[a-z]+ (?:\w+ )?$)| but | and (?=\w+ $)")
_NOT_AN_ORDER = re.compile(
    r"\b(?:if|unless|consider\w*|allerg\w+|may need|might|not stop|never stop)\b"
)
_NEW_DOSE = re.compile(r"\b(?:to|now)\b(?= (?:\w+ )?\d)")
_BAN = re.compile(
    r"\b(?:avoid|no|stop|do not take|never take)\b[^.;]{0,40}(nsaids?|anti-inflammatory)"
)
_SUPPOSED = re.compile(r"\W*(?:if|should|unless)\b")
_ADVICE = re.compile(r"\b(?:takes?|use|try|continue|recommend\w*|as needed|ok)\b")
_SWITCHED = re.compile(r"(?:switch|chang|convert)\w* (?:from )?$")


class _Kind(Enum):
    STOP = auto()
    CHANGE = auto()
    LISTED = auto()  # in a list of medicines, which is often copied
    STATED = auto()


_ORDERS = (_Kind.STOP, _Kind.CHANGE)


class _Statement(NamedTuple):
    sentence: Sentence
    kind: _Kind
    doses: frozenset[float]
    is_advice: bool = False  # to take it, in whatever dose


def mark_outdated(sentences: Sequence[Sentence]) -> None:
    """Set `copied_from`, `outdated_by` and `disputed_by` over a whole chart, the oldest first."""
    first_seen: dict[str, Sentence] = {}
    for sentence in sentences:
        first = first_seen.setdefault(sentence.line.casefold().lstrip("-•* "), sentence)
        is_same = first.heading == sentence.heading or not (first.heading and sentence.heading)
        if is_same and first.date and first.date != sentence.date:
            sentence.copied_from = first.date
    drugs = {drug for sentence in sentences for drug in drug_names(sentence.line)}
    by_drug: defaultdict[str, list[_Statement]] = defaultdict(list)
    for sentence in sentences:
        for drug, statement in (*_statements(sentence), *_bans(sentence, drugs)):
            by_drug[drug].append(statement)
    current = set()
    for statements in by_drug.values():
        if last := _last_word(statements):
            current.update([last.sentence.id] if last.kind in _ORDERS else [])
            _compare(statements, last)
    for sentence in sentences:  # One that gives another drug's newest order still stands.
        if sentence.id in current:
            sentence.outdated_by = None


def _last_word(statements: list[_Statement]) -> _Statement | None:
    last, seen = None, set[float]()
    for one in statements:
        is_order = one.kind is _Kind.STOP or (one.kind is _Kind.CHANGE and bool(one.doses))
        restarts = one.kind is _Kind.CHANGE and last and last.kind is _Kind.STOP
        is_later = not last or (last.sentence.date or "") < (one.sentence.date or "")
        is_ordered = last and last.kind in _ORDERS
        if one.kind is _Kind.LISTED:
            is_news = one.doses and is_later and not (is_ordered or one.doses <= seen)
        else:
            is_news = one.doses and is_later and not (is_ordered and one.doses <= seen)
        if (is_order or restarts or is_news) and not (last and one.sentence.copied_from):
            last = one
        seen |= one.doses
    return last


def _compare(statements: list[_Statement], last: _Statement) -> None:
    before = statements[: statements.index(last)]
    old_doses = {dose for one in before for dose in one.doses}
    for one in statements:
        if one.sentence is last.sentence or not _conflict(one, last):
            continue
        day, last_day = one.sentence.date, last.sentence.date
        same_note = one.sentence.note_id == last.sentence.note_id
        is_overruled = same_note and last.kind in _ORDERS and one.kind not in _ORDERS
        is_older = bool(day and last_day and day < last_day) or is_overruled
        is_later = bool(day and last_day and day > last_day)
        is_copy = (
            is_later and one.kind is _Kind.LISTED and (one.doses <= old_doses or not old_doses)
        )
        if is_older or is_later:
            one.sentence.outdated_by = last.sentence.id
        if not (is_older or is_copy or same_note):
            one.sentence.disputed_by, last.sentence.disputed_by = last.sentence.id, one.sentence.id


def _conflict(one: _Statement, last: _Statement) -> bool:
    if _Kind.STOP in (one.kind, last.kind):
        return one.kind is not last.kind and (one.kind is not _Kind.STATED or bool(one.doses) or one.is_advice)
    return bool(one.doses and last.doses and one.doses.isdisjoint(last.doses))


def _statements(sentence: Sentence) -> Iterator[tuple[str, _Statement]]:
    text = spelled_out(sentence.line).lower()
    mentions = list(DEFAULT.mentions(text))
    heading = spelled_out(sentence.heading or "").lower() if mentions else ""
    if not mentions or sentence.is_heading or _NOT_AN_ORDER.search(heading):
        return
    is_listed = cues.COPIED.search(f"{heading}: {text[: mentions[0].start]}") or len(mentions) > 2
    for drug, following in pairwise([*mentions, None]):
        assert drug
        lead = _CLAUSE_END.split(text[max(0, drug.start - 120) : drug.start])[-1]
        rest = text[drug.end : following.start if following else None]
        rest = _CLAUSE_END.split(rest[:200])[0]
        if _NOT_AN_ORDER.search(lead + rest) or _SUPPOSED.match(text):
            continue
        found = quantities(_NEW_DOSE.split(rest)[-1]).amounts
        doses = frozenset([a.size for a in found if a.measure in _DOSES][:1])
        kind = _kind(
            lead,
            "" if following or is_listed else rest,
            heading,
            bool(following and rest.endswith(" to ")),
        )
        if not kind and _NEW_DOSE.search(rest) and doses:
            kind = _Kind.CHANGE
        is_bare = not lead.strip(" -•*.0123456789)")
        kind = kind or (_Kind.LISTED if is_listed or is_bare else _Kind.STATED)
        for generic in drug.generics[:1]:
            yield generic, _Statement(sentence, kind, doses, bool(_ADVICE.search(lead + rest)))


def _bans(sentence: Sentence, drugs: set[str]) -> Iterator[tuple[str, _Statement]]:
    """ "No NSAIDs" stops the ibuprofen too."""
    text = spelled_out(sentence.headed_line).lower()
    if not _NOT_AN_ORDER.search(text) and (ban := _BAN.search(text)):
        for drug in drugs_meant(ban[1], drugs - drug_names(sentence.line)):
            yield drug, _Statement(sentence, _Kind.STOP, frozenset())


def _kind(lead: str, rest: str, heading: str, gives_way: bool) -> _Kind | None:
    """The cue nearest before the drug decides, else one after it, else its heading's."""
    if gives_way and (_SWITCHED.search(lead) or not lead.strip()):
        return _Kind.STOP
    stops, changes = ([m.start() for m in c.finditer(lead)] for c in (cues.STOP, cues.CHANGE))
    if stops or changes:
        return _Kind.STOP if max(stops, default=-1) >= max(changes, default=-1) else _Kind.CHANGE
    for text in (rest, heading.rpartition(" > ")[2]):
        if cues.STOP.search(text) and not re.search(
            r"\b(?:then|until|before|after|on)\b.*stop", text
        ):
            return _Kind.STOP
        if cues.CHANGE.search(text) and "no change" not in text:
            return _Kind.CHANGE
    return None
