"""Keeps the evidence current, by the marks that `charts/currency.py` left."""

import re

from ehrqa.records import Case, Sentence

_ABOUT_THE_PAST = re.compile(
    r"\b(?:used to|previous(?:ly)?|original(?:ly)?|at first|back (?:then|in)|(?:old|starting) dose"
    r"|before (?:that|this|then|it|they|you|the (?:change|switch))|(?:was|were) (?:i|he"
    r"|she) (?:on|taking))\b",
    re.I,
)


def follow_changes(case: Case) -> None:
    """An overruled sentence gives way to the newest order, and a copy to its source."""
    by_id = {sentence.id: sentence for sentence in case.sentences}
    sources = {(s.date, s.headed_line): s for s in case.sentences if not s.outdated_by}
    for sentence in case.evidence:
        if newer := by_id.get(sentence.outdated_by or ""):
            _hand_on(sentence, newer)
            if sentence.disputed_by or _ABOUT_THE_PAST.search(f"{case.question} {case.narrative}"):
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
