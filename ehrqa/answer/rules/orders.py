"""Orders and results said the wrong way round: continue for stop, and final for pending."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ehrqa.answer.rules.reading import Code, Doubt, Passage, Problem, Reading
from ehrqa.clinical import cues
from ehrqa.clinical.clauses import topic
from ehrqa.clinical.cues import words
from ehrqa.clinical.prescribing import Kind, read_prescribing

_TAKES = words(r"takes?|taking|uses?|using|continu\w+|keep|(?:are|is) on|dose is|safe|fine|ok|okay")
_NOT_NOW = words(
    r"not|no|never|allerg\w+|took|used to|before|past|previous\w*|former\w*|old|replac\w+|switch\w*"
    r"|again|(?:was|were) taking|resum\w+|restart\w*|hurt|harm\w*|end"
)
_PAST = words("was|were|had")
_PAST_LIST = words(r"(?:past|previous|former|old) (?:medic(?:ation|ine)s?|prescriptions)|inactive")
_PENDING = words(
    r"pending|await\w*|waiting|in (?:process|progress)|outstanding|preliminary|to date|so far"
    r"|not (?:yet )?(?:\w+ )?(?:back(?! to\b)|resulted|read|ready|available|final|in yet)"
)
_FINAL = words(
    r"final(?:ized)?|resulted|(?:came|come|is|are) back|returned|negative|positive|(?:ab)?normal"
    r"|benign|clear|show(?:s|ed)|found|revealed|confirm(?:s|ed)|grew|detected|read"
    r"|consistent with|diagnostic of|non-?reactive|intact|stable|no(?= \w)"
)
_AHEAD = words(r"order(?:ed)?|sent|send|will|expect\w{0,2}|scheduled?|repeat|recheck|plan|to be")


def stopped(reading: Reading) -> Iterator[Problem]:
    """A drug that is cited only as stopped, in a claim that gives no sign of that."""
    doses = reading.claim.quantities.amounts
    stated = " ; ".join(clause.text for clause in reading.claim.clauses if not clause.supposed)
    is_over = cues.STOP.search(stated) or _NOT_NOW.search(stated)
    for drug in reading.drugs(reading.claim.text):
        said = [c.text for c in reading.claim.clauses if drug in reading.drugs(c.text)]
        naming = [p for p in reading.cited if drug in reading.drugs(p.text)]
        # A dose may be stopped, and another of the same drug started.
        same = [p for p in naming if any(a.equals(b) for a in doses for b in p.quantities.amounts)]
        if naming and not is_over and all(_stops(drug, passage) for passage in same or naming):
            problem = Problem(Code.ORDER, f"The cited text says that {drug} is stopped.")
            if any(map(_TAKES.search, said)):
                yield problem
            elif not any(map(_PAST.search, said)):
                yield Doubt(*problem)


def _stops(drug: str, passage: Passage) -> bool:
    if re.search(rf"(?:replaced (?:by|with)|(?:switch|chang)\w+ to) {drug}", passage.body):
        return False
    kinds = {o.kind for o in read_prescribing(passage.body, passage.heading, ()) if o.drug == drug}
    is_headed = not kinds and cues.STOP.match(passage.heading)  # a drug that only the site names
    return bool(kinds == {Kind.STOP} or is_headed or _PAST_LIST.search(passage.text))


def still_pending(reading: Reading) -> Iterator[Problem]:
    """A result said to be awaited, where nothing that is cited waits for one."""
    claim, cited = reading.claim.text, reading.evidence
    waits = cues.AWAITED.search(cited.text) or _PENDING.search(cited.text)
    is_of_a_test = cues.TEST.search(claim) or "pending" in claim  # and not of a cancer
    if _PENDING.search(claim) and is_of_a_test and not waits:
        kind = Problem if _reports(cited) and not _AHEAD.search(cited.text) else Doubt
        yield kind(Code.STATUS, "The cited text does not say that this is pending.")


def only_ordered(reading: Reading) -> Iterator[Problem]:
    """A finding, where all that is cited of the test is that it was asked for."""
    stated = [c.text for c in reading.claim.clauses if not (c.supposed or _AHEAD.search(c.text))]
    cited = [replace(p, body=part) for p in reading.cited for part in p.body.split(";")]
    orders = [p for p in cited if cues.AWAITED.search(p.text) and not _reports(p)]
    reported = topic(" ".join(p.text for p in cited if p not in orders))
    ordered = topic(" ".join(p.text for p in orders)) - reported
    for text in stated:
        is_finding = _FINAL.search(text) and not (
            _PENDING.search(text) or cues.AWAITED.search(text)
        )
        if is_finding and topic(text) & ordered:
            # Another citation may give the result in other words.
            kind = Doubt if len(reading.cited) > 1 and any(map(_reports, cited)) else Problem
            yield kind(Code.STATUS, "The cited text orders this, and gives no result.")


def _reports(passage: Passage) -> bool:
    valued = any(amount.measure != "time" for amount in passage.quantities.amounts)
    return valued or bool(_FINAL.search(_PENDING.sub("", passage.text)))
