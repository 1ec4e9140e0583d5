"""What a sentence says about taking each drug that it names. In doubt, it says nothing."""

import re
from collections.abc import Collection, Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from ehrqa.clinical import cues
from ehrqa.clinical.quantities import quantities
from ehrqa.clinical.vocabulary import DEFAULT, spelled_out
from ehrqa.clinical.wording import classes_in


class Kind(Enum):
    STOP = auto()
    CHANGE = auto()
    LISTED = auto()  # in a list of medicines, which is often copied
    STATED = auto()


class Prescribing(NamedTuple):
    drug: str
    kind: Kind
    dose: float | None = None
    is_advice: bool = False  # to take it, in whatever dose


_DOSES = ("mass", "units", "moles")
_CLAUSE_END = re.compile(
    r";|\. |, (?:and |but |so )|, (?=[a-z]+ (?:\w+ )?$)| but | and (?=\w+ $)"
    r"|,? (?:and )?(?=(?:call|return|come|go|seek|report|let|tell)\b)"
)
_SUPPOSED = re.compile(
    r"\b(?:if|unless|should (?!not|take|stop|quit)|consider\w*|may need|might)\b"
)
_ONE_OFF = re.compile(
    r"\b(?:accidental\w*|by mistake|once(?! (?:daily|a|per|every|weekly|each))|one[- ]time"
    r"|intravenous\w*"
    r"|emergency department|previously|used to|next visit|then (?:resume|restart)"
    r"|before (?:the )?(?:surgery|procedure))\b"
)
# These say how to take a drug, or that it must go on.
_PRECAUTION = re.compile(
    r"\b(?:not|never|don't)\b[^:;,]{0,20}\b(?:stop|miss|skip|hold)"
    r"|\b(?:not|never|don't|avoid)\b.*\b(?:with|while|within|more than|together|empty)\b"
)
_ALLERGY = re.compile(r"\ballerg(?:y|ies|ic)\b(?! (?:season|symptom|shot|med|pill))\s*(?::|to\b)")
_TOLERATED = re.compile(r"\bno\b|tolerat")
_NEW_DOSE = re.compile(r"\b(?:to|now)\b(?= (?:\w+ )?\d)")
_BANNED = re.compile(r"\b(?:no|avoid)(?: (?:more|further|any|all|other|oral|by mouth|non\w+))* $")
_REPLACED_BY = re.compile(r"\b(?:replaced? (?:by|with)|in favou?r of|(?:switch|chang)\w* to) $")
_ADVICE = re.compile(r"\b(?:takes?|use|try|continue|recommend\w*|as needed|ok)\b")
_SWITCHED = re.compile(r"(?:switch|chang|convert)\w* (?:from )?$")


def read_prescribing(line: str, heading: str, charted: Collection[str]) -> Iterator[Prescribing]:
    """A stop by class, such as "no NSAIDs", counts for each of the `charted` drugs in it."""
    text, heading = spelled_out(line).lower(), spelled_out(heading).lower()
    mentions = list(DEFAULT.mentions(text))
    if _SUPPOSED.search(heading) or cues.RELATIVE.search(heading):
        return
    named = {generic for drug in mentions for generic in drug.generics}
    for word, members in classes_in(text, {*charted, *named}):
        before, after = text[max(0, word.start() - 120) : word.start()], text[word.end() :][:200]
        lead, rest = _CLAUSE_END.split(before)[-1], _CLAUSE_END.split(after)[0]
        clause = f"{lead}it{rest}"
        is_stopped = _kind(lead, rest, heading, False) is Kind.STOP or _BANNED.search(lead)
        is_sure = not any(cue.search(clause) for cue in (_SUPPOSED, _ONE_OFF, _PRECAUTION))
        is_sure &= not (_SUPPOSED.match(text) or cues.RELATIVE.search(before))
        # "Stop the antibiotic, cephalexin" means that one, and "no NSAIDs such as Aleve" all.
        means_all = named.isdisjoint(members) or word[0].endswith("s")
        is_allergic = _ALLERGY.search(f"{heading}: {lead}") and not _TOLERATED.search(text)
        if is_sure and (is_allergic or (means_all and is_stopped)):
            yield from (Prescribing(drug, Kind.STOP) for drug in members if drug not in named)
    if not mentions:
        return
    opening = f"{heading}: {text[: mentions[0].start]}"
    is_listed = bool(cues.COPIED.search(opening)) or len(mentions) > 2
    for drug, following in pairwise([*mentions, None]):
        assert drug
        before = text[max(0, drug.start - 120) : drug.start]
        lead = _CLAUSE_END.split(before)[-1]
        rest = text[drug.end : following.start if following else None]
        rest = _CLAUSE_END.split(rest[:200])[0]
        clause, name = f"{lead}it{rest}", drug.generics[0]
        if _ALLERGY.search(f"{heading}: {lead}") and not _TOLERATED.search(before + rest):
            yield Prescribing(name, Kind.STOP)
        elif not (_is_not_theirs(lead) or _ONE_OFF.search(clause) or _PRECAUTION.search(clause)):
            found = quantities(_NEW_DOSE.split(rest)[-1]).amounts
            dose = next((amount.size for amount in found if amount.measure in _DOSES), None)
            gives_way = bool(following and rest.endswith(" to "))
            kind = _kind(lead, "" if following or is_listed else rest, heading, gives_way)
            kind = kind or (Kind.CHANGE if dose and _NEW_DOSE.search(rest) else None)
            if not (kind and (_SUPPOSED.search(clause) or _SUPPOSED.match(text))):
                plain = Kind.LISTED if is_listed else Kind.STATED
                yield Prescribing(name, kind or plain, dose, bool(_ADVICE.search(clause)))


def _is_not_theirs(lead: str) -> bool:
    return bool(
        (relative := cues.RELATIVE.search(lead))
        and re.match(r" (?:takes|is on|was|uses)", lead[relative.end() :])
    )


def _kind(lead: str, rest: str, heading: str, gives_way: bool) -> Kind | None:
    """The cue nearest before the drug decides, else one after it, else its heading's."""
    if gives_way and (_SWITCHED.search(lead) or not lead.strip()):
        return Kind.STOP
    if _REPLACED_BY.search(lead):
        return Kind.CHANGE
    stops, changes = ([m.start() for m in c.finditer(lead)] for c in (cues.STOP, cues.CHANGE))
    if stops or changes:
        return Kind.STOP if max(stops, default=-1) >= max(changes, default=-1) else Kind.CHANGE
    for text in (rest, heading.rpartition(" > ")[2]):
        ends_later = re.search(r"\b(?:then|until|before|after|on)\b.*stop", text)
        if cues.STOP.search(text) and not ends_later:
            return Kind.STOP
        if cues.CHANGE.search(text) and "no change" not in text:
            return Kind.CHANGE
    return None
