"""From a case's votes or scores to its evidence."""

from collections.abc import Sequence

from ehrqa.config import SelectSettings
from ehrqa.evidence.context import FEATURES, features
from ehrqa.evidence.ranking import select_ranked
from ehrqa.probability import predict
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
    if not case.wants_draft:
        return
    if case.is_ranked and settings.fitted.needed.weights:
        select_ranked(case, settings)
    else:
        _label(case, settings)
    select_labelled(case, settings)


def _label(case: Case, settings: SelectSettings) -> None:
    confidences = [sentence.score for sentence in case.sentences]
    if settings.rule == "context":
        confidences = predict(settings.fitted.context, features(case), FEATURES).tolist()
    for sentence, confidence in zip(case.sentences, confidences, strict=True):
        sentence.confidence = confidence
        if not sentence.text or sentence.is_heading:
            sentence.label = "not-relevant"
        elif settings.rule == "thresholds":
            sentence.label = label_by_thresholds(sentence.votes or [0, 0], settings)
        elif settings.rule == "majority":
            sentence.label = label_by_majority(sentence.votes or [0, 0, 1])
        else:
            sentence.label = "essential" if confidence >= settings.cut else "not-relevant"


def select_labelled(case: Case, settings: SelectSettings) -> None:
    has_essential = any(sentence.label == "essential" for sentence in case.sentences)
    lenient = settings.mode == "lenient" and (has_essential or settings.supplementary_alone)
    for sentence in case.sentences:
        sentence.selected = sentence.label in LABELS[: 2 if lenient else 1]
