"""A logistic model over a sentence's score and its surroundings."""

import numpy as np
from numpy.typing import NDArray

from ehrqa.config import SelectSettings
from ehrqa.errors import InputError
from ehrqa.records import Case

Floats = NDArray[np.float64]
FEATURES = ("score", "score_z", "previous_z", "next_z", "paragraph_z", "paragraph_start", "length")


def features(case: Case) -> Floats:
    """One row per sentence, one column per name in FEATURES."""
    if not case.sentences:
        return np.zeros((0, len(FEATURES)))
    score = np.clip([sentence.score for sentence in case.sentences], 1e-6, 1 - 1e-6)
    logit = np.log(score / (1 - score))
    z = (logit - logit.mean()) / (logit.std() + 0.1)
    starts = np.diff([sentence.paragraph for sentence in case.sentences], prepend=-1) != 0
    paragraph = np.cumsum(starts) - 1
    means = np.bincount(paragraph, z) / np.bincount(paragraph)
    length = np.log1p([len(sentence.text.split()) for sentence in case.sentences])
    padded = np.pad(z, 1)
    return np.column_stack([logit, z, padded[:-2], padded[2:], means[paragraph], starts, length])


def context_probabilities(case: Case, settings: SelectSettings) -> list[float]:
    if unknown := settings.weights.keys() - set(FEATURES):
        raise InputError(f"select.weights has an unknown feature, {min(unknown)}")
    weights = np.array([settings.weights.get(name, 0.0) for name in FEATURES])
    logits = features(case) @ weights + settings.intercept
    return [float(value) for value in 0.5 + np.tanh(logits / 2) / 2]
