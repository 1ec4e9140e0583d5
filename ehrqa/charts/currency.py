"""Which statements about a drug or a result are no longer true.

The newest order wins. A later list that only repeats what stood before that order was copied
forward, and is not new.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ehrqa.clinical.prescribing import Kind, Prescribing, read_prescribing
from ehrqa.clinical.vocabulary import drug_names
from ehrqa.clinical.wording import content_words, drugs_meant
from ehrqa.inputs.sources import Fact
from ehrqa.records import Sentence

_ORDERS = (Kind.STOP, Kind.CHANGE)
_FOLLOWED = ("result", "vaccine", "appointment")
_NO_ALLERGY = re.compile(r"\b(?:NKD?A|no known (?:drug )?allerg\w+)\b", re.I)
_ANTICOAGULANT = re.compile(r"warfarin|.*xaban|dabigatran|enoxaparin")
_SHORT_ORDER = 6  # words. "Hold warfarin" is written anew, and a long sentence is copied.


class _Statement(NamedTuple):
    sentence: Sentence
    kind: Kind
    dose: float | None
    is_advice: bool
    fact: Fact | None
    is_latest: bool = False  # a stopped prescription, whose status is as new as the export

    @property
    def day(self) -> str:
        return "9999" if self.is_latest else self.sentence.date or ""


def mark_outdated(sentences: Sequence[Sentence], facts: Mapping[str | None, Fact]) -> None:
    """Links the sentences of a whole chart, the oldest first. `facts` are by their notes' ids."""
    _mark_copies([sentence for sentence in sentences if sentence.note_id not in facts])
    _mark_results(sentences, facts)
    drugs = tuple(sorted({drug for sentence in sentences for drug in drug_names(sentence.line)}))
    by_drug: defaultdict[str, list[_Statement]] = defaultdict(list)
    for sentence in (sentence for sentence in sentences if not sentence.is_heading):
        fact = facts.get(sentence.note_id)
        found = (
            _read_fact(fact, sentence.line, drugs)
            if fact
            else _read(sentence.line, sentence.heading or "", drugs)
        )
        for drug, kind, dose, is_advice in found:
            by_drug[drug].append(_Statement(sentence, kind, dose, is_advice, fact))
    allergies = {
        d: [s for s in own if s.fact and s.fact.kind == "allergy"] for d, own in by_drug.items()
    }
    by_drug.update({drug: _with_stops_placed(own) for drug, own in by_drug.items()})
    last_words = {drug: last for drug, own in by_drug.items() if (last := _last_word(own))}
    for drug, last in last_words.items():
        _compare(by_drug[drug], last)
    for last in last_words.values():  # One that gives another drug's newest order still stands.
        if last.kind in _ORDERS:
            last.sentence.outdated_by = None
    for drug, last in last_words.items():  # An allergy holds, whatever was ordered since.
        for allergy in (one.sentence for one in allergies[drug]):
            allergy.outdated_by = None
            stops = [one.sentence for one in by_drug[drug] if one.fact and one.kind is Kind.STOP]
            for order in (last.sentence, *stops):
                _read_with(order, allergy)
                _read_with(allergy, order)
    # Advice to take an NSAID does not outlast the start of an anticoagulant.
    for drug, last in last_words.items():
        if _ANTICOAGULANT.fullmatch(drug) and last.kind is not Kind.STOP:
            for one in (one for nsaid in drugs_meant("nsaids", drugs) for one in by_drug[nsaid]):
                if one.kind is not Kind.STOP and "" < one.day < by_drug[drug][0].day:
                    one.sentence.outdated_by = one.sentence.outdated_by or last.sentence.id


@lru_cache(maxsize=1 << 16)
def _read(line: str, heading: str, drugs: tuple[str, ...]) -> tuple[Prescribing, ...]:
    """Lines repeat within a chart, and between the questions that see more or less of it."""
    return tuple(read_prescribing(line, heading, drugs))


def _read_fact(fact: Fact, line: str, drugs: tuple[str, ...]) -> Iterator[Prescribing]:
    if fact.kind == "allergy" and fact.state == "current":
        yield from _read(f"Allergy to {fact.name}", "", drugs)
    elif fact.kind == "medication":
        kind = {"current": Kind.CHANGE, "stopped": Kind.STOP}.get(fact.state, Kind.LISTED)
        doses = {one.drug: one.dose for one in _read(line.replace(",", ""), "", ())}
        for one in _read(fact.name, "", ()):
            yield one._replace(kind=kind, dose=one.dose or doses.get(one.drug))


def _with_stops_placed(statements: list[_Statement]) -> list[_Statement]:
    """A prescription that has stopped or ended is followed by the next one, or else comes last."""
    orders = [s for s in statements if s.fact and s.fact.kind == "medication"]
    orders = [s for s in orders if s.fact and s.fact.state != "reported"]
    if not (past := [one for one in orders if one.kind is not Kind.CHANGE]):
        return statements
    last = max(orders, key=lambda one: (one.fact and one.fact.since, one.kind is Kind.CHANGE))
    for one in (one for one in past if one is not last):
        one.sentence.outdated_by = last.sentence.id
    rest = [one for one in statements if not any(one is gone for gone in past)]
    if last.kind is not Kind.STOP or not last.fact:
        return rest
    for one in rest:  # It may have been started again elsewhere, or in another form.
        if one.kind is Kind.CHANGE and (one.fact or "" < last.fact.since < one.day):
            one.sentence.disputed_by, last.sentence.disputed_by = last.sentence.id, one.sentence.id
    return rest if len(past) < len(orders) else [*rest, last._replace(is_latest=True)]


def _mark_results(sentences: Sequence[Sentence], facts: Mapping[str | None, Fact]) -> None:
    """A test's newest result replaces its older ones, and is read with any note that names it.

    So it is with vaccines, and with the appointments that are still to come.
    """
    records = [(s, fact) for s in sentences if (fact := facts.get(s.note_id))]
    current = [(s, f) for s, f in records if f.kind in _FOLLOWED and f.state == "current"]
    newest = {fact.name: (sentence, fact.since) for sentence, fact in current}
    for sentence, fact in (pair for pair in current if pair[1].since < newest[pair[1].name][1]):
        # A culture or a finding in words may be of another specimen, so it stays.
        if fact.kind == "vaccine" or re.search(r"\d", sentence.line.partition(fact.name)[2]):
            sentence.outdated_by = newest[fact.name][0].id if fact.kind != "appointment" else None
        else:
            _read_with(sentence, newest[fact.name][0])
    for allergy in (s for s, f in records if f.kind == "allergy" and f.state == "current"):
        for sentence in sentences:
            if _NO_ALLERGY.search(sentence.line) and not _NO_ALLERGY.search(allergy.line):
                sentence.outdated_by = allergy.id
    standing = [(s, name_words(fact.name)) for s, fact in current if not s.outdated_by]
    for sentence in sentences if standing else ():
        words, has_number = content_words(sentence.line), re.search(r"\d", sentence.line)
        for record in (record for record, name in standing if name and name <= words):
            if record.record == "appointment":
                own = facts.get(sentence.note_id)
                _read_with(
                    sentence, record, not own or own.kind == "order" or own.state == "stopped"
                )
            elif has_number and not sentence.record and not drug_names(sentence.line):
                _read_with(sentence, record, (sentence.date or "") < (record.date or ""))


def name_words(name: str) -> frozenset[str]:
    """Without the specimen, the method or the place."""
    return content_words(re.split(r" in | by |[\[(/,;]", name)[0])


def _read_with(sentence: Sentence, other: Sentence, applies: object = True) -> None:
    if applies and other is not sentence and other.id not in sentence.read_with:
        sentence.read_with.append(other.id)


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
        is_order = one.kind is Kind.STOP or (one.kind is Kind.CHANGE and (one.dose or one.fact))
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
        if one.fact and last.fact and one.kind is last.kind is Kind.CHANGE:
            # Two prescriptions that are both active may be meant together.
            _read_with(one.sentence, last.sentence)
            _read_with(last.sentence, one.sentence)
            continue
        if one.sentence is last.sentence or not _conflict(one, last):
            continue
        same_note = one.sentence.note_id == last.sentence.note_id
        is_overruled = same_note and last.kind in _ORDERS and one.kind not in _ORDERS
        is_older, is_later = "" < one.day < last.day or is_overruled, "" < last.day < one.day
        is_familiar = one.dose in {None, *old_doses} or not old_doses
        is_copy = is_later and one.kind is Kind.LISTED and is_familiar
        if is_older or is_later:
            one.sentence.outdated_by = last.sentence.id
        is_its_order = one.day == last.day and bool(one.fact) != bool(last.fact)
        if not (is_older or is_copy or same_note or (is_its_order and one.kind is last.kind)):
            one.sentence.disputed_by, last.sentence.disputed_by = last.sentence.id, one.sentence.id


def _conflict(one: _Statement, last: _Statement) -> bool:
    if Kind.STOP in (one.kind, last.kind):
        is_mention = one.kind is Kind.STATED and not (one.dose or one.is_advice)
        return one.kind is not last.kind and not is_mention
    return bool(one.dose and last.dose and one.dose != last.dose)
