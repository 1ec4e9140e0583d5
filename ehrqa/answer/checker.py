"""Does the cited text support a written sentence, and if not, does any other?"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ehrqa.answer.entailment import Entailment, Statement
from ehrqa.answer.judging import Judge
from ehrqa.answer.overlap import Overlap
from ehrqa.answer.rules import Code, Doubt, Problem, mismatch, unseen
from ehrqa.clinical.vocabulary import DEFAULT, Vocabulary
from ehrqa.clinical.wording import undated
from ehrqa.config import CheckSettings
from ehrqa.engines.protocol import PairModel
from ehrqa.records import Verdict, one_line

_TRIED_ALONE = 3  # Every try costs a model call, and is another chance to be fooled.
_MOST_COMBINED = 3
_ALIGNED_SHARE = 0.15  # of an answer sentence's words, that a note sentence must add

_UNCITED = Problem(Code.NO_CITATION, "It cites nothing, and none of the evidence supports it.")
_MOVED = Problem(Code.WRONG_CITATION, "Other sentences than those it cites support it.")
_JUDGED = Problem(Code.JUDGED, "It differs from the cited text, or says more than it does.")


@dataclass(frozen=True)
class Claim:
    text: str
    citations: list[str]
    evidence: Mapping[str, str]  # every selected sentence by id, in note order
    question: str = ""


@dataclass(frozen=True)
class Review:
    citations: list[str]  # those that support it; its own if unconfirmed, and none if rejected
    verdict: Verdict
    problem: str | None = None
    explanation: str = ""  # for the rewrite prompt; it may quote the record, so never log it


class Checker:
    def __init__(
        self,
        model: PairModel,
        settings: CheckSettings,
        vocabulary: Vocabulary = DEFAULT,
        judge: Judge | None = None,
    ) -> None:
        self._entailment = Entailment(model, settings, vocabulary)
        self._strict, self._vocabulary, self._judge = settings.strict, vocabulary, judge

    def review(self, claims: Sequence[Claim]) -> list[Review]:
        own = [_citing(claim, claim.citations) for claim in claims]
        problems = self._problems(own)
        supported = {index: own[index] for index, problem in enumerate(problems) if not problem}

        tries = [
            (index, alternative)
            for index, problem in enumerate(problems)
            if problem
            for alternative in _alternatives(own[index])
            if self._may_move(own[index], problem, alternative)
        ]
        outcomes = self._problems([alternative for _, alternative in tries], only_support=True)
        for (index, alternative), problem in zip(tries, outcomes, strict=True):
            if not problem:
                supported.setdefault(index, alternative)
        supported |= self._pruned(supported)

        reviews = []
        for index, (claim, problem) in enumerate(zip(own, problems, strict=True)):
            if index in supported or not problem:
                reviews.append(_supported(supported[index].citations, claim))
            elif isinstance(problem, Doubt) and not self._strict:
                reviews.append(Review(claim.citations, Verdict.UNCONFIRMED, *problem))
            else:
                reviews.append(Review([], Verdict.REJECTED, *problem))
        return _judged(own, reviews, self._judge) if self._judge else reviews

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
        outcomes = self._problems([claim for _, claim in tries], only_support=True)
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
        problems = self._problems(list(fewer.values()), only_support=True)
        return {i: fewer[i] for i, problem in zip(fewer, problems, strict=True) if not problem}

    def _may_move(self, claim: Claim, problem: Problem, other: Claim) -> bool:
        """Not away from text that says otherwise, as from a new dose to the old one."""
        if self._strict or isinstance(problem, Doubt):
            return True
        both = _citing(claim, [*claim.citations, *other.citations])
        return both != claim and not mismatch(
            claim.text, _texts(both), claim.question, self._vocabulary
        )

    def _problems(
        self, claims: Sequence[Claim], *, only_support: bool = False
    ) -> list[Problem | None]:
        """Judge each by its own citations: by rule where one decides, else by the model."""
        problems: list[Problem | None] = [None] * len(claims)
        undecided = {}
        for index, claim in enumerate(claims):
            if not (cited := _texts(claim)):
                problems[index] = _UNCITED
            elif not _quotes(claim.text, cited):
                arguments = claim.text, cited, claim.question, self._vocabulary
                problems[index] = found = mismatch(*arguments) or unseen(*arguments)
                # What a rule only doubts, the model may yet reject.
                if not found or (isinstance(found, Doubt) and not (only_support or self._strict)):
                    # The question may confirm the writer's own citation, but never moves one.
                    question = "" if only_support else claim.question
                    undecided[index] = Statement(claim.text, cited, question)
        objections = self._entailment.objections(list(undecided.values()))
        for index, objection in zip(undecided, objections, strict=True):
            rejects = objection and not isinstance(objection, Doubt)
            problems[index] = objection if rejects else problems[index] or objection
        return problems


def _supported(citations: list[str], claim: Claim) -> Review:
    # Dropping a citation that only misled the model moves nothing.
    if set(citations) <= set(claim.citations):
        return Review(citations, Verdict.SUPPORTED)
    return Review(citations, Verdict.SUPPORTED, *_MOVED)


def _judged(claims: Sequence[Claim], reviews: list[Review], judge: Judge) -> list[Review]:
    doubted = [i for i, review in enumerate(reviews) if review.verdict is Verdict.UNCONFIRMED]
    verdicts = judge.verdicts([(claims[i].text, _texts(claims[i])) for i in doubted])
    for index, verdict in zip(doubted, verdicts, strict=True):
        if verdict is Verdict.SUPPORTED:
            reviews[index] = Review(claims[index].citations, verdict)
        elif verdict is Verdict.REJECTED:
            reviews[index] = Review([], verdict, *_JUDGED)
    return reviews


def _citing(claim: Claim, ids: Iterable[str]) -> Claim:
    """The same claim with these citations: in note order, once each, and only those that exist."""
    wanted = set(ids)
    return replace(claim, citations=[id_ for id_ in claim.evidence if id_ in wanted])


def _cited(claim: Claim) -> dict[str, str]:
    return {id_: claim.evidence[id_] for id_ in claim.citations}


def _texts(claim: Claim) -> list[str]:
    return list(_cited(claim).values())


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
