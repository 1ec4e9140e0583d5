"""Finding two clauses that say opposite things of the same subject."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ehrqa.answer.rules.reading import Passage, Reading
from ehrqa.clinical.clauses import Clause, topic

NOT = re.compile(
    r"\b(?:not|no|never|neither|nothing|none|without|(?:failed|unable) to|declines|refus\w+)\b"
)
GAP = "_"  # where a cue was taken out
_VERB_FIRST = re.compile(r"(?:may|can|ok|resume|restart|continue|tolerate[sd])\b")
_PASSIVE = re.compile(r"\b(?:were|are|both|all|be|been)\b")


class Axis(NamedTuple):
    pole: Callable[[str], bool | None]  # which end a clause takes, if either
    subject: Callable[[str], str]  # the rest of it, which says of what
    lists: bool = False  # An item takes the pole of its list's verb, or of its heading.


class Stance(NamedTuple):
    pole: bool
    subject: frozenset[str]
    drugs: frozenset[str]
    text: str
    passage: Passage


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


def without(*cues: re.Pattern[str]) -> Callable[[str], str]:
    return partial(re.compile("|".join(cue.pattern for cue in cues)).sub, GAP)


def between(one_end: str, other_end: str) -> Axis:
    """True or False for a clause with the words of just one end, and no negation."""
    first, second = words(one_end), words(other_end)

    def pole(text: str) -> bool | None:
        found = bool(first.search(text))
        return None if found == bool(second.search(text)) or NOT.search(text) else found

    return Axis(pole, without(first, second))


def stances(passage: Passage, axis: Axis, reading: Reading) -> Iterator[Stance]:
    clauses = [clause for clause in passage.clauses if not clause.supposed]
    poles = [axis.pole(clause.text) for clause in clauses]
    if axis.lists and clauses:
        levels = (axis.pole(level) for level in reversed(passage.heading.split(" > ")))
        heading = next((pole for pole in levels if pole is not None), None)
        # Under STOP, "aspirin 81 mg, take one daily" only describes what is stopped.
        if poles[0] is None or (heading is False and not _VERB_FIRST.match(clauses[0].text)):
            poles[0] = heading
        poles = _spread(clauses, poles)
    for clause, pole in zip(clauses, poles, strict=True):
        if pole is not None:
            subject = axis.subject(clause.text)
            if not topic(subject):  # as in "Potassium: high"
                subject = axis.subject(passage.heading.rpartition(" > ")[2])
            drugs = frozenset(reading.drugs(subject))
            yield Stance(pole, topic(subject), drugs, clause.text, passage)


def _spread(clauses: list[Clause], own: list[bool | None]) -> list[bool | None]:
    poles = list(own)
    for index in range(1, len(clauses)):  # "Stop A, B and C."
        if poles[index] is None and clauses[index].listed and not clauses[index].has_verb:
            poles[index] = poles[index - 1]
    shared = False
    for index in reversed(range(1, len(clauses))):  # "A and B were stopped."
        passive = own[index] is not None and bool(_PASSIVE.search(clauses[index].text))
        shared = clauses[index].listed and (passive or (shared and own[index] is None))
        if shared and poles[index - 1] is None and not clauses[index - 1].has_verb:
            poles[index - 1] = poles[index]
    return poles


def clashes(reading: Reading, axis: Axis) -> Iterator[tuple[Stance, Stance]]:
    """Each stance of the claim with a cited one that opposes it, if none agrees with it as well."""
    claimed = list(stances(reading.claim, axis, reading))
    known = [stance for cited in reading.cited for stance in stances(cited, axis, reading)]
    for said in claimed:
        opposed = [other for other in known if other.pole != said.pole and _same(said, other)]
        if opposed:
            other = max(opposed, key=partial(_shared, said))
            overlap = _shared(said, other)
            # Either text may hold both ends: "hold it for two days, then resume".
            if not _echoed(said, known, overlap) and not _echoed(other, claimed, overlap):
                yield said, other


def _shared(first: Stance, second: Stance) -> int:
    if first.drugs and second.drugs:
        return len(first.drugs & second.drugs)
    return len(first.subject & second.subject)


def _echoed(stance: Stance, among: list[Stance], overlap: int) -> bool:
    agreeing = (other for other in among if other.pole == stance.pole)
    return any(
        _shared(other, stance) >= overlap or not any(map(str.isalpha, other.subject))
        for other in agreeing
    )


def _same(first: Stance, second: Stance) -> bool:
    """Whether they are about one thing. "Heavy lifting" is not "light lifting"."""
    shared = _shared(first, second)
    if first.drugs and second.drugs:
        return shared > 0
    fewest = min(len(first.subject), len(second.subject))
    return shared > 0 and (shared == fewest or (shared > 1 and 3 * shared >= 2 * fewest))
