"""A relative's condition given to the patient, or the patient's to a relative."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ehrqa.answer.rules.poles import words
from ehrqa.answer.rules.problems import Code, Doubt, Problem
from ehrqa.answer.rules.reading import Passage, Reading
from ehrqa.clinical.clauses import topic

_NAMES = {
    "mother": "mother|mom|mum",
    "father": "father|dad",
    "sister": "sister",
    "brother": "brother",
    "daughter": "daughter",
    "son": "son",
    "wife": "wife",
    "husband": "husband",
    "aunt": "aunt",
    "uncle": "uncle",
    "cousin": "cousin",
    "grandmother": "grandmother|grandma",
    "grandfather": "grandfather|grandpa",
}
_RELATION = {name: relation for relation, names in _NAMES.items() for name in names.split("|")}
_KIN = "|".join(_RELATION)
_GROUPS = r"famil(?:y|ial)|relatives?|parents?|siblings?|child(?:ren)?|kids?|spouse|partner|baby"
_RELATIVE = re.compile(rf"\b({_KIN})s?\b")
FAMILY = words(rf"(?:{_KIN})s?|{_GROUPS}")
_PATIENT, _SOME_RELATIVE = "patient", "family"

# If a message asks about "my mother", the note calls its writer a daughter or a son.
_WRITERS = {"wife": {"husband", "wife"}, "husband": {"husband", "wife"}}
_WRITERS |= {parent: {"daughter", "son"} for parent in ("mother", "father")}
_WRITERS |= {child: {"mother", "father"} for child in ("daughter", "son")}
_SIGNED = re.compile(rf"\b({_KIN}) (?:asks|writes)\b|\b(?:i am|i'm|this is) \S{{1,30}} ({_KIN})\b")
_MY_RELATIVE = re.compile(rf"\b(?:my|our) (?:{_KIN})\b")  # "My son asks" is not signed by him.
_FOR_ANOTHER = words("he|she|his|her|him|behalf|asks|caregiver")

# The relative is who has it, and not who reports it or drives the patient home.
_OWNER = re.compile(
    r"(?:^|\(|(?<!with )\b(?:your|his|her|whose|patient's|maternal|paternal|in|history:?|that) )"
    rf"({_KIN})s?\b(?! (?:ha[sd] |is |was )?(?:report(?!edly)|say|said|state|not(?:e|ic)|ask|call"
    r"|present|here|at bedside|agree|help|dr[io]ve|br(?:ing|ought)|accompan|concern|worr|feel"
    r"|think|will|told|inform|aware|updat|witness|found|manag|gives|request|den(?:y|ie)))"
)
_FAMILY_HISTORY = re.compile(r"\bfamily (?:medical )?history\b|(?:^|> )family$")
_THEMSELVES = words("patient|you|own|self|personal|personally|herself|himself")
_HAS = words(
    r"(?:you|patient|he|she)(?: also)? (?:ha(?:ve|s|d)|(?:were|was) (?:diagnosed|treated|found)"
    r"|carr(?:y|ies)|tested|(?:are|is) (?:a carrier|allergic))|^your|your (?:own|history|diagnosis)"
)
_SPARED = words("not|no|never|negative|risk|chance")
_UNSPECIFIC = topic("history diagnosis diagnosed age year old risk high higher early maternal")


def owners(reading: Reading) -> Iterator[Problem]:
    known = _topics(reading.cited)
    for who, subject in _topics([reading.claim]).items():
        own = known.get(who, set())
        # Whoever has most of the words that the cited text does not give to this person.
        other = max(known, key=lambda one: len(subject & known[one] - own), default=who)
        theirs = subject & known.get(other, set()) - own
        if len(theirs) > len(subject & own - known.get(other, set())):
            if who == _PATIENT:
                yield from _given_to_patient(theirs, other, reading)
            elif _SOME_RELATIVE not in (who, other):
                yield from _given_to_relative(who, other, reading)


def _given_to_patient(theirs: set[str], relative: str, reading: Reading) -> Iterator[Problem]:
    question = reading.question.text
    writers = _signed(question).union(*(_WRITERS.get(one, ()) for one in _relatives(question)))
    has = [c.text for c in reading.claim.clauses if _HAS.search(c.text) and not c.supposed]
    given = [text for text in has if topic(text) & theirs and not _SPARED.search(text)]
    problem = Problem(Code.PERSON, "The cited text says this of a relative, not of the patient.")
    if relative not in writers and not FAMILY.search(reading.claim.text):
        yield problem if given else Doubt(*problem)
    elif relative in _signed(_MY_RELATIVE.sub("", question)):
        return
    # Whoever asks about "my son" may be the patient's father, or may be the patient.
    elif not FAMILY.search(reading.claim.text) or not all(map(FAMILY.search, given)):
        yield Doubt(*problem)


def _given_to_relative(who: str, other: str, reading: Reading) -> Iterator[Problem]:
    wrong = Problem(Code.PERSON, f"The cited text says this of the {other}, not of the {who}.")
    question, cited = reading.question.text, reading.evidence.text
    asked, signed = _relatives(question), _signed(question)
    # In a reply to a relative, "your mother" is the patient.
    if signed:
        is_patient = who in (asked - signed or {one for one in _WRITERS if signed & _WRITERS[one]})
    else:
        is_patient = who in asked or (not asked and bool(_FOR_ANOTHER.search(question)))
    if other != _PATIENT or (" own " in cited and not signed):
        yield wrong
    elif not is_patient:
        unsure = not question or (FAMILY.search(cited) and who not in _topics(reading.cited))
        yield Doubt(*wrong) if unsure else wrong
    elif who in _relatives(cited) and not signed:
        yield Doubt(*wrong)


def _relatives(text: str) -> set[str]:
    return {_RELATION[name] for name in _RELATIVE.findall(text)}


def _signed(question: str) -> set[str]:
    return {_RELATION["".join(name)] for name in _SIGNED.findall(question)}


def _topics(passages: list[Passage]) -> dict[str, set[str]]:
    """The words of what is said of each person."""
    found: dict[str, set[str]] = defaultdict(set)
    for passage in passages:
        who = usual = _owner(passage.heading.rpartition(" > ")[2]) or (
            _SOME_RELATIVE if _FAMILY_HISTORY.search(passage.heading) else _PATIENT
        )
        for clause in passage.clauses:
            who = _owner(clause.text) or (who if clause.listed else usual)
            found[who] |= topic(FAMILY.sub("", clause.text)) - _UNSPECIFIC
    return dict(found)


def _owner(text: str) -> str | None:
    if owner := _OWNER.search(text):
        return _RELATION[owner[1]]
    if _FAMILY_HISTORY.search(text):
        return _SOME_RELATIVE
    return _PATIENT if _THEMSELVES.search(text) and not FAMILY.search(text) else None
