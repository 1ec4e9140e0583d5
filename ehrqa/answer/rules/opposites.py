"""Left for right, up for down, and positive for negative."""

import re
from collections.abc import Iterator

from ehrqa.answer.rules.poles import GAP, Axis, between, clashes, without, words
from ehrqa.answer.rules.problems import Code, Doubt, Problem
from ehrqa.answer.rules.reading import Reading

# "Left in place", "right away" and "the right dose" name no side.
_NO_SIDE = (
    r"(?! (?:in|the|a|an|to|at|on|against|open|alone|untreated|away|after|before|now|over|for|with"
    r"|dose|amount|time|way|thing|place|choice|medicine|treatment|that|about|behind|it|message)\b)"
)
_SIDE = re.compile(
    r"(?:(?<=\bon )|(?<=\bon the )|(?<=\bon your ))(left|right)\b"
    r"|(?<!\byou )(?<!\bhe )(?<!\bshe )(?<!patient )(?<!\ball )(?<!that's )"
    rf"\b(left|right)\b{_NO_SIDE}"
)
_PART = re.compile(rf"\b(left|right){_NO_SIDE}(?:[ -]sided?)? (?!and|or|side)(\w{{1,30}})")
_OTHER = {"left": "right", "right": "left"}
_BOTH_SIDES = words(r"bilateral(?:ly)?|both (?:sides|arms|legs|eyes|ears|knees|hands|feet|lungs)")

_TRENDS = between(
    r"increas(?:e|ed|es|ing)|rais(?:e|ed|ing)|r[io]sen?|rising|doubled?|uptitrate|climb(?:ed|ing)"
    r"|(?:go|goes|going|gone|went|trending|is) up|up from",
    r"decreas(?:e|ed|es|ing)|lower(?:ed|ing)|lower(?= (?:your|the|it|to)\b)|reduc(?:e|ed|ing)|fell"
    r"|fall(?:en|ing)|dropp(?:ed|ing)|halved?|cut (?:to|in half|back|down)|declining|taper(?:ed)?"
    r"|(?:go|goes|going|gone|went|come|came|coming|trending|is) down|down from",
)
_OBJECT = re.compile(r" (?!(?:to|from|by|at|on|in|over|since|with|for|again|\w{1,20}ly)\b)[a-z]")
_WANTED = words("goal|target|aim|avoid|diet|keep|should|want|risk")
_LEVELS = between(r"high(?![ -](?:dose|flow))|elevated", r"low(?![ -](?:dose|back))|suppressed")
_SIGNS = between(r"positive|detected|(?<!-)reactive", "negative|undetectable|non-?reactive")
_NORMS = between("abnormal", r"(?<!than )(?<!above )(?<!below )(?<!to )normal")


def _sides(text: str) -> set[str]:
    return {"".join(groups) for groups in _SIDE.findall(text)}


def _is_left(text: str) -> bool | None:
    found = _sides(text)
    return "left" in found if len(found) == 1 else None


def sides(reading: Reading) -> Iterator[Problem]:
    said, known = _sides(reading.claim.text), _sides(reading.evidence.text)
    if _BOTH_SIDES.search(reading.evidence.text) and not said <= known:
        return
    wrong = said if known and not known & said else set()
    parts = set(_PART.findall(reading.evidence.text))
    for side, part in _PART.findall(reading.claim.text):
        if (_OTHER[side], part) in parts and (side, part) not in parts:
            wrong = wrong | {side}
    for stance, _ in clashes(
        reading, Axis(_is_left, without(words("left|right|side")), lists=True)
    ):
        wrong = wrong | {"left" if stance.pole else "right"}
    for side in sorted(wrong):
        yield Problem(Code.SIDE, f'The cited text says "{_OTHER[side]}" here, not "{side}".')
    for side in sorted(said - known - _sides(reading.question.text)):
        yield Doubt(Code.SIDE, f'The cited text does not say "{side}".')


def _what_moves(text: str) -> str:
    """In "lisinopril lowers your pressure", it is not the drug that goes down."""
    before, _, after = _TRENDS.subject(text).partition(GAP)
    return (after if _OBJECT.match(after) else before + after).partition(" for ")[0]


def _is_high(text: str) -> bool | None:
    return None if _WANTED.search(text) else _LEVELS.pole(text)


def directions(reading: Reading) -> Iterator[Problem]:
    for axis, code in (
        (_TRENDS._replace(subject=_what_moves), Code.DIRECTION),
        (_LEVELS._replace(pole=_is_high), Code.DIRECTION),
        (_SIGNS, Code.CONTRADICTED),
        (_NORMS, Code.CONTRADICTED),
    ):
        for _, known in clashes(reading, axis):
            yield Problem(code, f'The cited text says the opposite: "{known.text}".')
