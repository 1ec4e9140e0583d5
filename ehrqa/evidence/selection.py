"""From a case's votes or scores to its evidence."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ehrqa.config import Rule, SelectSettings
from ehrqa.evidence.changes import follow_changes
from ehrqa.evidence.context import context_probabilities
from ehrqa.evidence.ranking import select_ranked
from ehrqa.records import LABELS, Case, Label


class Judgement(NamedTuple):
    label: Label
    confidence: float  # from 0 to 1; it ranks the evidence


Selector = Callable[[Case, SelectSettings], list[Judgement]]
"""Judges each sentence of a case that has its votes or scores."""


def label_by_thresholds(votes: Sequence[int], settings: SelectSettings) -> Label:
    if votes[0] >= settings.essential_votes:
        return "essential"
    return "supplementary" if votes[1] >= settings.supplementary_votes else "not-relevant"


def label_by_majority(votes: Sequence[int]) -> Label:
    """A tie goes to the more relevant label."""
    return LABELS[votes.index(max(votes))]


def _thresholds(case: Case, settings: SelectSettings) -> list[Judgement]:
    return [
        Judgement(label_by_thresholds(s.votes or [0, 0], settings), s.score) for s in case.sentences
    ]


def _majority(case: Case, _: SelectSettings) -> list[Judgement]:
    return [Judgement(label_by_majority(s.votes or [0, 0, 1]), s.score) for s in case.sentences]


def _probability(case: Case, settings: SelectSettings) -> list[Judgement]:
    return _cut([sentence.score for sentence in case.sentences], settings.cut)


def _context(case: Case, settings: SelectSettings) -> list[Judgement]:
    return _cut(context_probabilities(case, settings), settings.cut)


def _cut(confidences: Sequence[float], cut: float) -> list[Judgement]:
    return [Judgement("essential" if c >= cut else "not-relevant", c) for c in confidences]


SELECTORS: dict[Rule, Selector] = {
    "thresholds": _thresholds,
    "majority": _majority,
    "probability": _probability,
    "context": _context,
}


def select(case: Case, settings: SelectSettings) -> None:
    """Set each sentence's label, confidence and whether it is selected."""
    if not case.wants_draft:
        return
    if case.is_ranked and settings.chart.weights:
        select_ranked(case, settings.chart)
    else:
        _label(case, settings)
    select_labelled(case, settings)
    follow_changes(case)


def _label(case: Case, settings: SelectSettings) -> None:
    judgements = SELECTORS[settings.rule](case, settings)
    for sentence, (label, confidence) in zip(case.sentences, judgements, strict=True):
        says_nothing = not sentence.text or (sentence.is_heading and case.headings_scored)
        sentence.label = "not-relevant" if says_nothing else label
        sentence.confidence = confidence


def select_labelled(case: Case, settings: SelectSettings) -> None:
    has_essential = any(sentence.label == "essential" for sentence in case.sentences)
    lenient = settings.mode == "lenient" and (has_essential or settings.supplementary_alone)
    for sentence in case.sentences:
        sentence.selected = sentence.label in LABELS[: 2 if lenient else 1]
