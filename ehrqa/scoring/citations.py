"""Precision, recall and F1 of cited sentences, in points out of 100."""

from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

_RESAMPLES = 2000


class Counts(NamedTuple):
    """One case's citations against its gold set."""

    hits: int
    predicted: int
    gold: int


class PRF(NamedTuple):
    precision: float
    recall: float
    f1: float


def count(predicted: Set[object], gold: Set[object]) -> Counts:
    return Counts(len(predicted & gold), len(predicted), len(gold))


def _points(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def micro(counts: Sequence[Counts]) -> PRF:
    """Pool the cases, so that every sentence weighs the same."""
    hits, predicted, gold = (sum(case[field] for case in counts) for field in range(3))
    return PRF(_points(hits, predicted), _points(hits, gold), _points(2 * hits, predicted + gold))


def macro(counts: Sequence[Counts]) -> PRF:
    """Average the cases, so that every case weighs the same."""
    cases = [micro([case]) for case in counts] or [micro([])]
    return PRF(*np.mean(cases, axis=0).tolist())


def bootstrap_f1(counts: Sequence[Counts], seed: int = 0) -> tuple[float, float]:
    """A 95% percentile interval of micro-F1, from drawing whole cases with replacement."""
    if not counts:
        return 0.0, 0.0
    table = np.array(sorted(counts))  # sorted, so that the order of the cases changes nothing
    generator = np.random.default_rng(abs(seed))
    totals = (
        Counts(*table[generator.integers(len(table), size=len(table))].sum(axis=0).tolist())
        for _ in range(_RESAMPLES)
    )
    low, high = np.percentile([micro([total]).f1 for total in totals], [2.5, 97.5])
    return float(low), float(high)
