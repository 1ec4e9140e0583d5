"""Stop for continue, and allowed for forbidden."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ehrqa.answer.rules.poles import NOT, Axis, Stance, clashes, stances, words
from ehrqa.answer.rules.problems import Code, Doubt, Problem
from ehrqa.answer.rules.reading import Passage, Reading
from ehrqa.clinical.clauses import topic

_STOP = (
    r"stop(?:s|ped|ping)?|discontinu\w{1,6}|hold(?:ing)?(?! on(?:to)?\b)|held|withh[eo]ld|quit"
    r"|paus(?:e|ed|ing)|avoid\w{0,4}|cease|suspend(?:ed)?|interrupt(?:ed)?|skip|omit|refrain"
    r"|abstain|(?:come|came|taken|stay|are|is|weaned|tapered) off|(?:stay|keep) away|off limits"
    r"|contraindicated|prohibited|forbidden|unsafe|allerg(?:y|ies|ic)(?= to\b| list|$)|instead of"
    r"|in place of|completed|finished|no longer (?:on|taking)|^no(?! change)(?=(?: \S+){1,2}$)"
)
# "Take" and "can" give leave only in some places: not in "the pills you take can hurt".
_GO = (
    r"continu(?:e|es|ed|ing)|keep (?:on|\w{1,20}ing)|(?:stay|remain)(?:s|ed)? on|resum(?:e|ed|ing)"
    r"|still (?:on|taking|using)|(?:re)?start(?:ed)?|begin|add(?:ed)?|unchanged|no changes?|ok|okay"
    r"|fine|safe|allowed|permitted|cleared|encouraged|tolerate[sd]|^increase|instead$"
    r"|be (?:taken|used)"
    r"|(?:^|(?:to|not|never|please|should|must|will|now) )(?:take|use|eat|drink)"
    r"|(?:^|(?:you|patient|he|she) )(?:can|may)(?! (?:be|cause|need|feel|notice|get|develop)\b)"
)
_STOPS, _GOES, _CUES = words(_STOP), words(_GO), words(f"{_STOP}|{_GO}")
_IDLE = words("take|taking|use|using|longer|eat|drink")
_PREPOSITION = words("to|for|on|from|in|at|with|by|during")
_TRANSITIVE = re.compile(r"\b(?:stop|quit|avoid)s? (?:the )?(?=\w)")
# "Do not take more than two" forbids a way of taking it, not the drug.
_MANNER = words(
    "more than|extra|double|empty stomach|together|same time|within|suddenly|abruptly|miss(?:ed)?"
    "|too (?:much|many)|other|another|else|only|(?:not|never|avoid) (?:\\w{1,20} ){1,3}with"
)
_SWITCH = words(r"(?:switch|chang|convert|narrow)\w{0,3}")
_CONDITION = words(r"until|after|before|when|if|unless|once(?! (?:daily|a|per|every)\b)")
_LATER = words(r"again|resum\w{1,3}|restart\w{0,3}|tomorrow|next|starting")
_TIME = words(r"(?:hour|day|week|month)s?")
_ADVISED_AGAINST = re.compile(
    r"\b((?:stopp|hold|skipp|discontinu|paus)ing [^,;]{1,60}?) (?:is|was) not"
    r" (?:advis\w+|recommended|necessary|needed|safe|a good idea)"
)
_ENDED = r"stop(?:ped)?(?! smoking)|discontinued?|inactive|cancell?ed|(?:no longer|not) taking"
_ENDED_HEADING = words(
    rf"{_ENDED}|(?:past|previous|former|old) (?:medic(?:ation|ine)s?|prescriptions)"
)
_ENDED_LABEL = re.compile(rf"(?:^|[(\[|,:-] ?)(?:{_ENDED})(?: ?[)\]|:]|\.?$| (?:on )?\d)")
_TAKES = words(
    r"^(?:you|he|she|(?:the )?patient)(?: are| is|'re)?(?: still| currently| now)?"
    r" (?:takes?|taking|uses?|using|on)|dose(?: of \w+)? is|current"
)
_REPLACED = words(r"replac\w+|instead|switch\w*|changed? to")
_OVER = words(
    r"was|were|had|took|used to|before|past|previous\w*|former\w*|old|replac\w+|switch\w*"
)


def orders(reading: Reading) -> Iterator[Problem]:
    claim, *cited = (_unswitched(passage, reading) for passage in (reading.claim, *reading.cited))
    for said, known in clashes(replace(reading, claim=claim, cited=cited), _ORDERS):
        if not _may_be_a_pause(said, known):
            verb = "allow or continue" if known.pole else "stop or avoid"
            yield Problem(Code.ORDER, f'The cited text says to {verb} this: "{known.text}".')
        elif said.drugs:
            yield Doubt(Code.ORDER, f'The cited text sets other terms for this: "{known.text}".')


def stopped(reading: Reading) -> Iterator[Problem]:
    """A drug that is cited only as stopped, in a claim that gives no sign of that."""
    claim = reading.claim
    if any(cue.search(claim.text) for cue in (_STOPS, NOT, _OVER)):
        return
    # A dose may be stopped, and another of the same drug started.
    doses = claim.quantities.amounts
    same = [
        p for p in reading.cited if any(a.equals(b) for a in doses for b in p.quantities.amounts)
    ]
    for drug in reading.drugs(claim.text):
        naming = [p for p in reading.cited if drug in reading.drugs(p.text)]
        naming = [p for p in naming if p in same] or naming
        takes = any(_TAKES.search(c.text) and drug in reading.drugs(c.text) for c in claim.clauses)
        poles = [_poles(drug, passage, reading) for passage in naming]
        if not naming or any(True in found for found in poles):
            continue
        problem = Problem(Code.ORDER, f"The cited text says that {drug} is stopped.")
        if all(_is_ended(passage, reading) for passage in naming):
            says_more = sum(clause.has_verb for clause in claim.clauses) > 1
            yield problem if takes and not says_more else Doubt(*problem)
        elif takes and all(poles):  # It may only be held.
            yield Doubt(*problem)


def _poles(drug: str, passage: Passage, reading: Reading) -> set[bool]:
    found = stances(_unswitched(passage, reading), _ORDERS, reading)
    return {stance.pole for stance in found if drug in stance.drugs}


def _is_ended(passage: Passage, reading: Reading) -> bool:
    # A pause is no end, and a line may name what takes the drug's place.
    replaced = _REPLACED.search(passage.body) and len(reading.drugs(passage.text)) > 1
    if replaced or _CONDITION.search(passage.heading) or _LATER.search(passage.text):
        return False
    if heading := _ENDED_HEADING.search(passage.heading):
        mixed = _GOES.search(passage.heading) or NOT.search(passage.heading, 0, heading.start())
        return not mixed
    return len(reading.drugs(passage.text)) == 1 and bool(_ENDED_LABEL.search(passage.body))


def _may_be_a_pause(said: Stance, known: Stance) -> bool:
    """Both can hold, at different times: "no driving for a week" and "may drive in a week"."""
    claimed, cited = (set(_CONDITION.findall(one.passage.text)) for one in (said, known))
    if claimed != cited and (claimed or known.pole):
        return True
    going, stopping = (said, known) if said.pole else (known, said)
    dated = going.passage.quantities.dates or _TIME.search(going.text)
    ends = _TIME.search(stopping.passage.text) or stopping.passage.quantities.dates or cited
    if _LATER.search(going.text):
        return bool(ends or (dated and going is known))
    return bool(dated and ends)


def _unswitched(passage: Passage, reading: Reading) -> Passage:
    """With "A was changed to B" as two orders, and the "not" of "is not advised" first."""
    body = _ADVISED_AGAINST.sub(r"not \1", passage.body)
    pieces, done = [], 0
    for old, new in pairwise(reading.vocabulary.mentions(body)):
        lead = body[max(done, old.start - 20) : new.start]
        differ = not set(old.generics) & set(new.generics)
        if differ and lead.endswith(" to ") and _SWITCH.search(lead) and not NOT.search(lead):
            pieces += [body[done : old.start], "; stop ", body[old.start : new.start], "; start "]
            done = new.start
    return replace(passage, body="".join([*pieces, body[done:]]))


def _head(text: str) -> str:
    """The order without what follows its object: "avoid alcohol [on metronidazole]"."""
    cue = _CUES.search(text)
    start = cue.end() if cue else 0
    for word in _PREPOSITION.finditer(text, start, start + 200):
        if word[0] in ("with", "by", "during") or topic(_IDLE.sub("", text[start : word.start()])):
            return text[: word.start()].rstrip()
    return text


def _subject(text: str) -> str:
    head = _head(text)
    # In "varenicline helps you quit smoking", it is not the drug that stops.
    if (verb := _TRANSITIVE.search(head)) and topic(_IDLE.sub("", head[verb.end() :])):
        head = head[verb.start() :]
    return _IDLE.sub(" ", _CUES.sub(" ", head))


def _pole(text: str) -> bool | None:
    """True to go ahead. "Keep avoiding" is a stop, and "do not stop" is not."""
    if _MANNER.search(text):
        return None
    head = _head(text)
    if stop := _STOPS.search(head):
        return bool(NOT.search(head, 0, stop.start()))
    if _GOES.search(head):
        return not NOT.search(head.replace("no change", ""))
    return None


_ORDERS = Axis(_pole, _subject, lists=True)
