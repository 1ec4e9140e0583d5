"""What the small entailment model is shown, and what its probabilities mean."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ehrqa.answer.rules import Code, Doubt, Problem
from ehrqa.answer.rules.reading import LAB_FLAG
from ehrqa.clinical.vocabulary import Vocabulary, spelled_out
from ehrqa.clinical.wording import as_premise, plain
from ehrqa.config import CheckSettings
from ehrqa.engines.protocol import PairModel
from ehrqa.errors import InputError
from ehrqa.probability import softmax

_CONTRADICTED = Problem(Code.CONTRADICTED, "The cited text says something different.")
NOT_STATED = Doubt(Code.NOT_STATED, "It says more than the cited text does.")

_SURE_OF_SEVERAL = 0.8  # It readily joins what stands side by side.
_KIN = r"(?:mother|mom|father|dad|wife|husband|partner|daughter|son|sister|brother|child)"
_RELATIVE, _YOUR_RELATIVE = re.compile(rf"\b{_KIN}\b", re.I), re.compile(rf"\b[Yy]our {_KIN}\b")
_ME = re.compile(r"\b(?:i|me|my)\b", re.I)
# The model reads the "No" of "No, stop it" as a denial of what follows.
_OPENING = re.compile(r"^(?:(?:yes|no), )?(?:please )?", re.I)
_PRESSURE = re.compile(r"\b(\d{2,3}) over (\d{2,3})\b")  # which the model takes to deny 128/76
_BRAND_AND_GENERIC = re.compile(r"\b([\w-]{1,80}) \(\1\)", re.I)


class Entailment:
    def __init__(self, model: PairModel, settings: CheckSettings, vocabulary: Vocabulary) -> None:
        if "entailment" not in model.labels:
            raise InputError(
                "check.model has no label named entailment; "
                f"use an NLI model such as {CheckSettings().model}"
            )
        self._model, self._settings, self._vocabulary = model, settings, vocabulary
        self._ask = lru_cache(maxsize=256)(self._ask_model)  # A sentence is often its only part.

    def objection(self, text: str, cited: Sequence[str]) -> Problem | None:
        """The message is left out: the model takes whatever a question assumes for a fact."""
        premise = as_premise([LAB_FLAG.sub(_flag_in_words, line) for line in cited], text)
        claim = _OPENING.sub("", text)
        if not _RELATIVE.search(premise):  # The rules say whether a relative may be the patient.
            claim = _YOUR_RELATIVE.sub("the patient", claim)
        least = max(self._settings.threshold, _SURE_OF_SEVERAL if len(cited) > 1 else 0)
        return self._ask(
            f"The patient's medical record says: {self._in_words(premise)}",
            self._in_words(claim),
            least,
        )

    def answers(self, text: str, question: str) -> bool | None:
        """Whether the sentence, less its opening, says yes or no to the question, if either."""
        asked = _ME.sub(lambda me: "your" if me[0].lower() == "my" else "you", question)
        found = self._ask(
            self._in_words(_OPENING.sub("", text)), self._in_words(asked), _SURE_OF_SEVERAL
        )
        return None if found is NOT_STATED else not found

    def _in_words(self, text: str) -> str:
        text = spelled_out(_PRESSURE.sub(r"\1/\2", text), self._vocabulary).replace(" > ", ", ")
        return plain(_BRAND_AND_GENERIC.sub(r"\1", text))

    def _ask_model(self, premise: str, claim: str, least: float) -> Problem | None:
        [logits] = self._model.logits([(premise, claim)]).tolist()
        shares = dict(zip(self._model.labels, softmax(logits), strict=True))
        if shares["entailment"] >= least:
            return None
        is_clear = shares.get("contradiction", 0) >= self._settings.contradiction
        return _CONTRADICTED if is_clear else NOT_STATED


def _flag_in_words(flag: re.Match[str]) -> str:
    return " (high)" if "H" in flag[0] else " (low)"
