"""Pending for final and the reverse, and an order for its result."""

from collections.abc import Iterator

from ehrqa.answer.rules.poles import Axis, clashes, without, words
from ehrqa.answer.rules.problems import Code, Doubt, Problem
from ehrqa.answer.rules.reading import Passage, Reading
from ehrqa.clinical import cues
from ehrqa.clinical.clauses import topic

_PENDING = words(
    r"pending|await(?:s|ed|ing)?|waiting|in (?:process|progress)|outstanding"
    r"|still (?:out|being \w{1,20}|at the lab|to come)|not (?:yet )?(?:been )?(?:(?:come |came )?"
    r"back(?! to\b)|resulted|returned|read|ready|reported|available|final(?:ized)?|in yet|in$)"
    r"|not (?:yet )?have (?:\w{1,20} ){0,4}results?|no results?"
)
_FINAL = words(
    r"final(?:ized)?|resulted|(?:came|come|is|are) back|returned|negative|positive|(?:ab)?normal"
    r"|benign|clear|show(?:s|ed)|found|revealed|confirm(?:s|ed)|grew|no growth|detected|read"
    r"|consistent with|diagnostic of|non-?reactive|no evidence|intact|stable|no(?= \w)"
)
_TEST = words(
    r"results?|resulted|pending|test(?:s|ing)?|levels?|labs?|cultures?|biops(?:y|ies)|pathology"
    r"|panel|reports?|scans?|stud(?:y|ies)|read|yet|came back|waiting|awaiting"
)
_PRELIMINARY = words("preliminary|to date|so far")
_CALLED_FINAL = words("final(?=[:.,]|$)|finalized")
_AHEAD = words(r"order(?:ed)?|sent|send|will|expect\w{0,2}|scheduled?|repeat|recheck|plan|to be")
_IS_PENDING = Problem(Code.STATUS, "The cited text says that this result is not final.")
_IS_BACK = Problem(Code.STATUS, "The cited text says that this result has come back.")


def results(reading: Reading) -> Iterator[Problem]:
    claim, cited = reading.claim, reading.evidence
    if _PRELIMINARY.search(cited.text):  # It has a finding and is pending too.
        hedged = _PRELIMINARY.search(claim.text) or _AHEAD.search(claim.text) or _waits(claim)
        if "final" in claim.text and "final" not in cited.text and not hedged:
            yield _IS_PENDING
        return
    finalized = _CALLED_FINAL.search(cited.text) and not _waits(cited)
    if finalized and ("preliminary" in claim.text or (_waits(claim) and "final" in claim.text)):
        yield _IS_BACK
    if not _waits(claim) and not _waits(cited):
        return
    for said, _ in clashes(reading, Axis(_is_final, without(_PENDING, _FINAL), lists=True)):
        yield _IS_PENDING if said.pole else _IS_BACK
    # A test has many names, so where all that is cited goes one way, no name needs to match.
    if not _waits(cited):
        ahead = [clause for clause in cited.clauses if _AHEAD.search(clause.text)]
        # "Repeat the culture" leaves a culture pending, whatever else has come back.
        expected = any(topic(clause.text) & topic(claim.text) for clause in ahead)
        finished = _FINAL.search(cited.text) if ahead else _reports(cited)
        if finished and not expected and not _FINAL.search(_PENDING.sub("", claim.text)):
            yield _IS_BACK
        elif not expected:
            yield Doubt(Code.STATUS, "The cited text does not say that this is pending.")
    all_pending = all(_waits(passage) and not _reports(passage) for passage in reading.cited)
    asserted = [c.text for c in claim.clauses if _is_final(c.text) and not c.supposed]
    if all_pending and asserted and not _waits(claim):
        yield _IS_PENDING if any(map(_TEST.search, asserted)) else Doubt(*_IS_PENDING)


def only_ordered(reading: Reading) -> Iterator[Problem]:
    """A finding, where all that is cited of the test is that it was asked for."""
    stated = [c.text for c in reading.claim.clauses if not (c.supposed or _AHEAD.search(c.text))]
    orders = [p for p in reading.cited if cues.AWAITED.search(p.text) and not _reports(p)]
    reported = topic(" ".join(p.text for p in reading.cited if p not in orders))
    ordered = topic(" ".join(p.text for p in orders)) - reported
    for text in stated:
        if _is_final(text) and not cues.AWAITED.search(text) and topic(text) & ordered:
            # Another citation may give the result in other words.
            kind = Doubt if any(map(_reports, reading.cited)) else Problem
            yield kind(Code.STATUS, "The cited text orders this, and gives no result.")


def _waits(passage: Passage) -> bool:
    """A cancer that "has not come back" is no test."""
    return bool(_PENDING.search(passage.text) and _TEST.search(passage.text))


def _reports(passage: Passage) -> bool:
    valued = any(amount.measure != "time" for amount in passage.quantities.amounts)
    return valued or bool(_FINAL.search(_PENDING.sub("", passage.text)))


def _is_final(text: str) -> bool | None:
    if _PENDING.search(text):
        return False
    return True if _FINAL.search(text) and not _AHEAD.search(text) else None
