"""Linear models on the encoder's vectors. `jobs/measure/fit_laptop` writes their weights."""

import json
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from ehrqa.engines.protocol import Encoder
from ehrqa.evidence.routing import Router, parts_of
from ehrqa.probability import Floats, sigmoid, softmax

FILE = Path(__file__).with_name("probes.json")
_HARMLESS, _PLAINLY_CLINICAL = 0.45, 0.8
_TOKEN = re.compile(r"[^\W\d_]+|\d+")


class Probes(BaseModel):
    """Each list of weights ends with its intercept."""

    encoder: str
    message: list[list[float]]  # on a whole message: a list for each Route
    part: list[float]  # on each of its sentences: whether that is the urgent one
    terms: dict[str, list[float]]  # for a word or a pair of words: a weight for each Route
    question: list[float]  # whether it is of a kind that charts usually answer
    candidates: dict[str, float] = {}  # the chart ranker's weights, for a language model's ballot

    def router(self, encoder: Encoder) -> Router:
        def routes(messages: Sequence[str]) -> list[list[float] | None]:
            texts = [[message, *parts_of(message)] for message in messages]
            found = iter(encoder.encode([text for own in texts for text in own]))
            return [self._route(own, [next(found).vector for _ in own]) for own in texts]

        return routes

    def _route(self, texts: list[str], vectors: list[np.ndarray]) -> list[float]:
        """From a message and then its parts."""
        whole, *parts = map(self._logits, texts, vectors)
        # An emergency is often one sentence among routine ones.
        worst = max(linear(self.part, vector) for vector in vectors[1:])
        urgent = float(sigmoid((whole[0] + worst) / 2))
        clinical, administrative, thanks = softmax(whole[1:].tolist())
        # So is a complaint after a thank-you. A message that nobody reads must be plainly harmless.
        complaint = max(softmax(part[1:].tolist())[0] for part in parts)
        if urgent > _HARMLESS or complaint > _PLAINLY_CLINICAL:
            clinical, thanks = clinical + thanks, 0
        return [urgent, *((1 - urgent) * share for share in (clinical, administrative, thanks))]

    def _logits(self, text: str, vector: np.ndarray) -> Floats:
        logits = np.array([linear(weights, vector) for weights in self.message])
        if known := [self.terms[term] for term in sorted(terms_of(text)) if term in self.terms]:
            logits += np.sum(known, axis=0) / np.sqrt(len(known))
        return logits


@cache
def shipped_probes() -> Probes:
    return Probes(**json.loads(FILE.read_bytes()))


def linear(weights: Sequence[float], vector: Floats | np.ndarray) -> float:
    return float(np.dot(weights[:-1], vector) + weights[-1])


def terms_of(message: str) -> set[str]:
    words = _TOKEN.findall(message.lower().replace("'", "").replace("’", ""))
    return {*words, *map(" ".join, pairwise(words))}
