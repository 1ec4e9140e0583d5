"""Does the cited text support a written sentence, and if not, does any other?"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ehrqa.answer.overlap import Overlap
from ehrqa.answer.rules import Code, Problem, mismatch, unseen
from ehrqa.clinical.wording import as_premise, plain, undated
from ehrqa.config import CheckSettings
from ehrqa.engines.protocol import PairModel
from ehrqa.errors import InputError
from ehrqa.probability import softmax
from ehrqa.records import Verdict, one_line

_TRIED_ALONE = 3  # Every try costs a model call, and is another chance to be fooled.
_MOST_COMBINED = 3
_ALIGNED_SHARE = 0.15  # of an answer sentence's words, that a note sentence must add

_UNCITED = Problem(Code.NO_CITATION, "It cites nothing, and none of the evidence supports it.")
_MOVED = Problem(Code.WRONG_CITATION, "Other sentences than those it cites support it.")
_CONTRADICTED = Problem(Code.CONTRADICTED, "The cited text says something different.")
_NOT_STATED = Problem(Code.NOT_STATED, "It says more than the cited text does.")


@dataclass(frozen=True)
class Claim:
    text: str
    citations: list[str]
    evidence: Mapping[str, str]  # every selected sentence by id, in note order


@dataclass(frozen=True)
class Review:
    citations: list[str]  # those that support it, so none if it is unsupported
    verdict: Verdict
    problem: str | None = None
    explanation: str = ""  # for the rewrite prompt; it may quote the record, so never log it


class Checker:
    def __init__(self, model: PairModel, threshold: float = CheckSettings().threshold) -> None:
        if "entailment" not in model.labels:
            raise InputError(
                "check.model has no label named entailment; "
                "use an NLI model such as cross-encoder/nli-deberta-v3-small"
            )
        self._model = model
        self._threshold = threshold

    def review(self, claims: Sequence[Claim]) -> list[Review]:
        own = [_citing(claim, claim.citations) for claim in claims]
        problems = self._problems(own)
        supported = {index: own[index] for index, problem in enumerate(problems) if not problem}

        tries = [
            (index, alternative)
            for index, problem in enumerate(problems)
            if problem
            for alternative in _alternatives(own[index])
        ]
        outcomes = self._problems([alternative for _, alternative in tries])
        for (index, alternative), problem in zip(tries, outcomes, strict=True):
            if not problem:
                supported.setdefault(index, alternative)
        supported |= self._pruned(supported)

        reviews = []
        for index, problem in enumerate(problems):
            citations = supported[index].citations if index in supported else []
            if citations:
                # Dropping a citation that only misled the model moves nothing.
                problem = None if set(citations) <= set(own[index].citations) else _MOVED
            verdict = Verdict.SUPPORTED if citations else Verdict.REJECTED
            reviews.append(Review(citations, verdict, *(problem or (None, ""))))
        return reviews

    def align(self, texts: Sequence[str], evidence: Mapping[str, str]) -> list[list[str]]:
        """The note sentences behind each sentence of an answer. Partial support counts."""
        overlaps = [Overlap(text, evidence) for text in texts]
        chosen = [set(overlap.cover(least_share=_ALIGNED_SHARE)) for overlap in overlaps]
        tries = [
            (index, Claim(texts[index], [sentence_id], evidence))
            for index, overlap in enumerate(overlaps)
            for sentence_id in overlap.closest(_TRIED_ALONE)
            if sentence_id not in chosen[index]
        ]
        outcomes = self._problems([claim for _, claim in tries])
        for (index, claim), problem in zip(tries, outcomes, strict=True):
            if not problem:
                chosen[index].update(claim.citations)
        return [[sentence_id for sentence_id in evidence if sentence_id in ids] for ids in chosen]

    def _pruned(self, claims: dict[int, Claim]) -> dict[int, Claim]:
        """Those that stay supported without the citations that add none of their words."""
        fewer = {}
        for index, claim in claims.items():
            needed = Overlap(claim.text, _cited(claim)).cover()
            if 0 < len(needed) < len(claim.citations):
                fewer[index] = _citing(claim, needed)
        problems = self._problems(list(fewer.values()))
        return {i: fewer[i] for i, problem in zip(fewer, problems, strict=True) if not problem}

    def _problems(self, claims: Sequence[Claim]) -> list[Problem | None]:
        """Judge each by its own citations: by rule where one decides, else in one model call."""
        problems: list[Problem | None] = [None] * len(claims)
        pairs = {}
        for index, claim in enumerate(claims):
            cited = list(_cited(claim).values())
            if not cited:
                problems[index] = _UNCITED
            elif not _quotes(claim.text, cited):
                premise = as_premise(cited, claim.text)
                problems[index] = mismatch(claim.text, cited) or unseen(claim.text, cited)
                if not problems[index]:
                    pairs[index] = (plain(premise), plain(claim.text))
        if pairs:
            for index, row in zip(pairs, self._model.logits(list(pairs.values())), strict=True):
                problems[index] = self._objection(row)
        return problems

    def _objection(self, logits: NDArray[np.float64]) -> Problem | None:
        if softmax(logits.tolist())[self._model.labels.index("entailment")] >= self._threshold:
            return None
        likeliest = self._model.labels[int(logits.argmax())]
        return _CONTRADICTED if likeliest == "contradiction" else _NOT_STATED


def _citing(claim: Claim, ids: Iterable[str]) -> Claim:
    """The same claim with these citations: in note order, once each, and only those that exist."""
    wanted = set(ids)
    return Claim(claim.text, [id_ for id_ in claim.evidence if id_ in wanted], claim.evidence)


def _cited(claim: Claim) -> dict[str, str]:
    return {id_: claim.evidence[id_] for id_ in claim.citations}


def _quotes(text: str, cited: list[str]) -> bool:
    quotes = {form(sentence) for sentence in cited for form in (one_line, undated)}
    return one_line(text) in quotes | {" ".join(map(undated, cited))}


def _alternatives(claim: Claim) -> list[Claim]:
    """Other citations worth trying, the likeliest and the fewest first."""
    overlap = Overlap(claim.text, claim.evidence)
    cover = overlap.cover()[:_MOST_COMBINED]
    options = [
        *([id_] for id_ in overlap.closest(_TRIED_ALONE)),
        *(cover[:count] for count in range(2, len(cover) + 1)),
        [*claim.citations, *overlap.cover(given=claim.citations)[:1]],
    ]
    distinct = {tuple((other := _citing(claim, ids)).citations): other for ids in options}
    return [other for other in distinct.values() if other.citations != claim.citations]
