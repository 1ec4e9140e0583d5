"""Small words that the entailment model reads past: a sign, a salt and a hedge."""

import re
from collections.abc import Iterator

from ehrqa.answer.rules.poles import words
from ehrqa.answer.rules.problems import Code, Doubt, Problem
from ehrqa.answer.rules.reading import Passage, Reading
from ehrqa.clinical.clauses import topic

_MINUS = re.compile(r"(?:(?:^|[^\d ] |[(=:])-|\bminus |\b(?:is|was|of) negative )$")
_SALT = words(
    r"([a-z]{4,40}) (succinate|tartrate|(?:mono|di)nitrate|acetate|carbonate|citrate|gluconate"
    r"|(?:hydro)?chloride|sulfate|fumarate|oxide|pamoate|decanoate|propionate|furoate|valerate)"
)
_HEDGE = words(
    r"not (?:be )?(?:exclude|rule)d?|rule out|possibl[ey]|probabl[ey]|suspicious for|suspected"
    r"|concern(?:ing)? for|questionable|may (?:represent|be due)|consider(?:ing)?"
)
_HEDGED = words(
    rf"{_HEDGE.pattern}|may|might|could|can|if|whether|likely|suspi\w+|suspect\w*|concern\w*"
    r"|consider\w+|suggest\w*|th(?:ink|ought)\w*|seem\w*|appear\w*|look\w*|check\w*|worr\w+"
    r"|option|chance|perhaps|maybe|possibility|unclear|uncertain|sure|would"
)
_OF_THE_CHART = words(r"(?:not|no) (?:\w+ )?(?:mention|record|document)\w*|does not (?:say|state)")


def silence(reading: Reading) -> Iterator[Problem]:
    """No one sentence can show that the chart lacks something."""
    if _OF_THE_CHART.search(reading.claim.text) and not _OF_THE_CHART.search(reading.evidence.text):
        yield Doubt(Code.NOT_STATED, "The cited text does not say what the chart lacks.")


def signs(reading: Reading) -> Iterator[Problem]:
    """Only a doubt, as the hyphen may be a dash, and "lost 2 kg" is fair for "-2 kg"."""
    known = _signed(reading.evidence)
    for value, negative in sorted(_signed(reading.claim) - known):
        if (value, not negative) in known:
            yield Doubt(Code.NUMBER, f"The cited text gives {value:g} with the other sign.")


def _signed(passage: Passage) -> set[tuple[float, bool]]:
    return {(one.value, bool(_MINUS.search(one.before))) for one in passage.quantities.amounts}


def salts(reading: Reading) -> Iterator[Problem]:
    said, known = (set(_SALT.findall(one.text)) for one in (reading.claim, reading.evidence))
    for drug, salt in sorted(said - known):
        if reading.drugs(f"{drug} {salt}") and any(drug == other for other, _ in known - said):
            yield Problem(Code.DRUG, f'The cited text does not mention "{drug} {salt}".')


def hedges(reading: Reading) -> Iterator[Problem]:
    if _HEDGED.search(reading.claim.text):
        return
    clauses = [clause.text for passage in reading.cited for clause in passage.clauses]
    stated = {stem for text in clauses for stem in topic(_HEDGE.split(text)[0])}
    for text in clauses:
        if hedge := _HEDGE.search(text):
            # The hedge follows its subject in "pneumonia cannot be excluded".
            unsure = topic(text[hedge.end() :])
            if (unsure - stated if unsure else topic(text)) & topic(reading.claim.text):
                yield Doubt(Code.NOT_STATED, f'The cited text is less sure of this: "{text}".')
