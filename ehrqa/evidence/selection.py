"""From a case's votes or scores to its evidence."""

from collections.abc import Sequence

from ehrqa.config import SelectSettings
from ehrqa.evidence.context import context_probabilities
from ehrqa.records import LABELS, Case, Label


def label_by_thresholds(votes: Sequence[int], settings: SelectSettings) -> Label:
    if votes[0] >= settings.essential_votes:
        return "essential"
    return "supplementary" if votes[1] >= settings.supplementary_votes else "not-relevant"


def label_by_majority(votes: Sequence[int]) -> Label:
    """A tie goes to the more relevant label."""
    return LABELS[votes.index(max(votes))]


def select(case: Case, settings: SelectSettings) -> None:
    """Set each sentence's label, confidence and whether it is selected."""
    if settings.rule == "context":
        confidences = context_probabilities(case, settings)
    else:
        confidences = [sentence.score for sentence in case.sentences]
    for sentence, confidence in zip(case.sentences, confidences, strict=True):
        sentence.confidence = confidence
        if not sentence.text:
            sentence.label = "not-relevant"
        elif settings.rule == "thresholds":
            sentence.label = label_by_thresholds(sentence.votes or [], settings)
        elif settings.rule == "majority":
            sentence.label = label_by_majority(sentence.votes or [])
        else:
            sentence.label = "essential" if confidence >= settings.cut else "not-relevant"
    select_labelled(case, settings)


def select_labelled(case: Case, settings: SelectSettings) -> None:
    has_essential = any(sentence.label == "essential" for sentence in case.sentences)
    lenient = settings.mode == "lenient" and (has_essential or settings.supplementary_alone)
    for sentence in case.sentences:
        sentence.selected = sentence.label in LABELS[: 2 if lenient else 1]
