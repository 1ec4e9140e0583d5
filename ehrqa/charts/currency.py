"""Which statements about a drug are no longer true.

The newest order wins. A later list that only repeats what stood before that order was copied
forward, and is not new.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ehrqa.clinical.prescribing import Kind, Prescribing, read_prescribing
from ehrqa.clinical.vocabulary import drug_names
from ehrqa.clinical.wording import drugs_meant
from ehrqa.records import Sentence

_ORDERS = (Kind.STOP, Kind.CHANGE)
_ANTICOAGULANT = re.compile(r"warfarin|.*xaban|dabigatran|enoxaparin")
_SHORT_ORDER = 6  # words. "Hold warfarin" is written anew, and a long sentence is copied.


class _Statement(NamedTuple):
    sentence: Sentence
    kind: Kind
    dose: float | None
    is_advice: bool

    @property
    def day(self) -> str:
        return self.sentence.date or ""


def mark_outdated(sentences: Sequence[Sentence]) -> None:
    """Set `copied_from`, `outdated_by` and `disputed_by` over a whole chart, the oldest first."""
    _mark_copies(sentences)
    drugs = {drug for sentence in sentences for drug in drug_names(sentence.line)}
    nsaids = tuple(drugs_meant("nsaids", drugs))
    by_drug: defaultdict[str, list[_Statement]] = defaultdict(list)
    for sentence in sentences:
        line = "" if sentence.is_heading else sentence.line
        for drug, kind, dose, is_advice in _read(line, sentence.heading or "", nsaids):
            by_drug[drug].append(_Statement(sentence, kind, dose, is_advice))
    last_words = {drug: last for drug, own in by_drug.items() if (last := _last_word(own))}
    for drug, last in last_words.items():
        _compare(by_drug[drug], last)
    for last in last_words.values():  # One that gives another drug's newest order still stands.
        if last.kind in _ORDERS:
            last.sentence.outdated_by = None
    # Advice to take an NSAID does not outlast the start of an anticoagulant.
    for drug, last in last_words.items():
        if _ANTICOAGULANT.fullmatch(drug) and last.kind is not Kind.STOP:
            for one in (one for nsaid in nsaids for one in by_drug[nsaid]):
                if one.kind is not Kind.STOP and "" < one.day < by_drug[drug][0].day:
                    one.sentence.outdated_by = one.sentence.outdated_by or last.sentence.id


@lru_cache(maxsize=1 << 16)
def _read(line: str, heading: str, nsaids: tuple[str, ...]) -> tuple[Prescribing, ...]:
    """Lines repeat within a chart, and between the questions that see more or less of it."""
    return tuple(read_prescribing(line, heading, nsaids))


def _mark_copies(sentences: Sequence[Sentence]) -> None:
    first_seen: dict[str, Sentence] = {}
    for sentence in sentences:
        first = first_seen.setdefault(sentence.line.casefold().lstrip("-•* "), sentence)
        is_same = first.heading == sentence.heading or not (first.heading and sentence.heading)
        if is_same and first.date and first.date != sentence.date:
            sentence.copied_from = first.date


def _last_word(statements: list[_Statement]) -> _Statement | None:
    last, seen = None, set[float | None]()
    for one in statements:
        if one.kind is Kind.STOP and len(one.sentence.line.split()) <= _SHORT_ORDER:
            one.sentence.copied_from = None
        is_order = one.kind is Kind.STOP or (one.kind is Kind.CHANGE and one.dose)
        restarts = one.kind is Kind.CHANGE and last and last.kind is Kind.STOP
        is_later = not last or last.day < one.day
        signs_of_a_copy = bool(last and last.kind in _ORDERS), one.dose in seen
        is_old = any(signs_of_a_copy) if one.kind is Kind.LISTED else all(signs_of_a_copy)
        is_news = one.dose and is_later and not is_old
        if (is_order or restarts or is_news) and not (last and one.sentence.copied_from):
            last = one
        seen.add(one.dose)
    return last


def _compare(statements: list[_Statement], last: _Statement) -> None:
    old_doses = {one.dose for one in statements[: statements.index(last)] if one.dose}
    for one in statements:
        if one.sentence is last.sentence or not _conflict(one, last):
            continue
        same_note = one.sentence.note_id == last.sentence.note_id
        is_overruled = same_note and last.kind in _ORDERS and one.kind not in _ORDERS
        is_older, is_later = "" < one.day < last.day or is_overruled, "" < last.day < one.day
        is_familiar = one.dose in {None, *old_doses} or not old_doses
        is_copy = is_later and one.kind is Kind.LISTED and is_familiar
        if is_older or is_later:
            one.sentence.outdated_by = last.sentence.id
        if not (is_older or is_copy or same_note):
            one.sentence.disputed_by, last.sentence.disputed_by = last.sentence.id, one.sentence.id


def _conflict(one: _Statement, last: _Statement) -> bool:
    if Kind.STOP in (one.kind, last.kind):
        is_mention = one.kind is Kind.STATED and not (one.dose or one.is_advice)
        return one.kind is not last.kind and not is_mention
    return bool(one.dose and last.dose and one.dose != last.dose)
