"""Between logits and probabilities."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ehrqa.config import Logistic

Floats = NDArray[np.float64]


def softmax(logits: Sequence[float], temperature: float = 1.0) -> list[float]:
    top, temperature = max(logits), temperature or 1e-9
    weights = [math.exp((value - top) / temperature) for value in logits]
    total = sum(weights)
    return [weight / total for weight in weights]


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = np.exp(-np.logaddexp(0, -logits))
    return probabilities


def logit(probabilities: ArrayLike) -> Floats:
    """Bounded, since a share of votes can be exactly 0 or 1."""
    bounded = np.clip(np.asarray(probabilities, dtype=np.float64), 1e-6, 1 - 1e-6)
    return np.log(bounded / (1 - bounded))


def predict(model: Logistic, rows: Floats, features: Sequence[str]) -> Floats:
    """The probability of each row. A feature without a weight counts for nothing."""
    weights = np.array([model.weights.get(name, 0.0) for name in features])
    return sigmoid((rows * weights).sum(axis=-1) + model.intercept)
