"""Does the cited text support a written sentence?"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray


class PairModel(Protocol):
    labels: list[str]

    def logits(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float64]: ...


@dataclass(frozen=True)
class Claim:
    text: str
    citations: list[str]
    evidence: Mapping[str, str]


@dataclass(frozen=True)
class Verdict:
    citations: list[str]
    supported: bool
    problem: str | None = None
    explanation: str = ""


class Checker:
    def __init__(self, model: PairModel, threshold: float = 0.5) -> None:
        self._model = model
        self._threshold = threshold

    def review(self, claims: Sequence[Claim]) -> list[Verdict]:
        return [self._review(claim) for claim in claims]

    def align(self, texts: Sequence[str], evidence: Mapping[str, str]) -> list[list[str]]:
        return [v.citations for v in self.review([Claim(text, [], evidence) for text in texts])]

    def _review(self, claim: Claim) -> Verdict:
        if claim.citations and self._supports(claim, claim.citations):
            return Verdict(claim.citations, True)
        for other in claim.evidence:
            if self._supports(claim, [other]):
                return Verdict([other], True, "wrong_citation", "It cites the wrong sentence.")
        return Verdict([], False, "unsupported", "The cited text does not say this.")

    def _supports(self, claim: Claim, ids: list[str]) -> bool:
        cited = " ".join(claim.evidence.get(i, "") for i in ids)
        if not set(re.findall(r"\d+", claim.text)) <= set(re.findall(r"\d+", cited)):
            return False
        if claim.text == cited:
            return True
        odds = np.exp(self._model.logits([(cited, claim.text)])[0])
        return bool(odds[self._model.labels.index("entailment")] / odds.sum() >= self._threshold)
