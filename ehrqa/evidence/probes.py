"""Linear models on the encoder's vectors. `jobs/measure/fit_laptop` writes their weights."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from ehrqa.probability import Floats

FILE = Path(__file__).with_name("probes.json")


class Probes(BaseModel):
    """Each list of weights ends with its intercept."""

    encoder: str
    question: list[float]  # whether it is of a kind that charts usually answer
    takes_back: list[float] = []  # whether a sentence takes anything back
    amends: list[float] = []  # whether it takes back a given earlier one
    candidates: dict[str, float] = {}  # the chart ranker's weights, for a language model's ballot


@cache
def shipped_probes() -> Probes:
    return Probes(**json.loads(FILE.read_bytes()))


def linear(weights: Sequence[float], vector: Floats | np.ndarray) -> float:
    return float(np.dot(weights[:-1], vector) + weights[-1])
