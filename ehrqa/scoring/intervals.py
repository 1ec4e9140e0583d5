"""How far a score would move with other cases of the same kind."""

from collections.abc import Callable, Sequence

import numpy as np

_RESAMPLES = 2000


def bootstrap(
    cases: Sequence[Sequence[float]], statistic: Callable[[list[float]], float], seed: int = 0
) -> tuple[float, float]:
    """A 95% percentile interval, from drawing whole cases with replacement.

    Each case is a row of numbers, and `statistic` is given the column totals of a draw.
    """
    if not cases:
        return 0.0, 0.0
    table = np.array(sorted(map(tuple, cases)))  # so that the order of the cases changes nothing
    generator = np.random.default_rng(abs(seed))
    draws = (table[generator.integers(len(table), size=len(table))] for _ in range(_RESAMPLES))
    low, high = np.percentile([statistic(draw.sum(axis=0).tolist()) for draw in draws], [2.5, 97.5])
    return float(low), float(high)
