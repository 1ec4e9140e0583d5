"""Does the cited text support a written sentence, and if not, does any other?"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ehrqa.answer.entailment import Entailment, Statement
from ehrqa.answer.judging import Judge
from ehrqa.answer.overlap import Overlap
from ehrqa.answer.rules import Code, Doubt, Problem, mismatch, unseen
from ehrqa.clinical.vocabulary import DEFAULT, Vocabulary
from ehrqa.clinical.wording import note_date, undated
from ehrqa.config import CheckSettings
from ehrqa.engines.protocol import PairModel
from ehrqa.records import Verdict, one_line

_TRIED_ALONE = 3  # Every try costs a model call, and is another chance to be fooled.
_MOST_COMBINED = 3
_ALIGNED_SHARE = 0.15  # of an answer sentence's words, that a note sentence must add
_YES_OR_NO = re.compile(r"\W*(?:yes|no|sí)\b[*_]*(?:[,.:;!]| ?[–—]| - |$)", re.I)

_UNCITED = Problem(Code.NO_CITATION, "It cites nothing, and none of the evidence supports it.")
_MOVED = Problem(Code.WRONG_CITATION, "Other sentences than those it cites support it.")
_OUTDATED = Doubt(Code.SUPERSEDED, "A later note that it cites says otherwise.")
_UNCHECKED_ANSWER = Doubt(Code.NOT_STATED, "Its yes or no was not checked.")
_JUDGED = Problem(Code.JUDGED, "It differs from the cited text, or says more than it does.")


@dataclass(frozen=True)
class Claim:
    text: str
    citations: list[str]
    evidence: Mapping[str, str]  # every selected sentence by id, in note order
    question: str = ""


@dataclass(frozen=True)
class Review:
    citations: list[str]  # those that support it; its own if nothing does, and none if rejected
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
        self.strict, self._vocabulary, self._judge = settings.strict, vocabulary, judge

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
            elif isinstance(problem, Doubt) and not self.strict:
                reviews.append(Review(claim.citations, Verdict.UNCONFIRMED, *problem))
            else:
                reviews.append(Review([], Verdict.REJECTED, *problem))
        if self._judge:
            reviews = _judged(own, reviews, self._judge)
        return reviews if self.strict else list(map(_with_answer_doubted, own, reviews))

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
        if self.strict or not _objects(problem):
            return True
        if is_older(_texts(other), _texts(claim)):
            return False
        both = _citing(claim, [*claim.citations, *other.citations])
        return both != claim and not mismatch(
            claim.text, _texts(both), claim.question, self._vocabulary
        )

    def _problems(
        self, claims: Sequence[Claim], *, only_support: bool = False
    ) -> list[Problem | None]:
        """Read beside an older note that agrees, a later one that objects goes unnoticed."""
        problems = self._read_together(claims, only_support=only_support)
        later = [
            (index, part)
            for index, (claim, problem) in enumerate(zip(claims, problems, strict=True))
            if not (self.strict or _rejects(problem) or (problem and only_support))
            for part in _later_parts(claim)
        ]
        objections = self._read_together([part for _, part in later])
        for (index, _), objection in zip(later, objections, strict=True):
            if _objects(objection):  # Only a doubt, as the sentence may tell of the past.
                problems[index] = _OUTDATED
        return problems

    def _read_together(
        self, claims: Sequence[Claim], *, only_support: bool = False
    ) -> list[Problem | None]:
        """Judge each by its own citations: by rule where one decides, else by the model."""
        problems: list[Problem | None] = [None] * len(claims)
        undecided = {}
        for index, claim in enumerate(claims):
            if not (cited := _texts(claim)):
                problems[index] = _UNCITED
            elif not _quotes(claim.text, cited):
                arguments = claim.text, cited, claim.question, self._vocabulary, self.strict
                problems[index] = found = mismatch(*arguments) or unseen(*arguments)
                # What a rule only doubts, the model may yet reject.
                if not found or (type(found) is Doubt and not (only_support or self.strict)):
                    # The question may confirm the writer's own citation, but never moves one.
                    question = "" if only_support else claim.question
                    undecided[index] = Statement(claim.text, cited, question)
        objections = self._entailment.objections(list(undecided.values()))
        for index, objection in zip(undecided, objections, strict=True):
            problems[index] = objection if _rejects(objection) else problems[index] or objection
        return problems


def _rejects(problem: Problem | None) -> bool:
    return problem is not None and not isinstance(problem, Doubt)


def _objects(problem: Problem | None) -> bool:
    """The text says otherwise, if perhaps only of another time."""
    return _rejects(problem) or bool(problem and problem.code in (Code.ORDER, Code.SUPERSEDED))


def is_older(texts: Iterable[str], others: Iterable[str]) -> bool:
    """Whether any of these sentences is from before the latest of the others."""
    return min(map(note_date, texts), default="") < max(map(note_date, others), default="")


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


def _with_answer_doubted(claim: Claim, review: Review) -> Review:
    """Neither model compares an opening yes or no with what was asked."""
    if review.verdict is Verdict.SUPPORTED and claim.question and _YES_OR_NO.match(claim.text):
        return Review(review.citations, Verdict.UNCONFIRMED, *_UNCHECKED_ANSWER)
    return review


def _citing(claim: Claim, ids: Iterable[str]) -> Claim:
    """The same claim with these citations: in note order, once each, and only those that exist."""
    wanted = set(ids)
    return replace(claim, citations=[id_ for id_ in claim.evidence if id_ in wanted])


def _cited(claim: Claim) -> dict[str, str]:
    return {id_: claim.evidence[id_] for id_ in claim.citations}


def _texts(claim: Claim) -> list[str]:
    return list(_cited(claim).values())


def _later_parts(claim: Claim) -> list[Claim]:
    """The claim with each day's citations alone, but for the first day's."""
    return [
        _citing(claim, (id_ for id_, text in _cited(claim).items() if note_date(text) == date))
        for date in sorted(set(map(note_date, _texts(claim))) - {""})[1:]
    ]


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
