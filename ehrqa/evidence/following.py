"""Follows each chosen sentence forward, to whatever later amends, stops or replaces it.

`charts.currency` settles drugs and results by rule, and `amendments` finds the rest by a model.
Both leave links on sentences, and this one step follows them.
"""

import re
from collections.abc import Sequence

from ehrqa.charts.currency import name_words
from ehrqa.charts.messages import with_thread
from ehrqa.clinical.prescribing import Kind, read_prescribing
from ehrqa.clinical.vocabulary import drug_names, spelled_out
from ehrqa.clinical.wording import content_words, drugs_meant, in_charts_words
from ehrqa.records import Case, Sentence

_ABOUT_THE_PAST = re.compile(
    r"\b(?:used to|previous(?:ly)?|original(?:ly)?|at first|back (?:then|in)|(?:old|starting) dose"
    r"|before (?:that|this|then|it|they|you|the (?:change|switch))|(?:was|were) (?:i|he"
    r"|she) (?:on|taking)|in (?:19|20)\d\d|last year|compared?|trend\w*|better|worse|mejor)\b",
    re.I,
)
_BARE_DOSE = re.compile(
    r"(?:^\W*|[:,] |\b(?:to|then|take|give|now|start|continue|resume|is) )"
    r"\d[\d.]* ?(?:mg|mcg|units?)\b(?!/| of )"
)
_LISTS = {  # the records that a general question asks for, by how they begin
    r"\b(?:what|which) (?:medic\w+|meds|pills|prescriptions) (?:am|is|do|does|should) "
    r"(?:\w+ ){1,4}?(?:on|tak\w+)(?: now)?\?|\b(?:medication|med) list\b": "Active prescription",
    r"\b(?:next|when is my) (?:appointment|appt|visit)\b": "Appointment scheduled",
}
_LINES_BACK = 6


def follow_forward(case: Case) -> None:
    """An overruled sentence gives way to the newest order, and a copy to its source."""
    by_id = {sentence.id: sentence for sentence in case.sentences}
    sources = {(s.date, s.headed_line): s for s in case.sentences if not s.outdated_by}
    asked = drug_names(with_thread(case.message, case))
    _name_doses(case, asked)
    _add_named(case, asked)
    for sentence in case.evidence:
        if newer := by_id.get(sentence.outdated_by or ""):
            _hand_on(sentence, newer)
            if sentence.disputed_by or _ABOUT_THE_PAST.search(f"{case.question} {case.message}"):
                sentence.selected, sentence.label = True, "supplementary"
        elif sentence.copied_from and (
            source := sources.get((sentence.copied_from, sentence.headed_line))
        ):
            source.read_with = [*source.read_with, *sentence.read_with]
            _hand_on(sentence, source)
    for sentence in case.evidence:
        # What cannot be settled is shown from both sides.
        for other in map(by_id.get, [sentence.disputed_by or "", *sentence.read_with]):
            if other and not other.selected:
                other.selected, other.label = True, "supplementary"
                other.confidence, other.answers = sentence.confidence, sentence.answers


def _hand_on(old: Sentence, new: Sentence) -> None:
    is_essential = old.label == "essential" or (new.selected and new.label == "essential")
    new.selected, new.label = True, "essential" if is_essential else "supplementary"
    new.confidence = max(old.confidence, new.confidence)
    new.answers = sorted({*old.answers, *new.answers})
    old.selected, old.label = False, "not-relevant"


def _add_named(case: Case, asked: frozenset[str]) -> None:
    """A stop of a drug that the message names, if only by its class, or a record that it names."""
    standing = [s for s in reversed(case.sentences) if not (s.outdated_by or s.is_heading)]
    named = named_records(case)
    for sentence in case.evidence:  # To a ranker, all records of a kind look alike.
        if sentence not in named and sentence.record in {one.record for one in named}:
            sentence.selected, sentence.label = False, "not-relevant"
    for drug in sorted(asked):
        for sentence in standing:
            found = read_prescribing(sentence.line, sentence.heading or "", [drug])
            kinds = [one.kind for one in found if one.drug == drug]
            if Kind.STOP in kinds or Kind.CHANGE in kinds or (kinds and sentence.record):
                named += [sentence] * (Kind.STOP in kinds)
                break
    for sentence in named:
        sentence.selected, sentence.label, sentence.confidence = True, "essential", 1.0
        shares = [len(content_words(ask) & content_words(sentence.line)) for ask in case.asks]
        sentence.answers = sentence.answers or [shares.index(max(shares))] if shares else []


def named_records(case: Case) -> list[Sentence]:
    """The results and vaccines that the message names, and what it wants refilled or listed."""
    if not (records := [s for s in case.sentences if s.record and not s.outdated_by]):
        return []
    message = spelled_out(with_thread(case.message, case))
    words = content_words(in_charts_words(message, " ".join(s.line for s in records).lower(), ()))
    listed = next((pattern for pattern in _LISTS if re.search(pattern, message, re.I)), "")

    def is_named(sentence: Sentence) -> bool:
        if sentence.line.startswith(_LISTS.get(listed, "\0")):
            return True
        if sentence.record == "medication":
            return case.topic == "refill" and bool(drug_names(sentence.line) & drug_names(message))
        name = name_words(
            re.split(r"(?<=\D) [<>]?\d| on [A-Z]", sentence.line.partition(": ")[2])[0]
        )
        name = content_words("allergy") if sentence.record == "allergy" else name
        return bool(name) and name <= words and sentence.record not in ("condition", "order")

    return [
        sentence
        for sentence in records
        if "?" in message or sentence.record == "medication"
        if is_named(sentence)
    ]


def _name_doses(case: Case, asked: frozenset[str]) -> None:
    """A dose goes with the line that names its drug, lest it pass for another drug's."""
    charted = asked.union(*(drug_names(sentence.line) for sentence in case.sentences))
    for place, sentence in enumerate(case.sentences):
        text = spelled_out(sentence.headed_line).lower() if sentence.selected else ""
        if not _BARE_DOSE.search(text) or _drugs_in(sentence.headed_line, charted):
            continue
        owner = _naming(case.sentences[max(0, place - _LINES_BACK) : place], sentence, charted)
        if owner and (not asked or asked & _drugs_in(owner.headed_line, charted)):
            sentence.read_with = [*sentence.read_with, owner.id]
        elif owner or len(charted) > 1:
            sentence.selected, sentence.label = False, "not-relevant"


def _naming(before: Sequence[Sentence], dose: Sentence, drugs: frozenset[str]) -> Sentence | None:
    own = (sentence for sentence in reversed(before) if sentence.note_id == dose.note_id)
    return next((sentence for sentence in own if _drugs_in(sentence.headed_line, drugs)), None)


def _drugs_in(line: str, charted: frozenset[str]) -> frozenset[str]:
    return drug_names(line) or frozenset(drugs_meant(spelled_out(line).lower(), charted))
