"""What kind of statement each sentence of a chart is, whatever the question."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ehrqa.clinical import cues
from ehrqa.clinical.vocabulary import spelled_out
from ehrqa.probability import Floats
from ehrqa.records import Sentence

_CUES = {
    "stop": cues.STOP,
    "change": cues.CHANGE,
    "listed": cues.COPIED,
    "settled": cues.SETTLED,
    "awaited": cues.AWAITED,
    "tentative": cues.TENTATIVE,
    "relative": cues.RELATIVE,
    "narrated": cues.NARRATED,
    "test": cues.TEST,
    "finding": cues.FINDING,
    "time": re.compile(r"\b(?:days?|weeks?|months?|years?|until|\d{4})\b|[a-z]{3,} \d\d?\b(?! ?m)"),
    "dose": re.compile(r"\d ?(?:mg|mcg|g|units?|ml|tabs?|tablets?|puffs?)\b"),
}


def days_of(sentences: Sequence[Sentence]) -> Floats:
    """The place of each sentence's day among the chart's. Copied text is as old as its source."""
    days = [sentence.copied_from or sentence.date or "" for sentence in sentences]
    return np.unique(days, return_inverse=True)[1].astype(np.float64)


def traits(sentences: Sequence[Sentence]) -> dict[str, Floats]:
    cued = np.array([_cues_in(sentence.headed_line) for sentence in sentences])
    day, overruling = days_of(sentences), {sentence.outdated_by for sentence in sentences}
    columns: dict[str, ArrayLike] = {
        "recency": (day + 1) / (day.max() + 1),
        "oldest": (day == 0) & (day.max() > 0),
        "length": [np.log1p(min(len(sentence.line.split()), 30)) for sentence in sentences],
        "outdated": [bool(sentence.outdated_by) for sentence in sentences],
        "overrules": [sentence.id in overruling for sentence in sentences],
    } | dict(zip(_CUES, cued.T, strict=True))
    found = {name: np.asarray(column, dtype=np.float64) for name, column in columns.items()}
    return found | {
        "no_result": np.maximum(found["test"], found["awaited"]) * (1 - found["finding"])
    }


@lru_cache(maxsize=8192)
def _cues_in(line: str) -> list[bool]:
    text = spelled_out(line).lower()
    return [bool(cue.search(text)) for cue in _CUES.values()]
