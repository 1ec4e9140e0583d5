"""The rows of the paper's Table 1, and the sweeps, as selections from one set of votes."""

import random
from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

from ehrqa.config import SelectSettings, Settings
from ehrqa.evidence.selection import select, select_labelled
from ehrqa.hashing import seed_for
from ehrqa.inputs.key import LabelledCase
from ehrqa.metrics import bootstrap_f1, count, micro
from ehrqa.records import LABELS, Case

MOST_SAMPLES = 200
SAMPLE_COUNTS = (1, 2, 5, 10, 20, 50, 111, MOST_SAMPLES)
WHOLE_NOTE = "Whole-note baseline"


def table_rows(voted: Sequence[LabelledCase], settings: Settings) -> dict[str, list[Case]]:
    """Copies of the cases, selected as each row has it."""
    samples, seed = settings.vote.samples, settings.seed
    lenient = _changed(settings.select, rule="thresholds", mode="lenient")
    strict, majority = _changed(lenient, mode="strict"), _changed(lenient, rule="majority")
    whole = [item.case.model_copy(deep=True) for item in voted]
    for sentence in (sentence for case in whole for sentence in case.sentences):
        sentence.selected, sentence.confidence = True, 0.0
    return {
        "Lenient": _selected(voted, samples, lenient, seed),
        "Strict": _selected(voted, samples, strict, seed),
        "Majority vote": _selected(voted, samples, majority, seed),
        "One sample": _selected(voted, 1, majority, seed),
        "GT-Strict": [_from_key(item, strict) for item in voted],
        "GT-Lenient": [_from_key(item, lenient) for item in voted],
        WHOLE_NOTE: whole,
    }


def sweeps(voted: Sequence[LabelledCase], settings: Settings) -> Iterator[dict[str, Any]]:
    """Strict micro-F1 of the selection itself, so no writer runs."""
    base, usual = settings.select, settings.vote.samples
    points = [
        ("threshold", usual, votes, base.supplementary_votes) for votes in range(1, usual + 1)
    ]
    # The thresholds keep their share of the samples.
    points += [
        (
            "samples",
            n,
            ceil(base.essential_votes * n / usual),
            ceil(base.supplementary_votes * n / usual),
        )
        for n in SAMPLE_COUNTS
    ]
    for sweep, samples, essential, supplementary in points:
        for mode in ("strict", "lenient"):
            point = {
                "mode": mode,
                "essential_votes": essential,
                "supplementary_votes": supplementary,
            }
            cases = _selected(
                voted, samples, _changed(base, rule="thresholds", **point), settings.seed
            )
            counts = [
                count(
                    {s.id for s in case.evidence},
                    {i for i, label in item.labels.items() if label == "essential"},
                )
                for case, item in zip(cases, voted, strict=True)
            ]
            low, high = bootstrap_f1(counts)
            scores = micro(counts)._asdict() | {"f1_low": low, "f1_high": high}
            yield {"sweep": sweep, "samples": samples} | point | scores


def first_votes(votes: Sequence[int], samples: int, seed: int) -> list[int]:
    """Samples are independent, so the first n of a shuffle are a true draw of n."""
    order = [index for index, times in enumerate(votes) for _ in range(times)]
    random.Random(seed).shuffle(order)
    return [order[:samples].count(index) for index in range(len(LABELS))]


def _selected(
    voted: Sequence[LabelledCase], samples: int, rule: SelectSettings, seed: int
) -> list[Case]:
    cases = [item.case.model_copy(deep=True) for item in voted]
    for case in (case for case in cases if not case.failure):
        for sentence in case.sentences:
            order = seed_for(seed, case.case_id, sentence.id, "order")
            sentence.votes = first_votes(sentence.votes or [], samples, order)
        select(case, rule)
    return cases


def _from_key(item: LabelledCase, rule: SelectSettings) -> Case:
    case = item.case.model_copy(deep=True)
    for sentence in case.sentences:
        sentence.label = item.labels.get(sentence.id, "not-relevant")
    select_labelled(case, rule)
    return case


def _changed(settings: SelectSettings, **changes: Any) -> SelectSettings:
    return settings.model_copy(update=changes)
