"""Fit each selection rule to labelled sentences."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from ehrqa.config import SelectSettings, Settings
from ehrqa.evidence.context import FEATURES, features, predict
from ehrqa.inputs.key import LabelledCase
from ehrqa.metrics import PRF, Counts, micro
from ehrqa.probability import Floats, logit, sigmoid

Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]

EVERYTHING = SelectSettings(rule="probability", cut=0.0)
_INNER_FOLDS = 5
_PENALTY = 3.0  # Fixed: a few dozen cases are too few to tune it.
_BLUR = 0.15  # of the standard deviation of the log-odds
# A few cases that are rich in distractors would teach that matching the question counts against a
# sentence. So signs of relevance keep their direction, and the classifier always has some say.
_DIRECTIONS = dict.fromkeys(
    ("score", "strength", "previous", "next", "nearby", "paragraph", "overlap"), 1
) | {"rank": -1}
_LEAST_STRENGTH = 1.5


@dataclass(frozen=True)
class Rows:
    """Labelled sentences as columns. Empty ones are left out, as no rule selects them."""

    group: Integers
    case: Integers
    essential: Flags
    score: Floats
    votes: Integers
    features: Floats

    @classmethod
    def of(cls, groups: Sequence[Sequence[LabelledCase]]) -> Self:
        cases = [(number, item) for number, group in enumerate(groups) for item in group]
        rows = [
            (group, case, item.labels.get(s.id) == "essential", s.score, s.votes or [0, 0, 0], row)
            for case, (group, item) in enumerate(cases)
            for s, row in zip(item.case.sentences, features(item.case), strict=True)
            if s.text
        ]
        return cls(*(np.array(column) for column in zip(*rows, strict=True)))

    def where(self, keep: Flags) -> Self:
        return type(self)(*(getattr(self, column.name)[keep] for column in fields(self)))

    def measure(self, selected: Flags) -> PRF:
        totals = (selected & self.essential).sum(), selected.sum(), self.essential.sum()
        return micro([Counts(*map(int, totals))])


class Fit(NamedTuple):
    select: SelectSettings
    f1: float  # on the rows that it was fitted on: good for choosing, too hopeful to report


def fit_rules(rows: Rows, settings: Settings, target_recall: float | None) -> dict[str, Fit]:
    """Every rule that applies, simplest first."""
    everything = Fit(EVERYTHING, rows.measure(np.ones_like(rows.essential)).f1)
    fits = {"everything": everything}
    if settings.casts_votes:
        # No threshold reaches a target that needs a sentence without any vote.
        reaching = _fit_thresholds(rows, settings, target_recall or 0)
        fits["thresholds"] = max(reaching, key=lambda fit: fit.f1, default=everything)
    cut = choose_cut(rows.score, rows.essential, target_recall)
    fits["probability"] = Fit(
        SelectSettings(rule="probability", cut=cut), rows.measure(rows.score >= cut).f1
    )
    fits["context"] = _fit_context(rows, target_recall)
    return fits


def choose_cut(scores: Floats, essential: Flags, target_recall: float | None) -> float:
    """The cut with the best F1, or the highest that is expected to reach the recall."""
    wanted = int(essential.sum())
    if not wanted:
        return 0.0
    if target_recall is not None:
        # A new essential sentence passes the k-th best of n with probability k / (n + 1).
        place = math.ceil(target_recall * (wanted + 1))
        return float(np.sort(scores[essential])[-place]) if place <= wanted else 0.0
    # F1 is jagged in the cut. Counting a sentence near it as partly selected finds a broad peak.
    logits = logit(scores)
    blur = _BLUR * logits.std() + 1e-9

    def blurred_f1(cut: float) -> float:
        selected = sigmoid((logits - cut) / blur)
        return float(selected[essential].sum() / (selected.sum() + wanted))

    best = max(np.linspace(logits.min(), logits.max(), 200), key=blurred_f1)
    return round(float(sigmoid(best)), 7)


def _fit_thresholds(rows: Rows, settings: Settings, least_recall: float) -> Iterator[Fit]:
    samples, alone = settings.vote.samples, settings.select.supplementary_alone
    levels = sorted({min(2, samples), *(round(n) for n in np.linspace(1, samples, 20))})
    for essential_votes, supplementary_votes in product(levels, [None, *levels]):
        selected = rows.votes[:, 0] >= essential_votes
        if supplementary_votes:
            allowed = np.isin(rows.case, rows.case[selected]) | alone
            selected |= allowed & (rows.votes[:, 1] >= supplementary_votes)
        result = rows.measure(selected)
        if result.recall >= 100 * least_recall - 1e-9:
            select = SelectSettings(
                rule="thresholds",
                mode="lenient" if supplementary_votes else "strict",
                essential_votes=essential_votes,
                supplementary_votes=supplementary_votes or 1,
                supplementary_alone=alone,
            )
            yield Fit(select, result.f1)


def _fit_context(rows: Rows, target_recall: float | None) -> Fit:
    """The cut and the F1 come from predictions for cases that the weights did not see."""
    fold = np.unique(rows.group, return_inverse=True)[1] % _INNER_FOLDS
    unseen = np.zeros(len(fold))
    for held_out in (fold == number for number in np.unique(fold)):
        unseen[held_out] = predict(rows.features[held_out], _fit_weights(rows.where(~held_out)))
    cut = choose_cut(unseen, rows.essential, target_recall)
    return Fit(_fit_weights(rows).model_copy(update={"cut": cut}), rows.measure(unseen >= cut).f1)


def _fit_weights(rows: Rows) -> SelectSettings:
    scaler = StandardScaler().fit(rows.features)
    scaled = scaler.transform(rows.features)
    directions = np.array([_DIRECTIONS.get(name, 0) for name in FEATURES])
    weights, at_mean = np.zeros(len(FEATURES)), 0.0
    used = np.ones(len(FEATURES), dtype=bool)
    # A small fold may hold one class only. Each round drops the feature that is most backwards.
    while rows.essential.any() and not rows.essential.all():
        model = LogisticRegression(C=1 / _PENALTY, solver="newton-cholesky", tol=1e-8)
        model.fit(scaled * used, rows.essential)
        weights, at_mean = model.coef_[0] * used, model.intercept_[0]
        if (weights * directions).min() >= 0:
            break
        used[np.argmin(weights * directions)] = False
    # Fold the scaling in, so that a profile holds one number per feature.
    weights /= scaler.scale_
    strength = FEATURES.index("strength")
    weights[strength] = max(weights[strength], _LEAST_STRENGTH)
    return SelectSettings(
        rule="context",
        weights=dict(zip(FEATURES, (weights.round(4) + 0.0).tolist(), strict=True)),  # never -0.0
        intercept=round(float(at_mean - weights @ scaler.mean_), 4),
    )
