"""What the small entailment model is shown, and what its probabilities mean."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ehrqa.answer.rules import Code, Doubt, Problem
from ehrqa.answer.rules.reading import LAB_FLAG
from ehrqa.clinical.vocabulary import Vocabulary, spelled_out
from ehrqa.clinical.wording import as_premise, content_words, plain
from ehrqa.config import CheckSettings
from ehrqa.engines.protocol import PairModel
from ehrqa.errors import InputError
from ehrqa.probability import softmax
from ehrqa.records import one_line

_CONTRADICTED = Problem(Code.CONTRADICTED, "The cited text says something different.")
_NOT_STATED = Doubt(Code.NOT_STATED, "It says more than the cited text does.")

_SURE_WITH_QUESTION = 0.8  # The model readily takes what a question assumes for a fact.
_LONGEST_QUESTION = 300  # characters, so that it never crowds out the cited text
_SENTENCE_BREAK = re.compile(r"(?<=[.!?]) ")
# The model reads the "No" of "No, stop it" as a denial of what follows.
_OPENING = re.compile(r"^(?:(?:yes|no), )?(?:please )?", re.I)
_PRESSURE = re.compile(r"\b(\d{2,3}) over (\d{2,3})\b")  # which the model takes to deny 128/76
_BRAND_AND_GENERIC = re.compile(r"\b([\w-]{1,80}) \(\1\)", re.I)


class Statement(NamedTuple):
    text: str
    cited: list[str]
    question: str


class Entailment:
    def __init__(self, model: PairModel, settings: CheckSettings, vocabulary: Vocabulary) -> None:
        if "entailment" not in model.labels:
            raise InputError(
                "check.model has no label named entailment; "
                f"use an NLI model such as {CheckSettings().model}"
            )
        self._model, self._settings, self._vocabulary = model, settings, vocabulary

    def objections(self, statements: Sequence[Statement]) -> list[Problem | None]:
        least = self._settings.threshold
        if self._settings.strict:
            bare = [(plain(as_premise(s.cited, s.text)), plain(s.text)) for s in statements]
            return self._ask(bare, least)
        pairs = list(map(self._pair, statements))
        found = self._ask([(f"The patient's medical record says: {p}", h) for p, h in pairs], least)

        # A reply names what was asked about, which a note's sentence often leaves to its context.
        again = {}
        for index, (premise, claim) in enumerate(pairs):
            asked = _questions(statements[index].question)
            if (
                found[index] is _NOT_STATED
                and asked
                and content_words(premise) & content_words(claim)
            ):
                again[index] = (f"The patient asks: {asked} The record says: {premise}", claim)
        second = self._ask(list(again.values()), max(least, _SURE_WITH_QUESTION))
        for index, objection in zip(again, second, strict=True):
            found[index] = objection
        return found

    def _pair(self, statement: Statement) -> tuple[str, str]:
        cited = [LAB_FLAG.sub(_flag_in_words, line) for line in statement.cited]
        premise = as_premise(cited, statement.text)
        return self._in_words(premise), self._in_words(_OPENING.sub("", statement.text))

    def _in_words(self, text: str) -> str:
        text = spelled_out(_PRESSURE.sub(r"\1/\2", text), self._vocabulary).replace(" > ", ", ")
        return plain(_BRAND_AND_GENERIC.sub(r"\1", text))

    def _ask(self, pairs: list[tuple[str, str]], least: float) -> list[Problem | None]:
        rows = self._model.logits(pairs).tolist() if pairs else []
        return [self._objection(row, least) for row in rows]

    def _objection(self, logits: list[float], least: float) -> Problem | None:
        shares = dict(zip(self._model.labels, softmax(logits), strict=True))
        if shares["entailment"] >= least:
            return None
        clear = max(shares.values()) if self._settings.strict else self._settings.contradiction
        return _CONTRADICTED if shares.get("contradiction", 0) >= clear else _NOT_STATED


def _flag_in_words(flag: re.Match[str]) -> str:
    return " (high)" if "H" in flag[0] else " (low)"


def _questions(message: str) -> str:
    """Only what it asks: what a message states would pass for evidence."""
    asked = " ".join(s for s in _SENTENCE_BREAK.split(one_line(message)) if s.endswith("?"))
    return asked if len(asked) <= _LONGEST_QUESTION else ""
