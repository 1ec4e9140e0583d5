"""Fit the chart ranker: which sentences a reply needs, and whether to draft at all."""

from collections.abc import Mapping, Sequence

import numpy as np

from ehrqa.config import RankSettings
from ehrqa.evidence.ranking import (
    DRAFT_FEATURES,
    FEATURES,
    candidates,
    draft_features,
    findings,
    needed,
)
from ehrqa.inputs.key import LabelledCase
from ehrqa.probability import Floats, sigmoid

_PULL = 10.0  # towards the weights that a fit starts from, so a few labels only nudge them
_USUAL_RECALL = 0.95  # Routing takes a few more.
_CASES_FOR_A_CUT = 30
_OF_THE_QUESTION = [
    "chart_" in name or name in ("usual_question", "impersonal") for name in FEATURES
]
_MATCH = FEATURES.index("cosine"), FEATURES.index("rank")


def fit_charts(
    cases: Sequence[LabelledCase], start: RankSettings, target_recall: float | None = None
) -> RankSettings:
    """A case with no essential sentence is one that should get no draft."""
    examples = [_Example(item) for item in cases]
    answerable = [example for example in examples if example.is_answerable]
    if not answerable:
        return start
    rows = np.concatenate([example.rows[example.counts] for example in answerable])
    labels = np.concatenate([example.needed[example.counts] for example in answerable])
    # These are the same for all of a question's sentences, and would teach only which are easy.
    weights, intercept = _fit(
        np.where(_OF_THE_QUESTION, 0, rows), labels, FEATURES, start.weights, start.intercept
    )
    fitted = start.model_copy(update={"weights": weights, "intercept": intercept})
    if len(answerable) == len(examples):
        return fitted

    asks = [
        (draft_features(rows, needed(rows, fitted)), example.is_answerable)
        for example in examples
        for rows, own in zip(example.rows, example.needed, strict=True)
        if own.any() or not example.is_answerable
    ]
    rows, labels = map(np.array, zip(*asks, strict=True))
    weights, intercept = _fit(
        rows, labels, DRAFT_FEATURES, start.draft_weights, start.draft_intercept
    )
    fitted = fitted.model_copy(update={"draft_weights": weights, "draft_intercept": intercept})
    if len(answerable) < _CASES_FOR_A_CUT and target_recall is None:
        return fitted
    return fitted.model_copy(update={"draft_cut": draft_cut(cases, fitted, target_recall)})


def draft_cut(
    cases: Sequence[LabelledCase], settings: RankSettings, target_recall: float | None = None
) -> float:
    """The cut that leaves a draft for this share of the messages that the chart answers."""
    answerable = (item.case for item in cases if "essential" in item.labels.values())
    best = [max(found.answered for found in findings(case, settings)) for case in answerable]
    cut = np.quantile(best, 1 - (target_recall or _USUAL_RECALL), method="lower")
    return float(np.floor(1e4 * cut) / 1e4)


class _Example:
    """A key does not say which question a sentence answers: take the one that it matches best."""

    def __init__(self, item: LabelledCase) -> None:
        self.case, self.is_answerable = item.case, "essential" in item.labels.values()
        sentences, self.rows = candidates(item.case)
        labels = np.array([item.labels.get(sentence.id, "not-relevant") for sentence in sentences])
        best = np.argmax(self.rows[:, :, _MATCH[0]] - self.rows[:, :, _MATCH[1]], axis=0)
        self.needed = (best == np.arange(len(self.rows))[:, None]) & (labels == "essential")
        self.counts = self.needed | (labels == "not-relevant")


def _fit(
    rows: Floats, labels: Floats, names: Sequence[str], start: Mapping[str, float], intercept: float
) -> tuple[dict[str, float], float]:
    """A logistic regression, by Newton's method, of what to add to the starting weights."""
    weights = np.array([start.get(name, 0.0) for name in names])
    offset, mean = rows @ weights + intercept, rows.mean(axis=0)
    scale = np.maximum(rows.std(axis=0), 0.1)
    scaled = np.column_stack([(rows - mean) / scale, np.ones(len(rows))])
    pull = np.diag([*[_PULL] * len(names), _PULL if start else 1e-3])
    change = np.zeros(len(names) + 1)
    for _ in range(50):
        probabilities = sigmoid(offset + scaled @ change)
        slope = scaled.T @ (probabilities - labels) + pull @ change
        curve = scaled.T @ (scaled * (probabilities * (1 - probabilities))[:, None]) + pull
        step = np.linalg.solve(curve, slope)
        change -= step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-6:
            break
    added = change[:-1] / scale
    fitted = dict(zip(names, ((weights + added).round(4) + 0.0).tolist(), strict=True))
    return fitted, round(float(intercept + change[-1] - added @ mean), 4)
