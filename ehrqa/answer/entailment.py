"""What the small entailment model is shown, and what its probabilities mean."""

from collections.abc import Sequence

from ehrqa.answer.rules import Code, Doubt, Problem
from ehrqa.clinical.vocabulary import Vocabulary, spelled_out
from ehrqa.clinical.wording import as_premise, plain
from ehrqa.config import CheckSettings
from ehrqa.engines.protocol import PairModel
from ehrqa.errors import InputError
from ehrqa.probability import softmax

_CONTRADICTED = Problem(Code.CONTRADICTED, "The cited text says something different.")
_NOT_STATED = Doubt(Code.NOT_STATED, "It says more than the cited text does.")


class Entailment:
    def __init__(self, model: PairModel, settings: CheckSettings, vocabulary: Vocabulary) -> None:
        if "entailment" not in model.labels:
            raise InputError(
                "check.model has no label named entailment; "
                f"use an NLI model such as {CheckSettings().model}"
            )
        self._model, self._settings, self._vocabulary = model, settings, vocabulary

    def objections(self, claims: Sequence[tuple[str, list[str]]]) -> list[Problem | None]:
        """For each sentence and its cited texts, in one model call."""
        pairs = [self._pair(text, cited) for text, cited in claims]
        rows = self._model.logits(pairs).tolist() if pairs else []
        return [
            self._objection(dict(zip(self._model.labels, softmax(row), strict=True)))
            for row in rows
        ]

    def _pair(self, text: str, cited: list[str]) -> tuple[str, str]:
        premise = as_premise(cited, text)
        if not self._settings.strict:
            premise, text = (spelled_out(part, self._vocabulary) for part in (premise, text))
        return plain(premise), plain(text)

    def _objection(self, shares: dict[str, float]) -> Problem | None:
        if shares["entailment"] >= self._settings.threshold:
            return None
        clear = max(shares.values()) if self._settings.strict else self._settings.contradiction
        return _CONTRADICTED if shares.get("contradiction", 0) >= clear else _NOT_STATED
