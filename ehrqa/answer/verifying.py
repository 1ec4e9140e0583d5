"""Check each written sentence, rewrite once, and quote the evidence for what is still rejected."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field

from ehrqa.answer.checker import Checker, Claim, Review, is_older
from ehrqa.answer.quoting import length, quote
from ehrqa.answer.signals import Signals
from ehrqa.prompting import Prompt, render
from ehrqa.records import AnswerSentence, Case, Verdict

OVER_LIMIT = "over_limit"


@dataclass
class Attempt:
    """An answer while it is being written."""

    case: Case
    evidence: dict[str, str]
    prompt: Prompt
    sentences: list[AnswerSentence] = field(default_factory=list)
    reviews: dict[str, Review] = field(default_factory=dict)  # by sentence text
    problem: str | None = None  # what made the first draft need a rewrite
    signals: Signals | None = None  # for a reply to a patient
    lost_cited_text: bool = False


def verify(
    attempts: Sequence[Attempt],
    checker: Checker,
    write: Callable[[Sequence[Attempt]], None],
    template: str,
    limit: int,
) -> None:
    """Leave each attempt with sentences that are not rejected and that fit, or none."""
    _review(attempts, checker)
    first_drafts = [{s.text: s.citations for s in attempt.sentences} for attempt in attempts]
    faulty = [attempt for attempt in attempts if _ask_for_rewrite(attempt, template, limit)]
    if faulty:
        write(faulty)
        if not checker.strict:
            for attempt, first_draft in zip(attempts, first_drafts, strict=True):
                _forget_recited(attempt, first_draft)
        _review(faulty, checker)
    for attempt, first_draft in zip(attempts, first_drafts, strict=True):
        settled = _settle(attempt, first_draft)
        attempt.sentences = settled if length(settled) <= limit else []


def _forget_recited(attempt: Attempt, first_draft: dict[str, list[str]]) -> None:
    """A sentence with other citations is a new claim, though its words are the same."""
    for sentence in attempt.sentences:
        first = first_draft.get(sentence.text, sentence.citations)
        if set(first) != set(sentence.citations):
            del attempt.reviews[sentence.text], first_draft[sentence.text]
            # The writer may no more escape a later note than the checker may.
            texts = attempt.evidence
            if is_older((texts[i] for i in sentence.citations), (texts[i] for i in first)):
                sentence.citations = list(dict.fromkeys([*sentence.citations, *first]))


def _review(attempts: Sequence[Attempt], checker: Checker) -> None:
    new = [(a, s) for a in attempts for s in a.sentences if s.text not in a.reviews]
    reviews = checker.review(
        [Claim(s.text, s.citations, a.evidence, a.case.narrative or a.case.asked) for a, s in new]
    )
    for (attempt, sentence), review in zip(new, reviews, strict=True):
        attempt.reviews[sentence.text] = review


def _ask_for_rewrite(attempt: Attempt, template: str, limit: int) -> bool:
    problems = []
    for sentence in attempt.sentences:
        review = attempt.reviews[sentence.text]
        if review.verdict is Verdict.REJECTED:
            problems.append(f'- "{sentence.text}" {review.explanation}')
            attempt.problem = attempt.problem or review.problem
    if (words := length(attempt.sentences)) > limit:
        problems.append(f"- It has {words} words, and the limit is {limit}.")
        attempt.problem = attempt.problem or OVER_LIMIT
    if problems:
        attempt.prompt = render(
            template,
            request="".join(attempt.prompt),
            draft="\n".join(f"{s.text} |{','.join(s.citations)}|" for s in attempt.sentences),
            problems="\n".join(problems),
        )
    return bool(problems)


def _settle(attempt: Attempt, first_draft: Container[str]) -> list[AnswerSentence]:
    settled: list[AnswerSentence] = []
    for sentence in attempt.sentences:
        review = attempt.reviews[sentence.text]
        if review.verdict is not Verdict.REJECTED:
            sentence.citations = review.citations
            if review.verdict is Verdict.UNCONFIRMED:
                sentence.mark("unconfirmed", review.problem)
            elif sentence.text in first_draft:
                sentence.mark("moved" if review.problem else "supported", review.problem)
            else:
                sentence.mark("rewritten", attempt.problem)
            settled.append(sentence)
            continue
        if not sentence.citations:  # Nothing to quote in its place, and the loss must show.
            return []
        cited = [s for s in attempt.case.evidence if s.id in sentence.citations]
        for quotation in quote(attempt.case, cited):
            if all(quotation.full_text != earlier.full_text for earlier in settled):
                quotation.mark("replaced", review.problem)
                settled.append(quotation)
    return settled
