"""Checks that need no model. An entailment model often overlooks these details."""

from collections.abc import Iterator, Sequence

from ehrqa.answer.rules import (
    dosing,
    drugs,
    negation,
    numbers,
    opposites,
    orders,
    people,
    qualifiers,
    results,
    timing,
)
from ehrqa.answer.rules.problems import Code, Doubt, Problem
from ehrqa.answer.rules.reading import read
from ehrqa.clinical.vocabulary import DEFAULT, Vocabulary

__all__ = ["Code", "Doubt", "Problem", "mismatch", "unseen"]

_LONGEST = 2000  # characters. Each detail of a claim is compared with each that is cited.
_RULES = (
    timing.dates,
    numbers.amounts,
    timing.schedules,
    drugs.names,
    drugs.doses,
    timing.superseded,
    opposites.sides,
    people.owners,
    orders.orders,
    results.results,
    opposites.directions,
    negation.denials,
)
_UNLESS_STRICT = (
    dosing.weekdays,
    dosing.totals,
    dosing.as_needed,
    dosing.tablets,
    orders.stopped,
    qualifiers.salts,
    qualifiers.signs,
    qualifiers.hedges,
)


def mismatch(
    claim: str,
    cited: Sequence[str],
    question: str = "",
    vocabulary: Vocabulary = DEFAULT,
    strict: bool = False,
) -> Problem | None:
    """The first detail of a claim that the cited texts contradict."""
    problems = _problems(claim, cited, question, vocabulary, strict)
    return next((problem for problem in problems if not isinstance(problem, Doubt)), None)


def unseen(
    claim: str,
    cited: Sequence[str],
    question: str = "",
    vocabulary: Vocabulary = DEFAULT,
    strict: bool = False,
) -> Problem | None:
    """The first detail that they do not bear out, though a good sentence might have it."""
    problems = _problems(claim, cited, question, vocabulary, strict)
    return next((problem for problem in problems if isinstance(problem, Doubt)), None)


def _problems(
    claim: str, cited: Sequence[str], question: str, vocabulary: Vocabulary, strict: bool
) -> Iterator[Problem]:
    if len(claim) > _LONGEST:
        yield Doubt(Code.NOT_STATED, "It is too long to check.")
        return
    reading = read(claim, tuple(cited), question, vocabulary, strict)
    if reading.claim not in reading.cited:
        for rule in _RULES if strict else _RULES + _UNLESS_STRICT:
            yield from rule(reading)
