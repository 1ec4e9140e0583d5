"""From a case's votes or scores to its evidence, kept current by the chart's later orders."""

import re
from collections.abc import Sequence

from ehrqa.config import SelectSettings
from ehrqa.evidence.context import FEATURES, features
from ehrqa.evidence.ranking import select_ranked
from ehrqa.probability import predict
from ehrqa.records import LABELS, Case, Label, Sentence

_ABOUT_THE_PAST = re.compile(
    r"\b(?:used to|previous(?:ly)?|original(?:ly)?|at first|back (?:then|in)|(?:old|starting) dose"
    r"|before (?:that|this|then|it|they|you|the (?:change|switch))|(?:was|were) (?:i|he"
    r"|she) (?:on|taking))\b",
    re.I,
)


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
    follow_changes(case)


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


def follow_changes(case: Case) -> None:
    """An overruled sentence gives way to the newest order, and a copy to its source."""
    by_id = {sentence.id: sentence for sentence in case.sentences}
    sources = {(s.date, s.headed_line): s for s in case.sentences if not s.outdated_by}
    for sentence in case.evidence:
        if newer := by_id.get(sentence.outdated_by or ""):
            _hand_on(sentence, newer)
            if sentence.disputed_by or _ABOUT_THE_PAST.search(f"{case.question} {case.message}"):
                sentence.selected, sentence.label = True, "supplementary"
        elif sentence.copied_from and (
            source := sources.get((sentence.copied_from, sentence.headed_line))
        ):
            _hand_on(sentence, source)
    for sentence in case.evidence:  # What cannot be settled is shown from both sides.
        if (rival := by_id.get(sentence.disputed_by or "")) and not rival.selected:
            rival.selected, rival.label = True, "supplementary"
            rival.confidence = sentence.confidence


def _hand_on(old: Sentence, new: Sentence) -> None:
    is_essential = old.label == "essential" or (new.selected and new.label == "essential")
    new.selected, new.label = True, "essential" if is_essential else "supplementary"
    new.confidence = max(old.confidence, new.confidence)
    new.answers = sorted({*old.answers, *new.answers})
    old.selected, old.label = False, "not-relevant"
